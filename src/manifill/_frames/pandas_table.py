"""pandas data frames."""

from functools import cached_property
from itertools import count, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from manifill._frames import cells
from manifill._frames.numpy_table import PLAIN_KINDS
from manifill._frames.output import Output
from manifill._frames.table import Table
from manifill._utils.arrays import as_run
from manifill._utils.parallel import blocks, thread_map
from manifill._utils.types import Floats, Indices

_NOT_COMPARABLE_IN_ARROW = ("interval", "period", "mixed", "mixed-integer")


def fresh_labels(index: Any, seeds: Indices, skip: int = 0) -> Any:
    """Make a label for each seed that ``index`` lacks, after the first ``skip`` such labels."""
    n = len(seeds)
    if isinstance(index, pd.MultiIndex):
        outer = [index.get_level_values(level)[seeds] for level in range(index.nlevels - 1)]
        inner = fresh_labels(index.get_level_values(-1), seeds, skip)
        return pd.MultiIndex.from_arrays([*outer, inner], names=index.names)
    if index.dtype.kind in "iuf" and abs(index.max()) < 2**53:
        start = int(index.max()) + 1 + skip
        labels = pd.RangeIndex(start, start + n, name=index.name)
        numbers = np.dtype(getattr(index.dtype, "numpy_dtype", index.dtype))
        most = 2 ** np.finfo(numbers).nmant if numbers.kind == "f" else np.iinfo(numbers).max
        return labels.astype(index.dtype) if start + n <= most else labels
    if isinstance(index, pd.PeriodIndex) and index.notna().any():
        return pd.period_range(index.max() + 1 + skip, periods=n, name=index.name)
    if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex) and index.notna().any():
        seconds = pd.to_timedelta(skip + np.arange(1, n + 1), unit="s")
        return (index.max() + seconds).as_unit(index.unit).rename(index.name)
    taken = set(index)
    unused = (label for number in count(skip) if (label := f"new-{number}") not in taken)
    dtype = index.dtype if isinstance(index.dtype, pd.StringDtype) else object
    return pd.Index(list(islice(unused, n)), dtype=dtype, name=index.name)


class PandasOutput(Output):
    """Plain columns of one dtype fill one array, which the result takes over without a copy."""

    table: "PandasTable"

    def _allocate(self) -> None:
        by_dtype: dict[Any, list[int]] = {}
        for place, position in enumerate(self.columns):
            is_plain = self.table.plain_kinds[position] >= 0
            by_dtype.setdefault(self.table.dtypes[position] if is_plain else None, []).append(place)
        self._typed = by_dtype.pop(None, [])
        self._numbers = np.empty((self.n_new, len(self._typed)), order="F")
        self._plain = [
            (np.array(at), self._real_block(self.columns[at])) for at in by_dtype.values()
        ]

    def _real_block(self, columns: Indices) -> Any:
        real, n_rows = self.table.native.iloc[:, as_run(columns)], self.n_real + self.n_new
        out = np.empty((n_rows, len(columns)), self.table.dtypes[columns[0]], order="F")
        copy = blocks(self.n_real, len(columns), 2**20)
        thread_map(lambda rows: np.copyto(out[rows], real.iloc[rows].to_numpy()), copy, self.n_jobs)
        return out

    def _store(self, rows: slice, numbers: Floats) -> None:
        self._numbers[rows] = numbers[:, self._typed]
        for places, out in self._plain:
            out[self.n_real :][rows] = cells.held_by(out.dtype, numbers[:, as_run(places)])

    def finish(self) -> Any:
        real, columns, donors = self.table.native, self.columns, self.sources.donors
        parts = [pd.DataFrame(out, columns=columns[at], copy=False) for at, out in self._plain]
        parts += map(self._typed_column, columns[self._typed], self._numbers.T)
        parts += map(self._donated_column, donors)
        if copied := np.setdiff1d(np.arange(real.shape[1]), [*columns, *donors]).tolist():
            parts.append(self._gather(copied, self.sources.seeds))
        result = pd.concat(parts, axis=1).sort_index(axis=1) if len(parts) > 1 else parts[0]
        result.columns, result.index, result.attrs = real.columns, self._index(), real.attrs
        return result

    def _gather(self, columns: list[int], rows: Indices) -> Any:
        frame = self.table.native.iloc[:, columns].set_axis(columns, axis=1).reset_index(drop=True)
        return frame.take(np.append(np.arange(self.n_real), rows)).reset_index(drop=True)

    def _donated_column(self, position: int) -> Any:
        column = self._gather([position], self.sources.donors[position])
        if position in self.sources.gaps:
            column.iloc[self.n_real + np.flatnonzero(self.sources.gaps[position]), 0] = None
        return column

    def _typed_column(self, position: int, values: Floats) -> Any:
        """Real cells and gaps are gathered, never converted; only drawn cells are."""
        real = self.table.native.iloc[:, position]
        present = np.flatnonzero(~np.isnan(values))
        drawn = cells.from_floats(values[present], self.table.column(position).type)
        if real.dtype == object:
            converted = pd.Series(drawn.to_pylist(), dtype=object)
        elif isinstance(real.dtype, pd.ArrowDtype):
            converted = pd.Series(drawn, dtype=real.dtype)
        else:
            converted = drawn.to_pandas().astype(real.dtype)
        order = np.append(np.arange(self.n_real), self.sources.seeds)
        order[self.n_real + present] = len(real) + np.arange(len(present))
        pool = pd.concat([real, converted], ignore_index=True) if len(present) else real
        return pool.take(order).reset_index(drop=True).to_frame(position)

    def _index(self) -> Any:
        index, labels = self.table.native.index, self.table.all_labels
        if not self.n_new:
            return index[: self.n_real]
        if labels is not index and isinstance(labels, pd.MultiIndex):
            labels = index.append(labels)
        fresh = fresh_labels(labels, self.sources.seeds)
        return index.append(fresh) if self.n_real else fresh


class PandasTable(Table):
    output_type = PandasOutput

    def __init__(self, native: Any) -> None:
        super().__init__(native)
        self.names = native.columns.tolist()
        self.dtypes = native.dtypes.tolist()
        # The index of the rows that these were taken from, which new labels must avoid.
        self.all_labels = native.index

    @cached_property
    def plain_kinds(self) -> Indices:
        return np.array(
            [PLAIN_KINDS.get(d.kind, -1) if isinstance(d, np.dtype) else -1 for d in self.dtypes]
        )

    def _read_column(self, position: int) -> pa.Array:
        series = self.native.iloc[:, position]
        if isinstance(series.dtype, pd.SparseDtype):
            series = series.sparse.to_dense()
        is_category = isinstance(series.dtype, pd.CategoricalDtype)
        if is_category and series.cat.categories.inferred_type in _NOT_COMPARABLE_IN_ARROW:
            series = series.cat.rename_categories(str)
        return cells.from_values(series)

    def _plain_numbers(self, columns: Indices, rows: Indices | slice) -> Floats:
        return self.native.iloc[rows].iloc[:, as_run(columns)].to_numpy(np.float64)

    def _take(self, rows: Indices) -> Any:
        return self.native.take(rows)

    def take(self, rows: Indices) -> "PandasTable":
        taken = super().take(rows)
        taken.all_labels = self.all_labels
        return taken
