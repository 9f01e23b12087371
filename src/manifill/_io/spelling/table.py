"""A text file's rows both ways: as typed, and as the values that they stand for."""

from collections.abc import Callable, Hashable, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from manifill._io.formats.base import Reader, Typing
from manifill._io.formats.layout import Layout
from manifill._io.spelling.column import Column, Place
from manifill._io.spelling.stored import StoredColumn
from manifill._utils.parallel import thread_map


class TypedColumns:
    """The columns of a typed file, whose cells are already their values."""

    @property
    def roles(self) -> dict[str, str]:
        return {}

    @property
    def notes(self) -> list[str]:
        return []

    @property
    def spellings(self) -> dict[Hashable, str]:
        """The pattern of each column of dates, and the decimal mark of numbers if it is sure."""
        return {}

    def expect(self, spellings: Mapping[str, str | None]) -> None:
        """Where cells could be read in two ways, follow another file's ``spellings``."""

    def values(self, raw: pa.RecordBatch, place: Place) -> pa.RecordBatch:
        """Parse a batch for the sampler."""
        return raw

    def for_output(self, raw: pa.RecordBatch, typing: Typing) -> pa.RecordBatch:
        """Prepare real rows for a text file or a typed one."""
        return raw

    def spell_added(self, column: pa.Array) -> pa.Array:
        """Give a new column of fractions the file's decimal mark."""
        return column

    def learn_decimals(self, raw: pa.RecordBatch) -> None:
        """Note how many decimals new numbers should have."""

    def spell(self, new: pa.RecordBatch, seeds: pa.RecordBatch, drawn: set[str]) -> pa.RecordBatch:
        """Write new rows as the file would have: ``drawn`` columns anew, the rest as ``seeds``."""
        return new


class TextColumns(TypedColumns):
    def __init__(
        self, reader: Reader, layout: Layout, roles: Mapping[str, str], decimal: str | None
    ) -> None:
        self._columns = [
            StoredColumn(name, roles.get(name), stored=reader.stored_types[name])
            if name in reader.stored_types
            else Column(name, roles.get(name))
            for name in reader.names
        ]
        self._layout, self._decimal = layout, decimal
        self._proven: set[str | None] = set()

    @property
    def roles(self) -> dict[str, str]:
        return {column.name: column.role for column in self._columns if column.role}

    @property
    def notes(self) -> list[str]:
        return [f"Column {c.name!r} {c.note}." for c in self._columns if c.note]

    @property
    def spellings(self) -> dict[Hashable, str]:
        found = {
            c.name: getattr(c.spelling, "pattern", self._mark) for c in self._columns if c.spelling
        }
        return {name: spelling for name, spelling in found.items() if spelling}

    @property
    def _mark(self) -> str | None:
        return self._decimal or (next(iter(self._proven)) if len(self._proven) == 1 else None)

    def expect(self, spellings: Mapping[str, str | None]) -> None:
        for column in self._columns:
            column.expected = spellings.get(column.name) or ""

    def values(self, raw: pa.RecordBatch, place: Place) -> pa.RecordBatch:
        pairs = list(zip(self._columns, raw.columns, strict=True))
        fresh = [(column, cells) for column, cells in pairs if not column.decided]
        self._proven |= {column.decide(cells) for column, cells in fresh} - {None}
        for column, cells in fresh:
            column.settle(cells, self._mark, self._layout.separator, place)
        return self._each(raw, lambda column, cells: column.typed(cells, place))

    def for_output(self, raw: pa.RecordBatch, typing: Typing) -> pa.RecordBatch:
        # Spaces around text are kept, unless the rest of the file shows them to be padding.
        padded = self._layout.padded or any(column.padded for column in self._columns)

        def prepare(column: Column, cells: pa.Array) -> pa.Array:
            cells = pc.utf8_trim_whitespace(cells) if padded else cells
            return cells if typing is Typing.NONE else column.for_output(cells, typing)

        return self._each(raw, prepare)

    def spell_added(self, column: pa.Array) -> pa.Array:
        marks = {self._mark, *(getattr(c.spelling, "decimal", None) for c in self._columns)}
        if "," not in marks or not pa.types.is_floating(column.type):
            return column
        return pc.replace_substring(column.cast(pa.string()), ".", ",")

    def learn_decimals(self, raw: pa.RecordBatch) -> None:
        for column, cells in zip(self._columns, raw.columns, strict=True):
            column.learn_decimals(cells)

    def spell(self, new: pa.RecordBatch, seeds: pa.RecordBatch, drawn: set[str]) -> pa.RecordBatch:
        def write(column: Column, copied: pa.Array) -> pa.Array:
            if column.name not in drawn or column.spelling is None:
                return copied
            text = (column.new_spelling or column.spelling).write(new.column(column.name))
            return pc.coalesce(text, copied) if text.null_count else text

        return self._each(seeds, write)

    def _each(
        self, batch: pa.RecordBatch, work: Callable[[Column, pa.Array], pa.Array]
    ) -> pa.RecordBatch:
        pairs = list(zip(self._columns, batch.columns, strict=True))
        done = thread_map(lambda pair: work(*pair), pairs, -1 if batch.num_rows > 4096 else 1)
        return pa.RecordBatch.from_arrays(done, batch.schema.names)
