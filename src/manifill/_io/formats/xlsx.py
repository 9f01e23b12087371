"""Excel workbooks: a sheet is read as text beside its cells' types, and written cell by cell."""

import datetime
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from importlib import import_module
from typing import Any, BinaryIO

import pyarrow as pa

from manifill._frames.cells import LARGEST_EXACT
from manifill._io.formats.base import Source, StoredTypes, Style
from manifill._io.formats.layout import Layout, Record, head_of
from manifill._io.formats.records import RecordReader
from manifill._utils.messages import listed, missing_extra, unknown

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_575, 16_384, 32_767
_FAR_CELL = "Clear any cell that lies far from the table, or save the table as CSV."
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_READ_AS_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise missing_extra("Reading or writing xlsx", "xlsx") from error


def _address(row: int, column: int) -> str:
    return f"{_library('openpyxl.utils').get_column_letter(column + 1)}{row + 1}"


class XlsxReader(RecordReader):
    unit = "row"

    def __init__(self, source: Source) -> None:
        rows = _filled_rows(_open_sheet(source))
        self._numbers = list(rows)
        columns = [_uniform(column) for column in zip(*rows.values(), strict=True)]
        self._texts = [_spelt(column) for column in columns]
        heads = {",": list(head_of(self._records()))}
        super().__init__(Layout.find(heads, source.expected, source.has_header))
        top = sum(number <= self.layout.last_line for number in self._numbers)
        self.stored_types = {
            name: _stored_types(columns[j][top:], self._texts[j][top:])
            for name, j in zip(self.names, self.layout.used, strict=True)
        }

    def _records(self) -> Iterator[Record]:
        for number, *cells in zip(self._numbers, *self._texts, strict=True):
            yield Record(number, number, cells)


def _open_sheet(source: Source) -> Any:
    calamine = _library("python_calamine")
    try:
        with source.path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            if source.sheet is not None and source.sheet not in book.sheet_names:
                raise unknown("sheet", source.sheet, book.sheet_names)
            shown = (calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible)
            names = [s.name for s in book.sheets_metadata if (s.typ, s.visible) == shown]
            names = [source.sheet] if source.sheet else names
            sheets = (book.get_sheet_by_name(name, load_merged_cells=True) for name in names)
            filled = {sheet.name: sheet for sheet in sheets if sheet.height}
    except calamine.CalamineError as error:
        if "limit" in str(error):
            raise ValueError(f"A sheet spans too many cells: {error}. {_FAR_CELL}") from error
        raise ValueError("The file is a zip archive, but not a whole xlsx workbook.") from error
    if len(filled) > 1:
        raise ValueError(f"The workbook has several sheets: {listed(filled, 12)}. Pass --sheet.")
    if not filled:
        raise ValueError(
            f"The sheet is empty. --sheet takes one of {listed(book.sheet_names, 12)}."
        )
    return filled.popitem()[1]


def _filled_rows(sheet: Any) -> dict[int, list[Any]]:
    """The rows that hold anything, by their numbers, with a merged value in each of its cells."""
    rows, (top, left) = sheet.to_python(), sheet.start
    n_cells = sheet.height * sheet.width
    if n_cells > 2**22 and sum(row.count("") for row in rows) > 0.999 * n_cells:
        raise ValueError(
            f"The sheet is nearly empty but reaches {_address(*sheet.end)}. {_FAR_CELL}"
        )
    filled = {j: [""] * left + row for j, row in enumerate(rows, top) if row.count("") < len(row)}
    for (first_row, first), (last_row, last) in sheet.merged_cell_ranges:
        if first_row in filled and (cells := filled[first_row][first : last + 1]):
            for j in range(first_row, min(last_row, sheet.end[0]) + 1):
                if j in filled:
                    filled[j][first : last + 1] = cells[:1] * len(cells)
    return {j + 1: row for j, row in filled.items()}


def _uniform(column: Sequence[Any]) -> list[Any]:
    """Excel stores every number as a float, and a midnight is read as a date even among times."""
    has_clock = any(isinstance(cell, datetime.datetime) for cell in column)

    def value(cell: Any) -> Any:
        if type(cell) is float and cell.is_integer() and abs(cell) < LARGEST_EXACT:
            return int(cell)
        is_midnight = has_clock and type(cell) is datetime.date
        return datetime.datetime.combine(cell, datetime.time()) if is_midnight else cell

    return [value(cell) for cell in column]


def _spelt(column: list[Any]) -> list[str]:
    has_fractions = any(getattr(cell, "microsecond", 0) for cell in column)

    def text(cell: Any) -> str:
        if isinstance(cell, datetime.datetime):
            return cell.isoformat(" ", "milliseconds" if has_fractions else "seconds")
        return str(cell).upper() if isinstance(cell, bool) else str(cell)

    return [text(cell) for cell in column]


def _stored_types(column: list[Any], spelt: list[str]) -> StoredTypes:
    """Set the commonest kind of value apart. Cells of any other kind count as text."""
    kinds = [float if type(cell) is int else type(cell) for cell in column]
    counts = Counter(kind for kind in kinds if kind is not str)
    commonest = max(counts, key=counts.__getitem__, default=None)
    values = {s: c for s, c, kind in zip(spelt, column, kinds, strict=True) if kind is commonest}
    texts = {cell.strip() for cell in spelt}.difference(values)
    return StoredTypes(
        pa.array(texts, pa.string()), pa.array(values.values()), pa.array(list(values), pa.string())
    )


class XlsxWriter:
    def __init__(self, file: BinaryIO, schema: pa.Schema, style: Style) -> None:
        self._file, self._names, self._n_rows = file, schema.names, 0
        self._check_size(style.n_rows)
        self._typed_cell = _library("openpyxl").cell.WriteOnlyCell
        self._book = _library("openpyxl").Workbook(write_only=True)
        self._sheet = self._book.create_sheet("data")
        if style.has_header:
            self._append([pa.scalar(name) for name in self._names])

    def write(self, batch: pa.RecordBatch) -> None:
        self._check_size(self._n_rows + batch.num_rows - 1)
        for row in zip(*batch.columns, strict=True):
            self._append(row)

    def close(self) -> None:
        self._book.save(self._file)

    def _check_size(self, n_rows: int) -> None:
        if n_rows > MAX_ROWS or len(self._names) > MAX_COLUMNS:
            raise ValueError(
                f"A sheet's limit is {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns; this table has "
                f"{n_rows:,} and {len(self._names):,}. Write CSV or Parquet instead."
            )

    def _append(self, row: Sequence[pa.Scalar]) -> None:
        cells = []
        for j, scalar in enumerate(row):
            try:
                cells.append(self._cell(scalar.as_py()))
            except (ValueError, OverflowError) as error:
                raise ValueError(
                    f"Cell {_address(self._n_rows, j)}, in column {self._names[j]!r}, has what "
                    f"xlsx cannot hold: {error}. Write CSV or Parquet instead."
                ) from error
        self._sheet.append(cells)
        self._n_rows += 1

    def _cell(self, value: Any) -> Any:
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return None
        is_time = isinstance(value, datetime.date | datetime.time | datetime.timedelta)
        if isinstance(value, bool) or (is_time and getattr(value, "tzinfo", None) is None):
            if getattr(value, "year", 1900) < 1900:
                raise ValueError("a date before 1900")
            return value
        # Excel keeps 15 digits of a whole number, so a longer id goes in as text.
        is_number = isinstance(value, float) and math.isfinite(value)
        is_number |= isinstance(value, int | Decimal) and len(str(value).lstrip("-")) <= 15
        if len(text := _READ_AS_AN_ESCAPE.sub("_x005F_", str(value))) > MAX_CHARACTERS:
            raise ValueError(f"over {MAX_CHARACTERS:,} characters")
        if control := _NOT_IN_XML.search(text):
            raise ValueError(f"the control character {control[0]!r}")
        # Setting the type keeps "=1+1" as text, and a number's seventeenth digit.
        cell = self._typed_cell(self._sheet, text)
        cell.data_type = "n" if is_number else "s"
        return cell
