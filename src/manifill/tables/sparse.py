"""SciPy sparse matrices, of which only a block at a time is ever dense."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from manifill._typing import Floats, Indices, Mask
from manifill.tables import cells
from manifill.tables.arrays import PLAIN_KINDS
from manifill.tables.base import NewRows, Table
from manifill.tables.cells import Kind


class SparseTable(Table):
    def __init__(self, native: Any) -> None:
        super().__init__(native)
        self.names = range(self.n_columns)
        self._rows = sparse.csr_array(native)
        if not self._rows.has_canonical_format:
            self._rows = self._rows.copy()  # SciPy would sort the user's arrays in place

    @cached_property
    def _plain_kinds(self) -> Indices:
        return np.full(self.n_columns, PLAIN_KINDS.get(self.native.dtype.kind, Kind.WHOLE))

    @property
    def row_bytes(self) -> float:
        return float(12 * self._rows.nnz / self.n_rows + 4)

    def occupied(self, rows: Indices) -> Mask:
        return np.bincount(self._rows[rows].indices, minlength=self.n_columns) > 0

    def _read_column(self, position: int) -> pa.Array:
        return cells.from_values(self._rows[:, [position]].toarray().ravel())

    def _plain_numbers(self, columns: Indices, rows: Indices | slice) -> Floats:
        return self._rows[rows][:, columns].astype(np.float64).toarray()

    def _plain_extremes(self, columns: Indices, n_jobs: int | None) -> Floats:
        chosen = self._rows[:, columns].astype(np.float64)
        return np.array([end(axis=0).toarray().ravel() for end in (chosen.nanmin, chosen.nanmax)])

    def _take(self, rows: Indices) -> Any:
        return self._as_given(self._rows[rows])

    def _as_given(self, rows: Any) -> Any:
        return type(self.native)(rows)

    def assemble(self, new: NewRows, *, after_real: bool, n_jobs: int | None = 1) -> Any:
        dtype = self._rows.dtype

        def compress(rows: slice, values: Floats) -> Any:
            drawn = sparse.csr_array(cells.held_by(dtype, values).astype(dtype))
            return sparse.csr_array(
                (drawn.data, new.columns[drawn.indices].astype(np.int32), drawn.indptr),
                shape=(len(values), self.n_columns),
            )

        made = self._rows[new.seeds]
        if drawn := new.draw(compress):
            made.data[np.isin(made.indices, new.columns)] = 0
            made = made + sparse.vstack(drawn, format="csr")
        if after_real:
            made = sparse.vstack([self._rows, made], format="csr")
        return self._as_given(made)
