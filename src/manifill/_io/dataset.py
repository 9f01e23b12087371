"""A table in a file together with its labels and groups, which the commands learn from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from manifill._frames import cells
from manifill._io.formats.base import Reader, Source
from manifill._io.formats.layout import NO_HEADER
from manifill._io.labels import Labels, Levels, check_level_count
from manifill._io.table_file import CHANGED, Progress, TableFile, checked_reader, with_large_types
from manifill._utils.limits import check_memory
from manifill._utils.types import Indices

_TOTALS = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|average|mean)\b\s*:?", re.IGNORECASE)


@dataclass(frozen=True)
class Reading:
    """Which columns mean what. ``roles`` lists, for each role, the columns named for it."""

    source: Source
    target: str
    groups: str | None = None
    roles: Mapping[str, Sequence[str]] = field(default_factory=dict)
    label_case: str | None = None


class Dataset(TableFile):
    """Opening one reads the labels and groups. Everything else is streamed on demand."""

    def __init__(self, reader: Reader, reading: Reading, progress: Progress) -> None:
        super().__init__(reader, reading.source, progress)
        self.target = self.match(reading.target)
        self.group = None if reading.groups is None else self.match(reading.groups)
        if self.group == self.target:
            raise ValueError(f"Column {self.target!r} cannot be both the target and the groups.")
        if len(reader.names) == 1:
            raise ValueError(f"The file has no column beside the target {self.target!r}.")
        self.choose_roles({"carry": list(filter(None, [self.target, self.group]))})
        self.choose_roles(reading.roles)
        self.labels, self.groups = self._read_labels(reading.label_case)
        self.n_rows: int = len(self.labels.codes)
        self._notes += self.labels.notes()

    def batches(self, job: str) -> Iterator[tuple[slice, pa.RecordBatch]]:
        for rows, batch in super().batches(job):
            if rows.stop > self.n_rows:
                raise ValueError(CHANGED)
            yield rows, self._respelt(batch, rows)

    def parsed(
        self, job: str = "Reading"
    ) -> Iterator[tuple[slice, pa.RecordBatch, pa.RecordBatch]]:
        for rows, raw, values in super().parsed(job):
            if rows.stop == self.n_rows and self.reader.layout is not None:
                self._check_last_rows(raw)
            yield rows, raw, values

    def load(self) -> tuple[pa.Table, Any, dict[Any, str]]:
        """Read the whole table into memory: the columns, the labels, and their roles."""
        parts, n_bytes = [], 0
        for rows, _, values in self.parsed():
            n_bytes += values.get_total_buffer_size()
            check_memory(n_bytes / rows.stop * self.n_rows, f"Loading {self.n_rows:,} rows")
            parts.append(pa.table(with_large_types(values)))
        table = pa.concat_tables(parts, promote_options="default").drop_columns(self.target)
        return table, self.class_names[self.labels.codes], self.feature_roles

    @property
    def feature_roles(self) -> dict[Any, str]:
        """The roles but the target's. What only the file calls a category may yet be groups."""
        chosen = {n: r for n, r in self.roles.items() if r != "category" or n in self._roles}
        return {name: role for name, role in chosen.items() if name != self.target}

    @property
    def class_names(self) -> Any:
        return np.array([str(label) for label in self.labels.classes])

    def _read_labels(self, case: str | None) -> tuple[Labels, Indices | None]:
        labels, groups, n_rows = Levels(np.int16), Levels(np.int32), 0
        for batch in self.reader.batches(list(filter(None, [self.target, self.group]))):
            labels.add(batch.column(0))
            check_level_count(labels, self.target)
            if self.group is not None:
                groups.add(_comparable(batch.column(1)))
            self.progress("Counting", n_rows := n_rows + batch.num_rows, None)
        if not n_rows:
            raise ValueError("The file has a header but no rows.")
        layout, place = self.reader.layout, self.reader.place
        if layout and layout.header_could_be_data and self.target in labels.numbers:
            raise ValueError(NO_HEADER)
        codes = None if self.group is None else groups.codes(f"The group {self.group!r}", place)
        return Labels.of(labels, self.target, case, place), codes

    def _respelt(self, batch: pa.RecordBatch, rows: slice) -> pa.RecordBatch:
        if not self.labels.respelt:
            return batch
        position = self.reader.names.index(self.target)
        spec = batch.schema.field(position)
        labels = pa.array(self.labels.classes).take(self.labels.codes[rows]).cast(spec.type)
        return batch.set_column(position, spec, labels)

    def _check_last_rows(self, raw: pa.RecordBatch) -> None:
        """Stop at a row of totals: the last one, or a late one with a label of its own."""
        sizes = list(self.labels.counts().values())
        for back in range(1, min(raw.num_rows, 6) + 1):
            is_alone = sizes[self.labels.codes[-back]] == 1
            for column in raw.columns if is_alone or back == 1 else ():
                cell = column[-back].as_py()
                says_so = (_TOTALS.match if is_alone else _TOTALS.fullmatch)(cell.strip())
                if says_so and pc.equal(column, cell).true_count == 1:
                    raise ValueError(
                        f"The row on {self.reader.place(self.n_rows - back)} says {cell!r} and "
                        "looks like a row of totals. Remove it, or move it up if it is data."
                    )


def _comparable(column: pa.Array) -> pa.Array:
    """Make equal the names that differ only in padding, or in how their accents are stored."""
    column = column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
    if not cells.is_text(column.type):
        return column
    return pc.utf8_normalize(pc.utf8_trim_whitespace(column.cast(pa.large_string())), "NFD")


@contextmanager
def open_dataset(reading: Reading, progress: Progress = lambda *_: None) -> Iterator[Dataset]:
    with checked_reader(replace(reading.source, expected=[reading.target])) as reader:
        yield Dataset(reader, reading, progress)
