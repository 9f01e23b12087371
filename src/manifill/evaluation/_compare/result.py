"""The result of ``compare``: a table, a recommendation, and a page."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_curve

from manifill._splits import rare_classes
from manifill._utils.types import Floats, Indices
from manifill.evaluation._compare.cross_validation import THRESHOLD, CrossValidation, Outcome
from manifill.evaluation._compare.fold_scores import FoldScores
from manifill.evaluation._compare.verdict import write_code, write_verdict
from manifill.evaluation._metrics import METRICS
from manifill.evaluation._report.projection import project
from manifill.models._splitting import Split
from manifill.samplers import ManifoldSampler, Oversampler


@dataclass(frozen=True, repr=False)
class Comparison:
    """What ``compare`` found.

    Attributes
    ----------
    recommended : str
        The simplest method that no other clearly beats. "none" is an answer.
    verdict : str
        The same in one sentence.
    note : str
        The twins, groups or time that were found, if any, and how to overrule that.
    code : str
        Python that uses the recommended method.
    table : pandas.DataFrame
        One row a method. Each metric has its mean, its ``_lift`` over no resampling, and the
        ``_low`` and ``_high`` ends of that lift's interval. ``error`` says why one failed.
    scores : pandas.DataFrame
        One row for each fold, method and classifier.
    """

    recommended: str
    verdict: str
    note: str
    code: str
    metric: str
    table: pd.DataFrame
    scores: pd.DataFrame
    _validation: CrossValidation = field(compare=False)
    _tests: list[Indices] = field(compare=False)
    _outcomes: list[list[Outcome]] = field(compare=False)

    @classmethod
    def of(
        cls,
        validation: CrossValidation,
        folds: list[Split],
        outcomes: list[list[Outcome]],
        metric: str,
        groups: Any,
        time: Any,
    ) -> Self:
        """``groups`` and ``time`` are as they were given to ``compare``."""
        trains, tests = map(list, zip(*folds, strict=True))
        scores = FoldScores(outcomes, sum(map(len, tests)) / sum(map(len, trains)))
        table, chosen = scores.table(), scores.simplest_unbeaten(metric)
        verdict, note = write_verdict(table, chosen, metric, validation), validation.splitter.note
        code = write_code(chosen, validation, groups, time)
        return cls(
            chosen, verdict, note, code, metric, table, scores.scores, validation, tests, outcomes
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data, ready for JSON."""
        labels, counts = (
            self._validation.classes.tolist(),
            np.bincount(self._validation.codes).tolist(),
        )
        return {
            "recommended": self.recommended,
            "verdict": self.verdict,
            "note": self.note,
            "code": self.code,
            "metric": self.metric,
            "classes": dict(zip(map(str, labels), counts, strict=True)),
            "classifiers": list(self._validation.classifiers),
            "n_folds": len(self._tests),
            "table": json.loads(self.table.to_json(orient="records")),
        }

    def to_html(self, path: str | Path | None = None) -> str:
        """Return one self-contained page, and write it to ``path`` if given."""
        from manifill.evaluation._report.pages import comparison_page

        validation = self._validation
        shown = validation.samplers.get(self.recommended)
        name = self.recommended if isinstance(shown, Oversampler) else "tangent"
        sampler = shown if isinstance(shown, Oversampler) else ManifoldSampler()
        rows = project(
            validation.X,
            validation.classes[validation.codes],
            sampler,
            validation.columns,
            validation.splitter.groups,
        )
        page = comparison_page(self.to_dict(), METRICS, self._curves(), rows | {"method": name})
        if path is not None:
            Path(path).write_text(page, encoding="utf-8")
        return page

    def _curves(self) -> dict[str, dict[str, dict[str, Floats]]]:
        """Pool every fold's scores for the rarest class, by classifier and method."""
        rarest = rare_classes(self._validation.codes)[0]
        is_rare = np.concatenate([self._validation.codes[test] == rarest for test in self._tests])
        curves: dict[str, dict[str, dict[str, Floats]]] = {}
        for same in zip(*self._outcomes, strict=True):
            if same[0].method == THRESHOLD or any(outcome.error for outcome in same):
                continue
            scores = np.concatenate([outcome.scores for outcome in same])
            precision, recall, _ = precision_recall_curve(is_rare, scores)
            shown = slice(None, -1, len(recall) // 400 + 1)
            curve = {"recall": recall[shown], "precision": precision[shown]}
            if not np.isnan(same[0].metrics[-1]):
                bins = np.digitize(scores, [0.05, 0.2, 0.4, 0.6, 0.8, 0.95])
                used = np.flatnonzero((sizes := np.bincount(bins)) >= 10)
                curve["predicted"] = np.bincount(bins, scores)[used] / sizes[used]
                curve["observed"] = np.bincount(bins, is_rare)[used] / sizes[used]
            curves.setdefault(same[0].classifier, {})[same[0].method] = curve
        return curves

    def __repr__(self) -> str:
        interval = [f"{self.metric}_{end}" for end in ("lift", "low", "high")]
        shown = self.table.set_index("method")[[*METRICS, *interval]]
        shown.columns = [*METRICS, "lift", "low", "high"]
        failures = [f"{m} failed {e}" for m, e in self.table[["method", "error"]].to_numpy() if e]
        return "\n".join(
            [f"{self.verdict}\n{self.note}".strip(), "", shown.round(3).to_string(), *failures]
        )

    def _repr_html_(self) -> str:
        from manifill.evaluation._report.pages import render

        return render("comparison_summary", metrics=METRICS, **self.to_dict())
