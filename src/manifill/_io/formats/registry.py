"""The formats: an input's is told by its first bytes, and an output's by its name."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import pyarrow as pa

from manifill._io.formats.arff import ArffReader, is_arff
from manifill._io.formats.base import Reader, Source, Style, Typing, Writer
from manifill._io.formats.csv import CsvReader, CsvWriter
from manifill._io.formats.npy import NpyReader, NpyWriter
from manifill._io.formats.parquet import ParquetReader, parquet_writer
from manifill._io.formats.text_file import TextFile
from manifill._io.formats.xlsx import XlsxReader, XlsxWriter


class OutputFormat(NamedTuple):
    writer: Callable[[BinaryIO, pa.Schema, Style], Writer]
    typing: Typing


READERS: dict[bytes, Callable[[Source], Reader]] = {
    rb"PAR1(?s:.*)[\x00-\x08]": ParquetReader,  # a header of text may start with PAR1 too
    rb"PK\x03\x04": XlsxReader,
    rb"\x93NUMPY": NpyReader,
}
WRITERS = {
    (".csv", ".tsv", ".txt"): OutputFormat(CsvWriter, Typing.NONE),
    (".csv.gz", ".tsv.gz", ".txt.gz"): OutputFormat(partial(CsvWriter, gzipped=True), Typing.NONE),
    (".parquet", ".pq"): OutputFormat(parquet_writer, Typing.BY_COLUMN),
    (".xlsx",): OutputFormat(XlsxWriter, Typing.BY_CELL),
    (".labels.npy",): OutputFormat(partial(NpyWriter, labels=True), Typing.BY_COLUMN),
    (".npy",): OutputFormat(NpyWriter, Typing.BY_COLUMN),
}
_REFUSED = {
    rb"\xd0\xcf\x11\xe0": "an .xls or password-protected workbook. Save it as plain .xlsx",
    rb"\xfd7zXZ": "an xz archive. Unpack it first",
    rb"ARROW1\0\0": "an Arrow or Feather file. Save it as Parquet",
    rb"([ -~]\0){4}": "UTF-16 without a byte order mark. Pass --encoding utf-16-le",
    rb"(\0[ -~]){4}": "UTF-16 without a byte order mark. Pass --encoding utf-16-be",
}


def open_reader(source: Source) -> Reader:
    if source.labels is not None:
        return NpyReader(source)
    if source.path.is_dir():
        return ParquetReader(source)
    with source.path.open("rb") as stored:
        start = stored.read(256)
    for signature, reader in READERS.items():
        if re.match(signature, start):
            return reader(source)
    for signature, description in _REFUSED.items():
        if source.encoding is None and re.match(signature, start):
            raise ValueError(f"This is {description}.")
    file = TextFile(source, start)
    return ArffReader(source, file) if is_arff(file) else CsvReader(source, file)


def format_of(path: Path) -> OutputFormat:
    name = "-.csv" if str(path) == "-" else path.name.lower()
    for endings, found in WRITERS.items():
        if name.endswith(endings):
            return found
    raise ValueError(
        f"The format of {path} is unknown. End it in .csv, .tsv, .csv.gz, .parquet, .xlsx or .npy."
    )
