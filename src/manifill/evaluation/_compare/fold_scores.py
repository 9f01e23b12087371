"""Every fold's scores, set side by side: means, paired lifts, and the method to choose."""

from typing import Any

import numpy as np
import pandas as pd

from manifill.evaluation._compare.cross_validation import Line, Outcome
from manifill.evaluation._compare.significance import Interval, corrected_interval
from manifill.evaluation._metrics import LOSSES


def score_frame(outcomes: list[dict[Line, Outcome]], metrics: list[str]) -> pd.DataFrame:
    """Make a row for each fold, method and classifier."""
    rows = [
        [fold, *line, *(outcome.metrics.get(name, np.nan) for name in metrics), outcome.error]
        for fold, results in enumerate(outcomes)
        for line, outcome in results.items()
    ]
    return pd.DataFrame(rows, columns=["fold", "method", "classifier", *metrics, "error"])


def rank_pairs(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Average over the folds, best first. A model that failed on any fold has no score."""
    lines = scores.drop(columns="fold").groupby(["method", "classifier"], sort=False)
    metrics = scores.columns[3:-1]
    pairs = lines[metrics].agg(lambda values: values.to_numpy().mean()).reset_index()
    pairs["error"] = lines["error"].first().to_numpy(object, na_value=None)
    return pairs.sort_values(metric, ascending=metric in LOSSES, kind="stable", ignore_index=True)


class FoldScores:
    """In ``scores`` each fold lists the same methods, "none" first, each with every classifier."""

    def __init__(self, scores: pd.DataFrame, metrics: dict[str, str], test_ratio: float) -> None:
        self._scores, self._titles, self._test_ratio = scores, metrics, test_ratio
        self._methods = scores["method"].unique().tolist()
        shape = (scores["fold"].nunique(), len(self._methods), -1)
        self._values = {m: scores[m].to_numpy(float).reshape(shape) for m in metrics}

    def _lift(self, metric: str, method: int, over: int) -> Interval:
        """Pair two methods, over the classifiers with which both always ran."""
        differences = self._values[metric][:, method] - self._values[metric][:, over]
        if not (ran := ~np.isnan(differences).any(axis=0)).any():
            return Interval(np.nan, np.nan, np.nan)
        per_fold = differences[:, ran].mean(axis=1)
        return corrected_interval(per_fold, self._test_ratio, len(self._methods) - 1)

    def _error(self, method: str) -> str | None:
        failed = self._scores[(self._scores["method"] == method) & self._scores["error"].notna()]
        reasons = failed.groupby("error", sort=False)["classifier"].unique()
        return "; ".join(f"with {', '.join(c)}: {error}" for error, c in reasons.items()) or None

    def table(self) -> pd.DataFrame:
        rows = []
        for i, method in enumerate(self._methods):
            row: dict[str, Any] = {"method": method}
            for metric, values in self._values.items():
                row[metric] = pd.Series(values[:, i].mean(axis=0)).mean()
                ends = zip(("lift", "low", "high"), self._lift(metric, i, 0), strict=True)
                row |= {f"{metric}_{end}": value for end, value in ends}
            rows.append(row)
        errors = pd.Series(map(self._error, self._methods), dtype=object)
        return pd.DataFrame(rows).assign(error=errors)

    def simplest_unbeaten(self, metric: str) -> str:
        """Choose among the methods that ran wherever no resampling did."""
        ran = ~np.isnan(self._values[metric]).any(axis=0)
        if not ran[0].any():
            reason = self._error(self._methods[0]) or "no classifier gives probabilities"
            raise ValueError(f"The {self._titles[metric]} cannot be measured: {reason}.")
        complete = np.flatnonzero(ran[:, ran[0]].all(axis=1)).tolist()

        def beats(a: int, b: int) -> bool:
            gain = self._lift(metric, a, b)
            return gain.high < -1e-9 if metric in LOSSES else gain.low > 1e-9

        unbeaten = (b for b in complete if not any(beats(a, b) for a in complete))
        return str(self._methods[next(unbeaten, 0)])
