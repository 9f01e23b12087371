"""What the reader and the writer of a format must do."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import pyarrow as pa

from manifill._io.formats.layout import Layout
from manifill._utils.limits import check_columns

BATCH_CELLS = 2**20
BATCH_BYTES = 2**26


@dataclass(frozen=True)
class Source:
    """A table on disk, and how to read it. Its header names one of the ``expected`` columns."""

    path: Path
    expected: Sequence[str] = ()
    has_header: bool = True
    encoding: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    labels: Path | None = None  # a second file, which holds the first expected column


class StoredTypes(NamedTuple):
    """A column's distinct cells: the ``texts``, and the other ``values`` and their spellings."""

    texts: pa.Array
    values: pa.Array
    spellings: pa.Array


class Reader(ABC):
    """The batches are cells of text if there is a ``layout``, and values if there is none.

    ``roles`` and ``stored_types`` hold what the file itself says of some columns. ``arrays``
    has no rows, but the shape and dtype of each NumPy array that is read.
    """

    layout: Layout | None = None
    roles: Mapping[str, str] = {}
    stored_types: Mapping[str, StoredTypes] = {}
    notes: Sequence[str] = ()
    arrays: Sequence[Any] = ()

    def __init__(self, names: list[str]) -> None:
        check_names(names)
        self.names = names

    @abstractmethod
    def batches(self, names: list[str]) -> Iterator[pa.RecordBatch]:
        """Yield every row, for the columns ``names``."""

    def place(self, row: int) -> str:
        """Say where the data row numbered ``row``, from 0, is in the file."""
        return f"row {row + 1:,}"


class Typing(Enum):
    """How finely a format records the types of its cells."""

    NONE = auto()
    BY_COLUMN = auto()
    BY_CELL = auto()


class Style(NamedTuple):
    """How to lay an output out. ``n_rows`` is 0 if it is not known beforehand."""

    separator: str
    has_header: bool
    n_rows: int
    arrays: Sequence[Any] = ()


class Writer(Protocol):
    def write(self, batch: pa.RecordBatch) -> None: ...

    def close(self) -> None: ...


def rows_per_batch(n_columns: int) -> int:
    return max(BATCH_CELLS // n_columns, 512)


def check_names(names: list[str]) -> None:
    check_columns(len(names))
    if not names:
        raise ValueError("The file has no columns.")
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        first, second = [j + 1 for j, other in enumerate(names) if other == name][:2]
        problem = f"are both headed {name!r}" if name else "have no header"
        raise ValueError(f"Columns {first} and {second} {problem}. Give each its own name.")


def refuse_no_header(source: Source, format_name: str) -> None:
    if not source.has_header:
        raise ValueError(f"{format_name} names its own columns. Leave out --no-header.")
