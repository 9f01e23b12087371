"""Excel workbooks: a sheet is read as text, and written cell by cell."""

import csv
import datetime
import math
import warnings
import zlib
from contextlib import closing
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import BadZipFile

import pyarrow as pa

from manifill._utils.messages import listed, missing_extra, unknown

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_575, 16_384, 32_767


def _openpyxl() -> Any:
    try:
        import openpyxl
    except ImportError as error:
        raise missing_extra("Reading or writing xlsx", "xlsx") from error
    return openpyxl


def to_text(path: Path, copy: Path, sheet: str | None) -> None:
    """Copy a sheet to CSV, so that titles, gaps and stray cells are handled in one place."""
    try:
        rows = _read(path, sheet)
    except (BadZipFile, KeyError, OSError, SyntaxError, zlib.error) as error:
        raise ValueError("The file is a zip archive, but not a whole xlsx workbook.") from error
    columns = map(_texts, zip_longest(*rows))
    with copy.open("w", encoding="utf-8", newline="") as text:
        csv.writer(text).writerows(zip(*columns, strict=True))


def _read(path: Path, sheet: str | None) -> list[list[Any]]:
    load = _openpyxl().load_workbook
    with (
        warnings.catch_warnings(action="ignore"),  # of styles and extensions, which are not read
        path.open("rb") as first,
        path.open("rb") as second,
        closing(load(first, read_only=True, data_only=True)) as values,
        closing(load(second, read_only=True)) as formulas,
    ):
        name = _choose(values, sheet)
        return [
            # A formula that was never calculated is kept as its text.
            [formula if value is None else value for value, formula in zip(*pair, strict=True)]
            for pair in zip(_rows(values[name]), _rows(formulas[name]), strict=True)
        ]


def _rows(sheet: Any) -> Any:
    sheet.reset_dimensions()  # some programs record them wrongly
    return sheet.iter_rows(values_only=True)


def _choose(book: Any, sheet: str | None) -> str:
    if sheet is not None:
        if sheet not in book.sheetnames:
            raise unknown("sheet", sheet, book.sheetnames)
        return sheet
    filled = [
        page.title
        for page in book.worksheets
        if any(cell is not None for row in _rows(page) for cell in row)
    ]
    if len(filled) > 1:
        raise ValueError(f"The workbook has several sheets: {listed(filled, 12)}. Pass --sheet.")
    return filled[0] if filled else book.sheetnames[0]


def _texts(column: tuple[Any, ...]) -> list[str]:
    """Excel stores a date as a time, so a column of midnights is spelt as dates."""
    has_clock = any(
        isinstance(c, datetime.datetime) and c.time() != datetime.time() for c in column
    )

    def text(cell: Any) -> str:
        if isinstance(cell, bool):
            return str(cell).upper()
        if isinstance(cell, datetime.datetime) and not has_clock:
            return cell.date().isoformat()
        return "" if cell is None else str(cell)

    return [text(cell) for cell in column]


class XlsxWriter:
    def __init__(self, file: BinaryIO, schema: pa.Schema, n_rows: int) -> None:
        if n_rows > MAX_ROWS or len(schema) > MAX_COLUMNS:
            raise ValueError(
                f"A sheet's limit is {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns; this table has "
                f"{n_rows:,} and {len(schema):,}. Write CSV or Parquet instead."
            )
        self._file, self._names = file, schema.names
        self._cells = _openpyxl().cell
        self._book = _openpyxl().Workbook(write_only=True)
        self._sheet = self._book.create_sheet("data")
        self._append(self._names)

    def write(self, batch: pa.RecordBatch) -> None:
        for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            self._append(row)

    def close(self) -> None:
        self._book.save(self._file)

    def _append(self, row: Any) -> None:
        self._sheet.append([self._cell(*pair) for pair in zip(row, self._names, strict=True)])

    def _cell(self, value: Any, name: str) -> Any:
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return None
        is_time = isinstance(value, datetime.date | datetime.time | datetime.timedelta)
        if isinstance(value, bool) or (is_time and getattr(value, "tzinfo", None) is None):
            return value
        # Excel keeps 15 digits of a whole number, so a longer id goes in as text.
        is_number = isinstance(value, float) and math.isfinite(value)
        is_number |= isinstance(value, int | Decimal) and len(str(value).lstrip("-")) <= 15
        text = str(value)
        if len(text) > MAX_CHARACTERS or self._cells.cell.ILLEGAL_CHARACTERS_RE.search(text):
            raise ValueError(
                f"Column {name!r} has a cell that xlsx cannot hold, with a control character or "
                f"over {MAX_CHARACTERS:,} characters. Write CSV or Parquet instead."
            )
        # Setting the type keeps "=1+1" as text, and a number's seventeenth digit.
        cell = self._cells.WriteOnlyCell(self._sheet, text)
        cell.data_type = "n" if is_number else "s"
        return cell
