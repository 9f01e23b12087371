"""A new row keeps its seed's gaps, sentinels and dominant values."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from manifill._schema import Sample
from manifill._utils.types import Floats, Indices, Mask


@dataclass(frozen=True)
class SpecialValues:
    """The ``values`` of each real row, and which of them are special."""

    is_special: Mask
    values: Floats

    @classmethod
    def learn(cls, sample: Sample, bounds: Floats) -> list[Self]:
        values = sample.numbers.values
        is_special = sample.numbers.is_special(values)
        return [cls(is_special, values.clip(*bounds))] if is_special.any() else []

    def check(self, rows: Floats, seeds: Indices) -> Mask:
        same = np.isclose(rows, self.values[seeds], rtol=0, atol=0, equal_nan=True)
        return np.all(same | ~self.is_special[seeds], axis=1)

    def restore(self, rows: Floats, seeds: Indices) -> None:
        np.putmask(rows, self.is_special.take(seeds, axis=0), self.values.take(seeds, axis=0))
