"""What the rest of the package asks of a table, whichever library holds it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from math import prod
from typing import Any, Self, SupportsInt

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from manifill._frames import cells
from manifill._frames.cells import Kind
from manifill._frames.output import Output, Sources
from manifill._utils.arrays import end_to_end
from manifill._utils.messages import listed, unknown
from manifill._utils.parallel import blocks, thread_map
from manifill._utils.types import Floats, Indices, Mask

EVERY = slice(None)
NO_COLUMNS = np.empty(0, np.intp)


def _block_extremes(block: Floats) -> Floats:
    wide = end_to_end(block) if block.flags.c_contiguous else block
    return np.array(
        [end.reduce(end.reduce(wide).reshape(-1, block.shape[1])) for end in (np.fmin, np.fmax)]
    )


class Table(ABC):
    """A read-only view of a user's container. Columns are addressed by position.

    *Plain* columns are NumPy numbers, which move together as one block. Any other
    column is read through Arrow, one at a time.
    """

    names: Sequence[Hashable]
    output_type: type[Output]

    def __init__(self, native: Any) -> None:
        self.native = native
        self.n_rows, self.n_columns = native.shape[0], prod(native.shape[1:])
        self._columns: dict[int, pa.Array] = {}

    @abstractmethod
    def _read_column(self, position: int) -> pa.Array: ...

    @abstractmethod
    def _take(self, rows: Indices) -> Any: ...

    def copy(self, sources: Sources, *, after_real: bool = False) -> Any:
        """Make new rows whose every cell is copied."""
        n = len(sources.seeds)
        output = self.output_type(self, n, NO_COLUMNS, after_real, 1)
        output.write(slice(0, n), np.empty((n, 0)), sources)
        return output.finish()

    @cached_property
    def plain_kinds(self) -> Indices:
        """The kind of each plain column, and -1 for the others."""
        return np.full(self.n_columns, -1)

    def _plain_numbers(self, columns: Indices, rows: Indices | slice) -> Floats:
        raise TypeError(f"{type(self).__name__} has no plain columns.")

    def _plain_extremes(self, columns: Indices, n_jobs: int | None) -> Floats:
        parts = thread_map(
            lambda rows: _block_extremes(self._plain_numbers(columns, rows)),
            blocks(self.n_rows, len(columns), 2**19),
            n_jobs,
        )
        return np.array([np.fmin.reduce(parts)[0], np.fmax.reduce(parts)[1]])

    @property
    def given(self) -> Any:
        """The rows in the kind of container that the user passed."""
        return self.native

    def occupied(self, rows: Indices, most: int | None = None) -> Mask:
        """Which columns may differ from zero in these rows: if sparse, the ``most`` fullest."""
        return np.ones(self.n_columns, bool)

    @property
    def row_bytes(self) -> float:
        return 8.0 * self.n_columns

    @cached_property
    def kinds(self) -> Indices:
        kinds = self.plain_kinds.copy()
        for position in np.flatnonzero(kinds < 0):
            kinds[position] = cells.kind_of(self.column(position))
        return kinds

    def column(self, position: SupportsInt) -> pa.Array:
        position = int(position)
        if position not in self._columns:
            self._columns[position] = self._read_column(position)
        return self._columns[position]

    def take(self, rows: Indices) -> Self:
        taken = type(self)(self._take(rows))
        # A column of objects must keep the type that all of its rows gave it.
        for position in np.flatnonzero((self.plain_kinds < 0) & (self.kinds <= Kind.DECIMAL)):
            taken._columns[int(position)] = self.column(position).take(rows)
        return taken

    def numbers(self, columns: Indices, rows: Indices | slice = EVERY) -> Floats:
        """Read ascending columns as float64. The result may be a view: never write to it."""
        plain = self.plain_kinds[columns] >= 0
        if len(columns) and plain.all():
            return self._plain_numbers(columns, rows)
        n_rows = len(range(self.n_rows)[rows]) if isinstance(rows, slice) else len(rows)
        values = np.empty((n_rows, len(columns)))
        if plain.any():
            values[:, plain] = self._plain_numbers(columns[plain], rows)
        picker = None if isinstance(rows, slice) else pa.array(rows)
        for place in np.flatnonzero(~plain):
            column = self.column(columns[place])
            values[:, place] = cells.to_floats(
                column[rows] if picker is None else column.take(picker)
            )
        return values

    def extremes(self, columns: Indices, n_jobs: int | None = 1) -> Floats:
        """Return each column's least and greatest value, as two rows; NaN if it has none."""
        plain = self.plain_kinds[columns] >= 0
        found = np.empty((2, len(columns)))
        if plain.any():
            found[:, plain] = self._plain_extremes(columns[plain], n_jobs)

        def scan(place: int) -> None:
            values = cells.to_floats(self.column(columns[place]))
            found[:, place] = np.fmin.reduce(values), np.fmax.reduce(values)

        thread_map(scan, np.flatnonzero(~plain).tolist(), n_jobs if self.n_rows > 2**16 else 1)
        return found

    def drawn_column(self, position: int, values: Floats, seeds: Indices) -> pa.Array:
        """Type the drawn numbers as the column is, with each gap spelt as its seed's."""
        real = self.column(position)
        drawn = cells.from_floats(values, real.type)
        return pc.coalesce(drawn, real.take(seeds)) if drawn.null_count else drawn


def record_columns(estimator: Any, table: Table) -> None:
    """Set scikit-learn's ``n_features_in_`` and ``feature_names_in_``."""
    record_names(estimator, table.names)


def record_names(estimator: Any, names: Sequence[Hashable]) -> None:
    estimator.n_features_in_ = len(names)
    vars(estimator).pop("feature_names_in_", None)
    if all(isinstance(name, str) for name in names):
        estimator.feature_names_in_ = np.array(names, object)


def position_of(table: Table, name: Hashable) -> int:
    if name in table.names:
        return table.names.index(name)
    if isinstance(name, int | np.integer) and 0 <= name < table.n_columns:
        return int(name)
    raise unknown("column", name, table.names)


def check_finite(table: Table, columns: Indices, place: Callable[[int], str] | None = None) -> None:
    """Stop at an infinity in ``columns``. ``place`` says where a row is."""
    for position in columns[table.kinds[columns] == Kind.FLOAT]:
        if len(rows := np.flatnonzero(np.isinf(table.numbers(position[None])))):
            where = place(int(rows[0])) if place else f"in these rows: {listed(rows.tolist())}"
            raise ValueError(
                f"Column {table.names[position]!r} holds infinity {where}. Replace it with a "
                "number or a gap."
            )
