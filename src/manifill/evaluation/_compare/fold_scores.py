"""Every fold's scores, set side by side: means, paired lifts, and the method to choose."""

from typing import Any

import numpy as np
import pandas as pd

from manifill.evaluation._compare.cross_validation import Outcome
from manifill.evaluation._compare.significance import Interval, corrected_interval
from manifill.evaluation._metrics import METRICS


class FoldScores:
    """Each fold's ``outcomes`` list the same methods, "none" first, each with every classifier."""

    def __init__(self, outcomes: list[list[Outcome]], test_ratio: float) -> None:
        self.scores = pd.DataFrame(
            [
                [fold, o.method, o.classifier, *(o.metrics or [np.nan] * len(METRICS)), o.error]
                for fold, results in enumerate(outcomes)
                for o in results
            ],
            columns=["fold", "method", "classifier", *METRICS, "error"],
        )
        self._methods = self.scores["method"].unique().tolist()
        shape = (len(outcomes), len(self._methods), -1)
        self._values = {m: self.scores[m].to_numpy(float).reshape(shape) for m in METRICS}
        self._test_ratio = test_ratio

    def _lift(self, metric: str, method: int, over: int) -> Interval:
        """Pair two methods, over the classifiers with which both always ran."""
        differences = self._values[metric][:, method] - self._values[metric][:, over]
        if not (ran := ~np.isnan(differences).any(axis=0)).any():
            return Interval(np.nan, np.nan, np.nan)
        per_fold = differences[:, ran].mean(axis=1)
        return corrected_interval(per_fold, self._test_ratio, len(self._methods) - 1)

    def _error(self, method: str) -> str | None:
        failed = self.scores[(self.scores["method"] == method) & self.scores["error"].notna()]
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
            raise ValueError(f"The {METRICS[metric]} cannot be measured: {reason}.")
        complete = np.flatnonzero(ran[:, ran[0]].all(axis=1)).tolist()

        def beats(a: int, b: int) -> bool:
            gain = self._lift(metric, a, b)
            return gain.high < -1e-9 if metric == "brier" else gain.low > 1e-9

        unbeaten = (b for b in complete if not any(beats(a, b) for a in complete))
        return str(self._methods[next(unbeaten, 0)])
