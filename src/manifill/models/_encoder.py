"""Any table as the matrix that a classifier needs."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from manifill._frames import Kind, Table, as_table, cells, position_of, read_groups, record_columns
from manifill._schema import Encoder, Overrides, infer_schema

_MOST_CELLS_READ = 2**22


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
        self._encoder = Encoder(table, found)
        if not len(self._encoder.numbers) and not self._encoder.levels:
            raise ValueError("Every column is carried, so a classifier has nothing to learn from.")
        return self

    @property
    def carried_(self) -> dict[Any, str]:
        """The carried columns, as a value for ``columns``."""
        return {name: role for name, role in self.roles_.items() if role == "carry"}

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return self._encoder.transform(self._aligned(as_table(X)))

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
        for position in self._encoder.numbers[table.kinds[self._encoder.numbers] == Kind.TEXT]:
            if cells.is_text((column := table.column(position)).type) and column.drop_null():
                raise ValueError(f"Column {table.names[position]!r} held numbers but now has text.")
        return table
