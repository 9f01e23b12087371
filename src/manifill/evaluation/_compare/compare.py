"""``compare``: cross-validate oversampling against its simpler rivals."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import track
from sklearn.utils.parallel import Parallel, delayed

from manifill._frames import Target, as_table, read_groups
from manifill._methods import make_sampler
from manifill._schema import Overrides
from manifill._splits import stratified_folds, units, units_per_class, warn_of_unnamed_groups
from manifill._utils.randomness import as_seed, stream
from manifill._utils.types import Indices, Seed
from manifill._utils.validation import check_choice, check_counts
from manifill.evaluation._compare.cross_validation import (
    BASELINES,
    CrossValidation,
    default_classifiers,
)
from manifill.evaluation._compare.result import Comparison
from manifill.evaluation._metrics import METRICS
from manifill.models import TableEncoder

_ROWS_THAT_NEED_NO_REPEATS = 5000


def compare(
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    methods: Sequence[Any] | Mapping[str, Any] = ("tangent", "pca"),
    classifiers: Any = None,
    metric: str = "average_precision",
    columns: Overrides = None,
    n_splits: int = 5,
    n_repeats: int | None = None,
    random_state: Seed = None,
    n_jobs: int | None = -1,
    progress: bool = True,
) -> Comparison:
    """Find out whether oversampling helps on this table.

    Encoding, imputation and resampling are fitted inside each training fold, and only real
    rows are scored. No resampling, class weights, a tuned threshold and SMOTE always take part.

    Parameters
    ----------
    X, y : table and labels
        Anything that the samplers take.
    groups : array-like, optional
        Rows of one group share a fold, as exact duplicates always do.
    methods : list or dict
        Names, as for ``--method``, or samplers, simplest first. A dict names them.
    classifiers : classifier, list or dict, optional
        By default a linear model, a forest and gradient boosting. Each receives the matrix
        that a `TableEncoder` makes, and scores are averaged over them.
    metric : str, default="average_precision"
        What the recommendation rests on: "roc_auc", "average_precision",
        "balanced_accuracy", "recall", "precision" or "brier".
    columns : dict, optional
        Roles that replace the inferred ones.
    n_splits, n_repeats : int
        The folds shrink to fit a tiny class. They are repeated 3 times up to 5,000 rows.
    random_state : int, RandomState, Generator or None
        Seeds the folds, and every sampler and classifier that has no seed.
    n_jobs : int or None, default=-1
        Folds run at once, through joblib.
    progress : bool, default=True
        Show a progress bar in a terminal or notebook.
    """
    check_choice("metric", metric, *METRICS)
    table = as_table(X)
    target = Target.read(y, table.n_rows)
    if n_repeats is None:
        n_repeats = 3 if table.n_rows <= _ROWS_THAT_NEED_NO_REPEATS else 1
    check_counts(n_repeats=n_repeats, **{"n_splits - 1": n_splits - 1})
    group_codes, group_values = read_groups(groups, table.n_rows)
    # Used only to find copies and to write the advice; each fold fits its own encoder.
    whole = TableEncoder(columns).fit(table.native, groups=group_values)
    if groups is None:
        warn_of_unnamed_groups(table, whole.roles_, target.codes)
    samplers = {
        name: make_sampler(method) if isinstance(method, str) else method
        for name, method in _named(methods, BASELINES).items()
    }
    validation = CrossValidation(
        table.native,
        target.codes,
        np.array(target.classes),
        group_values,
        units(whole.transform(table.native), group_codes),
        columns,
        samplers,
        default_classifiers(X) if classifiers is None else _named(classifiers, ()),
    )
    rng = stream(as_seed(random_state))
    repeats = [_folds(target, validation.units, n_splits, rng) for _ in range(n_repeats)]
    tests = [folds == fold for folds in repeats for fold in range(folds.max() + 1)]
    running = Parallel(n_jobs, return_as="generator")(
        [delayed(validation.run)(is_test, as_seed(rng)) for is_test in tests]
    )
    console = Console(stderr=True)
    hidden = not progress or not (console.is_terminal or console.is_jupyter)
    outcomes = track(running, "Folds", len(tests), console=console, transient=True, disable=hidden)
    return Comparison.of(validation, tests, list(outcomes), metric, whole.carried_)


def _named(items: Any, reserved: Sequence[str]) -> dict[str, Any]:
    """Give each item a name of its own. A reserved name alone is already taking part."""
    if not isinstance(items, Mapping | list | tuple):
        items = [items]
    if isinstance(items, Mapping):
        pairs = list(items.items())
    else:
        pairs = [(item if isinstance(item, str) else type(item).__name__, item) for item in items]
    named: dict[str, Any] = {}
    for wish, item in pairs:
        if isinstance(item, str) and item.lower() in map(str.lower, reserved):
            continue
        name, copy = str(wish), 1
        while name in named or name in reserved:
            name = f"{wish} {(copy := copy + 1)}"
        named[name] = item
    return named


def _folds(target: Target, unit_of: Indices, n_splits: int, rng: np.random.Generator) -> Indices:
    folds = stratified_folds(target.codes, unit_of, n_splits, rng)
    if folds is None:
        label = target.classes[units_per_class(target.codes, unit_of).argmin()]
        raise ValueError(
            f"Class {label!r} cannot be on both sides of a split: it needs at least two "
            "different rows, from different groups. Collect more before comparing methods."
        )
    return folds
