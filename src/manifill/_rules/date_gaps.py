"""The time between two dates, as from order to delivery, stays in its observed range."""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
import pyarrow as pa

from manifill._frames import Kind, cells
from manifill._rules.base import Relation
from manifill._schema import Sample
from manifill._utils.types import Floats, Indices, Mask

_MOST_DATES = 16


def microseconds_per_unit(dtype: pa.DataType) -> int:
    """A whole number, so that equal times in different units compare as equal."""
    return round(1e6 * cells.seconds_per_unit(dtype))


def date_types(sample: Sample) -> dict[int, pa.DataType]:
    """The types of the first few numeric columns that hold dates or timestamps."""
    table, positions = sample.table, sample.numbers.positions
    times = np.flatnonzero(table.kinds[positions] == Kind.TIME).tolist()
    types = {at: table.column(positions[at]).type for at in times}
    dates = [at for at, t in types.items() if pa.types.is_timestamp(t) or pa.types.is_date(t)]
    return {at: types[at] for at in dates[:_MOST_DATES]}


@dataclass(frozen=True, eq=False)
class DateGap(Relation):
    """``weights`` take the second date from the first, in microseconds."""

    weights: Floats
    shortest: float
    longest: float

    @classmethod
    def learn(cls, sample: Sample) -> list[Self]:
        units = {at: microseconds_per_unit(t) for at, t in date_types(sample).items()}
        rules = []
        for a, b in combinations(units if sample.snap else (), 2):
            weights = np.array([units[a], -units[b]], float)
            gaps = sample.numbers.values[:, [a, b]] @ weights
            rules.append(cls(np.array([a, b]), weights, np.fmin.reduce(gaps), np.fmax.reduce(gaps)))
        return rules

    def check(self, values: Floats, seeds: Indices) -> Mask:
        gaps = values @ self.weights
        return ~((gaps < self.shortest) | (gaps > self.longest))
