"""Numeric columns to a standardised matrix without gaps, and drawn rows back."""

import numpy as np

from manifill._frames import Table
from manifill._frames.table import as_run, end_to_end, rows_at_once
from manifill._rules import Bounds
from manifill._rules.date_gaps import Intervals, Pins
from manifill._rules.ranges import CrowdedEnd, resolve
from manifill._rules.steps import Steps
from manifill._schema import Role, Schema
from manifill._schema.special_values import ordinary_range, spikes
from manifill._utils.types import Floats, Indices, Mask


def _median_and_spread(ordered: Floats) -> tuple[Floats, Floats]:
    """Summarise sorted rows whose gaps come last. A row of gaps gives zeros."""
    has_gaps = np.isnan(ordered[:, -1])
    present = np.full(len(ordered), ordered.shape[1])
    present[has_gaps] -= np.isnan(ordered[has_gaps]).sum(axis=1)
    rows = np.arange(len(ordered))
    median = np.nan_to_num(ordered[rows, present // 2])
    span = np.nan_to_num(ordered[rows, present - 1] - ordered[:, 0])
    unit = ordered - median[:, None]
    unit /= np.where(span > 0, span, 1)[:, None]  # or the squares could overflow
    unit[has_gaps] = np.nan_to_num(unit[has_gaps])
    n = np.maximum(present, 1)
    variance = np.einsum("ij,ij->i", unit, unit) / n - (unit.sum(axis=1) / n) ** 2
    return median, np.sqrt(variance) * span


class Codec:
    """What the surveyed rows show about the numeric ``columns`` of a table."""

    def __init__(
        self,
        table: Table,
        found: Schema,
        bounds: Bounds = "observed",
        *,
        scale: bool = True,
        snap: bool = True,
        n_rare: int = 0,
    ) -> None:
        drawn = np.flatnonzero(found.roles[found.numbers] == Role.numeric)
        self.columns = found.numbers[drawn]
        self.places = as_run(drawn)
        self._bounds = resolve(bounds, table, self.columns, found.extremes[:, drawn])
        self._low, self._high = self._bounds.copy()
        self._ordinary = np.outer([-np.inf, np.inf], np.ones(len(drawn)))
        self._spike = np.full(len(drawn), np.nan)
        self._stepped = drawn[:0]

        numbers = found.sample[:, self.places]
        self._intervals = Intervals.of(table, self.columns, numbers) if snap else None
        ordered = numbers.T.copy()
        ordered.sort()
        if snap and len(drawn):
            # A few odd cells do not set a column's step, unless they could be the rare class.
            self._find_steps(ordered, np.minimum(self._find_repeats(ordered) // 50, n_rare // 10))
        self._median, spread = _median_and_spread(ordered)
        self._centre = self._median if scale else np.zeros_like(spread)
        self._scale = spread if scale else np.ones_like(spread)
        ends = ((self._low, 1), (self._high, -1)) if snap else ()
        crowded = (CrowdedEnd.of(ordered, self._median, spread, *end) for end in ends)
        self._crowded = [end for end in crowded if len(end.columns)]
        self._tiled = np.tile(
            [self._scale, self._centre, self._low, self._high], rows_at_once(len(drawn))
        )

    def _find_repeats(self, ordered: Floats) -> Indices:
        """Turn sentinels into gaps, and keep drawn values clear of them and of spikes.

        Returns how many cells of each column hold other than its commonest value.
        """
        varied = np.full(len(ordered), ordered.shape[1])
        at = np.flatnonzero((ordered[:, 1:] == ordered[:, :-1]).any(axis=1))
        if not len(at):
            return varied
        self._ordinary[:, at] = floor, ceiling = ordinary_range(ordered[at])
        outside = (ordered[at] < floor[:, None]) | (ordered[at] > ceiling[:, None])
        ordered[at] = np.sort(np.where(outside, np.nan, ordered[at]))
        spike, varied[at] = spikes(ordered[at])
        self._spike[at] = spike
        rest = np.where(ordered[at] == spike[:, None], np.nan, ordered[at])
        least, most = np.fmin.reduce(rest, axis=1), np.fmax.reduce(rest, axis=1)
        floor, ceiling = (
            np.where(spike < least, least, floor),
            np.where(spike > most, most, ceiling),
        )
        self._low[at], self._high[at] = np.clip([floor, ceiling], *self._bounds[:, at])
        return varied

    def _find_steps(self, ordered: Floats, exceptions: Indices) -> None:
        if np.isnan(ordered[:, -1]).any():
            ordered = np.where(np.isnan(ordered), np.nan_to_num(ordered[:, :1]), ordered)
            ordered.sort()
        steps = Steps.of(ordered, exceptions)
        self._stepped = at = np.flatnonzero(steps.size > 0)
        self._steps = steps[steps.size > 0]
        self._low[at], self._high[at] = self._steps.inside(self._low[at], self._high[at])

    def _is_gap(self, numbers: Floats) -> Mask:
        """Which cells are missing, or hold a sentinel."""
        return ~((numbers >= self._ordinary[0]) & (numbers <= self._ordinary[1]))

    def at_sentinel(self, numbers: Floats) -> Mask:
        """For each column with sentinels, which rows hold one."""
        coded = np.isfinite(self._ordinary).any(axis=0)
        floor, ceiling = self._ordinary[:, coded]
        return (numbers[:, coded] < floor) | (numbers[:, coded] > ceiling)

    def encode(self, numbers: Floats) -> Floats:
        """Standardise rows. Gaps and sentinels take their column's mean in these rows."""
        matrix = numbers - self._centre
        matrix /= np.where(self._scale > 0, self._scale, 1)
        if (gaps := self._is_gap(numbers)).any():
            matrix[gaps] = 0
            present = len(matrix) - gaps.sum(axis=0)
            means = matrix.sum(axis=0) / np.maximum(present, 1)
            np.copyto(matrix, np.where(present, means, self._median - self._centre), where=gaps)
        return matrix

    def pins(self, numbers: Floats) -> Mask:
        """Which cells a new row copies from its seed: gaps and repeated values."""
        return self._is_gap(numbers) | (numbers == self._spike)

    def pinned(self, numbers: Floats) -> Pins | None:
        """What new rows take from these seeds, if anything."""
        keep = self.pins(numbers)
        if not keep.any() and self._intervals is None:
            return None
        return Pins(keep, numbers.clip(*self._bounds), self._intervals)

    def decode(self, rows: Floats) -> Floats:
        """Turn drawn rows into values that the columns could hold."""
        wide = end_to_end(rows.astype(np.float64, order="C"))
        scale, centre, low, high = self._tiled[:, : wide.shape[1]]
        wide *= scale
        wide += centre
        values = wide.reshape(rows.shape)
        for end in self._crowded:
            end.fold(values)
        if len(self._stepped):
            stepped = as_run(self._stepped)
            values[:, stepped] = self._steps.snap(values[:, stepped])
        np.maximum(wide, low, out=wide)
        np.minimum(wide, high, out=wide)
        return values
