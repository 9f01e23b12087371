"""Write batches as CSV, gzipped CSV, Parquet or xlsx, by the output's extension."""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from manifill.files.sources import text_bytes
from manifill.files.xlsx import XlsxWriter

_FORMATS = {
    **dict.fromkeys([".csv", ".tsv", ".txt"], "text"),
    **dict.fromkeys([".csv.gz", ".tsv.gz", ".txt.gz"], "gzip"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    ".xlsx": "xlsx",
}


class Writer(Protocol):
    def write(self, batch: pa.RecordBatch) -> None: ...

    def close(self) -> None: ...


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


class CsvWriter:
    """UTF-8, with quotes only where a cell needs them."""

    def __init__(self, file: Any, schema: pa.Schema, separator: str) -> None:
        self._file, self._separator = file, separator
        header = self._quoted(pa.array(schema.names)).to_pylist()
        file.write((separator.join(header) + "\n").encode())

    def write(self, batch: pa.RecordBatch) -> None:
        self._file.write(self._lines(batch))

    def close(self) -> None:
        self._file.close()

    def _lines(self, batch: pa.RecordBatch) -> Any:
        texts = [
            self._quoted(_text(*pair))
            for pair in zip(batch.schema.names, batch.columns, strict=True)
        ]
        texts[-1] = pc.binary_join_element_wise(texts[-1], "", "\n")
        lines = pc.binary_join_element_wise(*texts, self._separator)
        return lines.buffers()[2][: np.frombuffer(lines.buffers()[1], np.int32)[len(lines)]]

    def _quoted(self, text: pa.Array) -> pa.Array:
        data = text_bytes(text)
        if not any(mark in data for mark in (self._separator.encode(), b'"', b"\n", b"\r")):
            return text
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
        return pc.if_else(pc.match_substring_regex(text, f'[{self._separator}"\r\n]'), quoted, text)


def _text(name: str, column: pa.Array) -> pa.Array:
    if pa.types.is_duration(column.type) or isinstance(column.type, pa.BaseExtensionType):
        # Arrow would write the bare count behind a duration or a period.
        spelt = pa.array(
            [str(cell) for cell in pa.table([column], [name]).to_pandas()[name]], pa.string()
        )
        return pc.if_else(column.is_null(), "", spelt)
    try:
        return column.cast(pa.string()).fill_null("")
    except pa.ArrowException as error:
        raise ValueError(
            f"Column {name!r} holds {column.type}, which CSV cannot. Write Parquet instead."
        ) from error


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
