"""Parquet, a row group at a time."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from manifill._io.formats.base import BATCH_CELLS, check_header
from manifill._io.formats.csv_layout import Layout


class ParquetReader:
    layout: Layout | None = None

    def __init__(self, path: Path) -> None:
        self._path = path
        schema = pyarrow.parquet.read_schema(path)
        self.names = schema.names
        stored = (schema.pandas_metadata or {}).get("index_columns", [])
        self.index_names = [name for name in stored if name in self.names]
        check_header(self.names)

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
