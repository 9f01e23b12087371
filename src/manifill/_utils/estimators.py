"""Fitting any classifier, and reading its scores, in one way."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from manifill._utils.types import Floats, Indices

NO_WEIGHTS_PAST_A_SAMPLER = (
    "A sampler returns no weights for its new rows, so a Pipeline cannot pass sample_weight "
    "beyond it. Use OversampledClassifier(classifier, sampler).fit(X, y, sample_weight=weights)."
)


def seeded(estimator: Any, seed: int, *, replace: bool = False) -> Any:
    """Clone an estimator, seeding each of its parts that has no seed yet."""
    copy = clone(estimator)
    return copy.set_params(
        **{
            name: seed
            for name, value in copy.get_params().items()
            if name.rpartition("__")[2] == "random_state" and (replace or value is None)
        }
    )


def fit_weighted(model: Any, X: Any, y: Any, weights: Floats | None) -> Any:
    """Fit with sample weights, which in a Pipeline go to the last step."""
    if weights is None:
        return model.fit(X, y)
    last, prefix = model, ""
    while isinstance(last, Pipeline):
        if any(hasattr(step, "fit_resample") for _, step in last.steps):
            raise ValueError(NO_WEIGHTS_PAST_A_SAMPLER)
        prefix += f"{last.steps[-1][0]}__"
        last = last[-1]
    wrapped = getattr(last, "estimator", None)  # a search passes them on
    if not any(has_fit_parameter(part, "sample_weight") for part in (last, wrapped)):
        raise ValueError(f"{type(last).__name__} takes no sample weights.")
    # Under metadata routing they would reach only the steps that were told to ask for them.
    with config_context(enable_metadata_routing=False):
        return model.fit(X, y, **{f"{prefix}sample_weight": weights})


def resample(sampler: Any, X: Any, y: Any, groups: Any) -> tuple[Any, Any]:
    """Resample, with ``groups`` if the sampler takes them."""
    if has_fit_parameter(sampler, "groups"):
        return sampler.fit_resample(X, y, groups=groups)
    return sampler.fit_resample(X, y)


def source_rows(sampler: Any, n_rows: int) -> Indices | None:
    """The real row that each resampled row is, or was drawn from, if the sampler says."""
    kept = getattr(sampler, "sample_indices_", None)
    if not hasattr(sampler, "parents_"):
        return kept
    return np.append(np.arange(n_rows) if kept is None else kept, sampler.parents_[:, 0])


def class_scores(model: Any, X: Any) -> Floats:
    """One column a class: probabilities, or else decision values."""
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(X), np.float64)
    decision = np.asarray(model.decision_function(X), np.float64)
    return np.column_stack([-decision / 2, decision / 2]) if decision.ndim == 1 else decision
