"""NumPy's .npy: a matrix, signals as (rows, channels, steps), or records.

A matrix's columns are named by position from 1, and those of signals as in c1_t1. Labels from a
second file are one more column.
"""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from manifill._io.formats.base import Reader, Source, Style, rows_per_batch
from manifill._utils.limits import check_columns


class NpyReader(Reader):
    def __init__(self, source: Source) -> None:
        self._path = source.path
        array = _mapped(self._path)
        fields = array.dtype.names or ()
        if array.ndim not in ([1] if fields else [2, 3]):
            raise ValueError(
                f"The array's shape is {array.shape}, but it must be (rows, columns) or "
                "(rows, channels, steps)."
            )
        check_columns(len(fields) or np.prod(array.shape[1:]))
        places = product(*(range(1, size + 1) for size in array.shape[1:]))
        pattern = "c{}_t{}" if array.ndim == 3 else "{}"
        self._stored = list(fields) or [pattern.format(*place) for place in places]
        self._n_rows, self._labels = len(array), dict[str, Any]()
        if source.labels is not None:
            labels = np.array(_mapped(source.labels))
            if labels.shape not in ((len(array),), (len(array), 1)) or labels.dtype.names:
                raise ValueError(
                    f"There are {len(array):,} rows, but the shape of {source.labels} is "
                    f"{labels.shape}. Save one label for each row."
                )
            self._labels[source.expected[0]] = labels
        if not fields:
            self.arrays = [np.array(each[:0]) for each in (array, *self._labels.values())]
        super().__init__([*self._stored, *self._labels])

    def batches(self, names: list[str]) -> Iterator[pa.RecordBatch]:
        size = rows_per_batch(len(self.names))
        for start in range(0, self._n_rows, size):
            # Mapping the file anew lets go of the pages that were read.
            rows = np.asarray(_mapped(self._path)[start : start + size])
            fields = rows.dtype.names
            stored = [rows[name] for name in fields] if fields else rows.reshape(len(rows), -1).T
            columns = dict(zip(self._stored, stored, strict=True))
            columns |= {k: v[start : start + size].ravel() for k, v in self._labels.items()}
            yield pa.record_batch([_copied(columns[name]) for name in names], names)


class NpyWriter:
    """Writes rows like the input's array, or with ``labels``, like its file of labels."""

    def __init__(
        self, file: BinaryIO, schema: pa.Schema, style: Style, labels: bool = False
    ) -> None:
        sizes = [int(np.prod(array.shape[1:])) for array in style.arrays]
        if len(sizes) <= labels or sum(sizes) != len(schema):
            raise ValueError(
                "A .npy output needs a .npy input without records, and can hold no added column. "
                "Write .parquet or .csv."
            )
        self._file, self._like = file, style.arrays[labels]
        self._columns = slice(-1, None) if labels else slice(sizes[0])
        header = np.lib.format.header_data_from_array_1_0(self._like)
        shape = (int(style.n_rows), *self._like.shape[1:])
        np.lib.format.write_array_header_1_0(file, header | {"shape": shape})

    def write(self, batch: pa.RecordBatch) -> None:
        cells = [c.to_numpy(zero_copy_only=False) for c in batch.columns[self._columns]]
        self._file.write(np.column_stack(cells).astype(self._like.dtype).tobytes())

    def close(self) -> None:
        pass


def _mapped(path: Path) -> Any:
    try:
        array = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError) as error:
        raise ValueError(
            f"{path.name} is cut short, is no .npy file, or holds Python objects, which are not "
            "safe to load. Save an array of numbers or of str, or Parquet."
        ) from error
    for dtype in [array.dtype[name] for name in array.dtype.names or ()] or [array.dtype]:
        if dtype.kind not in "biufMmSU" or (dtype.kind == "f" and dtype.itemsize > 8):
            raise ValueError(f"The array holds {dtype}. Save it as float64, or as Parquet.")
    return array


def _copied(column: Any) -> pa.Array:
    native = str if column.dtype.kind == "S" else column.dtype.newbyteorder("=")
    return pa.array(column.astype(native))
