"""NumPy arrays and lists of rows."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from manifill._frames import cells
from manifill._frames.cells import Kind
from manifill._frames.table import NewRows, Table, as_run
from manifill._utils.parallel import BLOCK_CELLS, meanwhile
from manifill._utils.types import Floats, Indices

PLAIN_KINDS = {"f": Kind.FLOAT, "i": Kind.WHOLE, "u": Kind.WHOLE}


class ArrayTable(Table):
    def __init__(self, native: Any) -> None:
        super().__init__(native)
        self.names = range(self.n_columns)

    @cached_property
    def _plain_kinds(self) -> Indices:
        return np.full(self.n_columns, PLAIN_KINDS.get(self.native.dtype.kind, -1))

    @property
    def row_bytes(self) -> float:
        return float(self.native.itemsize * self.n_columns)

    def _read_column(self, position: int) -> pa.Array:
        return cells.from_values(self.native[:, position])

    def _plain_numbers(self, columns: Indices, rows: Indices | slice) -> Floats:
        return np.asarray(self.native[rows][:, as_run(columns)], np.float64)

    def _take(self, rows: Indices) -> Any:
        return self.native[rows]

    def assemble(self, new: NewRows, *, after_real: bool, n_jobs: int | None = 1) -> Any:
        real = self.native[: self.n_rows * after_real]
        out = np.empty((len(real) + len(new.seeds), self.n_columns), real.dtype)
        kept, made = np.split(out, [len(real)])
        # The copy needs no interpreter, so it fills the time that drawing spends waiting for it.
        with meanwhile(lambda: np.copyto(kept, real), n_jobs if real.size > BLOCK_CELLS else 1):
            self._fill(made, new)
        return out

    def _fill(self, made: np.ndarray, new: NewRows) -> None:
        real, columns = self.native, as_run(new.columns)
        is_plain = real.dtype.kind in PLAIN_KINDS
        if not is_plain or len(new.columns) < self.n_columns:
            made[:] = real.take(new.seeds, axis=0)
        for position, rows in new.donors.items():
            made[:, position] = real[rows, position]
        if is_plain:
            new.draw(
                lambda rows, values: made.__setitem__(
                    (rows, columns), cells.held_by(real.dtype, values)
                )
            )
            return
        for position, values in zip(new.columns, new.matrix().T, strict=True):
            present = ~np.isnan(values)
            drawn = cells.from_floats(values[present], self.column(position).type)
            made[present, position] = drawn.to_pylist()


class ListTable(ArrayTable):
    """A list of rows, held as objects so that every cell keeps its own type."""

    @property
    def given(self) -> Any:
        return self.native.tolist()

    def assemble(self, new: NewRows, *, after_real: bool, n_jobs: int | None = 1) -> Any:
        return super().assemble(new, after_real=after_real, n_jobs=n_jobs).tolist()
