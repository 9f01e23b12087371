"""The probability from which to call a row rare."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.metrics import roc_curve

from manifill._utils.messages import unknown
from manifill._utils.types import Floats, Mask

ThresholdMetric = str | Callable[[Any, Any], float]


def _matthews(tp: Floats, fp: Floats, fn: Floats, tn: Floats) -> Floats:
    spread = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
    return (tp * tn - fp * fn) / np.sqrt(np.where(spread > 0, spread, 1))


THRESHOLD_METRICS: dict[str, Callable[..., Floats]] = {
    "balanced_accuracy": lambda tp, fp, fn, tn: (tp / (tp + fn) + tn / (tn + fp)) / 2,
    "f1": lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn),
    "matthews_corrcoef": _matthews,
    "accuracy": lambda tp, fp, fn, tn: (tp + tn) / (tp + fp + fn + tn),
}


def check_threshold_metric(metric: ThresholdMetric) -> None:
    if not callable(metric) and metric not in THRESHOLD_METRICS:
        raise unknown("threshold metric", metric, THRESHOLD_METRICS)


def best_threshold(
    is_rare: Mask, scores: Floats, metric: ThresholdMetric, weights: Floats | None = None
) -> float:
    """Find the cut, midway between two scores, above which to call a row rare.

    >>> best_threshold(np.array([0, 0, 1, 1]) == 1, np.array([0.0, 0.1, 0.3, 0.9]), "f1")
    0.2
    """
    alarms, hits, thresholds = (
        curve[1:]
        for curve in roc_curve(is_rare, scores, sample_weight=weights, drop_intermediate=False)
    )
    tp, fp = np.bincount(is_rare, weights)[::-1, None] * [hits, alarms]
    cuts = (thresholds + np.append(thresholds[1:], thresholds[-1])) / 2
    if callable(metric):
        cuts = cuts[np.unique(np.geomspace(1, len(cuts), 200).round().astype(int) - 1)]
        values = np.array([metric(is_rare.astype(int), (scores >= c).astype(int)) for c in cuts])
    else:
        values = THRESHOLD_METRICS[metric](tp, fp, tp[-1] - tp, fp[-1] - fp)
    return float(cuts[values.argmax()])
