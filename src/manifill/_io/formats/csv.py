"""CSV, with any of four separators. Every cell is read as the text that was typed."""

import csv
import gzip
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from manifill._frames.cells import text_bytes
from manifill._io.formats.base import BATCH_BYTES, Source, Style
from manifill._io.formats.layout import BLANKS, Layout, Record, head_of, is_blank
from manifill._io.formats.records import RecordReader
from manifill._io.formats.text_file import TextFile
from manifill._utils.limits import MAX_CELL_BYTES

_SEPARATORS = ",;\t|"
_SPACED_QUOTE = re.compile(' +"')

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_BYTES))


class CsvReader(RecordReader):
    def __init__(self, source: Source, file: TextFile) -> None:
        self._file, self._quotes_checked = file, False
        for self._skips_spaces in (False, True):
            heads = self._heads()
            layout = Layout.find(heads, source.expected, source.has_header)
            head = [
                cells for line, _, cells in heads[layout.separator] if line >= layout.first_line
            ]
            if not any(_SPACED_QUOTE.match(cell) for cells in head for cell in cells):
                break
        super().__init__(layout)
        self.notes = [*file.notes, *self.notes]
        self._row_bytes = max(sum(map(len, cells)) + len(cells) for cells in head[-10:])

    def batches(self, names: list[str]) -> Iterator[pa.RecordBatch]:
        """Arrow reads while the rows are plain. From there on the slower csv module does."""
        n_read = 0
        if not self._skips_spaces:
            with suppress(pa.ArrowInvalid):
                for batch in self._arrow_batches():
                    if not self._is_plain(batch):
                        break
                    if len(rows := _without_empty_rows(batch)):
                        yield rows.select(self.layout.used).rename_columns(self.names).select(names)
                        n_read += len(rows)
                else:
                    return
        yield from self._batches_from(n_read, names)

    def _arrow_batches(self) -> Iterator[pa.RecordBatch]:
        layout = self.layout
        keys = [str(j) for j in range(len(layout.header))]

        def on_wrong_width(row: Any) -> str:
            return "skip" if is_blank(row.text.split(layout.separator)) else "error"

        # Arrow reads 32 blocks ahead, so they grow for many columns but hardly for long cells.
        wanted = max(512 * min(self._row_bytes, 32 * len(keys)), 4 * self._row_bytes)
        reading = pyarrow.csv.ReadOptions(
            column_names=keys,
            skip_rows=layout.last_line,
            encoding=self._file.encoding,
            block_size=int(np.clip(wanted, 4 * MAX_CELL_BYTES, BATCH_BYTES)),
            use_threads=False,
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=layout.separator, newlines_in_values=True, invalid_row_handler=on_wrong_width
        )
        as_text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string()))
        with self._file.stream() as stream:
            yield from pyarrow.csv.open_csv(stream, reading, parsing, as_text)

    def _is_plain(self, batch: pa.RecordBatch) -> bool:
        for column in batch.columns:
            data = text_bytes(column)
            # Arrow drops the LF of a quoted CRLF that straddles two blocks.
            if b"\r" in data or (len(data) > MAX_CELL_BYTES and _longest(column) > MAX_CELL_BYTES):
                return False
            if b"\n" in data and not self._quotes_checked:
                deque(self._records(), 0)  # Arrow lets an open quote swallow the lines after it
                self._quotes_checked = True
        return all(_is_empty(batch.column(j)).all() for j in self._margins)

    def _heads(self) -> dict[str, list[Record]]:
        """The first records by each separator. A wrong one may well meet an error."""
        heads: dict[str, list[Record]] = {separator: [] for separator in _SEPARATORS}
        errors = []
        for separator, head in heads.items():
            try:
                head.extend(head_of(self._split(separator)))
            except ValueError as error:
                errors.append(error)
        if errors and not any(len(r.cells) > 1 for head in heads.values() for r in head):
            raise errors[0]
        return heads

    def _records(self) -> Iterator[Record]:
        return self._split(self.layout.separator)

    def _split(self, separator: str) -> Iterator[Record]:
        lines: list[str] = []

        def remembered() -> Iterator[str]:
            for line in self._file.lines():
                lines.append(line)
                yield line

        dialect: Any = {"delimiter": separator, "skipinitialspace": self._skips_spaces}
        last = 0
        try:
            for cells in csv.reader(remembered(), **dialect):
                if len(lines) > 1 or (cells and cells[-1].endswith(("\n", "\r"))):
                    next(csv.reader(lines, strict=True, **dialect))  # was the quote closed?
                yield Record(last + 1, last := last + len(lines), cells)
                lines.clear()
        except csv.Error as error:
            if "field limit" in str(error):
                raise ValueError(
                    f"Line {last + 1:,} has a cell over the limit of {MAX_CELL_BYTES:,} bytes, or "
                    "a quote that is never closed."
                ) from error
            raise ValueError(
                f'Line {last + 1:,} opens a quote (") that is not closed where its cell ends. '
                "Close it, and double any quote inside a quoted cell."
            ) from error


def _without_empty_rows(batch: pa.RecordBatch) -> pa.RecordBatch:
    empty = np.arange(batch.num_rows)
    for column in batch.columns:
        if not len(empty := empty[_is_empty(column.take(empty))]):
            return batch
    return batch.take(np.delete(np.arange(batch.num_rows), empty))


def _is_empty(column: pa.Array) -> Any:
    return pc.binary_length(pc.utf8_trim(column, BLANKS)).to_numpy() == 0


def _longest(column: pa.Array) -> int:
    return pc.max(pc.binary_length(column)).as_py()


class CsvWriter:
    """UTF-8, with quotes only where a cell needs them."""

    def __init__(
        self, file: BinaryIO, schema: pa.Schema, style: Style, gzipped: bool = False
    ) -> None:
        self._file = gzip.GzipFile("", "wb", 4, file, mtime=0) if gzipped else file
        self._separator = style.separator
        if style.has_header:
            header = self._quoted(pa.array(schema.names)).to_pylist()
            self._file.write((style.separator.join(header) + "\n").encode())

    def write(self, batch: pa.RecordBatch) -> None:
        self._file.write(self._lines(batch))

    def close(self) -> None:
        self._file.close()

    def _lines(self, batch: pa.RecordBatch) -> Any:
        texts = [
            self._quoted(_text(*pair))
            for pair in zip(batch.schema.names, batch.columns, strict=True)
        ]
        texts[-1] = pc.binary_join_element_wise(texts[-1], "", "\n")
        lines = pc.binary_join_element_wise(*texts, self._separator)
        return lines.buffers()[2][: np.frombuffer(lines.buffers()[1], np.int32)[len(lines)]]

    def _quoted(self, text: pa.Array) -> pa.Array:
        data = text_bytes(text)
        if not any(mark in data for mark in (self._separator.encode(), b'"', b"\n", b"\r")):
            return text
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
        return pc.if_else(pc.match_substring_regex(text, f'[{self._separator}"\r\n]'), quoted, text)


def _text(name: str, column: pa.Array) -> pa.Array:
    if pa.types.is_duration(column.type) or isinstance(column.type, pa.BaseExtensionType):
        # Arrow would write the bare count behind a duration or a period.
        spelt = pa.array(
            [str(cell) for cell in pa.table([column], [name]).to_pandas()[name]], pa.string()
        )
        return pc.if_else(column.is_null(), "", spelt)
    try:
        return column.cast(pa.string()).fill_null("")
    except pa.ArrowException as error:
        raise ValueError(
            f"Column {name!r} holds {column.type}, which CSV cannot. Write Parquet instead."
        ) from error
