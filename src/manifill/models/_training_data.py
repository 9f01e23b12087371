"""A classifier's real training rows, and one fit on a draw from them."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.exceptions import DataConversionWarning

from manifill._frames import Table, Target, as_table, read_groups
from manifill._utils.estimators import fit_weighted, resample, seeded
from manifill._utils.parallel import threads_worth
from manifill._utils.types import Floats, Indices


@dataclass(frozen=True)
class TrainingData:
    """``codes`` gives each row's position in ``classes``."""

    table: Table
    classes: Any
    codes: Indices
    weights: Floats | None
    groups: Any

    @classmethod
    def read(cls, X: Any, y: Any, sample_weight: Any, groups: Any) -> Self:
        """Check what was passed to ``fit``, and leave out the rows that weigh nothing."""
        table = as_table(X)
        target = Target.read(y, table.n_rows)
        shape = (given := np.asarray(y)).shape
        if shape[1:] == (1,):
            warnings.warn(
                "A column-vector y was passed when a 1d array was expected.",
                DataConversionWarning,
                stacklevel=3,
            )
        elif len(shape) > 1:
            raise ValueError("Multilabel and multioutput targets are not supported.")
        classes = given.ravel()[[rows[0] for rows in target.rows]]
        weights = None if sample_weight is None else np.asarray(sample_weight, np.float64)
        real = cls(table, classes, target.codes, weights, read_groups(groups, table.n_rows)[1])
        if weights is None:
            return real
        if weights.shape != (table.n_rows,) or not (np.isfinite(weights) & (weights >= 0)).all():
            raise ValueError(f"sample_weight must be {table.n_rows:,} numbers, none below zero.")
        if not (totals := np.bincount(target.codes, weights)).all():
            raise ValueError(
                f"Every sample weight of class {target.classes[totals.argmin()]!r} is zero."
            )
        return real if weights.all() else real.take(np.flatnonzero(weights))

    def take(self, rows: Indices) -> Self:
        return type(self)(
            self.table.take(rows),
            self.classes,
            self.codes[rows],
            None if self.weights is None else self.weights[rows],
            None if self.groups is None else self.groups.take(rows),
        )

    def fit_draw(self, estimator: Any, sampler: Any, seed: int) -> tuple[Any, Any]:
        """Fit on one draw. Also returns the weight that each class had in training."""
        sampler = seeded(sampler, seed, replace=True)
        X, y = resample(sampler, self.table.given, self.classes[self.codes], self.groups)
        weights = self.weights
        if weights is not None:
            if not hasattr(sampler, "parents_"):
                name = type(sampler).__name__
                raise ValueError(f"sample_weight needs parents_, which {name} lacks.")
            kept = getattr(sampler, "sample_indices_", slice(None))
            weights = np.concatenate([weights[kept], weights[sampler.parents_[:, 0]]])
        with threads_worth(len(y) * self.table.n_columns):
            model = fit_weighted(seeded(estimator, seed), X, y, weights)
        return model, np.bincount(np.unique(y, return_inverse=True)[1], weights)
