"""One fold of a comparison: every method and classifier, fitted on its training rows."""

import warnings
from contextlib import nullcontext
from dataclasses import dataclass
from threading import current_thread, main_thread
from typing import Any, NamedTuple

import numpy as np
from imblearn.over_sampling import SMOTE
from scipy import sparse
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight

from manifill._frames import as_table
from manifill._schema import Overrides
from manifill._splits import Splitter, rare_classes
from manifill._utils.estimators import class_scores, fit_weighted, resample, seeded, source_rows
from manifill._utils.parallel import threads_worth
from manifill._utils.randomness import stream
from manifill._utils.types import Floats, Indices
from manifill.evaluation._metrics import score
from manifill.models import TableEncoder
from manifill.models._threshold import best_threshold
from manifill.samplers._table_sampler import TableSampler

NONE, WEIGHTS, THRESHOLD, PLAIN_SMOTE = BASELINES = (
    "none",
    "class weights",
    "tuned threshold",
    "SMOTE",
)
_INNER_FOLDS = 3


def default_classifiers(X: Any) -> dict[str, Any]:
    """The ensembles are about half their usual size, since each is fitted some hundred times."""
    if sparse.issparse(X):
        boosting = GradientBoostingClassifier(n_estimators=50, learning_rate=0.2)
    else:
        # Early stopping would score synthetic rows, and with class weights each bin is slow to cut.
        boosting = HistGradientBoostingClassifier(
            max_iter=50, learning_rate=0.2, max_bins=63, early_stopping=False
        )
    return {
        "linear": LogisticRegression(max_iter=1000),
        "forest": RandomForestClassifier(60, oob_score=True),
        "boosting": boosting,
    }


class Outcome(NamedTuple):
    """A method's ``metrics`` with one classifier and its scores for the rarest class."""

    method: str
    classifier: str
    metrics: list[float] | None = None
    scores: Floats | None = None
    error: str | None = None


@dataclass(frozen=True)
class CrossValidation:
    X: Any
    codes: Indices
    classes: Any
    splitter: Splitter
    columns: Overrides
    samplers: dict[str, Any]
    classifiers: dict[str, Any]

    def run(self, train: Indices, test: Indices, seed: int) -> list[Outcome]:
        # Warnings would repeat for every fold and model. But the filters are the whole
        # process's, so other threads leave them alone.
        is_main = current_thread() is main_thread()
        quiet = warnings.catch_warnings(action="ignore") if is_main else nullcontext()
        with quiet, threads_worth(self.X.shape[0] * self.X.shape[1]):
            return _Fold(self, train, test, seed).outcomes()


class _Fold:
    def __init__(
        self, validation: CrossValidation, train: Indices, test: Indices, seed: int
    ) -> None:
        table = as_table(validation.X)
        self.validation, self.seed, self.splitter = (
            validation,
            seed,
            validation.splitter.take(train),
        )
        self.table, self.y, self.y_test = (
            table.take(train).native,
            *(validation.codes[r] for r in (train, test)),
        )
        self.groups = self.splitter.groups
        self.encoder = TableEncoder(validation.columns).set_output(transform="default")
        self.encoder.fit_real(self.table, self.y, self.groups)
        self.X = self.encoder.transform(self.table, sources=slice(None))
        self.X_test = self.encoder.transform(table.take(test).native)
        self.rare = rare_classes(validation.codes)
        self.plain: dict[str, tuple[Any, Floats]] = {}

    def outcomes(self) -> list[Outcome]:
        results = []
        for method in (*BASELINES, *self.validation.samplers):
            try:
                X, y = self._training_rows(method)
            except Exception as error:
                results += [_failure(method, name, error) for name in self.validation.classifiers]
                continue
            for name in self.validation.classifiers:
                try:
                    results.append(self._outcome(method, name, X, y))
                except Exception as error:
                    results.append(_failure(method, name, error))
        return results

    def _training_rows(self, method: str) -> tuple[Any, Indices]:
        if method in (NONE, WEIGHTS, THRESHOLD):
            return self.X, self.y
        if method == PLAIN_SMOTE:
            sampler = SMOTE(k_neighbors=int(np.clip(np.bincount(self.y).min() - 1, 1, 5)))
        else:
            sampler = self.validation.samplers[method]
        sampler, labels = seeded(sampler, self.seed), self.validation.classes[self.y]
        if isinstance(sampler, TableSampler):
            sampler.set_params(
                columns={**(self.validation.columns or {}), **(sampler.columns or {})}
            )
            table, labels = resample(sampler.set_params(n_jobs=1), self.table, labels, self.groups)
            X = self.encoder.transform(table, sources=source_rows(sampler, len(self.y)))
        else:
            X, labels = resample(sampler, self.X, labels, self.groups)
        return X, np.searchsorted(self.validation.classes, labels)

    def _outcome(self, method: str, name: str, X: Any, y: Indices) -> Outcome:
        if method == THRESHOLD and name in self.plain:
            model, scores = self.plain[name]
        else:
            model = self._fit(method, name, X, y)
            scores = class_scores(model, self.X_test)
        if method == NONE:
            self.plain[name] = model, scores
        predicted = self._tuned(model, name, scores) if method == THRESHOLD else scores.argmax(1)
        metrics = score(self.y_test, scores, predicted, self.rare, hasattr(model, "predict_proba"))
        return Outcome(method, name, metrics, scores[:, self.rare[0]].astype(np.float32))

    def _fit(self, method: str, name: str, X: Any, y: Indices) -> Any:
        model = seeded(self.validation.classifiers[name], self.seed)
        if method != WEIGHTS:
            return model.fit(X, y)
        if "class_weight" in model.get_params():
            return model.set_params(class_weight="balanced").fit(X, y)
        return fit_weighted(model, X, y, compute_sample_weight("balanced", y))

    def _tuned(self, model: Any, name: str, scores: Floats) -> Indices:
        """Predict for balanced accuracy, by a cut chosen within the training rows."""
        held_out = self._held_out_scores(model, name) if scores.shape[1] == 2 else None
        if held_out is None:
            prior = np.bincount(self.y) if hasattr(model, "predict_proba") else 1
            return (scores / prior).argmax(axis=1)
        rare = self.rare[0]
        cut = best_threshold(self.y == rare, held_out[:, rare], "balanced_accuracy")
        return np.where(scores[:, rare] >= cut, rare, 1 - rare)

    def _held_out_scores(self, model: Any, name: str) -> Floats | None:
        are_independent = self.splitter.times is None and self.splitter.units.max() + 1 == len(
            self.y
        )
        if hasattr(model, "oob_decision_function_") and are_independent:
            return model.oob_decision_function_
        folds = self.splitter.folds(_INNER_FOLDS, stream(self.seed))
        if folds is None:
            return None
        scores = np.empty((len(self.y), 2))
        for fold in range(folds.max() + 1):
            inner = self._fit(NONE, name, self.X[folds != fold], self.y[folds != fold])
            scores[folds == fold] = class_scores(inner, self.X[folds == fold])
        return scores


def _failure(method: str, classifier: str, error: Exception) -> Outcome:
    reason = str(error).strip().partition("\n")[0]
    return Outcome(method, classifier, error=f"{type(error).__name__}: {reason}")
