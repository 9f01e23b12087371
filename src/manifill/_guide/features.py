"""A table as the guide's models see it."""

import numpy as np
from scipy import sparse

from manifill._frames import Table
from manifill._schema import Encoder, Schema
from manifill._utils.types import Floats

_SOFT_LIMIT = 3


class Features:
    """The encoder's columns, with numbers scaled by their quartiles and softly clipped."""

    def __init__(self, table: Table, schema: Schema) -> None:
        self._encoder = Encoder(table, schema)
        self.positions = self._encoder.numbers
        numbers = self._encoded(table)[:: table.n_rows // 1024 + 1, : len(self.positions)]
        low, self._median, high = np.sort(numbers, axis=0)[np.arange(1, 4) * len(numbers) // 4]
        # Where most cells are alike, the encoder's own scale stands.
        self._scale = np.where(high - low > 1e-9, (high - low) / 1.35, 1)

    def _encoded(self, table: Table) -> Floats:
        matrix = self._encoder.transform(table)
        return matrix.toarray() if sparse.issparse(matrix) else matrix

    def transform(self, table: Table) -> Floats:
        matrix = self._encoded(table)
        scaled = (matrix[:, : len(self.positions)] - self._median) / self._scale
        scaled = scaled.clip(-1e9, 1e9, out=scaled).astype(np.float32)
        matrix[:, : len(self.positions)] = scaled / np.sqrt(1 + (scaled / _SOFT_LIMIT) ** 2)
        return matrix.astype(np.float32)
