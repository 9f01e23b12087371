"""Write a table's rows to a file of any format, in the table's own style."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from manifill._io.formats.base import BATCH_BYTES, Style, Typing, Writer
from manifill._io.formats.registry import format_of
from manifill._io.table_file import LARGE_TYPES, TableFile


class Output:
    """A typed format takes its types from the cells that were parsed, so parse them all first."""

    def __init__(self, table: TableFile, path: Path, file: BinaryIO, n_rows: int) -> None:
        self._table, self._format, self._file = table, format_of(path), file
        separator = table.reader.layout.separator if table.reader.layout else ","
        is_tsv = ".tsv" in map(str.lower, path.suffixes)
        self._style = Style(
            "\t" if is_tsv else separator, table.source.has_header, n_rows, table.reader.arrays
        )
        self._writer: Writer | None = None

    def write(self, raw: pa.RecordBatch, added: Mapping[str, pa.Array]) -> None:
        """Write rows that are spelt as the table stores them, followed by ``added`` columns."""
        if self._format.typing is Typing.NONE:
            added = {name: self._table.columns.spell_added(cells) for name, cells in added.items()}
        for rows in _slices(raw, 0, raw.num_rows):
            # A slice is copied, since Arrow would count the text before it towards 2 GB.
            piece = raw if rows.stop - rows.start == len(raw) else pa.concat_batches([raw[rows]])
            stored = pa.RecordBatch.from_arrays(piece.columns, schema=self._table.schema)
            batch = self._table.columns.for_output(stored, self._format.typing)
            for name, column in added.items():
                batch = batch.append_column(name, column[rows])
            self._writer = self._writer or self._format.writer(
                self._file, batch.schema, self._style
            )
            self._writer.write(batch)

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()


def _slices(batch: pa.RecordBatch, start: int, stop: int) -> list[slice]:
    """Halve the rows until no column's text is larger than a batch should be."""
    texts = (column for column in batch.columns if column.type in LARGE_TYPES.values())
    if stop - start < 2 or all(text[start:stop].nbytes <= BATCH_BYTES for text in texts):
        return [slice(start, stop)]
    middle = (start + stop) // 2
    return _slices(batch, start, middle) + _slices(batch, middle, stop)


@contextmanager
def open_output(table: TableFile, path: Path, draft: Path, n_rows: int = 0) -> Iterator[Output]:
    """Write to ``draft`` in the format that ``path`` names."""
    with draft.open("wb") as file:
        output = Output(table, path, file, n_rows)
        try:
            yield output
        except BaseException:
            with suppress(Exception):  # the first error is the one to report
                output.close()
            raise
        output.close()
