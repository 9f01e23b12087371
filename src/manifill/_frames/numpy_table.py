"""NumPy arrays, of rows or of (rows, channels, steps), and lists of rows."""

from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa

from manifill._frames import cells
from manifill._frames.cells import Kind
from manifill._frames.output import Output, Sources
from manifill._frames.table import Table
from manifill._utils.arrays import as_run
from manifill._utils.parallel import blocks, thread_map
from manifill._utils.types import Floats, Indices

PLAIN_KINDS = {"f": Kind.FLOAT, "i": Kind.WHOLE, "u": Kind.WHOLE}


class ArrayOutput(Output):
    table: "ArrayTable"

    def _allocate(self) -> None:
        real = self.table.matrix
        self._all = np.empty((self.n_real + self.n_new, real.shape[1]), real.dtype)
        self._new = self._all[self.n_real :]
        copy = blocks(self.n_real, real.shape[1], 2**20)
        thread_map(lambda rows: np.copyto(self._all[rows], real[rows]), copy, self.n_jobs)

    def write(self, rows: slice, numbers: Floats, sources: Sources) -> None:
        real, new = self.table.matrix, self._new[rows]
        n_written = len({*self.columns.tolist(), *sources.donors})
        if real.dtype.kind not in PLAIN_KINDS or n_written < real.shape[1]:
            new[:] = real[sources.seeds]
        for position, donors in sources.donors.items():
            new[:, position] = real[:, position][donors]
        for position, gaps in sources.gaps.items() if real.dtype == object else ():
            new[gaps, position] = None
        super().write(rows, numbers, sources)

    def _store(self, rows: slice, numbers: Floats) -> None:
        new = self._new[rows]
        if new.dtype.kind in PLAIN_KINDS:
            new[:, as_run(self.columns)] = cells.held_by(new.dtype, numbers)
            return
        for position, values in zip(self.columns, numbers.T, strict=True):
            present = ~np.isnan(values)
            drawn = cells.from_floats(values[present], self.table.column(position).type)
            new[present, position] = drawn.to_pylist()

    def finish(self) -> Any:
        rows = self._all.reshape(len(self._all), *self.table.native.shape[1:])
        return rows.tolist() if isinstance(self.table, ListTable) else rows


class ArrayTable(Table):
    """With three dimensions, the channels lie end to end, in columns named (channel, step)."""

    output_type = ArrayOutput

    def __init__(self, native: Any) -> None:
        super().__init__(native if native.ndim == 2 else np.ascontiguousarray(native))
        places = [range(size) for size in native.shape[1:]]
        self.names = places[0] if native.ndim == 2 else list(product(*places))

    @property
    def matrix(self) -> Any:
        return self.native.reshape(self.n_rows, self.n_columns)

    @cached_property
    def plain_kinds(self) -> Indices:
        return np.full(self.n_columns, PLAIN_KINDS.get(self.native.dtype.kind, -1))

    @property
    def row_bytes(self) -> float:
        return float(self.native.itemsize * self.n_columns)

    def _read_column(self, position: int) -> pa.Array:
        return cells.from_values(self.matrix[:, position])

    def _plain_numbers(self, columns: Indices, rows: Indices | slice) -> Floats:
        return np.asarray(self.matrix[rows][:, as_run(columns)], np.float64)

    def _take(self, rows: Indices) -> Any:
        return self.native[rows]


class ListTable(ArrayTable):
    """A list of rows, held as objects so that every cell keeps its own type."""

    @property
    def given(self) -> Any:
        return self.native.tolist()
