"""One method with one classifier: what ``compare`` measures, and what it hands back."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from imblearn.over_sampling import SMOTE
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from manifill._frames import Table, Target, as_table, record_columns
from manifill._schema import Overrides
from manifill._splits import Splitter
from manifill._utils.estimators import class_scores, fit_weighted, resample, seeded, source_rows
from manifill._utils.parallel import threads_worth
from manifill._utils.randomness import as_seed, stream
from manifill._utils.types import Floats, Indices, Seed
from manifill._utils.validation import check_choice
from manifill.models import TableEncoder
from manifill.models._splitting import examine, splits
from manifill.models._threshold import (
    Cost,
    Threshold,
    class_thresholds,
    decide,
    shared_threshold,
    threshold_rule,
)
from manifill.samplers._table_sampler import TableSampler

NONE, WEIGHTS, THRESHOLD, PLAIN_SMOTE = BASELINES = (
    "none",
    "class weights",
    "tuned threshold",
    "SMOTE",
)
_INNER_FOLDS = 3
Answer = Callable[[Any, Any], Floats]


class EncodedRows:
    """Real training rows. Pairs that are fitted on them in turn share what work they can."""

    def __init__(
        self, table: Table, classes: Any, splitter: Splitter, columns: Overrides, seed: int
    ) -> None:
        self.table, self.classes, self.splitter = table, classes, splitter
        self.columns, self.seed, self.codes = columns, seed, splitter.codes
        self.encoder = TableEncoder(columns).set_output(transform="default")
        self.encoder.fit_real(table.given, self.codes, splitter.groups)
        self._real = self.encoder.transform(table.given, sources=slice(None)), self.codes
        self._method, self._drawn = NONE, self._real
        self._plain: list[tuple[Any, Any]] = []

    @cached_property
    def folds(self) -> list[tuple["EncodedRows", Indices]]:
        """Training rows and held-out rows, for a threshold."""
        table, splitter, seed = self.table, self.splitter, self.seed
        return [
            (
                EncodedRows(
                    table.take(kept), self.classes, splitter.take(kept), self.columns, seed
                ),
                out,
            )
            for kept, out in splits(_INNER_FOLDS, table, splitter, stream(seed))
        ]

    def fit(self, classifier: Any, method: Any) -> Any:
        if method not in (NONE, THRESHOLD):
            return self._fit(classifier, method)
        if not any(known is classifier for known, _ in self._plain):
            self._plain.append((classifier, self._fit(classifier, NONE)))
        return next(fitted for known, fitted in self._plain if known is classifier)

    def _fit(self, classifier: Any, method: Any) -> Any:
        if method != self._method:
            self._drawn, self._method = self._draw(method), method
        (X, y), model = self._drawn, seeded(classifier, self.seed)
        with threads_worth(X.shape[0] * X.shape[1]):
            if method != WEIGHTS:
                return model.fit(X, y)
            if "class_weight" in model.get_params():
                return model.set_params(class_weight="balanced").fit(X, y)
            return fit_weighted(model, X, y, compute_sample_weight("balanced", y))

    def _draw(self, method: Any) -> tuple[Any, Indices]:
        if method in (NONE, WEIGHTS, THRESHOLD):
            return self._real
        if method == PLAIN_SMOTE:
            method = SMOTE(k_neighbors=int(np.clip(np.bincount(self.codes).min() - 1, 1, 5)))
        sampler, labels = seeded(method, self.seed), self.classes[self.codes]
        if isinstance(sampler, TableSampler):
            sampler.set_params(
                columns={**(self.columns or {}), **(sampler.columns or {})}, n_jobs=1
            )
            table, labels = resample(sampler, self.table.given, labels, self.splitter.groups)
            X = self.encoder.transform(table, sources=source_rows(sampler, len(self.codes)))
        else:
            X, labels = resample(sampler, self._real[0], labels, self.splitter.groups)
        return X, np.searchsorted(self.classes, labels)


def _if_offered(method: Answer) -> Answer:
    """Give a pair this method only if its classifier has it."""
    return available_if(lambda pair: hasattr(pair.classifier, method.__name__))(method)


@dataclass(eq=False, repr=False)
class Pair(ClassifierMixin, BaseEstimator):
    """A classifier behind a `TableEncoder`, trained with one remedy for the imbalance.

    After class weights or resampling its probabilities overstate the rare class.
    `OversampledClassifier` corrects that.

    Parameters
    ----------
    classifier : classifier
        It receives the matrix of an encoder that was fitted on the real rows.
    method : "none", "class weights", "tuned threshold", "SMOTE" or sampler
        The tuned threshold is that of the best balanced accuracy, on held-out training rows.
    columns : dict, optional
        Roles that replace the inferred ones.
    budget, cost : optional
        As for `compare`. Either sets the threshold of ``predict``, on held-out training rows.
    random_state : int, RandomState, Generator or None
        Seeds the sampler and the classifier, if they have no seed.

    Attributes
    ----------
    encoder_, classifier_
        The fitted parts.
    threshold_ : float, ndarray or None
        As in `OversampledClassifier`.
    """

    classifier: Any
    method: Any = NONE
    _: KW_ONLY
    columns: Overrides = None
    budget: float | None = None
    cost: tuple[float, float] | None = None
    random_state: Seed = None

    def fit(self, X: Any, y: Any, groups: Any = None, time: Any = None) -> Self:
        """``groups`` and ``time`` are as for `compare`."""
        if isinstance(self.method, str):
            check_choice("method", self.method, *BASELINES)
        table = as_table(X)
        target = Target.read(y, table.n_rows)
        splitter, carried = examine(table, target.codes, self.columns, groups, time, _INNER_FOLDS)
        columns, seed = carried | dict(self.columns or {}), as_seed(self.random_state)
        return self.fit_rows(EncodedRows(table, np.array(target.classes), splitter, columns, seed))

    def fit_rows(self, rows: EncodedRows, *, with_threshold: bool = True) -> Self:
        """Fit on rows that other pairs may share."""
        record_columns(self, rows.table)
        self.classes_, self._largest = rows.classes, int(np.bincount(rows.codes).argmax())
        self.encoder_, self.classifier_ = rows.encoder, rows.fit(self.classifier, self.method)
        self.threshold_ = None
        tuned = "balanced_accuracy" if self.method == THRESHOLD else None
        if (rule := threshold_rule(tuned, self.budget, self.cost)) and with_threshold:
            self.threshold_ = self._threshold(rule, rows)
        return self

    @_if_offered
    def predict_proba(self, X: Any) -> Floats:
        """Return the classifier's probabilities."""
        return self._ask("predict_proba", X)

    @_if_offered
    def decision_function(self, X: Any) -> Floats:
        """Return the classifier's decision values."""
        return self._ask("decision_function", X)

    def predict(self, X: Any) -> Any:
        """Predict by ``threshold_``, or else the likeliest class."""
        codes = decide(_chances(self, X), self.threshold_, self._largest)
        return self.classes_[codes]

    def _ask(self, question: str, X: Any) -> Floats:
        check_is_fitted(self)
        matrix = self.encoder_.transform(X)
        with threads_worth(matrix.shape[0] * matrix.shape[1]):
            return getattr(self.classifier_, question)(matrix)

    def _threshold(self, rule: Threshold, rows: EncodedRows) -> Any:
        held_out, codes, largest = self._held_out(rows), rows.codes, self._largest
        if isinstance(rule, Cost) and held_out is not None:  # searched for: nothing is calibrated
            return shared_threshold(rule, codes, held_out, largest)
        chances = _chances(self, rows.table.given) if held_out is None else held_out
        weights = np.ones(len(codes))
        return class_thresholds(rule, codes, chances, weights, largest, held_out is not None)

    def _held_out(self, rows: EncodedRows) -> Floats | None:
        """Score each training row by a model that never saw it, if the rows can be split."""
        splitter = rows.splitter
        are_independent = splitter.times is None and splitter.units.max() + 1 == len(rows.codes)
        has_bags = hasattr(self.classifier_, "oob_decision_function_")
        if has_bags and are_independent and self.method in (NONE, THRESHOLD):
            return self.classifier_.oob_decision_function_
        chances = np.empty((len(rows.codes), len(self.classes_)))
        for inner, test in rows.folds:
            pair = Pair(self.classifier, self.method).fit_rows(inner, with_threshold=False)
            chances[test] = _chances(pair, rows.table.take(test).given)
        return chances if rows.folds else None


def _chances(pair: Pair, X: Any) -> Floats:
    scores = class_scores(pair, X)
    return scores if hasattr(pair, "predict_proba") else softmax(scores, axis=1)
