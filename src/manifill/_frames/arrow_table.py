"""pyarrow tables and record batches."""

from typing import Any

import pyarrow as pa

from manifill._frames import cells
from manifill._frames.table import NewRows, Table
from manifill._utils.types import Indices

_VIEWED = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}


def _computable(column: Any) -> Any:
    """Store a column's values in a type that Arrow can take from and compare."""
    dtype = column.type
    if pa.types.is_dictionary(dtype) and dtype.value_type in _VIEWED:
        return column.cast(pa.dictionary(dtype.index_type, _VIEWED[dtype.value_type]))
    return column.cast(_VIEWED[dtype]) if dtype in _VIEWED else column


def _gather(column: Any, rows: pa.Array) -> Any:
    return _computable(column).take(rows).cast(column.type)


class ArrowTable(Table):
    def __init__(self, native: Any) -> None:
        super().__init__(native)
        self.names = native.schema.names
        for field in native.schema:
            if pa.types.is_run_end_encoded(field.type):
                raise ValueError(
                    f"Column {field.name!r} is run-end encoded. Decode it first, with "
                    "pyarrow.compute.run_end_decode."
                )

    def _read_column(self, position: int) -> pa.Array:
        return cells.whole(_computable(self.native.column(position)))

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
