"""What a fitted member is made of. Each step is plain data, so that a file can hold it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from manifill._guide.members import softened
from manifill._utils.types import Floats, Indices

Step = Callable[[Floats], Floats]

_LEAST_VOTE = 0.003


def apply(steps: Sequence[Step], X: Floats) -> Floats:
    for step in steps:
        X = step(X)
    return X


@dataclass(frozen=True)
class Select:
    columns: Indices

    def __call__(self, X: Floats) -> Floats:
        return X[:, self.columns]


@dataclass(frozen=True)
class Rotate:
    """Add the projections of some ``columns`` on their principal ``axes``."""

    columns: Indices
    axes: Floats

    def __call__(self, X: Floats) -> Floats:
        return np.hstack([X, X[:, self.columns] @ self.axes])


@dataclass(frozen=True)
class Ramps:
    """Each column rises from 0 at its ``low`` to 1 at its ``high``: a basis of linear splines."""

    low: Floats
    high: Floats

    def __call__(self, X: Floats) -> Floats:
        return ((X - self.low) / (self.high - self.low)).clip(0, 1)


@dataclass(frozen=True)
class Cosines:
    """Random Fourier features (Rahimi and Recht), which stand in for a kernel's training rows."""

    frequencies: Floats
    phases: Floats

    def __call__(self, X: Floats) -> Floats:
        return np.cos((X.astype(float) @ self.frequencies + self.phases).astype(np.float32))


@dataclass(frozen=True)
class Linear:
    weights: Floats
    offset: float

    @classmethod
    def of(cls, model: Any) -> Self:
        return cls(model.coef_.ravel().astype(float), float(np.ravel(model.intercept_)[0]))

    def __call__(self, X: Floats) -> Floats:
        return X @ self.weights + self.offset


@dataclass(frozen=True)
class Trees:
    """A forest or boosted trees, as a Treelite checkpoint. Either gives log-odds."""

    checkpoint: bytes

    @classmethod
    def of(cls, model: Any) -> Self:
        from treelite.sklearn import import_model

        return cls(import_model(model).serialize_bytes())

    def __call__(self, X: Floats) -> Floats:
        from treelite import Model, gtil

        model = Model.deserialize_bytes(self.checkpoint)
        margins = gtil.predict(model, X.astype(np.float32), nthread=1, pred_margin=True)[:, 0]
        if margins.shape[1] == 1:
            return margins[:, 0]
        return softened(margins[:, 1], _LEAST_VOTE)
