"""New values stay inside their column's range."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from manifill._rules.base import ColumnRule
from manifill._schema import Sample
from manifill._schema.numbers import NumericColumns
from manifill._utils.arrays import end_to_end
from manifill._utils.types import Floats, Indices

_CACHED_CELLS = 2**16


def ordinary_bounds(numbers: NumericColumns, bounds: Floats) -> Floats:
    """Narrow ``bounds`` to leave out sentinels, and a dominant value that lies at one end."""
    ends, at = numbers.ordinary.copy(), np.flatnonzero(~np.isnan(numbers.dominant))
    dominant, ordered = numbers.dominant[at], numbers.ordered[at]
    rest = np.where(ordered == dominant[:, None], np.nan, ordered)
    least, most = np.fmin.reduce(rest, axis=1), np.fmax.reduce(rest, axis=1)
    ends[:, at] = np.where([dominant < least, dominant > most], [least, most], ends[:, at])
    return ends.clip(*bounds)


@dataclass(frozen=True, eq=False)
class Ranges(ColumnRule):
    """Values beyond one of the two ``ends`` are clipped, or folded back inside.

    Clipping piles values on a bound that is near, as in a skewed or flat column, which is right
    only if real ones pile there too. Otherwise ``room`` is the distance to the median, and not 0.
    """

    ends: Floats
    room: Floats

    @classmethod
    def learn(cls, sample: Sample, bounds: Floats) -> Self:
        numbers = sample.numbers
        ends = ordinary_bounds(numbers, bounds)
        room = (numbers.median - ends) * [[1], [-1]]
        folds = (room > 0) & (room < 2 * numbers.spread) & sample.snap
        side, at = np.nonzero(folds)
        folds[side, at] = (numbers.ordered[at] == ends[side, at, None]).mean(axis=1) < 0.05
        return cls(np.arange(ends.shape[1]), ends, np.where(folds, room, 0))

    def restore(self, values: Floats, seeds: Indices) -> None:
        wide = end_to_end(values)
        repeats = wide.shape[1] // values.shape[1]
        for bound, room, inwards in zip(self.ends, self.room, (1, -1), strict=True):
            bound, clip = np.tile(bound, repeats), np.maximum if inwards > 0 else np.minimum
            if room.any():
                _fold(wide, bound, inwards * np.tile(room, repeats), clip)
            else:
                clip(wide, bound, out=wide)


def _fold(values: Floats, bound: Floats, room: Floats, clip: np.ufunc) -> None:
    """Reflect values at the bound, and shrink them to stay within ``room`` of it."""
    divisor, n_rows = np.where(room == 0, np.inf, room), max(_CACHED_CELLS // len(bound), 1)
    for start in range(0, len(values), n_rows):
        inside = clip(rows := values[start : start + n_rows], bound)
        excess = inside - rows
        np.divide(room, np.add(excess, divisor, out=rows), out=rows)
        rows *= excess
        rows += inside
