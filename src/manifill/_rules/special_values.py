"""A new row keeps its seed's gaps, sentinels and dominant values."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from manifill._rules.base import ColumnRule
from manifill._schema import Sample
from manifill._utils.types import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class SpecialValues(ColumnRule):
    """Each seed's ``special`` values, with 0 in the cells that are ``free``."""

    free: Mask
    special: Floats

    @classmethod
    def learn(cls, sample: Sample, bounds: Floats) -> Self:
        is_special = sample.numbers.is_special(sample.numbers.values)
        at = np.flatnonzero(is_special[sample.is_rare].any(axis=0))
        free, values = ~is_special.take(at, axis=1), sample.numbers.values.take(at, axis=1)
        return cls(at, free, np.where(free, 0, values.clip(*bounds[:, at])))

    def restore(self, values: Floats, seeds: Indices) -> None:
        values *= self.free.take(seeds, axis=0)  # several times as fast as a masked copy
        values += self.special.take(seeds, axis=0)
