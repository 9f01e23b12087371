"""A file as a stream of batches: typed from Parquet, and as typed from text."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from manifill._frames.cells import text_bytes
from manifill._io.formats.base import check_header
from manifill._io.formats.csv_layout import BLANKS, Layout, TextFile, is_blank
from manifill._utils.limits import MAX_CELL_BYTES


class CsvReader:
    def __init__(self, file: TextFile, layout: Layout, unit: str) -> None:
        self._file, self._unit = file, unit
        self._layout = layout
        self.layout: Layout | None = layout
        self.names = [layout.header[j] for j in layout.used]
        self.index_names: list[str] = []
        self._quotes_checked = False
        check_header(self.names)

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


def _needs_a_look(column: pa.Array) -> bool:
    data = text_bytes(column)
    if len(data) > MAX_CELL_BYTES and pc.max(pc.binary_length(column)).as_py() > MAX_CELL_BYTES:
        return True
    return b"\n" in data or b"\r" in data


class CsvWriter:
    """UTF-8, with quotes only where a cell needs them."""

    def __init__(self, file: Any, schema: pa.Schema, separator: str) -> None:
        self._file, self._separator = file, separator
        header = self._quoted(pa.array(schema.names)).to_pylist()
        file.write((separator.join(header) + "\n").encode())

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
