"""A classifier that oversamples inside ``fit`` and still gives honest probabilities."""

from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, validate_data

from manifill._frames import Table, as_table, read_groups
from manifill._splits import rare_classes, stratified_folds, units, units_per_class
from manifill._utils.estimators import class_scores
from manifill._utils.parallel import threads_worth
from manifill._utils.randomness import as_seed, stream
from manifill._utils.types import Floats, Indices, Seed
from manifill._utils.validation import check_counts
from manifill.models._calibration import Calibration
from manifill.models._encoder import TableEncoder
from manifill.models._threshold import ThresholdMetric, best_threshold, check_threshold_metric
from manifill.models._training_data import TrainingData
from manifill.samplers import ManifoldSampler

_FEWEST_FOR_FOLDS = 6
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

    With fewer than six separable rows of a class, the probabilities are corrected for the
    change of prior instead.

    Parameters
    ----------
    estimator : classifier, optional
        It receives tables as you pass them. The default is gradient boosting behind a
        `TableEncoder`, which takes any dense table.
    sampler : sampler, optional
        ``ManifoldSampler()`` by default. Every draw gives it a seed of its own.
    n_draws : int, default=5
        The number of models fitted on all rows. The folds' models join the average too.
    threshold : str, callable, float or None, default="balanced_accuracy"
        What ``predict`` maximises on the out-of-fold rows: "balanced_accuracy", "f1",
        "matthews_corrcoef", "accuracy", or ``metric(y_true, y_pred)`` with 1 for the rare
        class. A number is the probability to cut at. With None, or more than two classes,
        the most probable class is predicted.
    cv : int, default=5
        The most folds for calibration. They keep ``groups`` and duplicates whole.
    random_state : int, RandomState, Generator or None
        Seeds the draws, the folds, and the estimator if it has no seed.
    n_jobs : int, optional
        Models fitted at once.

    Attributes
    ----------
    estimators_ : list
        The fitted models, those that saw every row first.
    threshold_ : float or None
        The probability of the rare class from which it is predicted.
    calibration_ : {"folds", "prior"}
        How the probabilities were corrected.
    """

    estimator: Any = None
    sampler: Any = None
    _: KW_ONLY
    n_draws: int = 5
    threshold: ThresholdMetric | float | None = "balanced_accuracy"
    cv: int = 5
    random_state: Seed = None
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fit every model. A new row weighs what its seed does."""
        check_counts(n_draws=self.n_draws, cv=self.cv)
        if isinstance(self.threshold, Real):
            if not 0 <= float(self.threshold) <= 1:
                raise ValueError(f"A threshold must lie from 0 to 1; got {self.threshold!r}.")
        elif self.threshold is not None:
            check_threshold_metric(self.threshold)  # type: ignore[arg-type]
        real = TrainingData.read(X, y, sample_weight, groups)
        validate_data(self, real.table.native, skip_check_array=True)
        self.classes_ = real.classes
        weights = np.ones(len(real.codes)) if real.weights is None else real.weights
        self._rare = int(rare_classes(real.codes)[0])
        rng = stream(as_seed(self.random_state))
        sampler = ManifoldSampler() if self.sampler is None else self.sampler
        encoder = TableEncoder(getattr(sampler, "columns", None))
        encoder.fit(real.table.native, groups=real.groups)
        estimator = self._estimator(encoder.carried_)
        folds = self._folds(real, encoder.transform(real.table.native), rng)

        n_folds = 0 if folds is None else folds.max() + 1
        per_fold = min(self.n_draws, _DRAWS_PER_FOLD)
        parts = [real.take(np.flatnonzero(folds != fold)) for fold in range(n_folds)]
        fitted = Parallel(self.n_jobs)(
            delayed(rows.fit_draw)(estimator, sampler, as_seed(rng))
            for rows in [real] * self.n_draws + parts * per_fold
        )
        self.estimators_ = models = [model for model, _ in fitted]

        prior = np.bincount(real.codes, weights) / weights.sum()
        self.calibration_ = "prior" if folds is None else "folds"
        if folds is None:
            self._calibration = Calibration(1.0, np.log(prior / fitted[0][1]))
            self.threshold_ = self._threshold(None, real, prior)
            return self
        logits = np.empty((per_fold, len(folds), len(self.classes_)))
        for i, model in enumerate(models[self.n_draws :]):
            held = np.flatnonzero(folds == i % n_folds)
            logits[i // n_folds, held] = _logits(model, real.table.take(held))
        # Each model is calibrated before the average, which then keeps the prevalence.
        self._calibration = Calibration.fit(
            np.concatenate(logits), np.tile(real.codes, per_fold), np.tile(weights, per_fold)
        )
        held_out = np.mean([self._calibration(draw) for draw in logits], axis=0)
        self.threshold_ = self._threshold(held_out, real, prior)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Return each class's probability at the prevalence of the training rows."""
        check_is_fitted(self)
        table = as_table(X)
        validate_data(self, table.native, reset=False, skip_check_array=True)
        return np.mean([self._calibration(_logits(m, table)) for m in self.estimators_], axis=0)

    def predict(self, X: Any) -> Any:
        """Predict the rare class wherever its probability reaches ``threshold_``."""
        probabilities = self.predict_proba(X)
        if self.threshold_ is None:
            return self.classes_[probabilities.argmax(axis=1)]
        is_rare = probabilities[:, self._rare] >= self.threshold_
        return self.classes_[np.where(is_rare, self._rare, 1 - self._rare)]

    def _estimator(self, carried: dict[Any, str]) -> Any:
        """Copy the estimator, telling a leading encoder which columns the real rows carry.

        It could not tell by itself, since new rows repeat them.
        """
        # Early stopping would score synthetic rows.
        boosting = HistGradientBoostingClassifier(early_stopping=False)
        default = make_pipeline(TableEncoder(getattr(self.sampler, "columns", None)), boosting)
        estimator = clone(default if self.estimator is None else self.estimator)
        if isinstance(estimator, Pipeline) and isinstance(first := estimator[0], TableEncoder):
            first.set_params(columns=carried | dict(first.columns or {}))
        return estimator

    def _folds(self, real: TrainingData, features: Any, rng: np.random.Generator) -> Indices | None:
        unit_of = units(features, read_groups(real.groups, len(real.codes))[0])
        if units_per_class(real.codes, unit_of).min() < 2:
            return None
        if np.bincount(real.codes).min() < _FEWEST_FOR_FOLDS:
            return None
        return stratified_folds(real.codes, unit_of, self.cv, rng)

    def _threshold(
        self, held_out: Floats | None, real: TrainingData, prior: Floats
    ) -> float | None:
        if self.threshold is None or len(self.classes_) > 2:
            return None
        if not isinstance(self.threshold, str) and not callable(self.threshold):
            return float(self.threshold)
        if held_out is None:
            # For true probabilities, balanced accuracy peaks at the prior and accuracy at 0.5.
            return 0.5 if self.threshold == "accuracy" else float(prior[self._rare])
        is_rare = real.codes == self._rare
        return best_threshold(is_rare, held_out[:, self._rare], self.threshold, real.weights)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if self.estimator is None:
            tags.input_tags.allow_nan = tags.input_tags.string = True
        else:
            inner = get_tags(self.estimator).input_tags
            tags.input_tags.allow_nan, tags.input_tags.sparse = inner.allow_nan, inner.sparse
        return tags
