"""A file, its target and its options: what all the commands read."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from manifill._frames import as_table, cells, check_finite
from manifill._io.formats.base import Reader
from manifill._io.formats.csv_layout import plain
from manifill._io.formats.registry import open_reader
from manifill._io.labels import Labels, Levels, check_level_count
from manifill._io.spelling.table import TextColumns, TypedColumns
from manifill._utils.messages import unknown
from manifill._utils.parallel import read_ahead
from manifill._utils.types import Indices

Progress = Callable[[str, int, int | None], None]

_TOTALS = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|average|mean)\b\s*:?", re.IGNORECASE)


@dataclass(frozen=True)
class Reading:
    """How to read a file. ``roles`` lists, for each role, the columns named for it."""

    path: Path
    target: str
    groups: str | None = None
    roles: Mapping[str, Sequence[str]] = field(default_factory=dict)
    label_case: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    sheet: str | None = None


class Dataset:
    """Opening one reads the labels and groups. Everything else is streamed on demand."""

    def __init__(self, reader: Reader, reading: Reading, progress: Progress) -> None:
        self.reader, self.progress = reader, progress
        self._notes: list[str] = []
        if reader.layout is not None and reader.layout.first_line > 1:
            self._notes.append(
                f"The header is on line {reader.layout.first_line}; lines above it are left out."
            )
        self.target = self._match(reading.target)
        self.group = None if reading.groups is None else self._match(reading.groups)
        self._roles = self._chosen_roles(reading.roles)
        self.columns = TypedColumns()
        if reader.layout is not None:
            self.columns = TextColumns(reader.names, reader.layout, self._roles, reading.decimal)
        self.labels, self.groups = self._read_labels(reading.label_case)
        self.n_rows = len(self.labels.codes)
        self._notes += [f"Label {a!r} is read as {b!r}." for a, b in self.labels.respelt.items()]

    @property
    def roles(self) -> dict[Any, str]:
        """The roles that were asked for, or that a column's spelling forces."""
        return dict.fromkeys(self.reader.index_names, "carry") | self._roles | self.columns.roles

    @property
    def notes(self) -> list[str]:
        return self._notes + self.columns.notes

    def batches(self, job: str) -> Iterator[tuple[slice, pa.RecordBatch]]:
        """Yield the rows as they are stored, with their positions."""
        start = 0
        for batch in read_ahead(self.reader.batches()):
            rows = slice(start, start := start + batch.num_rows)
            if start > self.n_rows:
                break
            yield rows, self._respelt(batch, rows)
            self.progress(job, start, self.n_rows)
        if start != self.n_rows:
            raise ValueError("The file changed while it was being read.")

    def parsed(self) -> Iterator[tuple[slice, pa.RecordBatch, pa.RecordBatch]]:
        """Yield the rows both as stored and as values, checking every cell."""
        for rows, raw in self.batches("Reading"):

            def place(row: int, start: int = rows.start) -> str:
                return self.reader.place(start + row)

            values = self.columns.values(raw, place)
            checked = np.flatnonzero([self._roles.get(n) != "carry" for n in values.schema.names])
            check_finite(as_table(values), checked, lambda row: f"on {place(row)}")
            if rows.stop == self.n_rows and self.reader.layout is not None:
                self._check_last_rows(raw, place)
            yield rows, raw, values

    def load(self) -> tuple[pa.Table, Any, dict[Any, str]]:
        """Read the whole table into memory: the columns, the labels, and their roles."""
        parts = [pa.table(values) for _, _, values in self.parsed()]
        table = pa.concat_tables(parts, promote_options="default").drop_columns(self.target)
        roles = {name: role for name, role in self.roles.items() if name != self.target}
        return table, self.class_names[self.labels.codes], roles

    @property
    def class_names(self) -> Any:
        return np.array([str(label) for label in self.labels.classes])

    def _match(self, wanted: str) -> str:
        names = self.reader.names
        if wanted in names:
            return wanted
        alike = [name for name in names if plain(name) == plain(wanted)]
        if len(alike) != 1:
            raise unknown("column", wanted, names)
        self._notes.append(f"{wanted!r} is taken to be the column {alike[0]!r}.")
        return alike[0]

    def _chosen_roles(self, asked: Mapping[str, Sequence[str]]) -> dict[str, str]:
        if self.group == self.target:
            raise ValueError(f"Column {self.target!r} cannot be both the target and the groups.")
        roles = dict.fromkeys(filter(None, [self.target, self.group]), "carry")
        for role, entries in asked.items():
            for entry in entries:
                for wanted in [entry] if entry in self.reader.names else entry.split(","):
                    if roles.setdefault(name := self._match(wanted.strip()), role) != role:
                        raise ValueError(
                            f"Column {name!r} cannot be both {roles[name]} and {role}."
                        )
        return roles

    def _read_labels(self, case: str | None) -> tuple[Labels, Indices | None]:
        labels, groups, n_rows = Levels(np.int16), Levels(np.int32), 0
        for batch in self.reader.columns(list(filter(None, [self.target, self.group]))):
            labels.add(batch.column(0))
            check_level_count(labels, self.target)
            if self.group is not None:
                column = batch.column(1)
                groups.add(
                    pc.utf8_trim_whitespace(column) if cells.is_text(column.type) else column
                )
            self.progress("Counting", n_rows := n_rows + batch.num_rows, None)
        if not n_rows:
            raise ValueError("The file has a header but no rows.")
        place = self.reader.place
        codes = None if self.group is None else groups.codes(f"The group {self.group!r}", place)
        return Labels.of(labels, self.target, case, place), codes

    def _respelt(self, batch: pa.RecordBatch, rows: slice) -> pa.RecordBatch:
        if not self.labels.respelt:
            return batch
        position = self.reader.names.index(self.target)
        spec = batch.schema.field(position)
        labels = pa.array(self.labels.classes).take(self.labels.codes[rows]).cast(spec.type)
        return batch.set_column(position, spec, labels)

    def _check_last_rows(self, raw: pa.RecordBatch, place: Callable[[int], str]) -> None:
        """Stop at a row of totals: the last one, or a late one with a label of its own."""
        sizes = list(self.labels.counts().values())
        for back in range(1, min(raw.num_rows, 6) + 1):
            is_alone = sizes[self.labels.codes[-back]] == 1
            for column in raw.columns if is_alone or back == 1 else ():
                cell = column[-back].as_py()
                says_so = (_TOTALS.match if is_alone else _TOTALS.fullmatch)(cell.strip())
                if says_so and pc.equal(column, cell).true_count == 1:
                    raise ValueError(
                        f"The row on {place(raw.num_rows - back)} says {cell!r} and looks like a "
                        "row of totals. Remove it, or move it up if it is data."
                    )


@contextmanager
def open_dataset(reading: Reading, progress: Progress = lambda *_: None) -> Iterator[Dataset]:
    with TemporaryDirectory(prefix="manifill-") as scratch:
        try:
            reader = open_reader(
                reading.path, Path(scratch), reading.target, reading.encoding, reading.sheet
            )
            yield Dataset(reader, reading, progress)
        except UnicodeDecodeError as error:
            found = error.object[error.start : error.end + 12]
            raise ValueError(
                f"The file is not all {error.encoding}: it has {found!r}. Pass --encoding, such "
                "as --encoding cp1252."
            ) from error
