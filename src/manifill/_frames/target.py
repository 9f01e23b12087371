"""The labels and the groups: one value for each row of a table."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from manifill._frames import cells
from manifill._frames.containers import as_table, library_of
from manifill._frames.output import Sources
from manifill._frames.table import Table, position_of
from manifill._utils.limits import MAX_CLASSES
from manifill._utils.messages import listed, unknown
from manifill._utils.types import Floats, Indices

_FEW_CLASSES = 20


def _as_columns(values: Any, what: str, n_rows: int) -> tuple[Table, bool]:
    """Wrap a vector or a table, and say whether it was a vector."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        values, is_vector = pa.table({what: values}), True
    elif library_of(values):
        is_vector = len(values.shape) == 1
        values = values.to_frame() if is_vector and hasattr(values, "to_frame") else values
        values = np.asarray(values)[:, None] if len(values.shape) == 1 else values
    elif isinstance(values, list | tuple):
        is_vector = not any(isinstance(value, list | tuple | np.ndarray) for value in values[:1])
        values = [[value] for value in values] if is_vector else values
    else:
        values = values.toarray() if sparse.issparse(values) else np.atleast_1d(np.asarray(values))
        is_vector = values.ndim == 1
        values = values[:, None] if is_vector else values
    if len(values) != n_rows:
        raise ValueError(
            f"X has {n_rows:,} rows but {what} has {len(values):,}: inconsistent numbers of "
            f"samples. Pass one value of {what} for each row."
        )
    return as_table(values), is_vector


def _codes(column: pa.Array, what: str) -> tuple[Indices, pa.Array]:
    codes, values = cells.factorize(column)
    blank = pc.index(values, "").as_py() if cells.is_text(values.type) else -1
    if codes.min() < 0 or blank >= 0:
        gaps = np.flatnonzero((codes < 0) | (codes == blank))
        raise ValueError(
            f"{what} is missing (NaN, null or empty) in {len(gaps):,} row(s): "
            f"{listed(gaps.tolist())}. Fill it in or drop those rows."
        )
    return codes, values


def read_groups(groups: Any, n_rows: int) -> tuple[Indices, pa.Array] | tuple[None, None]:
    """Return each row's group as a code, and as it was given."""
    if groups is None:
        return None, None
    if isinstance(groups, str):
        raise ValueError(f"groups takes one value for each row. Pass groups=X[{groups!r}].")
    column = _one_column(groups, "groups", n_rows)
    return _codes(column, "The group")[0], column


def read_column(table: Table, given: Any, what: str) -> pa.Array:
    """Read a value for each row of ``table``, or the column of it that ``given`` names."""
    if isinstance(given, str | int) and given is not True:
        return table.column(position_of(table, given))
    return _one_column(given, what, table.n_rows)


def _one_column(values: Any, what: str, n_rows: int) -> pa.Array:
    table = _as_columns(values, what, n_rows)[0]
    if table.n_columns > 1:
        raise ValueError(f"{what} has {table.n_columns} columns. Combine them into one.")
    return table.column(0)


@dataclass(frozen=True)
class Target:
    """Sorted ``classes``, and each row's class as its position among them."""

    classes: list[Hashable]
    codes: Indices
    _table: Table
    _is_vector: bool
    _name: Hashable

    @classmethod
    def read(cls, y: Any, n_rows: int) -> Self:
        if y is None:
            raise ValueError("Resampling requires y to be passed, but the target y is None.")
        table, is_vector = _as_columns(y, "y", n_rows)
        name = getattr(y, "name", None)
        what = f"The target {name!r}" if name else "The target y"
        labels = table.column(0) if table.n_columns == 1 else _hot_column(table)
        codes, values = _codes(labels, what)
        _check_classes(values, codes, what)
        order = pc.sort_indices(values).to_numpy()
        ranks = np.argsort(order).astype(np.int16)
        return cls(values.take(order).to_pylist(), ranks.take(codes), table, is_vector, name)

    @cached_property
    def rows(self) -> list[Indices]:
        """The rows of each class."""
        if len(self.classes) <= 8:
            return [np.flatnonzero(self.codes == code) for code in range(len(self.classes))]
        ends = np.bincount(self.codes, minlength=len(self.classes)).cumsum()
        return np.split(np.argsort(self.codes, kind="stable"), ends[:-1])

    @property
    def counts(self) -> dict[Hashable, int]:
        return {label: len(rows) for label, rows in zip(self.classes, self.rows, strict=True)}

    def code_of(self, label: Hashable) -> int:
        if label not in self.classes:
            raise unknown("class", label, self.classes)
        return self.classes.index(label)

    def take(self, rows: Indices) -> Self:
        return replace(self, codes=self.codes[rows], _table=self._table.take(rows))

    def copy(self, seeds: Indices, examples: Indices, *, after_real: bool = False) -> Any:
        """Label the new rows from ``seeds`` as ``examples`` are, in y's own container."""
        sources = Sources(seeds, dict.fromkeys(range(self._table.n_columns), examples))
        made = self._table.copy(sources, after_real=after_real)
        if not self._is_vector:
            return made
        match library_of(made):
            case "pandas":
                return made.iloc[:, 0].rename(self._name)
            case "polars":
                return made.to_series()
            case "pyarrow":
                return made.column(0)
        return [row[0] for row in made] if isinstance(made, list) else made[:, 0]


def _hot_column(table: Table) -> pa.Array:
    """Read one-hot labels as the position of each row's 1."""
    columns = np.arange(table.n_columns)
    is_numeric = all(
        kind <= cells.Kind.WHOLE or table.column(position).type == pa.bool_()
        for position, kind in enumerate(table.kinds)
    )
    hot = table.numbers(columns) if is_numeric else np.zeros((table.n_rows, 1))
    wrong = np.flatnonzero(((hot != 0).sum(axis=1) != 1) | (hot.sum(axis=1) != 1))
    if len(wrong):
        raise ValueError(
            f"Multilabel and multioutput targets are not supported. y has {table.n_columns} "
            f"columns, and rows {listed(wrong.tolist())} do not mark exactly one class. "
            "Pass one label for each row."
        )
    return pa.array(hot.argmax(axis=1))


def _check_classes(values: pa.Array, codes: Indices, what: str) -> None:
    if pa.types.is_floating(values.type):
        numbers = cells.to_floats(values)
        if (odd := ~np.isfinite(numbers) | (numbers != np.rint(numbers))).any():
            rows = np.flatnonzero(odd[codes])
            raise ValueError(
                f"Unknown label type: continuous. {what} holds {listed(numbers[odd].tolist(), 3)} "
                f"in rows {listed(rows.tolist())}. Bin it into classes first."
            )
    check_class_count(values.slice(0, 3).to_pylist(), len(values), what)
    if cells.kind_of(values) <= cells.Kind.WHOLE:
        check_not_a_quantity(cells.to_floats(values), codes, what)


def check_not_a_quantity(values: Floats, codes: Indices, what: str) -> None:
    """Stop at whole numbers that measure something. Classes count from 0 or 1, or are codes."""
    if len(values) <= _FEW_CLASSES:
        return
    steps = np.diff(np.sort(values))
    is_sparse = (steps > 1).any() and (np.bincount(codes) == 1).sum() >= 3
    if is_sparse or (np.median(steps) == 1 and values.min() not in (0, 1)):
        raise ValueError(
            f"{what} has {len(values):,} different whole numbers, from {values.min():,.0f} to "
            f"{values.max():,.0f}, so it looks continuous: a target for regression. Bin it into "
            "classes first. If each number is a class, write them as text, such as 'c12'."
        )


def check_class_count(first: list[Any], n_classes: int, what: str) -> None:
    if n_classes == 0:
        raise ValueError(f"{what} has no rows.")
    if n_classes == 1:
        raise ValueError(
            f"{what} has only one class, {first[0]!r}. Include rows of at least two classes."
        )
    if n_classes > MAX_CLASSES:
        raise ValueError(
            f"{what} has {n_classes:,} different values ({listed(first, 2)}); the limit is "
            f"{MAX_CLASSES:,} classes. If it is an id or a measurement, choose another target."
        )
