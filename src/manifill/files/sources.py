"""A file as a stream of batches: typed from Parquet, and as typed from text."""

import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from manifill.files import xlsx
from manifill.files.layout import BLANKS, Layout, TextFile, is_blank
from manifill.limits import MAX_CELL_BYTES, check_columns

BATCH_CELLS = 2**20
_COMPRESSIONS = {"gzip": b"\x1f\x8b", "bz2": b"BZh", "zstd": b"\x28\xb5\x2f\xfd"}
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an .xls or password-protected workbook. Save it as plain .xlsx",
    b"\xfd7zXZ": "an xz archive. Unpack it first",
    b"ARROW1\0\0": "an Arrow or Feather file. Save it as Parquet",
}


class Source(Protocol):
    names: list[str]
    index_names: list[str]
    layout: Layout | None

    def batches(self) -> Iterator[pa.RecordBatch]: ...

    def columns(self, names: list[str]) -> Iterator[pa.RecordBatch]:
        """The same rows as ``batches``, for a few columns."""

    def place(self, row: int) -> str:
        """Say where the data row numbered ``row``, from 0, is in the file."""


def open_source(
    path: Path, scratch: Path, target: str, encoding: str | None, sheet: str | None
) -> Source:
    """Tell the format by the file's first bytes, which also serves for standard input."""
    if str(path) == "-" or path.is_fifo():
        # The table is read more than once, so a pipe is copied first.
        with (scratch / "input").open("wb") as copy:
            if str(path) == "-":
                shutil.copyfileobj(sys.stdin.buffer, copy)
            else:
                with path.open("rb") as pipe:
                    shutil.copyfileobj(pipe, copy)
        path = scratch / "input"
    with path.open("rb") as stored:
        magic = stored.read(8)
    if magic.startswith(b"PAR1"):
        return ParquetSource(path)
    for start, description in _OTHER_FORMATS.items():
        if magic.startswith(start):
            raise ValueError(f"This is {description}.")
    if magic.startswith(b"PK\x03\x04"):
        xlsx.to_text(path, scratch / "sheet", sheet)
        file = TextFile(scratch / "sheet", None, "utf-8")
        return TextSource(file, Layout.find(file, target), "row")
    compression = next((c for c, start in _COMPRESSIONS.items() if magic.startswith(start)), None)
    file = TextFile.open(path, compression, encoding)
    if (layout := Layout.find(file, target)).spaces_before_quotes:
        file = file.without_leading_spaces(layout.separator, scratch / "tight")
        layout = Layout.find(file, target)
    return TextSource(file, layout, "line")


def _check_names(names: list[str]) -> None:
    check_columns(len(names))
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        first, second = [j + 1 for j, other in enumerate(names) if other == name][:2]
        problem = f"are both headed {name!r}" if name else "have no header"
        raise ValueError(f"Columns {first} and {second} {problem}. Give each its own name.")


class ParquetSource:
    layout: Layout | None = None

    def __init__(self, path: Path) -> None:
        self._path = path
        schema = pyarrow.parquet.read_schema(path)
        self.names = schema.names
        stored = (schema.pandas_metadata or {}).get("index_columns", [])
        self.index_names = [name for name in stored if name in self.names]
        _check_names(self.names)

    def batches(self) -> Iterator[pa.RecordBatch]:
        return self.columns(self.names)

    def columns(self, names: list[str]) -> Iterator[pa.RecordBatch]:
        size = max(BATCH_CELLS // len(names), 512)
        with pyarrow.parquet.ParquetFile(self._path, buffer_size=2**16, pre_buffer=False) as file:
            for group in range(file.num_row_groups):
                for batch in file.iter_batches(size, [group], names):
                    yield batch.select(names)

    def place(self, row: int) -> str:
        return f"row {row + 1:,}"


class TextSource:
    def __init__(self, file: TextFile, layout: Layout, unit: str) -> None:
        self._file, self._unit = file, unit
        self._layout = layout
        self.layout: Layout | None = layout
        self.names = [layout.header[j] for j in layout.used]
        self.index_names: list[str] = []
        self._quotes_checked = False
        _check_names(self.names)

    def columns(self, names: list[str]) -> Iterator[pa.RecordBatch]:
        # Whether a row is empty depends on all of its cells, so all are parsed.
        return (batch.select(names) for batch in self.batches())

    def batches(self) -> Iterator[pa.RecordBatch]:
        layout = self._layout
        keys = [str(j) for j in range(len(layout.header))]

        def on_wrong_width(row: Any) -> str:
            return "skip" if is_blank(row.text.split(layout.separator)) else "error"

        reading = pyarrow.csv.ReadOptions(
            column_names=keys,
            skip_rows=layout.last_line,
            encoding=self._file.encoding,
            block_size=int(np.clip(512 * layout.row_bytes, 4 * MAX_CELL_BYTES, 2**26)),
            use_threads=False,
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=layout.separator, newlines_in_values=True, invalid_row_handler=on_wrong_width
        )
        as_text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string()))
        try:
            with self._file.stream() as stream:
                for batch in pyarrow.csv.open_csv(stream, reading, parsing, as_text):
                    if (rows := self._tidy(batch)).num_rows:
                        yield rows
        except pa.ArrowInvalid as error:
            self._explain()
            if next(self._rows(), None) is not None:
                raise ValueError(f"The file cannot be read: {error}") from error

    def _tidy(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """Drop empty rows and margins, and look closer at anything suspicious."""
        empty = np.arange(batch.num_rows)
        for column in batch.columns:
            empty = empty[_is_empty(column.take(empty))]
            if not len(empty):
                break
        if len(empty):
            batch = batch.take(np.delete(np.arange(batch.num_rows), empty))
        margins = set(range(batch.num_columns)).difference(self._layout.used)
        if not all(_is_empty(batch.column(j)).all() for j in margins):
            self._explain()
        if not self._quotes_checked and any(map(_needs_a_look, batch.columns)):
            # An unclosed quote swallows the lines after it, which Arrow does not mind.
            self._explain(strict=True)
            self._quotes_checked = True
        return batch.select(self._layout.used).rename_columns(self.names)

    def _rows(self, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        for first, _, cells in self._file.records(self._layout.separator, strict=strict):
            if first > self._layout.last_line and not is_blank(cells):
                yield first, cells

    def _explain(self, strict: bool = False) -> None:
        """Read the file slowly, and raise for the first line that is wrong."""
        header = self._layout.header
        margins = set(range(len(header))).difference(self._layout.used)
        for line, cells in self._rows(strict):
            where = f"{self._unit.capitalize()} {line:,}"
            if len(cells) != len(header):
                advice = (
                    f"Name every column, and quote any cell that holds {self._layout.separator!r}."
                    if len(cells) > len(header)
                    else "Complete it, or remove it if it is a note."
                )
                raise ValueError(
                    f"{where} has {len(cells):,} cell(s) but the header has {len(header):,}. "
                    f"{advice}"
                )
            for j in margins:
                if not is_blank([cells[j]]):
                    raise ValueError(
                        f"{where} has {cells[j]!r} in column {j + 1}, under no header."
                    )

    def place(self, row: int) -> str:
        return f"{self._unit} {next(islice(self._rows(), row, None))[0]:,}"


def _is_empty(column: pa.Array) -> Any:
    return pc.binary_length(pc.utf8_trim(column, BLANKS)).to_numpy() == 0


def text_bytes(column: pa.Array) -> bytes:
    """All of a text column's characters, to search much faster than cell by cell."""
    data = column.buffers()[2]
    return b"" if data is None else data.to_pybytes()


def _needs_a_look(column: pa.Array) -> bool:
    data = text_bytes(column)
    if len(data) > MAX_CELL_BYTES and pc.max(pc.binary_length(column)).as_py() > MAX_CELL_BYTES:
        return True
    return b"\n" in data or b"\r" in data
