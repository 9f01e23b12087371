"""pyarrow tables and record batches."""

from dataclasses import replace
from typing import Any

import pyarrow as pa

from manifill._frames import cells
from manifill._frames.output import Output
from manifill._frames.table import Table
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


def _like(native: Any, columns: list[Any]) -> Any:
    return type(native).from_arrays(columns, schema=native.schema)


class ArrowOutput(Output):
    def finish(self) -> Any:
        real, sources = self.table.native, self.sources
        drawn = dict(zip(self.columns.tolist(), self._numbers.T, strict=True))
        sources = replace(
            sources, gaps={j: g for j, g in sources.gaps.items() if real.schema.field(j).nullable}
        )
        columns = [
            self.table.drawn_column(position, drawn[position], sources.seeds)
            if position in drawn
            else _gather(column, sources.picker(position))
            for position, column in enumerate(real.columns)
        ]
        concat = pa.concat_tables if isinstance(real, pa.Table) else pa.concat_batches
        return concat([real, _like(real, columns)]) if self.n_real else _like(real, columns)


class ArrowTable(Table):
    output_type = ArrowOutput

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

    def _take(self, rows: Indices) -> Any:
        picker = pa.array(rows)
        return _like(self.native, [_gather(column, picker) for column in self.native.columns])
