"""SciPy sparse matrices, of which only a block at a time is ever dense."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from manifill._frames import cells
from manifill._frames.cells import Kind
from manifill._frames.numpy_table import PLAIN_KINDS
from manifill._frames.table import NewRows, Table
from manifill._utils.types import Floats, Indices, Mask


def _with_columns(rows: Any, columns: Indices, values: Any) -> Any:
    """Replace ``columns`` of compressed rows, which are used up."""
    rows.data[np.isin(rows.indices, columns)] = 0
    placed = (values.data, columns[values.indices].astype(np.int32), values.indptr)
    return rows + sparse.csr_array(placed, shape=rows.shape).sorted_indices()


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
            return sparse.csr_array(cells.held_by(dtype, values).astype(dtype))

        made = self._rows[new.seeds]
        if drawn := new.draw(compress):
            made = _with_columns(made, new.columns, sparse.vstack(drawn, format="csr"))
        if traded := [self._rows[:, [at]][rows] for at, rows in new.donors.items()]:
            made = _with_columns(made, np.array([*new.donors]), sparse.hstack(traded, format="csr"))
        if after_real:
            made = sparse.vstack([self._rows, made], format="csr")
        return self._as_given(made)
