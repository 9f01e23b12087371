"""The step in which a column moves: whole numbers, one decimal, multiples of five."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from manifill._utils.types import Floats, Indices, Mask

_MOST_DECIMALS = 10


def _fits(values: Floats, power: Floats) -> Mask:
    """Which values are whole after multiplying by ``power``, in double or single precision."""
    rounded = np.rint(values * power) / power
    size = np.abs(values) * power
    in_double = (np.abs(rounded - values) <= 1e-15 * np.abs(values)) & (size < 1e13)
    in_single = (rounded.astype(np.float32) == values) & (size < 1e6)
    return in_double | in_single | ((power == 1) & (rounded == values) & (size < 2**53))


def _decimal_powers(values: Floats, exceptions: Indices) -> Floats:
    """The least power of ten that makes each row whole, bar its ``exceptions``, or 0."""
    powers = np.zeros(len(values))
    tried = 10.0 ** np.arange(_MOST_DECIMALS + 1)
    glimpse = _fits(values[:, np.arange(1, 4) * values.shape[1] // 4], tried[:, None, None])
    for power, passes in zip(tried, glimpse.sum(axis=2) > 1, strict=True):
        if (likely := np.flatnonzero(passes & (powers == 0))).size:
            powers[likely[(~_fits(values[likely], power)).sum(axis=1) <= exceptions[likely]]] = (
                power
            )
    return powers


@dataclass(frozen=True)
class Steps:
    """Column j holds ``(origin[j] + i * size[j]) / power[j]`` for whole i, if size[j] > 0.

    Dividing last gives exactly the double that typing the decimal would.

    >>> prices = Steps.of(np.array([[4.95, 9.95, 24.95]]), np.array([0]))
    >>> prices.snap(np.array([[16.0]])).item()
    14.95
    """

    origin: Floats
    size: Floats
    power: Floats

    @classmethod
    def of(cls, ordered: Floats, exceptions: Indices) -> Self:
        """Find the steps of columns given as sorted rows without gaps.

        Up to ``exceptions`` cells of each may have more decimals than the step.
        """
        with np.errstate(over="ignore", invalid="ignore"):
            power = _decimal_powers(ordered, exceptions)
        origin, size = ordered[:, 0].copy(), np.zeros(len(ordered))
        if (decimal := power > 0).any():
            units = (
                np.rint(ordered[decimal] * power[decimal, None]).clip(-(2**62), 2**62).astype(int)
            )
            origin[decimal] = units[:, 0]
            size[decimal] = np.maximum(np.gcd.reduce(np.diff(units), axis=1), 1)
        if not decimal.all():
            size[~decimal] = _rescaled_steps(ordered[~decimal])
        return cls(origin, size, np.maximum(power, 1))

    def __getitem__(self, columns: Mask) -> Self:
        return type(self)(self.origin[columns], self.size[columns], self.power[columns])

    def snap(self, values: Floats) -> Floats:
        """Round to the nearest step. Every column must have one."""
        snapped = values * (self.power / self.size)
        snapped -= self.origin / self.size
        np.rint(snapped, out=snapped)
        snapped *= self.size
        snapped += self.origin
        snapped /= self.power
        return snapped

    def inside(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """Move bounds inwards to the nearest steps, where any lies between them."""
        slack = (0.5 - 1e-3) * self.size / self.power
        first = np.maximum(self.snap(low + slack), low)
        last = np.minimum(self.snap(high - slack), high)
        return np.where(first <= last, first, low), np.where(first <= last, last, high)


def _rescaled_steps(ordered: Floats) -> Floats:
    """Steps that a change of unit has hidden, as in a standardised count."""
    rises = np.diff(ordered)
    size = np.zeros(len(ordered))
    if not (tied := (rises == 0).any(axis=1)).any():
        return size
    least = np.where(rises > 0, rises, np.inf).min(axis=1, initial=np.inf)
    span = ordered[:, -1] - ordered[:, 0]
    likely = np.flatnonzero(np.isfinite(least) & (span < 1e4 * least) & tied)
    exact = span[likely] / np.rint(span[likely] / least[likely])
    multiples = rises[likely] / exact[:, None]
    fits = np.abs(multiples - np.rint(multiples)).max(axis=1, initial=0) < 1e-4
    size[likely[fits]] = exact[fits]
    return size
