"""polars data frames."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from manifill._frames import cells
from manifill._frames.cells import Kind
from manifill._frames.output import Output
from manifill._frames.table import Table
from manifill._utils.types import Floats, Indices


def _numbered(frame: Any) -> Any:
    """The columns under plain names, since polars reads "" and "^a$" in its own way."""
    frame = frame.clone()
    frame.columns = [str(position) for position in range(frame.width)]
    return frame


class PolarsOutput(Output):
    def finish(self) -> Any:
        table, n = self.table, self.n_new
        # Slices of one series cost a fifth of what a series for each column does.
        numbers = pl.Series(self._numbers.ravel(order="F"))
        places = {position: place for place, position in enumerate(self.columns.tolist())}

        def new_cells(position: int, real: Any) -> Any:
            if (place := places.get(position)) is None:
                return real.gather(pl.Series(self.sources.picker(position)))
            if table.plain_kinds[position] >= 0 and not real.has_nulls():
                return numbers.slice(place * n, n).alias(real.name)
            typed = table.drawn_column(position, self._numbers[:, place], self.sources.seeds)
            return pl.Series(real.name, typed).cast(real.dtype)

        new = pl.DataFrame([new_cells(*pair) for pair in enumerate(_numbered(table.native))])
        new.columns = table.native.columns
        return table.native.vstack(new) if self.n_real else new


class PolarsTable(Table):
    output_type = PolarsOutput

    def __init__(self, native: Any) -> None:
        super().__init__(native)
        self.names = native.columns

    @cached_property
    def _frame(self) -> Any:
        return _numbered(self.native)

    @cached_property
    def plain_kinds(self) -> Indices:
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
