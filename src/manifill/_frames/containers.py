"""Choose the table class for what a user passed."""

from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from manifill._frames.arrow_table import ArrowTable
from manifill._frames.numpy_table import ArrayTable, ListTable
from manifill._frames.sparse_table import SparseTable
from manifill._frames.table import Table


def library_of(container: object) -> str:
    """Name the data frame library behind an object, without importing any."""
    modules = {cls.__module__.partition(".")[0] for cls in type(container).__mro__}
    return next((name for name in ("pandas", "polars", "pyarrow", "dask") if name in modules), "")


def as_table(X: Any) -> Table:
    """Wrap a table, or an array of (rows, channels, steps), without copying it."""
    library = library_of(X)
    if library == "dask" or type(X).__name__ == "LazyFrame":
        raise ValueError(
            "X is a lazy table. Collect it first, or use manifill.dask.resample for Dask."
        )
    given, is_list = X, isinstance(X, list | tuple)
    if isinstance(X, np.ma.MaskedArray):
        raise ValueError("X is a masked array. Mark its gaps with X.filled(np.nan) instead.")
    if not library and not sparse.issparse(X):
        X = np.asarray(X, dtype=object if is_list else None)
    if is_list and X.ndim == 3:  # a list of signals, each an array
        X, is_list = np.array(given), False
    _check_shape(X, is_list)
    dtypes: Any = X.dtypes if library == "pandas" else [getattr(X, "dtype", None)]
    if any(getattr(dtype, "kind", "") == "c" for dtype in dtypes):
        raise ValueError("Complex data not supported. Split it into real and imaginary columns.")
    if library == "pandas":
        if swapped := [c for c, d in dtypes.items() if isinstance(d, np.dtype) and not d.isnative]:
            raise ValueError(
                f"Column {swapped[0]!r} has another machine's byte order, which pandas cannot "
                "gather. Convert it first, as with X.astype(float)."
            )
        from manifill._frames.pandas_table import PandasTable

        return PandasTable(X)
    if library == "polars":
        from manifill._frames.polars_table import PolarsTable

        return PolarsTable(X)
    if isinstance(X, pa.Table | pa.RecordBatch):
        return ArrowTable(X)
    if sparse.issparse(X):
        return SparseTable(X)
    return ListTable(X) if is_list else ArrayTable(X)


def _check_shape(X: Any, is_list: bool) -> None:
    shape = getattr(X, "shape", (0,))
    if is_list and len(shape) == 1 and len(X) and isinstance(X[0], list | tuple):
        row = next(i for i, row in enumerate(X) if np.shape(row) != np.shape(X[0]))
        raise ValueError(f"Row {row} of X does not have {len(X[0])} cells, as row 0 does.")
    if len(shape) != 2 and not (len(shape) == 3 and isinstance(X, np.ndarray)):
        raise ValueError(
            f"X must have rows and columns, but its shape is {shape}. Reshape your data: "
            "X.reshape(-1, 1) if it is one column, or pandas.DataFrame(X) if it holds records."
        )
    for size, what in zip(shape, ("sample", "feature", "step"), strict=False):
        if size == 0:
            raise ValueError(
                f"Found array with 0 {what}(s) (shape={shape}) while a minimum of 1 is required."
            )
