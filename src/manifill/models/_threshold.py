"""The probability from which to call a row rare."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve

from manifill._utils.messages import unknown
from manifill._utils.types import Floats, Indices, Mask


@dataclass(frozen=True)
class Budget:
    """Flag as many rows as can be, up to this share of them."""

    share: float

    def __post_init__(self) -> None:
        if not (isinstance(self.share, float | np.floating) and 0 < self.share < 1):
            raise ValueError(
                "The budget is a share of the rows, between 0 and 1, such as 0.02; "
                f"got {self.share!r}."
            )

    def __call__(self, tp: Floats, fp: Floats, fn: Floats, tn: Floats) -> Floats:
        flagged = (tp + fp) / (tp + fp + fn + tn)
        return np.where(flagged <= self.share + 1e-12, flagged, -1)


@dataclass(frozen=True)
class Cost:
    """Flag rows so that false alarms and misses cost the least in all."""

    false_alarm: float
    miss: float

    def __call__(self, tp: Floats, fp: Floats, fn: Floats, tn: Floats) -> Floats:
        return -(self.false_alarm * fp + self.miss * fn)


ThresholdMetric = str | Budget | Cost | Callable[[Any, Any], float]
Threshold = ThresholdMetric | float | None


def _matthews(tp: Floats, fp: Floats, fn: Floats, tn: Floats) -> Floats:
    spread = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
    return (tp * tn - fp * fn) / np.sqrt(np.where(spread > 0, spread, 1))


THRESHOLD_METRICS: dict[str, Callable[..., Floats]] = {
    "balanced_accuracy": lambda tp, fp, fn, tn: (tp / (tp + fn) + tn / (tn + fp)) / 2,
    "f1": lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn),
    "matthews_corrcoef": _matthews,
    "accuracy": lambda tp, fp, fn, tn: (tp + tn) / (tp + fp + fn + tn),
}


def threshold_rule(threshold: Threshold, budget: Any = None, cost: Any = None) -> Threshold:
    """Check the three ways to ask for a threshold. A budget or a cost overrules ``threshold``."""
    if budget is not None and cost is not None:
        raise ValueError("Pass a budget or a cost, not both.")
    if budget is not None:
        return Budget(budget)
    if cost is not None:
        if np.shape(cost) != (2,) or not all(
            isinstance(c, Real) and 0 < float(c) < np.inf for c in cost
        ):
            raise ValueError(
                "The cost is two numbers above 0, for a false alarm and for a miss, such as "
                f"(1, 20); got {cost!r}."
            )
        return Cost(*cost)
    if isinstance(threshold, Real):
        if not 0 <= float(threshold) <= 1:
            raise ValueError(f"A threshold must lie from 0 to 1; got {threshold!r}.")
    elif not (threshold is None or callable(threshold) or threshold in THRESHOLD_METRICS):
        raise unknown("threshold metric", threshold, THRESHOLD_METRICS)
    return threshold


def shared_threshold(
    metric: Budget | Cost,
    codes: Indices,
    probabilities: Floats,
    largest: int,
    weights: Floats | None = None,
) -> float:
    """Search for one threshold on the probability of the likeliest rare class."""
    highest = np.delete(probabilities, largest, axis=1).max(axis=1)
    return best_threshold(codes != largest, highest, metric, weights)


def class_thresholds(
    threshold: Threshold,
    codes: Indices,
    probabilities: Floats,
    weights: Floats,
    largest: int,
    are_held_out: bool,
) -> float | Floats | None:
    """Give each class a threshold against the rest, or one that serves every rare class."""
    if isinstance(threshold, Cost):
        # The probabilities are calibrated, so this is steadier than a search among few rare rows.
        return threshold.false_alarm / (threshold.false_alarm + threshold.miss)
    if isinstance(threshold, Budget):
        return shared_threshold(threshold, codes, probabilities, largest, weights)
    if not isinstance(threshold, str) and not callable(threshold):
        return None if threshold is None else float(threshold)
    shares = np.bincount(codes, weights) / weights.sum()

    def cut(code: int) -> float:
        if are_held_out:
            return best_threshold(codes == code, probabilities[:, code], threshold, weights)
        # For true probabilities, balanced accuracy peaks at the prior and accuracy at 0.5.
        return 0.5 if threshold == "accuracy" else float(shares[code])

    return cut(1 - largest) if len(shares) == 2 else np.array([*map(cut, range(len(shares)))])


def decide(probabilities: Floats, thresholds: float | Floats | None, largest: int) -> Indices:
    """Choose the class that passes its threshold by the greatest factor, or else the ``largest``.

    A single threshold is that of every rare class.

    >>> decide(np.array([[0.7, 0.2, 0.1], [0.9, 0.05, 0.05]]), 0.1, 0).tolist()
    [1, 0]
    """
    if thresholds is None:
        return probabilities.argmax(axis=1)
    factors = np.where(probabilities >= thresholds, probabilities / np.fmax(thresholds, 1e-300), -1)
    if np.ndim(thresholds) == 0:
        factors[:, largest] = -1
    return np.where(factors.max(axis=1) < 0, largest, factors.argmax(axis=1))


def decision_scores(
    thresholds: float | Floats | None,
    codes: Indices,
    probabilities: Floats,
    weights: Floats,
    largest: int,
) -> dict[str, float]:
    """Score the ranking of each rare class, and the decisions that the thresholds give."""
    rare = np.delete(np.arange(probabilities.shape[1]), largest)
    truth, chances = codes[:, None] == rare, probabilities[:, rare]
    decided, is_rare = decide(probabilities, thresholds, largest), codes != largest
    caught, flagged = weights @ (is_rare & (decided == codes)), weights @ (decided != largest)
    return {
        "roc_auc": float(roc_auc_score(truth, chances, sample_weight=weights)),
        "average_precision": float(average_precision_score(truth, chances, sample_weight=weights)),
        "recall": float(caught / (weights @ is_rare)),
        "precision": float(caught / flagged) if flagged else 0.0,
        "flagged": float(flagged / weights.sum()),
    }


def best_threshold(
    is_rare: Mask, scores: Floats, metric: ThresholdMetric, weights: Floats | None = None
) -> float:
    """Find the cut, midway between two scores, above which to call a row rare.

    >>> best_threshold(np.array([0, 0, 1, 1]) == 1, np.array([0.0, 0.1, 0.3, 0.9]), "f1")
    0.2
    >>> best_threshold(np.array([0, 0, 1, 1]) == 1, np.array([0.0, 0.1, 0.3, 0.9]), Budget(0.3))
    0.6
    """
    alarms, hits, thresholds = (
        curve[1:]
        for curve in roc_curve(is_rare, scores, sample_weight=weights, drop_intermediate=False)
    )
    tp, fp = np.bincount(is_rare, weights)[::-1, None] * [hits, alarms]
    cuts = (thresholds + np.append(thresholds[1:], thresholds[-1])) / 2
    if isinstance(metric, Budget | Cost):  # for which it may be best to flag no row
        cuts, tp, fp = (
            np.append(np.nextafter(thresholds[0], np.inf), cuts),
            np.r_[0, tp],
            np.r_[0, fp],
        )
        values = metric(tp, fp, tp[-1] - tp, fp[-1] - fp)
    elif callable(metric):
        cuts = cuts[np.unique(np.geomspace(1, len(cuts), 200).round().astype(int) - 1)]
        values = np.array([metric(is_rare.astype(int), (scores >= c).astype(int)) for c in cuts])
    else:
        values = THRESHOLD_METRICS[metric](tp, fp, tp[-1] - tp, fp[-1] - fp)
    return float(cuts[values.argmax()])
