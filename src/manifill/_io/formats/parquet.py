"""Parquet: one file or a folder of parts, a row group at a time."""

import json
import re
from base64 import b64decode
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset
import pyarrow.parquet

from manifill._io.formats.base import (
    BATCH_BYTES,
    Reader,
    Source,
    Style,
    Writer,
    check_names,
    refuse_no_header,
    rows_per_batch,
)
from manifill._utils.messages import listed


class ParquetReader(Reader):
    def __init__(self, source: Source) -> None:
        refuse_no_header(source, "Parquet")
        path = source.path
        self._parts = _parts_in(path) if path.is_dir() else [_Part(path, {})]
        first = self._parts[0]
        super().__init__(first.schema.names)
        self._schema = self._shared_schema()
        index = (first.schema.pandas_metadata or {}).get("index_columns", [])
        self.roles = dict.fromkeys(first.coded_categories(), "category")
        self.roles |= {name: "carry" for name in index if name in self.names}

    def batches(self, names: list[str]) -> Iterator[pa.RecordBatch]:
        schema = pa.schema(map(self._schema.field, names), self._schema.metadata)
        for part in self._parts:
            for columns in part.read(names, self._int96_unit):
                yield pa.RecordBatch.from_arrays(columns, schema=schema)

    def _shared_schema(self) -> pa.Schema:
        """The parts' own types, widened only where one type cannot hold all of their values."""
        for part in self._parts:
            if odd := set(part.schema.names) ^ set(self.names):
                raise ValueError(
                    f"{part.path} and {self._parts[0].path} do not both have "
                    f"{listed(sorted(odd))}. Keep one table in the folder."
                )
        try:
            schemas = [part.schema for part in self._parts]
            schema = pa.unify_schemas(schemas, promote_options="permissive")
        except pa.ArrowException as error:
            raise ValueError(f"The parts store a column in different types. {error}") from error
        int96 = {name: zone for part in self._parts for name, zone in part.int96_zones.items()}
        self._int96_unit = "ns" if all(map(self._fits_nanoseconds, int96)) else "us"
        fields = list(schema)
        for j, field in enumerate(fields):
            dtype = field.type
            if field.name in int96:
                fields[j] = field.with_type(pa.timestamp(self._int96_unit, int96[field.name]))
            elif pa.types.is_dictionary(dtype) and not self._fits_its_codes(field):
                fields[j] = field.with_type(
                    pa.dictionary(pa.int32(), dtype.value_type, dtype.ordered)
                )
        return pa.schema(fields, schema.metadata)

    def _chunks(self, name: str) -> Iterator[pa.Array]:
        return (chunk for part in self._parts for (chunk,) in part.read([name], "us"))

    def _fits_nanoseconds(self, name: str) -> bool:
        """Arrow reads INT96 as nanoseconds, which wrap around outside the years 1677 to 2262."""
        farthest = (pc.max(pc.abs(chunk.cast(pa.int64()))).as_py() for chunk in self._chunks(name))
        return all((microseconds or 0) < 2**63 // 1000 for microseconds in farthest)

    def _fits_its_codes(self, field: pa.Field) -> bool:
        """Each row group has its own dictionary, and together they may need wider codes."""
        if field.type.index_type.bit_width >= 32:
            return True
        most, levels = np.iinfo(str(field.type.index_type)).max, set()
        for chunk in self._chunks(field.name):
            levels.update(chunk.dictionary_encode().dictionary.to_pylist())
            if len(levels) > most:
                return False
        return True


class _Part:
    """One file, with the columns that only its path or its pandas metadata holds."""

    def __init__(self, path: Path, keys: Mapping[str, pa.Scalar]) -> None:
        self.path = path
        with self._open("ns") as file:
            schema, self._written = file.schema_arrow, _written_types(file.metadata.metadata or {})
            check_names(schema.names)
            leaves = {leaf.path for leaf in file.schema if leaf.physical_type == "INT96"}
            self.int96_zones = {
                name: getattr(self._written.get(name), "tz", None)
                for name in leaves & {*schema.names}
            }
            self._stored_names = set(schema.names)
            schema, self._ranges = _with_named_range(schema, file.metadata.num_rows)
        self._keys = {name: key for name, key in keys.items() if name not in schema.names}
        added = [pa.field(name, key.type) for name, key in self._keys.items()]
        self.schema = pa.schema([*schema, *added], schema.metadata)

    def read(self, names: list[str], int96_unit: str) -> Iterator[list[pa.Array]]:
        stored, start = [name for name in names if name in self._stored_names], 0
        with self._open(int96_unit) as file:
            for number in range(file.num_row_groups):
                group = file.metadata.row_group(number)
                fitting = 4 * BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1)
                size = max(min(rows_per_batch(len(names)), fitting), 1)
                for batch in file.iter_batches(size, [number], stored):
                    rows = slice(start, start := start + batch.num_rows)
                    yield [self._column(name, batch, rows) for name in names]

    def coded_categories(self) -> list[str]:
        """Categorical columns of numbers or dates, which Arrow reads back as plain values."""
        described = (self.schema.pandas_metadata or {}).get("columns", [])
        names = {c.get("field_name") for c in described if c["pandas_type"] == "categorical"}
        names |= {name for name, dtype in self._written.items() if pa.types.is_dictionary(dtype)}
        return [f.name for f in self.schema if f.name in names and pa.types.is_primitive(f.type)]

    def _column(self, name: str, batch: pa.RecordBatch, rows: slice) -> pa.Array:
        if name in self._keys:
            return pa.repeat(self._keys[name], batch.num_rows)
        return (
            pa.array(self._ranges[name][rows], pa.int64()) if name in self._ranges else batch[name]
        )

    def _open(self, int96_unit: str) -> pyarrow.parquet.ParquetFile:
        return pyarrow.parquet.ParquetFile(
            self.path, buffer_size=2**16, pre_buffer=False, coerce_int96_timestamp_unit=int96_unit
        )


def _written_types(metadata: Mapping[bytes, bytes]) -> dict[str, pa.DataType]:
    """The types that Arrow noted when it wrote the file, not all of which it reads back."""
    written = metadata.get(b"ARROW:schema")
    fields = pa.ipc.read_schema(pa.py_buffer(b64decode(written))) if written else []
    return {field.name: field.type for field in fields}


def _with_named_range(schema: pa.Schema, n_rows: int) -> tuple[pa.Schema, dict[str, range]]:
    """Make a column of a named RangeIndex, which pandas stores only as its start, stop and step."""
    pandas = schema.pandas_metadata or {}
    match pandas.get("index_columns"):
        case [{"name": str(name), "start": start, "stop": stop, "step": step}] if (
            name not in schema.names and len(labels := range(start, stop, step)) == n_rows
        ):
            types = {"pandas_type": "int64", "numpy_type": "int64", "metadata": None}
            columns = [*pandas["columns"], {"name": name, "field_name": name, **types}]
            described = json.dumps(pandas | {"index_columns": [name], "columns": columns})
            fields = [*schema, pa.field(name, pa.int64())]
            return pa.schema(fields, schema.metadata | {b"pandas": described}), {name: labels}
    return schema, {}


def _parts_in(folder: Path) -> list[_Part]:
    """List the parts in the order of their numbers. A subfolder ``name=value`` is a column."""
    if (folder / "_delta_log").exists():
        raise ValueError(f"{folder} is a Delta table, whose parts include deleted rows. Export it.")
    dataset = pyarrow.dataset.dataset(folder, format="parquet", partitioning="hive")
    parts = []
    for fragment in sorted(dataset.get_fragments(), key=lambda part: _by_number(part.path)):
        keys = pyarrow.dataset.get_partition_keys(fragment.partition_expression)
        typed = {f.name: pa.scalar(keys[f.name], f.type) for f in dataset.schema if f.name in keys}
        try:
            parts.append(_Part(Path(fragment.path), typed))
        except pa.ArrowInvalid as error:
            raise ValueError(f"{fragment.path} is not a whole Parquet file.") from error
    if not parts:
        raise ValueError(f"The folder {folder} holds no Parquet files.")
    return parts


def _by_number(path: str) -> list[Any]:
    return [int(piece) if j % 2 else piece for j, piece in enumerate(re.split(r"(\d+)", path))]


def parquet_writer(file: BinaryIO, schema: pa.Schema, style: Style) -> Writer:
    # A dictionary only slows down columns of measurements.
    repeating = [field.name for field in schema if not pa.types.is_floating(field.type)]
    return pyarrow.parquet.ParquetWriter(file, schema, use_dictionary=repeating)
