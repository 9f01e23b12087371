"""What CSV, ARFF and workbooks share: records of text, checked against a header."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa

from manifill._io.formats.base import BATCH_BYTES, Reader, rows_per_batch
from manifill._io.formats.layout import Layout, Record, is_blank
from manifill._utils.limits import MAX_CELL_BYTES


class RecordReader(Reader):
    layout: Layout
    unit = "line"

    def __init__(self, layout: Layout) -> None:
        super().__init__([layout.header[j] for j in layout.used])
        self.layout = layout
        self._margins = sorted(set(range(len(layout.header))).difference(layout.used))
        if layout.first_line > 1:
            where = f"{self.unit} {layout.first_line}"
            self.notes = [f"The header is on {where}; {self.unit}s above it are left out."]

    @abstractmethod
    def _records(self) -> Iterator[Record]: ...

    def batches(self, names: list[str]) -> Iterator[pa.RecordBatch]:
        return self._batches_from(0, names)

    def place(self, row: int) -> str:
        return f"{self.unit} {next(islice(self._rows(), row, None)).first_line:,}"

    def _rows(self) -> Iterator[Record]:
        for record in self._records():
            if record.first_line > self.layout.last_line and not is_blank(record.cells):
                yield record

    def _batches_from(self, start: int, names: list[str]) -> Iterator[pa.RecordBatch]:
        records = islice(self._rows(), start, None)
        positions = dict(zip(self.names, self.layout.used, strict=True))
        while columns := list(zip(*self._next_rows(records), strict=True)):
            yield pa.record_batch(
                [pa.array(columns[positions[n]], pa.string()) for n in names], names
            )

    def _next_rows(self, records: Iterator[Record]) -> Iterator[list[str]]:
        size = 0
        for record in islice(records, rows_per_batch(len(self.names))):
            self._check(record)
            yield record.cells
            if (size := size + len("".join(record.cells)) + len(record.cells)) > BATCH_BYTES:
                return

    def _check(self, record: Record) -> None:
        cells, where = record.cells, f"{self.unit.capitalize()} {record.first_line:,}"
        if max(map(len, cells)) > MAX_CELL_BYTES:
            raise ValueError(f"{where} has a cell over the limit of {MAX_CELL_BYTES:,} bytes.")
        if len(cells) != (width := len(self.layout.header)):
            advice = (
                f"Name every column, and quote any cell that holds {self.layout.separator!r}."
                if len(cells) > width
                else "Complete it, or remove it if it is a note."
            )
            top = "header" if self.layout.last_line else "usual row"
            raise ValueError(
                f"{where} has {len(cells):,} cell(s) but the {top} has {width:,}. {advice}"
            )
        for j in self._margins:
            if not is_blank([cells[j]]):
                raise ValueError(f"{where} has {cells[j]!r} in column {j + 1}, under no header.")
