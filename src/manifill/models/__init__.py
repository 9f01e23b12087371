"""Classifiers for a rare class, and what they are made of."""

from manifill.models._classifier import OversampledClassifier
from manifill.models._encoder import TableEncoder
from manifill.models._file import load, save

__all__ = ["OversampledClassifier", "TableEncoder", "load", "save"]
