"""SciPy sparse matrices, of which only a block at a time is ever dense."""

from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
from scipy import sparse

from manifill._frames import cells
from manifill._frames.cells import Kind
from manifill._frames.numpy_table import PLAIN_KINDS
from manifill._frames.output import Output
from manifill._frames.table import Table
from manifill._utils.types import Floats, Indices, Mask


def _with_columns(rows: Any, columns: Indices, values: Any) -> Any:
    """Replace ``columns`` of compressed rows, which are used up."""
    rows.data[np.isin(rows.indices, columns)] = 0
    placed = (values.data, columns[values.indices].astype(np.int32), values.indptr)
    return rows + sparse.csr_array(placed, shape=rows.shape).sorted_indices()


class SparseOutput(Output):
    table: "SparseTable"

    def _allocate(self) -> None:
        self._blocks: dict[int, Any] = {}

    def _store(self, rows: slice, numbers: Floats) -> None:
        dtype = self.table.csr.dtype
        self._blocks[rows.start] = sparse.csr_array(cells.held_by(dtype, numbers).astype(dtype))

    def finish(self) -> Any:
        real, donors = self.table.csr, self.sources.donors
        new = real[self.sources.seeds]
        if self.n_new and len(self.columns):
            drawn = [self._blocks[start] for start in sorted(self._blocks)]
            new = _with_columns(new, self.columns, sparse.vstack(drawn, format="csr"))
        if swapped := [real[:, [at]][rows] for at, rows in donors.items()]:
            new = _with_columns(new, np.array([*donors]), sparse.hstack(swapped, format="csr"))
        return self.table.container(sparse.vstack([real, new], "csr") if self.n_real else new)


class SparseTable(Table):
    output_type = SparseOutput

    def __init__(self, native: Any) -> None:
        super().__init__(native)
        self.names = range(self.n_columns)
        self.container, self.csr = type(native), sparse.csr_array(native)
        if not self.csr.has_canonical_format:
            self.csr = self.csr.copy()  # SciPy would sort the user's arrays in place

    @cached_property
    def plain_kinds(self) -> Indices:
        return np.full(self.n_columns, PLAIN_KINDS.get(self.native.dtype.kind, Kind.WHOLE))

    @property
    def row_bytes(self) -> float:
        return float(12 * self.csr.nnz / self.n_rows + 4)

    def occupied(self, rows: Indices, most: int | None = None) -> Mask:
        counts = np.bincount(self.csr[rows].indices, minlength=self.n_columns)
        if most is not None:
            counts[np.argsort(-counts, kind="stable")[most:]] = 0
        return counts > 0

    def _read_column(self, position: int) -> pa.Array:
        return cells.from_values(self.csr[:, [position]].toarray().ravel())

    def _plain_numbers(self, columns: Indices, rows: Indices | slice) -> Floats:
        return self.csr[rows][:, columns].astype(np.float64).toarray()

    def _plain_extremes(self, columns: Indices, n_jobs: int | None) -> Floats:
        chosen = self.csr[:, columns].astype(np.float64)
        return np.array([end(axis=0).toarray().ravel() for end in (chosen.nanmin, chosen.nanmax)])

    def _take(self, rows: Indices) -> Any:
        return self.csr[rows]

    def take(self, rows: Indices) -> Self:
        taken = super().take(rows)
        taken.container = self.container
        return taken
