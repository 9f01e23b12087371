"""A classifier that oversamples inside ``fit`` and still gives honest probabilities."""

import warnings
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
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
from manifill.models._blend import Blend, weigh_blends
from manifill.models._calibration import Calibration
from manifill.models._columns import Inputs
from manifill.models._encoder import TableEncoder
from manifill.models._splitting import Split, check_classes, examine, splits
from manifill.models._threshold import (
    Threshold,
    class_thresholds,
    decide,
    decision_scores,
    threshold_rule,
)
from manifill.models._training_data import TrainingData, leading_encoder
from manifill.samplers import ManifoldSampler
from manifill.samplers._table_sampler import TableSampler

Progress = Callable[[int, int], None]

_DRAWS_PER_FOLD = 2
_MOST_ROWS_OF_A_CLASS = 100_000
# A forest's probability of 0 means "under one vote", not "impossible".
_FLOOR = 1e-4


def _logits(model: Any, table: Table) -> Floats:
    if isinstance(model, Blend):
        return model.logits(table)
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
        It receives tables as you pass them. The default takes any table, and blends linear,
        kernel and tree models by how they do on held-out rows.
    sampler : sampler, optional
        ``ManifoldSampler()`` by default. Every draw gives it a seed of its own.
    n_draws : int, optional
        The number of models fitted on all rows: five of your estimator, or one blend. The folds'
        models join the average too.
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
    scores_ : dict
        "roc_auc" and "average_precision" on the out-of-fold rows, averaged over the rare classes,
        and the "recall", "precision" and "flagged" share of ``predict`` there. Empty without folds.
    note_ : str
        The twins, groups or time that were found, if any.
    """

    __metadata_request__fit = dict.fromkeys(["sample_weight", "groups", "time"], True)

    estimator: Any = None
    sampler: Any = None
    _: KW_ONLY
    n_draws: int | None = None
    threshold: Threshold = "balanced_accuracy"
    budget: float | None = None
    cost: tuple[float, float] | None = None
    cv: Any = 5
    random_state: Seed = None
    n_jobs: int | None = None

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        time: Any = None,
        *,
        progress: Progress | None = None,
    ) -> Self:
        """Fit every model. A new row weighs what its seed does.

        ``groups`` and ``time`` are a value for each row, or a column's name. With None they are
        looked for in the table, and with False they are not. ``progress(done, total)`` is called
        after each model.
        """
        check_counts(n_draws=1 if self.n_draws is None else self.n_draws)
        check_counts(cv=self.cv if isinstance(self.cv, Integral) else 1)
        rule = threshold_rule(self.threshold, self.budget, self.cost)
        real = TrainingData.read(X, y, sample_weight)
        record_columns(self, real.table)
        self.classes_ = real.classes
        self._largest = int(np.bincount(real.codes).argmax())
        rng = stream(as_seed(self.random_state))
        splitter, carried = examine(real.table, real.codes, self._columns(), groups, time, self.cv)
        real, self.note_ = replace(real, groups=splitter.groups), splitter.note
        n_draws = self.n_draws or (1 if self.estimator is None else 5)
        rows = real.weighty(np.arange(len(real.codes)))
        folds = self._folds(real, rows, splitter, rng) * min(n_draws, _DRAWS_PER_FOLD)
        trains, tests = [rows] * n_draws + [train for train, _ in folds], [t for _, t in folds]
        if self.estimator is None:
            # One sample serves every fold, so that all the models learn the same prevalence.
            kept = real.sample(rows, _MOST_ROWS_OF_A_CLASS, rng)
            trains = [train[np.isin(train, kept)] for train in trains]
        self._fit_models(real, carried, trains, n_draws, rng, progress)
        is_used = getattr(self._encoder(), "is_seen", np.ones(real.table.n_columns, bool))
        self.inputs_ = Inputs.of(real.table, is_used)
        if self.estimator is None and tests:
            weigh_blends(self.estimators_, real, tests)
        self.calibration_ = "folds" if tests else "prior"
        self._calibrate(real, tests or [rows], rule)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Return each class's probability at the prevalence of the training rows."""
        check_is_fitted(self)
        table = self._aligned(as_table(X))
        return np.mean([self._calibrated(_logits(m, table)) for m in self.estimators_], axis=0)

    def predict(self, X: Any) -> Any:
        """Predict a rare class wherever its probability reaches ``threshold_``."""
        return self.decide(self.predict_proba(X))

    def decide(self, probabilities: Floats) -> Any:
        """Turn the result of ``predict_proba`` into that of ``predict``."""
        return self.classes_[decide(probabilities, self.threshold_, self._largest)]

    def _aligned(self, table: Table) -> Table:
        """Put the columns as they were at the fit, unless an encoder finds them by itself."""
        places = self.inputs_.find(table, type(self).__name__)
        if self._encoder() is not None or np.array_equal(places, np.arange(table.n_columns)):
            return table
        return as_table(_safe_indexing(table.native, places.tolist(), axis=1))

    def _encoder(self) -> TableEncoder | None:
        first = self.estimators_[0]
        return first.encoder if isinstance(first, Blend) else leading_encoder(first)

    def _columns(self) -> Overrides:
        """The roles that the sampler, or else a leading encoder, was given."""
        parts = self.sampler, leading_encoder(self.estimator)
        return next(filter(None, (getattr(part, "columns", None) for part in parts)), None)

    def _sampler(self, carried: dict[Any, str]) -> Any:
        sampler = ManifoldSampler() if self.sampler is None else clone(self.sampler)
        if isinstance(sampler, TableSampler):
            sampler.set_params(columns=carried | dict(sampler.columns or {}))
        return sampler

    def _fit_models(
        self,
        real: TrainingData,
        carried: dict[Any, str],
        trains: list[Indices],
        n_whole: int,
        rng: np.random.Generator,
        progress: Progress | None,
    ) -> None:
        """Fit a model to each of ``trains``, of which the first ``n_whole`` are every row."""
        sampler, is_default = self._sampler(carried), self.estimator is None
        estimator = TableEncoder(self._columns()) if is_default else clone(self.estimator)
        if (encoder := estimator if is_default else leading_encoder(estimator)) is not None:
            encoder.set_params(columns=carried | dict(encoder.columns or {}))

        def job(train: Indices) -> Any:
            part = real if np.array_equal(train, np.arange(len(real.codes))) else real.take(train)
            if is_default:
                return delayed(Blend.fit)(
                    part, clone(estimator), sampler, self._largest, as_seed(rng)
                )
            return delayed(part.fit_draw)(estimator, sampler, as_seed(rng))

        self.estimators_: list[Any] = []
        pool = Parallel(self.n_jobs, return_as="generator")
        with warning_filters_restored():
            for batch in (trains[:n_whole], trains[n_whole:]):
                for model in pool(map(job, batch)):
                    self.estimators_.append(model)
                    if progress is not None:
                        progress(len(self.estimators_), len(trains))
                warnings.filterwarnings("ignore", "Class .* distinct row")  # true only of a fold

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
        self._calibrated = Calibration.fit(logits, real.codes[rows], weights[rows], are_held_out)
        scored, place, n_scores = np.unique(rows, return_inverse=True, return_counts=True)
        probabilities = np.zeros((len(scored), len(self.classes_)))
        np.add.at(probabilities, place, self._calibrated(logits) / n_scores[place, None])
        held_out = real.codes[scored], probabilities, weights[scored], self._largest
        self.threshold_ = class_thresholds(rule, *held_out, are_held_out)
        self.scores_ = decision_scores(self.threshold_, *held_out) if are_held_out else {}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if self.estimator is None:
            tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        else:
            inner = get_tags(self.estimator).input_tags
            tags.input_tags.allow_nan, tags.input_tags.sparse = inner.allow_nan, inner.sparse
        return tags
