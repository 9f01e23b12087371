"""New values stay inside their column's range."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from manifill._schema import Sample
from manifill._schema.numbers import NumericColumns
from manifill._utils.arrays import as_run, end_to_end, outside, tiled
from manifill._utils.types import Floats, Indices, Mask


def ordinary_bounds(numbers: NumericColumns, bounds: Floats) -> Floats:
    """Narrow ``bounds`` to leave out sentinels, and a dominant value that lies at one end."""
    ends, at = numbers.ordinary.copy(), np.flatnonzero(~np.isnan(numbers.dominant))
    dominant, ordered = numbers.dominant[at], numbers.ordered[at]
    rest = np.where(ordered == dominant[:, None], np.nan, ordered)
    least, most = np.fmin.reduce(rest, axis=1), np.fmax.reduce(rest, axis=1)
    ends[:, at] = np.where([dominant < least, dominant > most], [least, most], ends[:, at])
    return ends.clip(*bounds)


@dataclass(frozen=True)
class NearBound:
    """Bounds within two deviations of the median, as in skewed or flat ``columns``.

    Clipping would pile new values there, which is right only if real ones pile there too.
    ``room`` leads from each bound to its column's median.
    """

    columns: Indices
    bound: Floats
    room: Floats

    @classmethod
    def of(cls, numbers: NumericColumns, bound: Floats, inwards: int) -> Self:
        """``inwards`` is 1 from below, and -1 from above."""
        room = numbers.median - bound
        at = np.flatnonzero((inwards * room > 0) & (inwards * room < 2 * numbers.spread))
        at = at[(numbers.ordered[at] == bound[at, None]).mean(axis=1) < 0.05]
        return cls(at, bound[at], room[at])

    def fold(self, values: Floats) -> None:
        """Move values from beyond a bound to between it and the median, in place."""
        excess = (self.bound - values[:, as_run(self.columns)]) / self.room
        rows, at = np.divmod(beyond := np.flatnonzero(excess > 0), len(self.columns))
        share = 1 - 1 / (1 + excess.take(beyond))
        values[rows, self.columns[at]] = self.bound[at] + share * self.room[at]


@dataclass(frozen=True)
class Ranges:
    """Values beyond a bound are folded back inside if it is near, and otherwise clipped."""

    ends: Floats
    near: list[NearBound]

    @classmethod
    def learn(cls, sample: Sample, bounds: Floats) -> list[Self]:
        low, high = ends = ordinary_bounds(sample.numbers, bounds)
        near = [NearBound.of(sample.numbers, low, 1), NearBound.of(sample.numbers, high, -1)]
        return [cls(tiled(ends), [bound for bound in near if sample.snap and len(bound.columns)])]

    def check(self, rows: Floats, seeds: Indices) -> Mask:
        return ~np.any(outside(rows, self.ends[:, : rows.shape[1]]), axis=1)

    def restore(self, rows: Floats, seeds: Indices) -> None:
        for bound in self.near:
            bound.fold(rows)
        wide = end_to_end(rows)
        np.maximum(wide, self.ends[0, : wide.shape[1]], out=wide)
        np.minimum(wide, self.ends[1, : wide.shape[1]], out=wide)
