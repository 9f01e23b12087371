"""A classifier's real training rows, and one fit on a draw from them."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.exceptions import DataConversionWarning
from sklearn.pipeline import Pipeline

from manifill._frames import Table, Target, as_table
from manifill._utils.estimators import fit_weighted, resample, seeded, source_rows
from manifill._utils.parallel import threads_worth
from manifill._utils.randomness import at_most
from manifill._utils.types import Floats, Indices
from manifill.models._encoder import TableEncoder


def leading_encoder(estimator: Any) -> TableEncoder | None:
    is_led = isinstance(estimator, Pipeline) and isinstance(estimator[0], TableEncoder)
    return estimator[0] if is_led else None


@dataclass(frozen=True)
class TrainingData:
    """``codes`` gives each row's position in ``classes``."""

    table: Table
    classes: Any
    codes: Indices
    weights: Floats | None
    groups: Indices | None = None

    @classmethod
    def read(cls, X: Any, y: Any, sample_weight: Any) -> Self:
        """Check what was passed to ``fit``."""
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
        real = cls(table, classes, target.codes, weights)
        if weights is None:
            return real
        if weights.shape != (table.n_rows,) or not (np.isfinite(weights) & (weights >= 0)).all():
            raise ValueError(f"sample_weight must be {table.n_rows:,} numbers, none below zero.")
        if not (totals := np.bincount(target.codes, weights)).all():
            raise ValueError(
                f"Every sample weight of class {target.classes[totals.argmin()]!r} is zero."
            )
        return real

    def weighty(self, rows: Indices) -> Indices:
        """Leave out the rows that weigh nothing."""
        return rows if self.weights is None else rows[self.weights[rows] > 0]

    def take(self, rows: Indices) -> Self:
        return type(self)(
            self.table.take(rows),
            self.classes,
            self.codes[rows],
            None if self.weights is None else self.weights[rows],
            None if self.groups is None else self.groups.take(rows),
        )

    def sample(self, rows: Indices, most: int, rng: np.random.Generator) -> Indices:
        """Keep up to ``most`` of the ``rows`` of each class."""
        classes = (rows[self.codes[rows] == code] for code in range(len(self.classes)))
        return np.sort(np.hstack([own[at_most(len(own), most, rng)] for own in classes]))

    def draw(self, sampler: Any, seed: int) -> tuple[Any, Any, Indices | None, Floats | None]:
        """Resample. Give the rows, their labels, the real row behind each, and their weights."""
        sampler = seeded(sampler, seed, replace=True)
        X, y = resample(sampler, self.table.given, self.classes[self.codes], self.groups)
        sources, weights = source_rows(sampler, len(self.codes)), self.weights
        if weights is not None:
            if sources is None:
                name = type(sampler).__name__
                raise ValueError(f"sample_weight needs parents_, which {name} lacks.")
            weights = weights[sources]
        return X, y, sources, weights

    def fit_draw(self, estimator: Any, sampler: Any, seed: int) -> Any:
        """Fit on one draw. A leading encoder learns from the real rows alone."""
        X, y, sources, weights = self.draw(sampler, seed)
        rest = model = seeded(estimator, seed)
        if (encoder := leading_encoder(model)) is not None:
            encoder.fit_real(self.table.given, self.codes, self.groups)
            X, rest = encoder.transform(X, sources=sources), model[1:]
        with threads_worth(len(y) * self.table.n_columns):
            fit_weighted(rest, X, y, weights)
        if encoder is not None:
            model.steps[1:] = rest.steps  # a Pipeline may fit copies of its steps
        return model
