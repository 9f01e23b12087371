"""Every column that a classifier may see, as one matrix."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from manifill._frames import Kind, Table, cells
from manifill._schema.roles import Role, Schema

_MOST_LEVELS = 50


def _as_text(column: pa.Array) -> pa.Array:
    """Spell levels as text, so that they match whatever dtype a later table gives them."""
    return column.cast(pa.large_string(), safe=False)


class Encoder:
    """Standardised numbers without gaps, and then one-hot categories. It never sees a label."""

    def __init__(self, table: Table, schema: Schema) -> None:
        roles = schema.roles[schema.numbers]
        is_number = (roles == Role.numeric) | ((roles == Role.category) & schema.two_valued)
        self.numbers = schema.numbers[is_number]
        sample = np.ma.masked_invalid(schema.sample[:, is_number])
        self._median = np.ma.median(sample, axis=0).filled(0) if sample.size else np.zeros(0)
        filled = np.where(sample.mask, self._median, sample.data)
        self._mean, self._scale = filled.mean(axis=0), filled.std(axis=0)
        if sparse.issparse(table.native):
            self._scale = np.abs(np.nan_to_num(schema.extremes[:, is_number])).max(axis=0)
        self._scale[self._scale <= 1e-14 * np.abs(self._mean)] = 1
        times = self.numbers[table.kinds[self.numbers] == Kind.TIME]
        self._time_types = {position: table.column(position).type for position in times}
        self.levels = {}
        for position in np.setdiff1d(np.flatnonzero(schema.roles == Role.category), self.numbers):
            counts = pc.value_counts(_as_text(table.column(position)))
            commonest = np.argsort(-counts.field("counts").to_numpy(), kind="stable")[:_MOST_LEVELS]
            self.levels[position] = counts.field("values").take(commonest)

    def transform(self, table: Table) -> Any:
        """Encode a table with the same columns. A sparse one stays sparse."""
        hot = []
        for position, levels in self.levels.items():
            found = pc.index_in(_as_text(table.column(position)), value_set=levels)
            hot.append(found.fill_null(-1).to_numpy()[:, None] == np.arange(len(levels)))
        if sparse.issparse(table.native):
            scaled = sparse.csr_matrix(table.native)[:, self.numbers] @ sparse.diags(
                1 / self._scale
            )
            scaled.data = np.nan_to_num(scaled.data)
            return sparse.hstack([scaled, *map(sparse.csr_matrix, hot)], format="csr")
        numbers = table.numbers(self.numbers).copy()
        for position, dtype in self._time_types.items():  # counted in the unit that was fitted
            times = table.column(position).cast(dtype, safe=False)
            numbers[:, np.searchsorted(self.numbers, position)] = cells.to_floats(times)
        numbers = (np.where(np.isnan(numbers), self._median, numbers) - self._mean) / self._scale
        return np.hstack([numbers, *hot])
