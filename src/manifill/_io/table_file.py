"""Any table in a file, with or without labels: its rows as stored, and as values."""

import shutil
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa

from manifill._frames import as_table, check_finite
from manifill._io.formats.base import Reader, Source
from manifill._io.formats.layout import plain
from manifill._io.formats.registry import open_reader
from manifill._io.spelling.table import TextColumns, TypedColumns
from manifill._utils.messages import unknown
from manifill._utils.parallel import read_ahead

Progress = Callable[[str, int, int | None], None]

CHANGED = "The file changed while it was being read. Try again once it is complete."
LARGE_TYPES = {pa.string(): pa.large_string(), pa.binary(): pa.large_binary()}


class TableFile:
    """Nothing but the header is read until batches are asked for. Choose any roles before that."""

    n_rows: int | None = None
    schema: pa.Schema  # of the rows as stored, once any have been read

    def __init__(self, reader: Reader, source: Source, progress: Progress) -> None:
        self.reader, self.source, self.progress = reader, source, progress
        self._notes, self._roles = list(reader.notes), dict[str, str]()

    @cached_property
    def columns(self) -> TypedColumns:
        reader = self.reader
        if reader.layout is None:
            return TypedColumns()
        return TextColumns(
            reader, reader.layout, {**reader.roles, **self._roles}, self.source.decimal
        )

    @property
    def roles(self) -> dict[Any, str]:
        """The roles that the file declares, that were asked for, or that a spelling forces."""
        return {**self.reader.roles, **self._roles, **self.columns.roles}

    @property
    def notes(self) -> list[str]:
        return self._notes + self.columns.notes

    def match(self, wanted: str) -> str:
        """Find a column by its name, or else by its name in another case or spacing."""
        names = self.reader.names
        if wanted in names:
            return wanted
        alike = [name for name in names if plain(name) == plain(wanted)]
        if len(alike) != 1:
            raise unknown("column", wanted, names)
        self._notes.append(f"{wanted!r} is taken to be the column {alike[0]!r}.")
        return alike[0]

    def choose_roles(self, asked: Mapping[str, Sequence[str]]) -> None:
        """``asked`` lists columns for each role, one by one or separated by commas."""
        for role, entries in asked.items():
            for entry in entries:
                for wanted in [entry] if entry in self.reader.names else entry.split(","):
                    name = self.match(wanted if wanted in self.reader.names else wanted.strip())
                    if (chosen := self._roles.setdefault(name, role)) != role:
                        raise ValueError(f"Column {name!r} cannot be both {chosen} and {role}.")

    def assign_roles(self, roles: Mapping[str, str]) -> None:
        """Give roles to columns by their exact names."""
        self._roles |= roles

    def batches(self, job: str) -> Iterator[tuple[slice, pa.RecordBatch]]:
        """Yield the rows as they are stored, with their positions."""
        start = 0
        for batch in read_ahead(self.reader.batches(self.reader.names)):
            self.schema = batch.schema
            yield slice(start, start := start + batch.num_rows), batch
            self.progress(job, start, self.n_rows)
        if not start:
            raise ValueError("The file has a header but no rows.")

    def parsed(
        self, job: str = "Reading"
    ) -> Iterator[tuple[slice, pa.RecordBatch, pa.RecordBatch]]:
        """Yield the rows both as stored and as values, checking every cell."""
        for rows, raw in self.batches(job):

            def place(row: int, start: int = rows.start) -> str:
                return self.reader.place(start + row)

            values = self.columns.values(raw, place)
            checked = np.flatnonzero([self._roles.get(n) != "carry" for n in values.schema.names])
            check_finite(as_table(values), checked, lambda row: f"on {place(row)}")
            yield rows, raw, values


def with_large_types(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Make room for over 2 GB of text in a column, before batches are joined or rows repeated."""
    fields = [field.with_type(LARGE_TYPES.get(field.type, field.type)) for field in batch.schema]
    return pa.RecordBatch.from_arrays(
        batch.columns, schema=pa.schema(fields, batch.schema.metadata)
    )


@contextmanager
def open_table(source: Source, progress: Progress = lambda *_: None) -> Iterator[TableFile]:
    with checked_reader(source) as reader:
        yield TableFile(reader, source, progress)


@contextmanager
def checked_reader(source: Source) -> Iterator[Reader]:
    """Yield a reader, and stop on leaving if its file has changed since it was opened."""
    with _rereadable(source.path) as path:
        version = _version(path)
        try:
            yield open_reader(replace(source, path=path))
        except UnicodeDecodeError as error:
            found = error.object[max(error.start - 12, 0) : error.end + 12]
            raise ValueError(
                f"Part of the file is in another encoding than the one in use: {found!r}. Save it "
                "all as UTF-8, or pass --encoding, such as --encoding cp1250."
            ) from error
        finally:
            if _version(path) != version:  # which is also the true cause of any other error
                raise ValueError(CHANGED)


@contextmanager
def _rereadable(path: Path) -> Iterator[Path]:
    """A table is read more than once, so a pipe is copied first."""
    if str(path) != "-" and not path.is_fifo():
        yield path
        return
    with TemporaryDirectory(prefix="manifill-") as scratch:
        copy = Path(scratch, "input")
        opened = nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb")
        with opened as pipe, copy.open("wb") as file:
            shutil.copyfileobj(pipe, file)
        yield copy


def _version(path: Path) -> dict[Path, tuple[int, ...]]:
    version: dict[Path, tuple[int, ...]] = {}
    for file in path.rglob("*") if path.is_dir() else [path]:
        with suppress(FileNotFoundError):
            found = file.stat()
            version[file] = found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
    return version
