"""A recommendation in words, and in code."""

from importlib import import_module
from typing import Any

import pandas as pd
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import Pipeline
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import TunedThresholdClassifierCV

from manifill._splits import units_per_class
from manifill.evaluation._compare.cross_validation import (
    NONE,
    PLAIN_SMOTE,
    THRESHOLD,
    WEIGHTS,
    CrossValidation,
)
from manifill.evaluation._metrics import METRICS
from manifill.models import OversampledClassifier, TableEncoder
from manifill.samplers._table_sampler import TableSampler

# An interval wider than this could hide a gain that anyone would want.
_TOO_WIDE = 0.1
_TOO_FEW = 15


def write_verdict(
    table: pd.DataFrame, chosen: str, metric: str, validation: CrossValidation
) -> str:
    name, row = METRICS[metric], table.set_index("method").loc[chosen]
    counts = units_per_class(validation.codes, validation.splitter.units)
    has_copies = counts.sum() < len(validation.codes)
    has_groups = validation.splitter.groups is not None
    unit = "groups" if has_groups else "different rows" if has_copies else "rows"
    rarest = f"{counts.min():,} {unit} of class {validation.classes.tolist()[counts.argmin()]!r}"
    if chosen != NONE:
        lift, low, high = (row[f"{metric}_{end}"] for end in ("lift", "low", "high"))
        caution = f", though {rarest} are too few to be sure" if counts.min() < _TOO_FEW else ""
        return (
            f"Use {chosen}: it changes {name} by {lift:+.3f} ({low:+.3f} to {high:+.3f}) against "
            f"no resampling, and no other method clearly beats it{caution}."
        )
    widest = (table[f"{metric}_high"] - table[f"{metric}_low"]).max()
    if counts.min() < _TOO_FEW or widest > _TOO_WIDE:
        return (
            f"Do not resample for now: {rarest} are too few to tell whether any method improves "
            f"on the plain model's {name} of {row[metric]:.3f}."
        )
    return (
        f"Do not resample: no method clearly improves on the plain model's {name} of "
        f"{row[metric]:.3f}."
    )


def _source(estimator: Any) -> str:
    with config_context(print_changed_only=True):
        return " ".join(estimator.__repr__(N_CHAR_MAX=10**6).split())


def _import(cls: type) -> str:
    """Import a class from the shortest public module that offers it."""
    parts = cls.__module__.split(".")
    for depth in range(1, len(parts) + 1):
        module = ".".join(parts[:depth])
        if getattr(import_module(module), cls.__name__, None) is cls:
            break
    return f"from {module} import {cls.__name__}"


def write_code(
    chosen: str, validation: CrossValidation, groups: Any = None, time: Any = None
) -> str:
    """Write the Python that fits the chosen method, around the last classifier compared."""
    classifier, more = clone(list(validation.classifiers.values())[-1]), ""
    imports = set()
    if chosen == WEIGHTS and "class_weight" in classifier.get_params():
        classifier.set_params(class_weight="balanced")
    elif chosen == WEIGHTS:
        more = ', classify__sample_weight=compute_sample_weight("balanced", y)'
        imports.add("from sklearn.utils import compute_sample_weight")
    sampler = SMOTE() if chosen == PLAIN_SMOTE else validation.samplers.get(chosen)
    steps = [("encode", TableEncoder(validation.columns)), ("classify", classifier)]
    if sampler is not None and not isinstance(sampler, TableSampler):
        steps.insert(1, ("resample", sampler))
    model = Pipeline(steps)
    if isinstance(sampler, TableSampler):
        own = clone(sampler).set_params(columns=sampler.columns or validation.columns)
        model = OversampledClassifier(model, own)
    elif chosen == THRESHOLD and len(validation.classes) == 2:
        model = TunedThresholdClassifierCV(model)
    parts = [model, *(part for part in model.get_params().values() if hasattr(part, "fit"))]
    imports |= {_import(type(part)) for part in parts}
    for name, given in {"groups": groups, "time": time}.items():
        if isinstance(model, OversampledClassifier) and given is not None:
            more += f", {name}={repr(given) if isinstance(given, str | int) else name}"
    lines = [*sorted(imports), "", f"model = {_source(model)}", f"model.fit(X, y{more})"]
    if chosen == THRESHOLD and len(validation.classes) > 2:
        lines.append("# Predict the class whose probability is largest relative to its share of y.")
    return "\n".join(lines)
