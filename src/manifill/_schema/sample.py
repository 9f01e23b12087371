"""The real rows that a fit reads, as numbers and indicators."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from manifill._frames import Table
from manifill._schema.categories import Categories
from manifill._schema.numbers import NumericColumns
from manifill._schema.roles import Overrides, infer_schema
from manifill._schema.scaler import Scaler
from manifill._utils.limits import check_memory
from manifill._utils.types import Floats, Indices


class Sample:
    """Some ``rows`` of a table, which include all the ``rare`` ones. Methods count within them.

    Columns that are zero in all of a sparse table's rare rows are left out, since new rows keep
    them at zero. ``columns``, ``scale`` and ``snap`` are the settings of every `Oversampler`.
    ``axis`` holds the table's columns that will be warped; the attribute counts among the numbers.
    """

    def __init__(
        self,
        table: Table,
        rows: Indices,
        rare: Indices,
        columns: Overrides = None,
        *,
        scale: bool = True,
        snap: bool = True,
        groups: pa.Array | None = None,
        axis: Indices | None = None,
        n_jobs: int | None = 1,
    ) -> None:
        self.table, self.rows, self.snap = table, rows, snap
        self.is_rare = np.isin(rows, rare)
        wanted = table.occupied(rare)
        check_memory(24 * len(rows) * int(wanted.sum()), f"Fitting on {len(rows):,} rows")
        self.warped = np.empty(0, np.intp) if axis is None else axis.ravel()
        if axis is not None and isinstance(columns, Mapping | None):
            columns = {table.names[j]: "numeric" for j in self.warped.tolist()} | dict(
                columns or {}
            )
        self.schema = infer_schema(
            table, rows, columns, groups=groups, wanted=wanted, find_codes=snap, n_jobs=n_jobs
        )
        self.numbers = NumericColumns(self.schema, find_special_values=snap)
        self.axis = None if axis is None else self.numbers.positions.searchsorted(axis)
        if self.axis is not None:
            self.numbers.pool(self.axis)
        self.categories = Categories(table, rows, self.schema)
        self.scaler = Scaler(self.numbers, scale)

    def matrix(self, rows: Indices | slice = slice(None)) -> Floats:
        """The standardised numbers."""
        return self.scaler.transform(self.numbers.values[rows])

    def indicators(self, rare: Indices, rows: Indices) -> Floats:
        """The coordinates of ``rows`` beyond their numbers: categories, and sentinels."""
        sentinels = self.numbers.sentinel_indicators(self.numbers.values[rows])
        return np.hstack([self.categories.indicators(rare, rows), sentinels])


def coordinates(table: Table, rare: Indices, columns: Overrides, **settings: Any) -> Floats:
    """Place every row where distances are measured, for undersamplers."""
    sample = Sample(table, np.arange(table.n_rows), rare, columns, **settings)
    return np.hstack([sample.matrix(), sample.indicators(rare, sample.rows)])
