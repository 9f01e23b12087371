"""What the reader and the writer of a format must do."""

from collections import Counter
from collections.abc import Iterator
from typing import Protocol

import pyarrow as pa

from manifill._io.formats.csv_layout import Layout
from manifill._utils.limits import check_columns

BATCH_CELLS = 2**20


class Reader(Protocol):
    names: list[str]
    index_names: list[str]
    layout: Layout | None

    def batches(self) -> Iterator[pa.RecordBatch]: ...

    def columns(self, names: list[str]) -> Iterator[pa.RecordBatch]:
        """The same rows as ``batches``, for a few columns."""

    def place(self, row: int) -> str:
        """Say where the data row numbered ``row``, from 0, is in the file."""


class Writer(Protocol):
    def write(self, batch: pa.RecordBatch) -> None: ...

    def close(self) -> None: ...


def check_header(names: list[str]) -> None:
    check_columns(len(names))
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        first, second = [j + 1 for j, other in enumerate(names) if other == name][:2]
        problem = f"are both headed {name!r}" if name else "have no header"
        raise ValueError(f"Columns {first} and {second} {problem}. Give each its own name.")
