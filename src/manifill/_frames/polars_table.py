"""polars data frames."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from manifill._frames import cells
from manifill._frames.cells import Kind
from manifill._frames.table import NewRows, Table
from manifill._utils.types import Floats, Indices


class PolarsTable(Table):
    def __init__(self, native: Any) -> None:
        super().__init__(native)
        self.names = native.columns

    @cached_property
    def _frame(self) -> Any:
        """The columns under plain names, since polars reads "" and "^a$" in its own way."""
        frame = self.native.clone()
        frame.columns = [str(position) for position in range(self.n_columns)]
        return frame

    @cached_property
    def _plain_kinds(self) -> Indices:
        is_float = [isinstance(dtype, pl.Float64) for dtype in self.native.dtypes]
        return np.where(is_float, Kind.FLOAT, -1)

    def _only(self, columns: Indices) -> Any:
        return self._frame if len(columns) == self.n_columns else self._frame[:, columns]

    def _plain_numbers(self, columns: Indices, rows: Indices | slice) -> Floats:
        return self._only(columns)[rows].to_numpy()

    def _plain_extremes(self, columns: Indices, n_jobs: int | None) -> Floats:
        if self.n_rows < self.n_columns:  # polars has a high cost for each column
            return super()._plain_extremes(columns, n_jobs)
        frame = self._only(columns)
        return np.vstack([frame.min().to_numpy(), frame.max().to_numpy()])

    def _read_column(self, position: int) -> pa.Array:
        series = self.native.to_series(position)
        if series.dtype in (pl.Object, pl.Int128) or str(series.dtype) == "UInt128":  # not in Arrow
            return pa.array([None if cell is None else str(cell) for cell in series], pa.string())
        return cells.whole(series.to_arrow())

    def _take(self, rows: Indices) -> Any:
        return self.native[rows]

    def assemble(self, new: NewRows, *, after_real: bool, n_jobs: int | None = 1) -> Any:
        values, n = new.matrix(), len(new.seeds)
        # Slices of one series cost a fifth of what a series for each column does.
        numbers = pl.Series(values.ravel(order="F"))
        places = {position: place for place, position in enumerate(new.columns.tolist())}

        def new_cells(position: int, real: Any) -> Any:
            if (place := places.get(position)) is None:
                return real.gather(new.copied_into(position))
            if self._plain_kinds[position] >= 0 and not real.has_nulls():
                return numbers.slice(place * n, n).alias(real.name)
            typed = self._drawn_column(position, values[:, place], new.seeds)
            return pl.Series(real.name, typed).cast(real.dtype)

        made = pl.DataFrame([new_cells(*column) for column in enumerate(self._frame.get_columns())])
        made.columns = self.native.columns
        return self.native.vstack(made) if after_real else made
