"""Scores of predictions on real rows."""

import numpy as np
from sklearn.metrics import (
    average_precision_score,
    brier_score_loss,
    precision_recall_fscore_support,
    roc_auc_score,
)

from manifill._utils.types import Floats, Indices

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
    precisions, recalls, *_ = precision_recall_fscore_support(codes, predicted, zero_division=0)
    each = [
        [
            roc_auc_score(codes == code, scores[:, code]),
            average_precision_score(codes == code, scores[:, code]),
            recalls.mean(),
            recalls[code],
            precisions[code],
            brier_score_loss(codes == code, scores[:, code]) if are_probabilities else np.nan,
        ]
        for code in rare
    ]
    return np.mean(each, axis=0).tolist()
