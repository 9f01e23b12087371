"""What a comparison aims at, and the scores of predictions on real rows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import average_precision_score, check_scoring, get_scorer_names, roc_auc_score

from manifill._utils.messages import unknown
from manifill._utils.types import Floats, Indices
from manifill.models._threshold import threshold_rule

METRICS = {
    "roc_auc": "ROC AUC",
    "average_precision": "average precision",
    "balanced_accuracy": "balanced accuracy",
    "recall": "recall",
    "precision": "precision",
    "brier": "Brier score",
}
LOSSES = ("brier", "cost")


@dataclass(frozen=True)
class Goal:
    """The ``metric`` that models are chosen by, and the ``scorer`` behind it if it is not ours."""

    metric: str
    scorer: Any = None
    budget: float | None = None
    cost: tuple[float, float] | None = None

    @classmethod
    def of(cls, metric: Any, budget: float | None, cost: tuple[float, float] | None) -> Self:
        threshold_rule(None, budget, cost)
        if cost is not None:
            cost = float(cost[0]), float(cost[1])
        if metric is None:
            metric = "cost" if cost else "recall" if budget else "average_precision"
        if not isinstance(metric, str):
            check_scoring(scoring=metric)
            return cls("score", metric, budget, cost)
        own = [*METRICS, "cost"] if cost else [*METRICS]
        if metric not in (*own, *get_scorer_names()):
            raise unknown("metric", metric, dict.fromkeys([*own, *get_scorer_names()]))
        return cls(metric, None if metric in own else metric, budget, cost)

    @property
    def titles(self) -> dict[str, str]:
        """Every metric that is measured."""
        titles = METRICS | ({"cost": "cost per row"} if self.cost else {})
        return titles | ({self.metric: self.metric} if self.scorer else {})


def reviewed(scores: Floats, budget: Any) -> Floats:
    """How much of each row the highest ``budget`` of the scores covers. Ties share what is left.

    >>> reviewed(np.array([0.9, 0.5, 0.5, 0.1]), 0.5).tolist()
    [1.0, 0.5, 0.5, 0.0]
    """
    first, last = rankdata(-scores, "min"), rankdata(-scores, "max")
    return np.clip((budget * len(scores) - first + 1) / (last - first + 1), 0, 1)


def score(
    codes: Indices, scores: Floats, calls: Floats, rare: Indices, are_probabilities: bool
) -> dict[str, float]:
    """Compute ``METRICS``. All but balanced accuracy are means over the ``rare`` classes.

    ``calls`` says, like ``scores`` with a column a class, how much of a row is called each class.
    """
    truth = np.eye(scores.shape[1])[codes]
    hits = (truth * calls).sum(axis=0)
    recalls, precisions = hits / truth.sum(axis=0), hits / np.fmax(calls.sum(axis=0), 1e-300)
    each = [
        [
            roc_auc_score(truth[:, code], scores[:, code]),
            average_precision_score(truth[:, code], scores[:, code]),
            recalls.mean(),
            recalls[code],
            precisions[code],
            np.square(truth - scores)[:, code].mean() if are_probabilities else np.nan,
        ]
        for code in rare
    ]
    return dict(zip(METRICS, np.mean(each, axis=0).tolist(), strict=True))


class _Answers(ClassifierMixin, BaseEstimator):
    """A classifier that gives the answers it is handed."""

    classes_: Indices

    def predict(self, answers: tuple[Floats, Floats]) -> Indices:
        return answers[1].argmax(axis=1)

    def predict_proba(self, answers: tuple[Floats, Floats]) -> Floats:
        return answers[0]


def named_score(name: str, codes: Indices, scores: Floats, calls: Floats, rare: Indices) -> float:
    """Apply a scorer of scikit-learn's. It takes 1 for the positive class, so the rare one is 1."""
    model = _Answers()
    model.classes_ = np.arange(scores.shape[1])
    order = np.append(np.setdiff1d(model.classes_, rare), rare)
    answers = scores[:, order], calls[:, order]
    return float(check_scoring(scoring=name)(model, answers, order.argsort()[codes]))
