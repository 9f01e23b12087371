"""The result of ``compare``: a table, a recommendation, and a page."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import precision_recall_curve

from manifill._utils.types import Floats, Mask
from manifill.evaluation._compare import verdict
from manifill.evaluation._compare.code import write_code
from manifill.evaluation._compare.cross_validation import CrossValidation, Line, Outcome
from manifill.evaluation._compare.fold_scores import FoldScores, rank_pairs, score_frame
from manifill.evaluation._compare.importance import importances
from manifill.evaluation._compare.pair import NONE, THRESHOLD, Pair
from manifill.evaluation._compare.winner import Winner
from manifill.evaluation._metrics import reviewed
from manifill.evaluation._report.projection import project
from manifill.models._splitting import Split
from manifill.samplers import ManifoldSampler, Oversampler

_BUDGETS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


@dataclass(frozen=True, repr=False)
class Comparison:
    """What ``compare`` found.

    Attributes
    ----------
    decision : str
        How many of 100 rare cases the best model catches, and at how many false alarms.
    verdict : str
        Which model is best, what score to expect of it, and whether to resample.
    recommended : str
        The simplest method that no other clearly beats. "none" is an answer.
    has_skill : bool
        Whether the best model is clearly better than chance.
    estimator : Pair or OversampledClassifier
        The best model, unfitted and exactly as it was measured.
    code : str
        Python that builds and fits ``estimator``.
    note : str
        The twins, groups or time that were found, if any, and how to overrule that.
    pairs : pandas.DataFrame
        One row for each method and classifier, the best first.
    table : pandas.DataFrame
        One row a method. Each metric has its mean, its ``_lift`` over no resampling, and the
        ``_low`` and ``_high`` ends of that lift's interval. ``error`` says why one failed.
    budgets : pandas.DataFrame
        For each share of the cases ``reviewed``, the rare cases ``caught`` and the
        ``false_alarms``, both for every 100 rare cases. The decision's row is ``chosen``.
    scores : pandas.DataFrame
        One row for each fold, method and classifier.
    """

    decision: str
    verdict: str
    recommended: str
    has_skill: bool
    estimator: Any
    code: str
    note: str
    metric: str
    pairs: pd.DataFrame
    table: pd.DataFrame
    budgets: pd.DataFrame
    scores: pd.DataFrame
    _validation: CrossValidation = field(compare=False)
    _folds: list[Split] = field(compare=False)
    _outcomes: list[dict[Line, Outcome]] = field(compare=False)

    @classmethod
    def of(
        cls, validation: CrossValidation, folds: list[Split], outcomes: list[dict[Line, Outcome]]
    ) -> Self:
        goal, (trains, tests) = validation.goal, map(list, zip(*folds, strict=True))
        test_ratio = sum(map(len, tests)) / sum(map(len, trains))
        scores = score_frame(outcomes, list(goal.titles))
        is_pair = [isinstance(model, Pair) for model in validation.models.values()] * len(folds)
        by_method = FoldScores(scores[is_pair], goal.titles, test_ratio)
        table, unbeaten = by_method.table(), by_method.simplest_unbeaten(goal.metric)
        pairs = rank_pairs(scores, goal.metric)
        winner = Winner.of(
            (pairs["method"][0], pairs["classifier"][0]), validation, tests, outcomes, test_ratio
        )
        chosen, best = unbeaten if winner.has_skill else NONE, validation.models[winner.line]
        budgets = _budgets(validation, folds, winner.outcomes)
        catch = budgets[budgets["chosen"]].iloc[0].to_dict()
        return cls(
            decision=verdict.in_cases(catch, winner, validation),
            verdict=f"{verdict.on_the_best_model(winner, validation)} "
            + verdict.on_resampling(table, chosen, validation),
            recommended=chosen,
            has_skill=winner.has_skill,
            estimator=clone(best),
            code=write_code(best, validation.given),
            note=validation.splitter.note,
            metric=goal.metric,
            pairs=pairs,
            table=table,
            budgets=budgets,
            scores=scores,
            _validation=validation,
            _folds=folds,
            _outcomes=outcomes,
        )

    @cached_property
    def importances(self) -> pd.Series:
        """The share of the best model's separation of the classes that each column carries.

        It is measured when first asked for, by fitting some folds again. Without skill it is empty.
        """
        line = self.pairs["method"][0], self.pairs["classifier"][0]
        lost = importances(self._validation, line, self._folds) if self.has_skill else {}
        return pd.Series(lost, dtype=float)

    @property
    def failures(self) -> list[str]:
        """Why each method or model that failed did so."""
        alone = self.pairs[~self.pairs["method"].isin(self.table["method"])]
        methods, models = (
            frame[["method", "error"]].dropna().values for frame in (self.table, alone)
        )
        return [f"{m} failed {e}" for m, e in methods] + [f"{m} failed: {e}" for m, e in models]

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data, ready for JSON."""
        validation = self._validation
        labels, counts = validation.classes.tolist(), np.bincount(validation.codes).tolist()
        pairs = [line for line, model in validation.models.items() if isinstance(model, Pair)]
        texts = ("decision", "verdict", "recommended", "has_skill", "note", "code", "metric")
        names = [*map(verdict.name_of, self.pairs[["method", "classifier"]].to_numpy())]
        frames = {
            "table": self.table,
            "pairs": self.pairs.assign(model=names),
            "budgets": self.budgets,
        }
        return {
            **{name: getattr(self, name) for name in texts},
            "failures": self.failures,
            "metrics": validation.goal.titles,
            "classes": dict(zip(map(str, labels), counts, strict=True)),
            "classifiers": [classifier for method, classifier in pairs if method == NONE],
            "n_folds": len(self._folds),
            **{name: json.loads(each.to_json(orient="records")) for name, each in frames.items()},
        }

    def to_html(self, path: str | Path | None = None) -> str:
        """Return one self-contained page, and write it to ``path`` if given."""
        from manifill.evaluation._report.pages import comparison_page

        validation = self._validation
        shown = next(m.method for (n, _), m in validation.models.items() if n == self.recommended)
        name = self.recommended if isinstance(shown, Oversampler) else "auto"
        sampler = shown if isinstance(shown, Oversampler) else ManifoldSampler()
        rows = project(
            validation.X,
            validation.classes[validation.codes],
            sampler,
            validation.columns,
            validation.splitter.groups,
        )
        columns, rows = self.importances.to_dict(), rows | {"method": name}
        page = comparison_page(self.to_dict(), columns, self._curves(), rows)
        if path is not None:
            Path(path).write_text(page, encoding="utf-8")
        return page

    def _curves(self) -> dict[str, dict[str, dict[str, Floats]]]:
        """Pool every fold's scores for being rare, by classifier and method."""
        is_rare = _is_rare(self._validation, self._folds)
        curves: dict[str, dict[str, dict[str, Floats]]] = {}
        for method, classifier in self._validation.models:
            same = [fold[method, classifier] for fold in self._outcomes]
            if method == THRESHOLD or any(outcome.error for outcome in same):
                continue
            scores = np.concatenate([outcome.scores for outcome in same])
            precision, recall, _ = precision_recall_curve(is_rare, scores)
            shown = slice(None, -1, len(recall) // 400 + 1)
            curve = {"recall": recall[shown], "precision": precision[shown]}
            if not np.isnan(same[0].metrics["brier"]):
                bins = np.digitize(scores, [0.05, 0.2, 0.4, 0.6, 0.8, 0.95])
                used = np.flatnonzero((sizes := np.bincount(bins)) >= 10)
                curve["predicted"] = np.bincount(bins, scores)[used] / sizes[used]
                curve["observed"] = np.bincount(bins, is_rare)[used] / sizes[used]
            curves.setdefault(classifier, {})[method] = curve
        return curves

    def __repr__(self) -> str:
        metrics, ends = list(self._validation.goal.titles), ["lift", "low", "high"]
        methods = self.table.set_index("method")[metrics + [f"{self.metric}_{e}" for e in ends]]
        models = self.pairs.set_index(["method", "classifier"])[metrics].head()
        return "\n\n".join(
            [
                f"{self.decision}\n{self.verdict}\n{self.note}".strip(),
                models.round(3).to_string(sparsify=False),
                methods.set_axis(metrics + ends, axis=1).round(3).to_string(),
                *self.failures,
            ]
        )

    def _repr_html_(self) -> str:
        from manifill.evaluation._report.pages import render

        return render("comparison_summary", **self.to_dict())


def _is_rare(validation: CrossValidation, folds: list[Split]) -> Mask:
    """Which test rows are rare, fold after fold."""
    return np.isin(validation.codes[np.concatenate([test for _, test in folds])], validation.rare)


def _budgets(
    validation: CrossValidation, folds: list[Split], picked: list[Outcome]
) -> pd.DataFrame:
    """Count the catch of each budget. The default is to review as many cases as are rare."""
    is_rare, goal = _is_rare(validation, folds), validation.goal
    own = goal.budget or is_rare.mean()
    shares = np.array([own, *(budget for budget in _BUDGETS if goal.cost or budget != own)])
    flags = np.hstack([reviewed(outcome.scores, shares[:, None]) for outcome in picked])
    if goal.cost:
        flags[0] = np.concatenate([outcome.flags for outcome in picked])
    budgets = {
        "reviewed": flags.mean(axis=1),
        "caught": 100 * (flags @ is_rare) / is_rare.sum(),
        "false_alarms": 100 * (flags @ ~is_rare) / is_rare.sum(),
        "chosen": np.arange(len(shares)) == 0,
    }
    return pd.DataFrame(budgets).round(8).sort_values("reviewed", ignore_index=True)
