"""A table as the guide's models see it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from manifill._frames import Table
from manifill._schema import Encoder, Schema
from manifill._utils.types import Floats

_SOFT_LIMIT = 3


@dataclass(frozen=True)
class SoftClip:
    """Scale columns by their quartiles, and bend their tails towards a limit."""

    median: Floats
    scale: Floats

    @classmethod
    def fit(cls, numbers: Floats) -> Self:
        numbers = numbers[:: len(numbers) // 1024 + 1]
        low, median, high = np.sort(numbers, axis=0)[np.arange(1, 4) * len(numbers) // 4]
        # Where most cells are alike, the encoder's own scale stands.
        return cls(median, np.where(high - low > 1e-9, (high - low) / 1.35, 1))

    def __call__(self, numbers: Floats) -> Floats:
        scaled = (numbers - self.median) / self.scale
        scaled = scaled.clip(-1e9, 1e9, out=scaled).astype(np.float32)
        return scaled / np.sqrt(1 + (scaled / _SOFT_LIMIT) ** 2)


class Features:
    """The encoder's columns, with numbers scaled by their quartiles and softly clipped."""

    def __init__(self, table: Table, schema: Schema) -> None:
        self._encoder = Encoder(table, schema)
        self.positions = self._encoder.numbers
        self._clip = SoftClip.fit(self._encoded(table)[:, : len(self.positions)])

    def _encoded(self, table: Table) -> Floats:
        matrix = self._encoder.transform(table)
        return matrix.toarray() if sparse.issparse(matrix) else matrix

    def transform(self, table: Table) -> Floats:
        matrix = self._encoded(table)
        matrix[:, : len(self.positions)] = self._clip(matrix[:, : len(self.positions)])
        return matrix.astype(np.float32)
