"""A weighted sum of columns, of their logarithms or of their squares, that is constant."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from manifill._utils.types import Floats, Indices

_MOST_TERMS_SHOWN = 6


class Form(IntEnum):
    SUM = 0
    PRODUCT = 1
    SQUARES = 2

    def apply(self, values: Floats) -> Floats:
        if self is Form.SUM:
            return values
        return np.log(np.abs(values)) if self is Form.PRODUCT else values**2

    def invert(self, applied: Floats) -> Floats:
        """Undo `apply`, but for the sign."""
        if self is Form.SUM:
            return applied
        return np.exp(applied) if self is Form.PRODUCT else np.sqrt(applied)

    def slope(self, values: Floats) -> Floats:
        return (np.ones_like(values), 1 / values, 2 * values)[self]

    def change(self, values: Floats, error: Floats) -> Floats:
        """The most that an ``error`` in the values can change what `apply` gives."""
        if self is Form.SUM:
            return error
        size = np.abs(values)
        if self is Form.PRODUCT:
            return -np.log1p(-np.fmin(error / size, 0.5))
        return error * (2 * size + error)


class Fit(IntEnum):
    """What explains the real rows' residuals, from best to worst."""

    EXACT = 0
    ROUNDED_RESULT = 1
    ROUNDED_COLUMNS = 2
    SCATTER = 3


@dataclass(frozen=True)
class Equation:
    """``form.apply(values) @ weights == constant``, in some ``columns`` of the evidence.

    Attributes
    ----------
    result : the place of the column that was computed from the others. There is none where all
        play the same part, as shares do.
    scatter : the size that 99.5% of the real residuals stay within.
    doubt : the error of fitted weights, as a share of the rounding.
    """

    form: Form
    columns: Indices
    weights: Floats
    constant: float
    result: int | None
    fit: Fit
    scatter: float
    doubt: float

    def parts(self) -> list[tuple[int, int]]:
        """Pair each part of an exact total or product with the whole, whose order it implies."""
        signs = self.weights * np.sign(self.weights.sum())
        if self.fit is Fit.SCATTER or (np.abs(self.weights) != 1).any() or (signs <= 0).sum() > 2:
            return []
        return [
            (part, whole) for part in self.columns[signs >= 0] for whole in self.columns[signs <= 0]
        ]

    def text(self, names: list[str], units: Floats) -> str:
        """Write the equation, for columns that are counted in ``units``.

        >>> weights = np.array([1.0, -2, -1])
        >>> bmi = Equation(Form.PRODUCT, np.arange(3), weights, 0, 2, Fit.EXACT, 0, 0)
        >>> bmi.text(["weight", "height", "bmi"], np.ones(3))
        'bmi = weight / height^2'
        """
        weights, constant = self.weights * units, self.constant
        if self.form is Form.SQUARES:
            names = [f"{name}^2" for name in names]
        write = _product if self.form is Form.PRODUCT else _sum
        equals = "is about" if self.fit is Fit.SCATTER else "="
        if self.result is None:
            return f"{_sum(names, weights / weights[0], 0)} {equals} {constant / weights[0]:.6g}"
        others, own = np.delete(weights, self.result), weights[self.result]
        right = write(
            names[: self.result] + names[self.result + 1 :], -others / own, constant / own
        )
        return f"{names[self.result]} {equals} {right}"


def _joined(terms: list[tuple[float, str]], plus: str, minus: str) -> str:
    words = [
        f"{plus if w > 0 else minus} {term}" for w, term in sorted(terms, key=lambda t: t[0] < 0)
    ]
    if len(words) > _MOST_TERMS_SHOWN:
        words[2:-1] = [f"{plus} ... ({len(words) - 3:,} more)"]
    return " ".join(words).removeprefix(f"{plus} ")


def _sum(names: list[str], weights: Floats, constant: float) -> str:
    terms = [
        (w, f"{abs(w):.4g} * {name}".removeprefix("1 * "))
        for name, w in zip(names, weights, strict=True)
    ]
    last = f"{'+' if constant >= 0 else '-'} {abs(constant):.6g}" * bool(constant)
    return f"{_joined(terms, '+', '-')} {last}".strip().removeprefix("+ ")


def _product(names: list[str], powers: Floats, constant: float) -> str:
    terms = [
        (w, f"{name}^{abs(w):.4g}".removesuffix("^1"))
        for name, w in zip(names, powers, strict=True)
    ]
    factor = f"{np.exp(constant):.5g}"
    return _joined([(1, factor)] * int(factor != "1" or not (powers > 0).any()) + terms, "*", "/")
