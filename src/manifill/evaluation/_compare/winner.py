"""The best model of many, and what to expect of it once its luck is taken out."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from manifill._splits import units_per_class
from manifill._utils.types import Floats, Indices
from manifill.evaluation._compare.cross_validation import CrossValidation, Line, Outcome
from manifill.evaluation._compare.pair import NONE
from manifill.evaluation._compare.significance import Interval, corrected_interval
from manifill.evaluation._metrics import LOSSES


@dataclass(frozen=True)
class Winner:
    """The ``line`` with the best mean, among those that were measured on every fold.

    Attributes
    ----------
    outcomes : on each fold, that of the line which the other folds' rows would have picked.
    expected : their mean, which is free of the luck that made ``line`` the best.
    counts : each class's different rows or groups among those scored.
    has_skill : whether the outcomes' ROC AUC is clearly above a half.
    plain : the best line with no remedy at all, unless the winner clearly beats it.
    """

    line: Line
    outcomes: list[Outcome]
    expected: Interval
    counts: Indices
    has_skill: bool
    plain: Line | None

    @classmethod
    def of(
        cls,
        line: Line,
        validation: CrossValidation,
        tests: list[Indices],
        outcomes: list[dict[Line, Outcome]],
        test_ratio: float,
    ) -> Self:
        metric, folds = validation.goal.metric, np.arange(len(tests))
        sign = -1 if metric in LOSSES else 1
        every = {
            each: [sign * fold[each].metrics.get(metric, np.nan) for fold in outcomes]
            for each in validation.models
        }
        lines = [each for each, values in every.items() if not np.isnan(values).any()]
        gains = np.array([every[each] for each in lines]).T
        best, picks = lines.index(line), _picks(gains, tests)
        if gains[folds, picks].mean() > gains[:, best].mean():
            picks[:] = best
        picked = [fold[lines[pick]] for fold, pick in zip(outcomes, picks, strict=True)]
        expected = corrected_interval(sign * gains[folds, picks], test_ratio, 1)

        scored = validation.splitter.take(np.unique(np.concatenate(tests)))
        areas = np.array([outcome.metrics["roc_auc"] for outcome in picked])
        counts = units_per_class(scored.codes, scored.units)
        has_skill = _beats_chance(areas, counts, test_ratio)

        plain = max((i for i in range(len(lines)) if lines[i][0] == NONE), key=gains.mean(0).item)
        lead = corrected_interval(gains[:, best] - gains[:, plain], test_ratio, len(lines))
        rival = None if best == plain or lead.low > 0 else lines[plain]
        return cls(line, picked, expected, counts, has_skill, rival)


def _picks(gains: Floats, tests: list[Indices]) -> Indices:
    """Choose a column for each fold, by the folds that share no test row with it, if any."""
    picks = []
    for fold, test in enumerate(tests):
        apart = [not np.isin(other, test).any() for other in tests]
        judges = apart if any(apart) else np.arange(len(tests)) != fold
        picks.append(gains[judges].mean(axis=0).argmax())
    return np.array(picks)


def _beats_chance(areas: Floats, counts: Indices, test_ratio: float) -> bool:
    """Whether the folds' ROC AUCs are above a half both by their spread and by the ``counts``.

    A few folds can agree by luck. On noise the variance is Mann and Whitney's, and up to twice
    that, since each of two rows helps to score the other.
    """
    n, fewest = counts.sum(), counts.min()
    error = np.sqrt(2 * (n + 1) / (12 * fewest * (n - fewest)))
    return bool(min(corrected_interval(areas, test_ratio, 1).low, areas.mean() - 2 * error) > 0.5)
