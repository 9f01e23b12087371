"""Excel workbooks: a sheet is read as text, and written cell by cell."""

import csv
import datetime
import math
from decimal import Decimal
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa

from manifill._utils.messages import listed, missing_extra, unknown

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_575, 16_384, 32_767


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise missing_extra("Reading or writing xlsx", "xlsx") from error


def to_text(path: Path, copy: Path, sheet: str | None) -> None:
    """Copy a sheet to CSV, so that titles, gaps and stray cells are handled in one place."""
    calamine = _library("python_calamine")
    try:
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            read = partial(book.get_sheet_by_name, load_merged_cells=False)
            rows = read(_choose(book.sheet_names, read, sheet)).to_python(skip_empty_area=False)
    except calamine.CalamineError as error:
        raise ValueError("The file is a zip archive, but not a whole xlsx workbook.") from error
    with copy.open("w", encoding="utf-8", newline="") as text:
        csv.writer(text).writerows(zip(*map(_texts, zip(*rows, strict=True)), strict=True))


def _choose(names: list[str], read: Any, sheet: str | None) -> str:
    if sheet is not None and sheet not in names:
        raise unknown("sheet", sheet, names)
    filled = [sheet] if sheet else [n for n in names if read(n).height]
    if len(filled) > 1:
        raise ValueError(f"The workbook has several sheets: {listed(filled, 12)}. Pass --sheet.")
    return (filled or names)[0]


def _texts(column: tuple[Any, ...]) -> list[str]:
    """A midnight is read as a date, so among times it is spelt as one of them."""
    has_clock = any(isinstance(cell, datetime.datetime) for cell in column)

    def text(cell: Any) -> str:
        if isinstance(cell, bool):
            return str(cell).upper()
        if isinstance(cell, float):
            return str(cell).removesuffix(".0")
        return f"{cell} 00:00:00" if has_clock and type(cell) is datetime.date else str(cell)

    return [text(cell) for cell in column]


class XlsxWriter:
    def __init__(self, file: BinaryIO, schema: pa.Schema, n_rows: int) -> None:
        if n_rows > MAX_ROWS or len(schema) > MAX_COLUMNS:
            raise ValueError(
                f"A sheet's limit is {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns; this table has "
                f"{n_rows:,} and {len(schema):,}. Write CSV or Parquet instead."
            )
        self._file, self._names = file, schema.names
        self._cells = _library("openpyxl").cell
        self._book = _library("openpyxl").Workbook(write_only=True)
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
