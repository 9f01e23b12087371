"""Whether oversampling helps, how real its rows look, and a classifier that uses it safely."""

from manifill.evaluation.classifier import OversampledClassifier
from manifill.evaluation.comparison import Comparison
from manifill.evaluation.encoder import TableEncoder
from manifill.evaluation.experiment import compare
from manifill.evaluation.factors import Conformance, conformance
from manifill.evaluation.inspection import Inspection, inspect
from manifill.evaluation.paired import wilcoxon

__all__ = [
    "Comparison",
    "Conformance",
    "Inspection",
    "OversampledClassifier",
    "TableEncoder",
    "compare",
    "conformance",
    "inspect",
    "wilcoxon",
]
