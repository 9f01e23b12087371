"""The time between two dates, as from order to delivery, stays in its observed range."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from manifill._frames import Kind, cells
from manifill._schema import Sample
from manifill._utils.types import Floats, Indices, Mask

_MOST_DATES = 16


def _differences(times: Floats) -> Floats:
    return times[:, :, None] - times[:, None]


@dataclass(frozen=True)
class DateGaps:
    """The ``longest`` time from each date to each other. ``seconds`` gives their units."""

    columns: Indices
    seconds: Floats
    longest: Floats
    real: Floats

    @classmethod
    def learn(cls, sample: Sample, bounds: Floats) -> list[Self]:
        table, positions = sample.table, sample.numbers.positions
        times = np.flatnonzero(table.kinds[positions] == Kind.TIME).tolist()
        types = {at: table.column(positions[at]).type for at in times}
        dates = [at for at, t in types.items() if pa.types.is_timestamp(t) or pa.types.is_date(t)]
        if not sample.snap or len(dates := dates[:_MOST_DATES]) < 2:
            return []
        seconds = np.array([cells.seconds_per_unit(types[at]) for at in dates])
        real = sample.numbers.values[:, dates]
        longest = np.fmax.reduce(_differences(real * seconds))
        return [cls(np.array(dates), seconds, longest, real.clip(*bounds[:, dates]))]

    def check(self, rows: Floats, seeds: Indices) -> Mask:
        return ~np.any(_differences(rows[:, self.columns] * self.seconds) > self.longest, (1, 2))

    def restore(self, rows: Floats, seeds: Indices) -> None:
        broken = np.flatnonzero(~self.check(rows, seeds))
        rows[broken[:, None], self.columns] = self.real[seeds[broken]]
