"""The only part that knows pandas from polars, Arrow, NumPy and sparse."""

from manifill._frames.cells import Kind
from manifill._frames.containers import as_table
from manifill._frames.output import Output, Sources
from manifill._frames.table import Table, check_finite, position_of, record_columns
from manifill._frames.target import (
    Target,
    check_class_count,
    check_not_a_quantity,
    read_column,
    read_groups,
)

__all__ = [
    "Kind",
    "Output",
    "Sources",
    "Table",
    "Target",
    "as_table",
    "check_class_count",
    "check_finite",
    "check_not_a_quantity",
    "position_of",
    "read_column",
    "read_groups",
    "record_columns",
]
