"""A classifier that oversamples inside ``fit`` and still gives honest probabilities."""

import warnings
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils import Tags, _safe_indexing, get_tags
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted

from manifill._frames import Table, as_table, record_columns
from manifill._schema import Overrides
from manifill._splits import Splitter
from manifill._utils.estimators import class_scores
from manifill._utils.parallel import threads_worth, warning_filters_restored
from manifill._utils.randomness import as_seed, stream
from manifill._utils.types import Floats, Indices, Seed
from manifill._utils.validation import check_counts
from manifill.models._calibration import Calibration
from manifill.models._columns import find_columns
from manifill.models._encoder import TableEncoder
from manifill.models._splitting import Split, check_classes, examine, splits
from manifill.models._threshold import Threshold, class_thresholds, decide, threshold_rule
from manifill.models._training_data import TrainingData, leading_encoder
from manifill.samplers import ManifoldSampler
from manifill.samplers._table_sampler import TableSampler

_DRAWS_PER_FOLD = 2
# A forest's probability of 0 means "under one vote", not "impossible".
_FLOOR = 1e-4


def _logits(model: Any, table: Table) -> Floats:
    with threads_worth(table.n_rows * table.n_columns):
        scores = class_scores(model, table.given)
    return np.log(scores + _FLOOR) if hasattr(model, "predict_proba") else scores


@dataclass(eq=False, repr=False)
class OversampledClassifier(ClassifierMixin, BaseEstimator):
    """Average a classifier over independent draws, calibrated on real out-of-fold rows.

    If no split can put every class on both sides, the probabilities are only shifted to the
    classes' shares.

    Parameters
    ----------
    estimator : classifier, optional
        It receives tables as you pass them. The default is gradient boosting behind a
        `TableEncoder`, which takes any table.
    sampler : sampler, optional
        ``ManifoldSampler()`` by default. Every draw gives it a seed of its own.
    n_draws : int, default=5
        The number of models fitted on all rows. The folds' models join the average too.
    threshold : str, callable, float or None, default="balanced_accuracy"
        What ``predict`` maximises on the out-of-fold rows: "balanced_accuracy", "f1",
        "matthews_corrcoef", "accuracy", or ``metric(y_true, y_pred)`` with 1 for the rare
        class. A number is the probability to cut at. With None, the most probable class is
        predicted. Of several classes, each has a threshold against the rest.
    budget : float, optional
        The share of rows that you can review. It sets the threshold instead.
    cost : (float, float), optional
        The cost of a false alarm and that of a miss. They set the threshold instead.
    cv : int, splitter or list of splits, default=5
        The most folds for calibration, which honour twins, groups and time; or your own.
    random_state : int, RandomState, Generator or None
        Seeds the draws, the folds, and the estimator if it has no seed.
    n_jobs : int, optional
        Models fitted at once.

    Attributes
    ----------
    estimators_ : list
        The fitted models, those that saw every row first.
    threshold_ : float, ndarray or None
        The probability of the rare class from which it is predicted, or one for each class.
    calibration_ : {"folds", "prior"}
        How the probabilities were corrected.
    note_ : str
        The twins, groups or time that were found, if any.
    """

    __metadata_request__fit = dict.fromkeys(["sample_weight", "groups", "time"], True)

    estimator: Any = None
    sampler: Any = None
    _: KW_ONLY
    n_draws: int = 5
    threshold: Threshold = "balanced_accuracy"
    budget: float | None = None
    cost: tuple[float, float] | None = None
    cv: Any = 5
    random_state: Seed = None
    n_jobs: int | None = None

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, time: Any = None
    ) -> Self:
        """Fit every model. A new row weighs what its seed does.

        ``groups`` and ``time`` are a value for each row, or a column's name. With None they are
        looked for in the table, and with False they are not.
        """
        check_counts(n_draws=self.n_draws, cv=self.cv if isinstance(self.cv, Integral) else 1)
        rule = threshold_rule(self.threshold, self.budget, self.cost)
        real = TrainingData.read(X, y, sample_weight)
        record_columns(self, real.table)
        self._names, self.classes_ = real.table.names, real.classes
        self._largest = int(np.bincount(real.codes).argmax())
        rng = stream(as_seed(self.random_state))
        splitter, carried = examine(real.table, real.codes, self._columns(), groups, time, self.cv)
        real, self.note_ = replace(real, groups=splitter.groups), splitter.note
        estimator, sampler = self._estimator(real.table, carried), self._sampler(carried)

        rows = real.weighty(np.arange(len(real.codes)))
        folds = self._folds(real, rows, splitter, rng) * min(self.n_draws, _DRAWS_PER_FOLD)
        whole = real if len(rows) == len(real.codes) else real.take(rows)

        def fit_each(parts: Iterable[TrainingData]) -> list[Any]:
            draws = (delayed(part.fit_draw)(estimator, sampler, as_seed(rng)) for part in parts)
            return Parallel(self.n_jobs)(draws)

        with warning_filters_restored():
            self.estimators_ = fit_each([whole] * self.n_draws)
            warnings.filterwarnings("ignore", "Class .* distinct row")  # true only of a fold
            self.estimators_ += fit_each(real.take(train) for train, _ in folds)
        self.calibration_ = "folds" if folds else "prior"
        self._calibrate(real, [test for _, test in folds] or [rows], rule)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Return each class's probability at the prevalence of the training rows."""
        check_is_fitted(self)
        table = self._aligned(as_table(X))
        return np.mean([self._calibration(_logits(m, table)) for m in self.estimators_], axis=0)

    def predict(self, X: Any) -> Any:
        """Predict a rare class wherever its probability reaches ``threshold_``."""
        probabilities = self.predict_proba(X)
        return self.classes_[decide(probabilities, self.threshold_, self._largest)]

    def _aligned(self, table: Table) -> Table:
        """Put the columns as they were at the fit, unless an encoder finds them by itself."""
        if (encoder := leading_encoder(self.estimators_[0])) is not None:
            find_columns(table, self._names, encoder.is_seen, type(self).__name__)
            return table
        places = find_columns(
            table, self._names, np.ones(len(self._names), bool), type(self).__name__
        )
        if np.array_equal(places, np.arange(table.n_columns)):
            return table
        return as_table(_safe_indexing(table.native, places.tolist(), axis=1))

    def _columns(self) -> Overrides:
        """The roles that the sampler, or else a leading encoder, was given."""
        parts = self.sampler, leading_encoder(self.estimator)
        return next(filter(None, (getattr(part, "columns", None) for part in parts)), None)

    def _sampler(self, carried: dict[Any, str]) -> Any:
        sampler = ManifoldSampler() if self.sampler is None else clone(self.sampler)
        if isinstance(sampler, TableSampler):
            sampler.set_params(columns=carried | dict(sampler.columns or {}))
        return sampler

    def _estimator(self, table: Table, carried: dict[Any, str]) -> Any:
        if self.estimator is not None:
            estimator = clone(self.estimator)
        elif sparse.issparse(table.native):
            estimator = make_pipeline(TableEncoder(self._columns()), GradientBoostingClassifier())
        else:
            # Early stopping would score synthetic rows.
            boosting = HistGradientBoostingClassifier(early_stopping=False)
            estimator = make_pipeline(TableEncoder(self._columns()), boosting)
        if (encoder := leading_encoder(estimator)) is not None:
            encoder.set_params(columns=carried | dict(encoder.columns or {}))
        return estimator

    def _folds(
        self, real: TrainingData, rows: Indices, splitter: Splitter, rng: np.random.Generator
    ) -> list[Split]:
        """Split the ``rows`` that weigh something."""
        if isinstance(self.cv, Integral):
            folds = splits(self.cv, real.table, splitter.take(rows), rng)
            return [(rows[train], rows[test]) for train, test in folds]
        given = splits(self.cv, real.table, splitter, rng)
        folds = [(real.weighty(train), real.weighty(test)) for train, test in given]
        classes = real.classes.tolist()
        for number, (train, _) in enumerate(folds):
            check_classes(real.codes, classes, train, f"the training rows of split {number}")
        check_classes(real.codes, classes, np.hstack([test for _, test in folds]), "any test")
        return folds

    def _calibrate(self, real: TrainingData, tests: list[Indices], rule: Threshold) -> None:
        """Set the calibration and the threshold, from the rows that the last models score."""
        models = self.estimators_[-len(tests) :]
        logits = np.vstack(
            [
                _logits(model, real.table.take(test))
                for model, test in zip(models, tests, strict=True)
            ]
        )
        rows = np.hstack(tests)
        weights = np.ones(len(real.codes)) if real.weights is None else real.weights
        are_held_out = self.calibration_ == "folds"
        # Each model is calibrated before the average, which then keeps the prevalence.
        self._calibration = Calibration.fit(logits, real.codes[rows], weights[rows], are_held_out)
        scored, place, n_scores = np.unique(rows, return_inverse=True, return_counts=True)
        probabilities = np.zeros((len(scored), len(self.classes_)))
        np.add.at(probabilities, place, self._calibration(logits) / n_scores[place, None])
        self.threshold_ = class_thresholds(
            rule, real.codes[scored], probabilities, weights[scored], self._largest, are_held_out
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if self.estimator is None:
            tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        else:
            inner = get_tags(self.estimator).input_tags
            tags.input_tags.allow_nan, tags.input_tags.sparse = inner.allow_nan, inner.sparse
        return tags
