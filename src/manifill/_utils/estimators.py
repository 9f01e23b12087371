"""Fitting any classifier, and reading its scores, in one way."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from manifill._utils.types import Floats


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
        prefix += f"{last.steps[-1][0]}__"
        last = last[-1]
    if not has_fit_parameter(last, "sample_weight"):
        raise ValueError(f"{type(last).__name__} takes no sample weights.")
    return model.fit(X, y, **{f"{prefix}sample_weight": weights})


def resample(sampler: Any, X: Any, y: Any, groups: Any) -> tuple[Any, Any]:
    """Resample, with ``groups`` if the sampler takes them."""
    if has_fit_parameter(sampler, "groups"):
        return sampler.fit_resample(X, y, groups=groups)
    return sampler.fit_resample(X, y)


def class_scores(model: Any, X: Any) -> Floats:
    """One column a class: probabilities, or else decision values."""
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(X), np.float64)
    decision = np.asarray(model.decision_function(X), np.float64)
    return np.column_stack([-decision / 2, decision / 2]) if decision.ndim == 1 else decision
