"""Any table as the matrix that a classifier needs."""

from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from manifill._frames import Kind, Table, as_table, cells, position_of, read_groups, record_columns
from manifill._schema import Overrides, Role, infer_schema

_MOST_LEVELS = 50
_MOST_CELLS_READ = 2**22


def _as_text(column: pa.Array) -> pa.Array:
    """Spell levels as text, so that they match whatever dtype a later table gives them."""
    return column.cast(pa.large_string(), safe=False)


class TableEncoder(TransformerMixin, BaseEstimator):
    """Standardise numbers, fill their gaps with medians, and one-hot encode categories.

    Carried columns, such as ids and free text, are left out. Each category keeps its 50
    commonest levels. Sparse input stays sparse and is only scaled.

    Parameters
    ----------
    columns : dict, optional
        Roles that replace the inferred ones, as for the samplers.
    """

    def __init__(self, columns: Overrides = None) -> None:
        self.columns = columns

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        table = as_table(X)
        record_columns(self, table)
        self._names = table.names
        every = table.n_rows * table.n_columns // _MOST_CELLS_READ + 1
        rows = np.arange(0, table.n_rows, min(every, table.n_rows // 256 + 1))
        found = infer_schema(table, rows, self.columns, groups=read_groups(groups, table.n_rows)[1])
        self.roles_ = found.named(table)
        roles = found.roles[found.numbers]
        is_number = (roles == Role.numeric) | ((roles == Role.category) & found.two_valued)
        self._numbers = found.numbers[is_number]
        sample = np.ma.masked_invalid(found.sample[:, is_number])
        self._median = np.ma.median(sample, axis=0).filled(0) if sample.size else np.zeros(0)
        filled = np.where(sample.mask, self._median, sample.data)
        self._mean, self._scale = filled.mean(axis=0), filled.std(axis=0)
        if sparse.issparse(X):
            self._scale = np.abs(np.nan_to_num(found.extremes[:, is_number])).max(axis=0)
        self._scale[self._scale <= 1e-14 * np.abs(self._mean)] = 1
        times = self._numbers[table.kinds[self._numbers] == Kind.TIME]
        self._time_types = {position: table.column(position).type for position in times}
        self._levels = {}
        for position in np.setdiff1d(np.flatnonzero(found.roles == Role.category), self._numbers):
            counts = pc.value_counts(_as_text(table.column(position)))
            commonest = np.argsort(-counts.field("counts").to_numpy(), kind="stable")[:_MOST_LEVELS]
            self._levels[position] = counts.field("values").take(commonest)
        if not len(self._numbers) and not self._levels:
            raise ValueError("Every column is carried, so a classifier has nothing to learn from.")
        return self

    @property
    def carried_(self) -> dict[Any, str]:
        """The carried columns, as a value for ``columns``."""
        return {name: role for name, role in self.roles_.items() if role == "carry"}

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        table = self._aligned(as_table(X))
        marks = []
        for position, levels in self._levels.items():
            found = pc.index_in(_as_text(table.column(position)), value_set=levels)
            marks.append(found.fill_null(-1).to_numpy()[:, None] == np.arange(len(levels)))
        if sparse.issparse(X):
            scaled = sparse.csr_matrix(X)[:, self._numbers] @ sparse.diags(1 / self._scale)
            scaled.data = np.nan_to_num(scaled.data)
            return sparse.hstack([scaled, *map(sparse.csr_matrix, marks)], format="csr")
        numbers = table.numbers(self._numbers).copy()
        for position, dtype in self._time_types.items():  # counted in the unit that was fitted
            times = table.column(position).cast(dtype, safe=False)
            numbers[:, np.searchsorted(self._numbers, position)] = cells.to_floats(times)
        numbers = (np.where(np.isnan(numbers), self._median, numbers) - self._mean) / self._scale
        return np.hstack([numbers, *marks])

    def _aligned(self, table: Table) -> Table:
        if not isinstance(table.names, range) and not isinstance(self._names, range):
            for expected, name in enumerate(self._names):
                if table.names[expected : expected + 1] != [name]:
                    position = position_of(table, name)
                    raise ValueError(f"Column {name!r} was number {expected} but is {position}.")
        if table.n_columns != self.n_features_in_:
            raise ValueError(
                f"X has {table.n_columns} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        for position in self._numbers[table.kinds[self._numbers] == Kind.TEXT]:
            if cells.is_text((column := table.column(position)).type) and column.drop_null():
                raise ValueError(f"Column {table.names[position]!r} held numbers but now has text.")
        return table
