"""Write batches as CSV, gzipped CSV, Parquet or xlsx, by the output's extension."""

import gzip
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from manifill._io.formats import xlsx
from manifill._io.formats.base import Reader, Writer
from manifill._io.formats.csv import CsvReader, CsvWriter
from manifill._io.formats.csv_layout import Layout, TextFile
from manifill._io.formats.parquet import ParquetReader
from manifill._io.formats.xlsx import XlsxWriter

_FORMATS = {
    **dict.fromkeys([".csv", ".tsv", ".txt"], "text"),
    **dict.fromkeys([".csv.gz", ".tsv.gz", ".txt.gz"], "gzip"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    ".xlsx": "xlsx",
}


def format_of(path: Path) -> str:
    name = "-.csv" if str(path) == "-" else path.name.lower()
    for ending, kind in _FORMATS.items():
        if name.endswith(ending):
            return kind
    raise ValueError(
        f"The format of {path} is unknown. End it in .csv, .tsv, .csv.gz, .parquet or .xlsx."
    )


def is_text_format(path: Path) -> bool:
    return format_of(path) in ("text", "gzip")


@contextmanager
def open_writer(
    path: Path, draft: Path, schema: pa.Schema, n_rows: int, separator: str
) -> Iterator[Writer]:
    """Write to ``draft`` in the format that ``path`` names."""
    kind = format_of(path)
    separator = "\t" if ".tsv" in map(str.lower, path.suffixes) else separator
    writer: Writer
    with draft.open("wb") as file:
        if kind == "parquet":
            # A dictionary only slows down columns of measurements.
            repeating = [field.name for field in schema if not pa.types.is_floating(field.type)]
            writer = pyarrow.parquet.ParquetWriter(file, schema, use_dictionary=repeating)
        elif kind == "xlsx":
            writer = XlsxWriter(file, schema, n_rows)
        else:
            stream = gzip.GzipFile("", "wb", 4, file, mtime=0) if kind == "gzip" else file
            writer = CsvWriter(stream, schema, separator)
        try:
            yield writer
        except BaseException:
            with suppress(Exception):  # the first error is the one to report
                writer.close()
            raise
        writer.close()


_COMPRESSIONS = {"gzip": b"\x1f\x8b", "bz2": b"BZh", "zstd": b"\x28\xb5\x2f\xfd"}
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an .xls or password-protected workbook. Save it as plain .xlsx",
    b"\xfd7zXZ": "an xz archive. Unpack it first",
    b"ARROW1\0\0": "an Arrow or Feather file. Save it as Parquet",
}


def open_reader(
    path: Path, scratch: Path, target: str, encoding: str | None, sheet: str | None
) -> Reader:
    """Tell the format by the file's first bytes, which also serves for standard input."""
    if str(path) == "-" or path.is_fifo():
        # The table is read more than once, so a pipe is copied first.
        with (scratch / "input").open("wb") as copy:
            if str(path) == "-":
                shutil.copyfileobj(sys.stdin.buffer, copy)
            else:
                with path.open("rb") as pipe:
                    shutil.copyfileobj(pipe, copy)
        path = scratch / "input"
    with path.open("rb") as stored:
        magic = stored.read(8)
    if magic.startswith(b"PAR1"):
        return ParquetReader(path)
    for start, description in _OTHER_FORMATS.items():
        if magic.startswith(start):
            raise ValueError(f"This is {description}.")
    if magic.startswith(b"PK\x03\x04"):
        xlsx.to_text(path, scratch / "sheet", sheet)
        file = TextFile(scratch / "sheet", None, "utf-8")
        return CsvReader(file, Layout.find(file, target), "row")
    compression = next((c for c, start in _COMPRESSIONS.items() if magic.startswith(start)), None)
    file = TextFile.open(path, compression, encoding)
    if (layout := Layout.find(file, target)).spaces_before_quotes:
        file = file.without_leading_spaces(layout.separator, scratch / "tight")
        layout = Layout.find(file, target)
    return CsvReader(file, layout, "line")
