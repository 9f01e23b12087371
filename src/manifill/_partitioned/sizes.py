"""Rows measured in bytes, since one cell of text may outweigh a thousand numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from manifill._frames import Kind, Table
from manifill._utils.types import Floats

_CELL_BYTES = 8


def row_bytes(table: Table) -> Floats:
    """About how much memory a copy of each row takes."""
    sizes = np.full(table.n_rows, float(_CELL_BYTES * table.n_columns))
    for position in np.flatnonzero(table.kinds >= Kind.TEXT):
        sizes += _content_bytes(table.column(position))
    return sizes


def _content_bytes(column: pa.Array) -> Floats:
    dtype = column.type
    if pa.types.is_struct(dtype):
        return sum(map(_content_bytes, column.flatten()), np.zeros(len(column)))
    if isinstance(column, pa.ListArray | pa.LargeListArray):  # maps too
        ends = np.append(0, _content_bytes(column.values).cumsum())
        return np.diff(ends[column.offsets.to_numpy()])
    if dtype in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary()):
        return pc.binary_length(column).fill_null(0).to_numpy().astype(float)
    return np.full(len(column), column.nbytes / max(len(column), 1))


def fair_limit(needs: Floats, budget: float) -> float:
    """The most that any one may take, if all share ``budget`` and none takes more than it needs.

    >>> fair_limit(np.array([90, 10, 200]), 100)
    45.0
    """
    ordered = np.sort(needs)
    left = budget - (ordered.cumsum() - ordered)
    return float(np.max(left / np.arange(len(needs), 0, -1)))
