"""polars data frames."""

from typing import Any

import polars as pl
import pyarrow as pa

from manifill._typing import Indices
from manifill.tables import cells
from manifill.tables.base import NewRows, Table


class PolarsTable(Table):
    def __init__(self, native: Any) -> None:
        super().__init__(native)
        self.names = native.columns

    def _read_column(self, position: int) -> pa.Array:
        series = self.native.to_series(position)
        if series.dtype in (pl.Object, pl.Int128):  # which Arrow lacks
            return pa.array([None if cell is None else str(cell) for cell in series], pa.string())
        return cells.whole(series.to_arrow())

    def _take(self, rows: Indices) -> Any:
        return self.native[rows]

    def assemble(self, new: NewRows, *, after_real: bool, n_jobs: int | None = 1) -> Any:
        drawn = dict(zip(new.columns.tolist(), new.matrix().T, strict=True))
        made = pl.DataFrame(
            [
                pl.Series(real.name, self._drawn_column(position, drawn[position], new.seeds)).cast(
                    real.dtype
                )
                if position in drawn
                else real.gather(new.seeds)
                for position, real in enumerate(self.native.get_columns())
            ]
        )
        return pl.concat([self.native, made], rechunk=False) if after_real else made
