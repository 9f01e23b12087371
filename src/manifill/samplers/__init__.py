"""The estimators: counts, seeds, blocks and provenance around a manifold."""

from manifill.samplers.base import Oversampler
from manifill.samplers.manifold import ManifoldSampler
from manifill.samplers.mdote import MDOTE

__all__ = ["MDOTE", "ManifoldSampler", "Oversampler"]
