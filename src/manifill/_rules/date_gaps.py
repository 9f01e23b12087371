"""The numbers that a new row takes from its seed, in place of those drawn."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from manifill._frames import Kind, Table, cells
from manifill._utils.types import Floats, Indices, Mask

_MOST_DATES = 16


@dataclass(frozen=True)
class Intervals:
    """The shortest and longest time from each date to each other, as from order to delivery.

    ``places`` finds the dates among the numeric columns, and ``seconds`` gives their units.
    """

    places: Indices
    seconds: Floats
    longest: Floats

    @classmethod
    def of(cls, table: Table, columns: Indices, numbers: Floats) -> Self | None:
        """``numbers`` holds real rows of ``columns``. With under two dates there is no interval."""
        times = np.flatnonzero(table.kinds[columns] == Kind.TIME).tolist()
        types = {place: table.column(columns[place]).type for place in times}
        dates = [at for at, t in types.items() if pa.types.is_timestamp(t) or pa.types.is_date(t)]
        if len(dates := dates[:_MOST_DATES]) < 2:
            return None
        seconds = np.array([cells.seconds_per_unit(types[place]) for place in dates])
        longest = np.fmax.reduce(_differences(numbers[:, dates] * seconds))
        return cls(np.array(dates), seconds, longest)

    def broken(self, values: Floats) -> Indices:
        differences = _differences(values[:, self.places] * self.seconds)
        return np.flatnonzero((differences > self.longest).any(axis=(1, 2)))


def _differences(times: Floats) -> Floats:
    return times[:, :, None] - times[:, None]


@dataclass(frozen=True)
class Pins:
    """A seed's ``values`` stay where ``keep`` says, and so do its dates if drawn ones clash."""

    keep: Mask
    values: Floats
    intervals: Intervals | None

    def apply(self, drawn: Floats, seeds: Indices) -> None:
        np.putmask(drawn, self.keep.take(seeds, axis=0), self.values.take(seeds, axis=0))
        if self.intervals is not None:
            rows, dates = self.intervals.broken(drawn)[:, None], self.intervals.places
            drawn[rows, dates] = self.values[seeds[rows], dates]
