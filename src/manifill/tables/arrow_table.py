"""pyarrow tables and record batches."""

from typing import Any

import pyarrow as pa

from manifill._typing import Indices
from manifill.tables import cells
from manifill.tables.base import NewRows, Table


def _gather(column: Any, rows: pa.Array) -> Any:
    if column.type == pa.string_view():  # which has no `take`
        return column.cast(pa.large_string()).take(rows).cast(column.type)
    return column.take(rows)


class ArrowTable(Table):
    def __init__(self, native: Any) -> None:
        super().__init__(native)
        self.names = native.schema.names

    def _read_column(self, position: int) -> pa.Array:
        column = cells.whole(self.native.column(position))
        return column.cast(pa.large_string()) if column.type == pa.string_view() else column

    def _like_native(self, columns: list[Any]) -> Any:
        return type(self.native).from_arrays(columns, schema=self.native.schema)

    def _take(self, rows: Indices) -> Any:
        picker = pa.array(rows)
        return self._like_native([_gather(column, picker) for column in self.native.columns])

    def assemble(self, new: NewRows, *, after_real: bool, n_jobs: int | None = 1) -> Any:
        drawn = dict(zip(new.columns.tolist(), new.matrix().T, strict=True))
        made = self._like_native(
            [
                self._drawn_column(position, drawn[position], new.seeds)
                if position in drawn
                else _gather(column, pa.array(new.copied_into(position)))
                for position, column in enumerate(self.native.columns)
            ]
        )
        if not after_real:
            return made
        concat = pa.concat_tables if isinstance(made, pa.Table) else pa.concat_batches
        return concat([self.native, made])
