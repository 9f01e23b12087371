"""NumPy's .npy: a matrix, whose columns are named by position from 1, or an array of records."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from manifill._io.formats.base import Reader, Source, rows_per_batch
from manifill._utils.limits import check_columns


class NpyReader(Reader):
    def __init__(self, source: Source) -> None:
        self._path = source.path
        array = self._mapped()
        fields = array.dtype.names or ()
        if array.ndim != (1 if fields else 2):
            raise ValueError(
                f"The array's shape is {array.shape}, but a table has rows and columns."
            )
        for dtype in [array.dtype[name] for name in fields] or [array.dtype]:
            if dtype.kind not in "biufMmSU" or (dtype.kind == "f" and dtype.itemsize > 8):
                raise ValueError(f"The array holds {dtype}. Save it as float64, or as Parquet.")
        check_columns(n_columns := len(fields) or array.shape[1])
        super().__init__(list(fields) or [str(j + 1) for j in range(n_columns)])
        self._n_rows = len(array)

    def batches(self, names: list[str]) -> Iterator[pa.RecordBatch]:
        size = rows_per_batch(len(self.names))
        for start in range(0, self._n_rows, size):
            # Mapping the file anew lets go of the pages that were read.
            rows = np.asarray(self._mapped()[start : start + size])
            columns = rows if rows.dtype.names else dict(zip(self.names, rows.T, strict=True))
            yield pa.record_batch([_copied(columns[name]) for name in names], names)

    def _mapped(self) -> Any:
        try:
            return np.load(self._path, mmap_mode="r", allow_pickle=False)
        except (ValueError, EOFError) as error:
            raise ValueError(
                "The .npy file is cut short, or holds Python objects, which are not safe to load. "
                "Save an array of numbers, or Parquet."
            ) from error


def _copied(column: Any) -> pa.Array:
    native = str if column.dtype.kind == "S" else column.dtype.newbyteorder("=")
    return pa.array(column.astype(native))
