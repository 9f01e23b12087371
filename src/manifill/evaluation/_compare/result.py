"""The result of ``compare``: a table, a recommendation, and a page."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_curve

from manifill._splits import rare_classes
from manifill._utils.types import Floats, Mask
from manifill.evaluation._compare.cross_validation import THRESHOLD, CrossValidation, Outcome
from manifill.evaluation._compare.fold_scores import FoldScores
from manifill.evaluation._compare.verdict import write_code, write_verdict
from manifill.evaluation._metrics import METRICS
from manifill.evaluation._report.projection import project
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
    code: str
    metric: str
    table: pd.DataFrame
    scores: pd.DataFrame
    _validation: CrossValidation = field(compare=False)
    _tests: list[Mask] = field(compare=False)
    _outcomes: list[list[Outcome]] = field(compare=False)

    @classmethod
    def of(
        cls,
        validation: CrossValidation,
        tests: list[Mask],
        outcomes: list[list[Outcome]],
        metric: str,
        carried: dict[Any, str],
    ) -> Self:
        scores = FoldScores(outcomes, float(np.mean(tests)))
        table, chosen = scores.table(), scores.simplest_unbeaten(metric)
        verdict = write_verdict(table, chosen, metric, validation)
        code = write_code(
            chosen, replace(validation, columns=carried | dict(validation.columns or {}) or None)
        )
        return cls(chosen, verdict, code, metric, table, scores.scores, validation, tests, outcomes)

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data, ready for JSON."""
        labels, counts = (
            self._validation.classes.tolist(),
            np.bincount(self._validation.codes).tolist(),
        )
        return {
            "recommended": self.recommended,
            "verdict": self.verdict,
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
            validation.groups,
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
        return "\n".join([self.verdict, "", shown.round(3).to_string(), *failures])

    def _repr_html_(self) -> str:
        from manifill.evaluation._report.pages import render

        return render("comparison_summary", metrics=METRICS, **self.to_dict())
