"""The models of a comparison, each fitted on a fold's training rows and scored on the rest."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache, partial
from threading import current_thread, main_thread
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
)
from sklearn.linear_model import LogisticRegression

from manifill._frames import as_table
from manifill._schema import Overrides
from manifill._splits import Splitter, rare_classes
from manifill._utils.estimators import class_scores
from manifill._utils.parallel import threads_worth
from manifill._utils.types import Floats, Indices
from manifill.evaluation._compare.pair import EncodedRows, Pair
from manifill.evaluation._metrics import Goal, named_score, reviewed, score
from manifill.models import OversampledClassifier
from manifill.samplers import ManifoldSampler

Line = tuple[str, str]  # the names of a method and a classifier
# Past each of these the folds are repeated once less, and a slow model is made lighter.
SOME_ROWS, MANY_ROWS = 1000, 5000


def default_classifiers(X: Any) -> dict[str, Any]:
    """The ensembles are about half their usual size, since each is fitted some hundred times."""
    if sparse.issparse(X):
        boosting = GradientBoostingClassifier(n_estimators=50, learning_rate=0.2)
    else:
        # Early stopping would score synthetic rows, and with class weights each bin is slow to cut.
        boosting = HistGradientBoostingClassifier(
            max_iter=50, learning_rate=0.2, max_bins=63, early_stopping=False
        )
    forest = ExtraTreesClassifier(60, min_samples_leaf=2, bootstrap=True, oob_score=True)
    return {
        "linear": LogisticRegression(max_iter=1000),
        "forest": forest.set_params(max_samples=0.4 if X.shape[0] > MANY_ROWS else None),
        "boosting": boosting,
    }


def default_model(n_rows: int, columns: Overrides) -> OversampledClassifier:
    if n_rows <= SOME_ROWS:
        return OversampledClassifier()
    return OversampledClassifier(sampler=ManifoldSampler(guide=None, columns=columns), cv=3)


class Outcome(NamedTuple):
    """One model on one fold: its score of each test row for being rare, and whether it flags it."""

    metrics: dict[str, float]
    scores: Floats = np.empty(0)
    flags: Floats = np.empty(0)
    error: str | None = None


@dataclass(frozen=True)
class CrossValidation:
    """``given`` holds ``groups`` and ``time`` as they were passed to ``compare``."""

    X: Any
    classes: Any
    splitter: Splitter
    given: dict[str, Any]
    columns: Overrides
    models: dict[Line, Any]
    goal: Goal
    seed: int

    @property
    def codes(self) -> Indices:
        return self.splitter.codes

    @property
    def rare(self) -> Indices:
        return rare_classes(self.codes)

    def run(self, lines: Sequence[Line], train: Indices, test: Indices) -> dict[Line, Outcome]:
        outcomes, X_test = {}, as_table(self.X).take(test).given
        with self.fitting(train) as fit:
            for line in lines:
                try:
                    outcomes[line] = self._outcome(fit(line), X_test, self.codes[test])
                except Exception as error:
                    reason = str(error).strip().partition("\n")[0]
                    outcomes[line] = Outcome({}, error=f"{type(error).__name__}: {reason}")
        return outcomes

    @contextmanager
    def fitting(self, train: Indices) -> Iterator[Any]:
        """Yield a function that fits a line's model on these rows."""
        table, splitter = as_table(self.X).take(train), self.splitter.take(train)
        rows = cache(partial(EncodedRows, table, self.classes, splitter, self.columns, self.seed))
        # A budget is spent on the test rows' own order, so only a scorer could ask for a threshold.
        with_threshold = self.goal.budget is None or callable(self.goal.scorer)
        known = {"groups": splitter.groups, "time": splitter.times}
        splitting = self.given | {k: values for k, values in known.items() if values is not None}

        def fit(line: Line) -> Any:
            if isinstance(model := self.models[line], Pair):
                shared = Pair(**model.get_params(deep=False))  # a clone's sampler would draw anew
                return shared.fit_rows(rows(), with_threshold=with_threshold)
            return clone(model).fit(table.given, self.classes[splitter.codes], **splitting)

        # Warnings would repeat for every fold and model. But the filters are the whole
        # process's, so other threads leave them alone.
        is_main = current_thread() is main_thread()
        quiet = warnings.catch_warnings(action="ignore") if is_main else nullcontext()
        with quiet, threads_worth(table.n_rows * table.n_columns):
            yield fit

    def _outcome(self, model: Any, X: Any, codes: Indices) -> Outcome:
        goal, rare, scores = self.goal, self.rare, class_scores(model, X)
        is_rare, rarity = np.isin(codes, rare), scores[:, rare].max(axis=1)
        one_hot = np.eye(len(self.classes))
        if goal.budget is None:
            calls = one_hot[np.searchsorted(self.classes, model.predict(X))]
        else:
            share, likeliest = reviewed(rarity, goal.budget), rare[scores[:, rare].argmax(axis=1)]
            largest = np.bincount(self.codes).argmax()
            calls = share[:, None] * one_hot[likeliest] + (1 - share[:, None]) * one_hot[largest]
        flags = calls[:, rare].sum(axis=1)
        metrics = score(codes, scores, calls, rare, hasattr(model, "predict_proba"))
        if goal.cost:
            metrics["cost"] = np.where(
                is_rare, goal.cost[1] * (1 - flags), goal.cost[0] * flags
            ).mean()
        if callable(goal.scorer):
            metrics[goal.metric] = float(goal.scorer(model, X, self.classes[codes]))
        elif goal.scorer:
            metrics[goal.metric] = named_score(goal.scorer, codes, scores, calls, rare)
        return Outcome(metrics, rarity.astype(np.float32), flags.astype(np.float32))
