"""The default classifier's models of one class against the rest. Each gives a list of steps."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier

from manifill._guide.members import BOOSTING, LINEAR, most_relevant, tree_rows
from manifill._utils.estimators import seeded
from manifill._utils.kernel_ridge import KernelRidge
from manifill._utils.randomness import as_seed, at_most
from manifill._utils.types import Floats, Indices, Mask
from manifill.models._steps import Cosines, Linear, Ramps, Rotate, Select, Step, Trees

_MOST_RANKED, _MOST_RARE_IN_A_TREE = 2000, 1000
_N_BATCHES, _TREES_PER_BATCH = 4, 12
_N_RAMPS, _N_COSINES = 6, 1024
# Trees grow with the class from this many rare rows on.
_SMALL_CLASS, _MOST_GROWTH = 300, 2.5


@dataclass(frozen=True)
class Rows:
    """``n_rare`` counts the real rare rows, of which a draw has many variants."""

    X: Floats
    is_rare: Mask
    weights: Floats | None
    n_rare: int

    def take(self, rows: Indices) -> Self:
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, X=self.X[rows], is_rare=self.is_rare[rows], weights=weights)

    def sample(self, most_rare: int, most_others: int, rng: np.random.Generator) -> Self:
        limited = zip(self.sides, (most_rare, most_others), strict=True)
        return self.take(np.hstack([side[at_most(len(side), n, rng)] for side, n in limited]))

    @cached_property
    def sides(self) -> tuple[Indices, Indices]:
        return np.flatnonzero(self.is_rare), np.flatnonzero(~self.is_rare)

    def relevant(self, most: int, rng: np.random.Generator) -> tuple[Select, Self]:
        """Keep the ``most`` columns in which the class differs most from the rest."""
        sample = self.sample(_MOST_RANKED, _MOST_RANKED, rng)
        select = Select(most_relevant(sample.X, sample.is_rare, most))
        return select, self.after(select)

    def after(self, step: Step) -> Self:
        return replace(self, X=step(self.X))

    def fit(self, model: Any) -> Any:
        return model.fit(self.X.astype(np.float32), self.is_rare, sample_weight=self.weights)


Member = Callable[[Rows, np.random.Generator], list[Step]]


def linear(rows: Rows, rng: np.random.Generator) -> list[Step]:
    return [Linear.of(rows.fit(seeded(LINEAR, 0)))]


def splines(rows: Rows, rng: np.random.Generator) -> list[Step]:
    """An additive model, with knots midway between the class's quantiles and the table's."""
    select, rows = rows.relevant(64, rng)
    levels = np.linspace(0, 1, _N_RAMPS + 1)
    both = rows.X[rows.is_rare], rows.X
    knots = np.mean([np.quantile(X, levels, axis=0, method="nearest") for X in both], axis=0)
    pieces, columns = np.nonzero(np.diff(knots, axis=0) > 1e-9)
    if not len(columns):
        return linear(rows, rng)
    ramps = Ramps(knots[pieces, columns], knots[pieces + 1, columns])
    model = LogisticRegression(C=0.3, tol=1e-3, max_iter=1000)
    model = rows.after(Select(columns)).after(ramps).fit(model)
    return [Select(select.columns[columns]), ramps, Linear.of(model)]


def kernel_ridge(rows: Rows, rng: np.random.Generator) -> list[Step]:
    """Random features of a rational quadratic kernel, on the guide's weighted columns."""
    select, rows = rows.sample(500, 1000, rng).relevant(256, rng)
    exact = KernelRidge(*(rows.X[side].astype(np.float32) for side in rows.sides))
    directions = exact.weights[:, None] * rng.normal(size=(rows.X.shape[1], _N_COSINES))
    lengths = 1.2 * exact.typical_distance * np.sqrt(rng.exponential(size=_N_COSINES))
    cosines = Cosines(
        (directions / lengths).astype(np.float32), rng.uniform(0, 2 * np.pi, _N_COSINES)
    )
    model = RidgeClassifier(_N_COSINES / 8, fit_intercept=False, class_weight="balanced")
    return [select, cosines, Linear.of(rows.after(cosines).fit(model))]


def extra_trees(rows: Rows, rng: np.random.Generator) -> list[Step]:
    """Each batch of trees sees its own sample of the rows."""
    select, rows = rows.relevant(128, rng)
    (rare, others), size = rows.sides, min(len(rows.sides[0]), _MOST_RARE_IN_A_TREE)
    forest = ExtraTreesClassifier(
        criterion="entropy",
        min_samples_leaf=1 + size // _SMALL_CLASS,
        max_features=0.3,
        warm_start=True,
        random_state=as_seed(rng),
    )
    for batch in range(1, _N_BATCHES + 1):
        forest.set_params(n_estimators=batch * _TREES_PER_BATCH)
        rows.take(tree_rows(rare[at_most(len(rare), size, rng)], others, rng)).fit(forest)
    return [select, Trees.of(forest)]


def boosted_trees(rows: Rows, rng: np.random.Generator) -> list[Step]:
    growth = min(max(rows.n_rare / _SMALL_CLASS, 1) ** 0.5, _MOST_GROWTH)
    select, rows = rows.relevant(round(64 * growth), rng)
    model = seeded(BOOSTING, as_seed(rng)).set_params(
        max_iter=round(BOOSTING.max_iter * growth),
        max_leaf_nodes=round(BOOSTING.max_leaf_nodes * growth),
        learning_rate=BOOSTING.learning_rate / growth**0.5,
    )
    return [select, Trees.of(rows.fit(model))]


def rotated(member: Member) -> Member:
    """Let trees also cut across the principal axes of the most relevant columns."""

    def fit(rows: Rows, rng: np.random.Generator) -> list[Step]:
        if rows.n_rare > _MOST_RARE_IN_A_TREE:  # with so many, plain trees do better
            return member(rows, rng)
        select, relevant = rows.relevant(16, rng)
        centred = relevant.X - relevant.X.mean(axis=0, dtype=float)
        variances, axes = np.linalg.eigh(centred.T @ centred)
        # Along an axis without variance, such as a category's sum, trees would split on rounding.
        rotate = Rotate(select.columns, axes[:, variances > 1e-9 * variances[-1]])
        return [rotate, *member(rows.after(rotate), rng)]

    return fit


ON_REAL_ROWS: list[Member] = [
    linear,
    splines,
    kernel_ridge,
    extra_trees,
    rotated(extra_trees),
    rotated(boosted_trees),
]
ON_A_DRAW: list[Member] = [boosted_trees]
