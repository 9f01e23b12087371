"""Whether oversampling helps, how real its rows look, and a classifier that uses it safely."""

from manifill.evaluation._compare.compare import compare
from manifill.evaluation._compare.pair import Pair
from manifill.evaluation._compare.result import Comparison
from manifill.evaluation._compare.significance import wilcoxon
from manifill.evaluation._inspect.conformance import Conformance, conformance
from manifill.evaluation._inspect.inspect import Inspection, inspect
from manifill.models import OversampledClassifier, TableEncoder

__all__ = [
    "Comparison",
    "Conformance",
    "Inspection",
    "OversampledClassifier",
    "Pair",
    "TableEncoder",
    "compare",
    "conformance",
    "inspect",
    "wilcoxon",
]
