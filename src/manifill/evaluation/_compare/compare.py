"""``compare``: cross-validate oversampling against its simpler rivals, and find the best model."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import track
from sklearn.utils.parallel import Parallel, delayed

from manifill._frames import Table, Target, as_table
from manifill._methods import make_sampler
from manifill._schema import Overrides, Signal
from manifill._splits import Splitter, units_per_class
from manifill._utils.estimators import seeded
from manifill._utils.parallel import warning_filters_restored
from manifill._utils.randomness import as_seed, stream
from manifill._utils.types import Seed
from manifill._utils.validation import check_counts
from manifill.evaluation._compare.cross_validation import (
    MANY_ROWS,
    SOME_ROWS,
    CrossValidation,
    Line,
    Outcome,
    default_classifiers,
    default_model,
)
from manifill.evaluation._compare.pair import BASELINES, Pair
from manifill.evaluation._compare.result import Comparison
from manifill.evaluation._metrics import Goal
from manifill.models import OversampledClassifier
from manifill.models._splitting import Split, check_classes, examine, splits
from manifill.samplers import ManifoldSampler


def compare(
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    time: Any = None,
    cv: Any = None,
    methods: Sequence[Any] | Mapping[str, Any] | None = None,
    classifiers: Any = None,
    metric: Any = None,
    budget: float | None = None,
    cost: tuple[float, float] | None = None,
    columns: Overrides = None,
    n_splits: int = 5,
    n_repeats: int | None = None,
    random_state: Seed = None,
    n_jobs: int | None = -1,
    progress: bool = True,
) -> Comparison:
    """Find out whether oversampling helps on this table, and which model is best.

    Encoding, imputation and resampling are fitted inside each training fold, and only real
    rows are scored. No resampling, class weights, a tuned threshold and SMOTE always take part.

    Parameters
    ----------
    X, y : table and labels
        Anything that the samplers take.
    groups : array-like, column name or False, optional
        Rows of one group share a fold, as twins do. By default a column of groups is looked
        for. With False, every row stands alone.
    time : array-like, column name or False, optional
        Numbers or dates, along which the folds are cut. By default that is done if the labels
        come in bursts. With False it is not.
    cv : int, splitter or list of splits, optional
        The number of folds, or splits of your own, which are used as they are.
    methods : list or dict, optional
        Names, as for ``--method``, or samplers, simplest first. A dict names them. By default
        "tangent" and "pca", and "warp" if the columns are a signal.
    classifiers : classifier, list or dict, optional
        By default a linear model, a forest, gradient boosting and ``OversampledClassifier()``.
        Each is paired with every method, and receives the matrix that a `TableEncoder` makes.
        An `OversampledClassifier` is instead a line of its own, and receives the table.
    metric : str or scorer, optional
        What the choices rest on: "roc_auc", "average_precision", "balanced_accuracy", "recall",
        "precision", "brier", or any scorer of scikit-learn's. The default is average precision,
        or the recall within ``budget``, or the ``cost`` per row.
    budget : float, optional
        The share of the cases that can be reviewed. Each model flags that share of a test fold.
    cost : (float, float), optional
        The cost of a false alarm and of a miss. Each model sets its threshold by them, on
        held-out training rows.
    columns : dict, optional
        Roles that replace the inferred ones.
    n_splits, n_repeats : int
        The folds shrink to fit a tiny class. They are made three times up to 1,000 rows and twice
        up to 5,000, unless they are cut by time.
    random_state : int, RandomState, Generator or None
        Seeds the folds, and every sampler and classifier that has no seed.
    n_jobs : int or None, default=-1
        Folds run at once, through joblib.
    progress : bool, default=True
        Show a progress bar in a terminal or notebook.
    """
    goal = Goal.of(metric, budget, cost)
    table = as_table(X)
    target = Target.read(y, table.n_rows)
    cv = n_splits if cv is None else cv
    if isinstance(cv, Integral):
        check_counts(**{"n_splits - 1": cv - 1})
    check_counts(n_repeats=1 if n_repeats is None else n_repeats)
    splitter, carried = examine(table, target.codes, columns, groups, time, cv)
    rng, roles = stream(as_seed(random_state)), carried | dict(columns or {}) or None
    folds, seed = _folds(cv, table, target, splitter, n_repeats, rng), int(rng.integers(10_000))
    if methods is None:
        signal = Signal.find(table, [min(target.rows, key=len)], roles)
        methods = ["tangent", "pca", *["warp"] * bool(signal and signal.is_clear)]
    models = _models(table, methods, classifiers, roles, goal, seed)
    classes, given = np.array(target.classes), {"groups": groups, "time": time}
    validation = CrossValidation(table.given, classes, splitter, given, roles, models, goal, seed)
    return Comparison.of(validation, folds, _run(validation, folds, n_jobs, progress))


def _models(
    table: Table, methods: Any, classifiers: Any, columns: Overrides, goal: Goal, seed: int
) -> dict[Line, Any]:
    """Pair each method with each classifier, simplest first. Whole models come last."""
    given = _named(default_model(table.n_rows, columns) if classifiers is None else classifiers, ())
    whole = {name: m for name, m in given.items() if isinstance(m, OversampledClassifier)}
    paired = {name: m for name, m in given.items() if name not in whole} or default_classifiers(
        table.native
    )
    remedies = {name: name for name in BASELINES} | {
        name: make_sampler(method) if isinstance(method, str) else method
        for name, method in _named(methods, [*BASELINES, *whole]).items()
    }
    aim: Any = {"budget": goal.budget, "cost": goal.cost}
    models: dict[Line, Any] = {
        (method, name): Pair(classifier, remedy, columns=columns, random_state=seed, **aim)
        for method, remedy in remedies.items()
        for name, classifier in paired.items()
    }
    for name, model in whole.items():
        models[name, name] = model = seeded(model, seed)
        if goal.budget or goal.cost:
            model.set_params(**aim)
        if columns and model.sampler is None:
            model.set_params(sampler=ManifoldSampler(columns=columns))
    return models


def _run(
    validation: CrossValidation, folds: list[Split], n_jobs: int | None, progress: bool
) -> list[dict[Line, Outcome]]:
    """A fold's pairs are one job, since they share its draws. A whole model is another."""
    pairs = [line for line, model in validation.models.items() if isinstance(model, Pair)]
    batches = [pairs, *([line] for line in validation.models if line not in pairs)]
    jobs = [delayed(validation.run)(lines, *fold) for lines in batches for fold in folds]
    console = Console(stderr=True)
    hidden = not progress or not (console.is_terminal or console.is_jupyter)
    outcomes: list[dict[Line, Outcome]] = [{} for _ in folds]
    with warning_filters_restored():
        running = Parallel(n_jobs, return_as="generator")(jobs)
        shown = track(running, "Folds", len(jobs), console=console, transient=True, disable=hidden)
        for number, done in enumerate(shown):
            outcomes[number % len(folds)] |= done
    return outcomes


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


def _folds(
    cv: Any,
    table: Table,
    target: Target,
    splitter: Splitter,
    n_repeats: int | None,
    rng: np.random.Generator,
) -> list[Split]:
    if not isinstance(cv, Integral) or splitter.times is not None:
        n_repeats = 1  # a repeat would have the same folds, and narrow the intervals for nothing
    elif n_repeats is None:
        n_repeats = 1 + (table.n_rows <= MANY_ROWS) + (table.n_rows <= SOME_ROWS)
    folds = [fold for _ in range(n_repeats) for fold in splits(cv, table, splitter, rng)]
    if not folds:
        label = target.classes[units_per_class(target.codes, splitter.units).argmin()]
        raise ValueError(
            f"Class {label!r} cannot be on both sides of a split: it needs at least two different "
            "rows, from different groups and times. Collect more before comparing methods. "
            f"{splitter.note}".strip()
        )
    if len(folds) == 1:
        raise ValueError("cv gave one split, and an interval needs at least two.")
    for number, fold in enumerate(folds):
        for side, rows in zip(("training", "test"), fold, strict=True):
            check_classes(target.codes, target.classes, rows, f"the {side} rows of split {number}")
    return folds
