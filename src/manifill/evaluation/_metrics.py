"""Scores of predictions on real rows, and the threshold that makes the most of one."""

from typing import Any

import numpy as np

from manifill._utils.types import Floats, Indices
from manifill.models._threshold import count_at_thresholds

METRICS = {
    "roc_auc": "ROC AUC",
    "average_precision": "average precision",
    "balanced_accuracy": "balanced accuracy",
    "recall": "recall",
    "precision": "precision",
    "brier": "Brier score",
}


def score(
    codes: Indices, scores: Floats, predicted: Indices, rare: Indices, are_probabilities: bool
) -> list[float]:
    """Compute ``METRICS``. All but balanced accuracy are means over the ``rare`` classes."""
    right = np.bincount(codes, codes == predicted)
    recalls = right / np.bincount(codes)
    each: list[Any] = []
    for code in rare:
        counts = count_at_thresholds(codes == code, scores[:, code])
        recall = np.append(0, counts.recall)
        each.append(
            [
                np.trapezoid(recall, np.append(0, counts.alarms / counts.alarms[-1])),
                np.diff(recall) @ counts.precision,
                recalls.mean(),
                recalls[code],
                right[code] / max((predicted == code).sum(), 1),
                np.mean((scores[:, code] - (codes == code)) ** 2) if are_probabilities else np.nan,
            ]
        )
    return np.mean(each, axis=0).tolist()
