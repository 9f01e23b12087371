"""Find a table's separator and header among its first rows."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import NamedTuple, Self

from manifill._frames.cells import GAP_WORDS
from manifill._utils.limits import check_columns
from manifill._utils.messages import unknown

BLANKS = " \t\N{NO-BREAK SPACE}\x1a"
NO_HEADER = (
    "The first row looks like data. If the file has no header, pass --no-header and name "
    "columns by their position, from 1."
)
_HEAD_CHARACTERS = 2**20
_HEAD_ROWS = 100


class Record(NamedTuple):
    first_line: int
    last_line: int
    cells: list[str]


def plain(name: str) -> str:
    """Reduce a name to what a person would read, ignoring case, spacing and quotes."""
    return " ".join(unicodedata.normalize("NFC", name).replace('"', " ").split()).casefold()


def is_blank(cells: Sequence[str]) -> bool:
    return not any(cell.strip(BLANKS) for cell in cells)


def head_of(records: Iterator[Record]) -> Iterator[Record]:
    """The first records that are not blank: enough to find a layout."""
    size = 0
    filled = (record for record in records if not is_blank(record.cells))
    for n_read, record in enumerate(islice(filled, _HEAD_ROWS)):
        check_columns(len(record.cells))
        yield record
        if (size := size + sum(map(len, record.cells))) > _HEAD_CHARACTERS and n_read > 9:
            return


@dataclass(frozen=True)
class Layout:
    """``header`` has a name for every cell of a row; ``used`` leaves out empty margins.

    The header ends on ``last_line``, and ``first_line`` is where it starts.
    """

    header: list[str]
    used: Sequence[int]
    separator: str = ","
    first_line: int = 0
    last_line: int = 0
    padded: bool = False
    header_could_be_data: bool = False

    @classmethod
    def find(
        cls, heads: Mapping[str, list[Record]], expected: Sequence[str], has_header: bool
    ) -> Self:
        """Choose among the ``heads`` that each separator gives."""
        if not (heads := {separator: head for separator, head in heads.items() if head}):
            raise ValueError("The file is empty.")
        if not has_header:
            tables = {separator: _of_usual_width(head) for separator, head in heads.items()}
            separator = max(
                tables, key=lambda s: (*_regularity(tables[s])[:2], _share_of_numbers(tables[s]))
            )
            positions = range(len(tables[separator][0].cells))
            return cls([str(j + 1) for j in positions], positions, separator)
        tables = {s: table for s in heads if (table := _from_header(heads[s], expected))}
        if not tables:
            raise _no_header_found(heads, expected)
        separator = max(tables, key=lambda s: _regularity(tables[s]))
        (first, last, header), *rows = table = tables[separator]
        names = [name.strip() for name in header]
        used = [
            j
            for j, name in enumerate(names)
            if name or sum(not is_blank(row.cells[j : j + 1]) for row in rows) > len(rows) / 2
        ]
        return cls(names, used, separator, first, last, names != header, _starts_with_data(table))


def _regularity(table: list[Record]) -> tuple[bool, int, int]:
    """Whether there are several columns, how many rows are as wide as the first, and how wide."""
    width = len(table[0].cells)
    return width > 1, sum(len(record.cells) == width for record in table), width


def _of_usual_width(head: list[Record]) -> list[Record]:
    usual = Counter(len(record.cells) for record in head).most_common(1)[0][0]
    return [record for record in head if len(record.cells) == usual]


def _share_of_numbers(table: list[Record]) -> float:
    """This tells a separator from a decimal comma, which splits rows just as evenly."""
    cells = [cell for record in table for cell in record.cells]
    return len(_numbers(cells)) / len(cells)


def _numbers(cells: Sequence[str]) -> list[float]:
    found = []
    for cell in cells:
        try:
            found.append(float(cell.replace(",", ".")))
        except ValueError:
            continue
    return [number for number in found if math.isfinite(number)]


def _filled(record: Record) -> int:
    return sum(bool(cell.strip()) for cell in record.cells)


def _from_header(head: list[Record], expected: Sequence[str]) -> list[Record]:
    """The records from the first full one that names an expected column, unless it is data."""
    usual = Counter(map(_filled, head)).most_common(1)[0][0]
    wanted = set(map(plain, expected))
    for place, record in enumerate(head):
        named = [j for j, cell in enumerate(record.cells) if not wanted or plain(cell) in wanted]
        if named and (_filled(record) > max(usual / 2, 1) or usual == len(record.cells) == 1):
            table, j = head[place:], named[0]
            recurs = any(row.cells[j : j + 1] == [record.cells[j]] for row in table[1:])
            is_value = wanted and (recurs or _numbers([record.cells[j]]))
            return [] if is_value and _starts_with_data(table) else table
    return []


def _starts_with_data(table: list[Record]) -> bool:
    """Whether the first record's cells are like those below them."""
    first = table[0].cells
    numbers = _numbers(first)
    counts_up = any(numbers == list(range(start, start + len(numbers))) for start in (0, 1))
    if counts_up and len(numbers) >= min(len(first), 3):
        return False  # as pandas heads columns that have no names
    n_alike = n_unlike = 0
    for column in zip_longest(*(record.cells for record in table), fillvalue=""):
        cell = column[0].strip()
        below = [other.strip() for other in column[1:] if other.strip().lower() not in GAP_WORDS]
        if cell.lower() in GAP_WORDS or not below:
            continue
        if len(numbers := _numbers(below)) > len(below) / 2:
            if not (own := _numbers([cell])):
                return False
            low, high = min(numbers), max(numbers)
            is_alike = 2 * low - high <= own[0] <= 2 * high - low
        elif not (is_alike := cell in below) and len(set(below)) > len(below) / 2:
            continue  # ids and free text tell nothing
        n_alike, n_unlike = n_alike + is_alike, n_unlike + (not is_alike)
    return n_alike > max(n_unlike, 1)


def _no_header_found(heads: Mapping[str, list[Record]], expected: Sequence[str]) -> ValueError:
    tables = [_from_header(head, ()) for head in heads.values()]
    tables = [table for table in tables if table and len(table[0].cells) > 1]
    if not tables or not expected:
        return ValueError(
            "No line names the columns. They must be separated by commas, semicolons, tabs or "
            "pipes."
        )

    def likelihood(table: list[Record]) -> tuple[bool, int, int]:
        _, n_rows, width = _regularity(table)
        return n_rows > 1, n_rows * width, -table[0].first_line

    table = max(tables, key=likelihood)
    names = [name.strip() for name in table[0].cells]
    if plain(expected[0]) in map(plain, names):
        return ValueError(NO_HEADER)
    error = unknown("column", expected[0], names)
    return ValueError(f"{error} {NO_HEADER}") if _starts_with_data(table) else error
