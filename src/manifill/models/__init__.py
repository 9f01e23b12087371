"""Classifiers for a rare class, and what they are made of."""

from manifill.models._classifier import OversampledClassifier
from manifill.models._encoder import TableEncoder

__all__ = ["OversampledClassifier", "TableEncoder"]
