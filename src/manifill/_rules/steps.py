"""The step in which a column moves: whole numbers, one decimal, multiples of five."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from manifill._rules.base import ColumnRule
from manifill._rules.ranges import ordinary_bounds
from manifill._schema import Sample
from manifill._utils.arrays import end_to_end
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


def _multiples(units: Indices, exceptions: Indices) -> tuple[Indices, Indices]:
    """The origin and the greatest step of sorted whole numbers, bar their ``exceptions``."""
    origin, size = units[:, 0].copy(), np.maximum(np.gcd.reduce(np.diff(units), axis=1), 1)
    # One of a few spread-out handfuls is likely to be free of odd cells.
    for handful in np.linspace(0, units.shape[1] - 1, 50, dtype=int)[1:-1].reshape(-1, 4).T:
        guess = np.gcd.reduce(np.diff(units[:, handful]), axis=1)
        at = np.flatnonzero(guess > size)
        odd = (units[at] - units[at, handful[0], None]) % guess[at, None] != 0
        at = at[odd.sum(axis=1) <= exceptions[at]]
        origin[at], size[at] = units[at, handful[0]], guess[at]
    return origin, size


def find_steps(ordered: Floats, exceptions: Indices) -> Floats:
    """Find the origin, size and power of columns given as sorted rows without gaps.

    A column holds ``(origin + i * size) / power`` for whole i, if its size is above 0. Dividing
    last gives exactly the double that typing the decimal would. Up to ``exceptions`` cells of each
    may lie off the step.

    >>> find_steps(np.array([[4.95, 9.95, 24.95]]), np.array([0])).ravel().tolist()
    [495.0, 500.0, 100.0]
    """
    with np.errstate(over="ignore", invalid="ignore"):
        power = _decimal_powers(ordered, exceptions)
    origin, size = ordered[:, 0].copy(), np.zeros(len(ordered))
    if (decimal := power > 0).any():
        units = np.rint(ordered[decimal] * power[decimal, None]).clip(-(2**62), 2**62).astype(int)
        origin[decimal], size[decimal] = _multiples(units, exceptions[decimal])
    if not decimal.all():
        size[~decimal] = _rescaled_steps(ordered[~decimal])
    return np.array([origin, size, np.maximum(power, 1)])


def _snap(values: Floats, origin: Floats, size: Floats, power: Floats) -> Floats:
    """Round in place, skipping the passes that whole numbers and plain decimals do not need."""
    is_plain = (size == 1).all() and (origin == np.rint(origin)).all()
    if not (is_whole := (power == 1).all()):
        values *= power
    if is_plain:
        np.rint(values, out=values)
    else:
        values -= origin
        values /= size
        np.rint(values, out=values)
        values *= size
        values += origin
    if not is_whole:
        values /= power
    return values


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


def _odd_in_rare_rows(sample: Sample, grid: Floats) -> Indices:
    """The columns whose cells off the step may be what marks the rare class."""
    at, rows = np.flatnonzero(grid[1] > 0), np.flatnonzero(sample.is_rare)[:256]
    values = sample.numbers.values[rows]
    ordinary, values = ~sample.numbers.is_special(values)[:, at], values[:, at]
    off = np.abs(_snap(values.copy(), *grid[:, at]) - values) > 0.05 * grid[1, at] / grid[2, at]
    return at[4 * (off & ordinary).sum(axis=0) > ordinary.sum(axis=0)]


@dataclass(frozen=True, eq=False)
class Steps(ColumnRule):
    """Values go to the nearest step between the ``ends``."""

    grid: Floats
    ends: Floats

    @classmethod
    def learn(cls, sample: Sample, bounds: Floats) -> Self:
        numbers, ordered = sample.numbers, sample.numbers.ordered
        if np.isnan(ordered[:, -1]).any():
            ordered = np.sort(np.where(np.isnan(ordered), numbers.median[:, None], ordered))
        grid = find_steps(ordered, numbers.n_others // 25)
        if len(odd := _odd_in_rare_rows(sample, grid)):
            grid[:, odd] = find_steps(ordered[odd], np.zeros(len(odd), int))
        at = np.flatnonzero((grid[1] > 0) & sample.snap)
        grid, (low, high) = grid[:, at], ordinary_bounds(numbers, bounds)[:, at]
        slack = (0.5 - 1e-3) * grid[1] / grid[2]
        first = np.maximum(_snap(low + slack, *grid), low)
        last = np.minimum(_snap(high - slack, *grid), high)
        return cls(at, grid, np.where(first <= last, [first, last], [low, high]))

    def sizes(self, n_columns: int) -> Floats:
        """Every numeric column's step, or 0."""
        sizes = np.zeros(n_columns)
        sizes[self.columns] = self.grid[1] / self.grid[2]
        return sizes

    def restore(self, values: Floats, seeds: Indices) -> None:
        wide = end_to_end(values)
        origin, size, power, low, high = np.tile(
            [*self.grid, *self.ends], wide.shape[1] // values.shape[1]
        )
        _snap(wide, origin, size, power)
        np.minimum(np.maximum(wide, low, out=wide), high, out=wide)
