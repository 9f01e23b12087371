"""The estimators: counts, seeds, blocks and provenance around a manifold."""

from manifill.samplers._manifold_sampler import ManifoldSampler
from manifill.samplers._mdote import MDOTE
from manifill.samplers._oversampler import Oversampler

__all__ = ["MDOTE", "ManifoldSampler", "Oversampler"]
