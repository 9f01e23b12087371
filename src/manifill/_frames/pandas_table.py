"""pandas data frames."""

from functools import cached_property
from itertools import count, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from manifill._frames import cells
from manifill._frames.numpy_table import PLAIN_KINDS
from manifill._frames.table import NewRows, Table, as_run
from manifill._utils.parallel import blocks, thread_map
from manifill._utils.types import Floats, Indices


def fresh_labels(index: Any, seeds: Indices, skip: int = 0) -> Any:
    """Make a label for each seed that ``index`` lacks, after the first ``skip`` such labels."""
    n = len(seeds)
    if isinstance(index, pd.MultiIndex):
        outer = [index.get_level_values(level)[seeds] for level in range(index.nlevels - 1)]
        inner = fresh_labels(index.get_level_values(-1), seeds, skip)
        return pd.MultiIndex.from_arrays([*outer, inner], names=index.names)
    if index.dtype.kind in "iuf" and abs(index.max()) < 2**53:
        start = int(index.max()) + 1 + skip
        return pd.RangeIndex(start, start + n, name=index.name)
    if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex) and index.notna().any():
        seconds = pd.to_timedelta(skip + np.arange(1, n + 1), unit="s")
        return (index.max() + seconds).as_unit(index.unit).rename(index.name)
    taken = set(index)
    unused = (label for number in count(skip) if (label := f"new-{number}") not in taken)
    dtype = index.dtype if isinstance(index.dtype, pd.StringDtype) else object
    return pd.Index(list(islice(unused, n)), dtype=dtype, name=index.name)


class PandasTable(Table):
    def __init__(self, native: Any) -> None:
        super().__init__(native)
        self.names = native.columns.tolist()
        self._dtypes = native.dtypes.tolist()
        # The index of the rows that these were taken from, which new labels must avoid.
        self._all_labels = native.index

    @cached_property
    def _plain_kinds(self) -> Indices:
        return np.array(
            [PLAIN_KINDS.get(d.kind, -1) if isinstance(d, np.dtype) else -1 for d in self._dtypes]
        )

    def _read_column(self, position: int) -> pa.Array:
        series = self.native.iloc[:, position]
        if isinstance(series.dtype, pd.SparseDtype):
            series = series.sparse.to_dense()
        if isinstance(
            series.dtype, pd.CategoricalDtype
        ) and series.cat.categories.inferred_type in (
            "interval",
            "period",
            "mixed",
            "mixed-integer",
        ):
            series = series.cat.rename_categories(str)  # Arrow cannot compare such levels
        return cells.from_values(series)

    def _plain_numbers(self, columns: Indices, rows: Indices | slice) -> Floats:
        return self.native.iloc[rows].iloc[:, as_run(columns)].to_numpy(np.float64)

    def _take(self, rows: Indices) -> Any:
        return self.native.take(rows)

    def take(self, rows: Indices) -> "PandasTable":
        taken = super().take(rows)
        taken._all_labels = self._all_labels
        return taken

    def assemble(self, new: NewRows, *, after_real: bool, n_jobs: int | None = 1) -> Any:
        n_real = self.n_rows * after_real
        sources = np.append(np.arange(n_real), new.seeds)
        by_dtype: dict[Any, list[int]] = {}
        for place, position in enumerate(new.columns):
            is_plain = self._plain_kinds[position] >= 0
            by_dtype.setdefault(self._dtypes[position] if is_plain else None, []).append(place)
        typed = by_dtype.pop(None, [])
        typed_values = np.empty((len(new.seeds), len(typed)), order="F")
        plain = [
            (np.array(places), self._start_block(new.columns[places], n_real, len(sources), n_jobs))
            for places in by_dtype.values()
        ]

        def write(rows: slice, values: Floats) -> None:
            typed_values[rows] = values[:, typed]
            for places, out in plain:
                out[n_real:][rows] = cells.held_by(out.dtype, values[:, as_run(places)])

        new.draw(write)
        parts = [pd.DataFrame(out, columns=new.columns[at], copy=False) for at, out in plain]
        parts += [
            self._typed_column(position, values, sources)
            for position, values in zip(new.columns[typed], typed_values.T, strict=True)
        ]
        parts += [
            self._gather([position], np.append(np.arange(n_real), rows))
            for position, rows in new.donors.items()
        ]
        others = np.append(new.columns, list(new.donors))
        if copied := np.setdiff1d(np.arange(self.n_columns), others).tolist():
            parts.append(self._gather(copied, sources))
        result = pd.concat(parts, axis=1).sort_index(axis=1) if len(parts) > 1 else parts[0]
        result.columns = self.native.columns
        result.index = self._index(new.seeds, after_real)
        result.attrs = self.native.attrs
        return result

    def _gather(self, columns: list[int], rows: Indices) -> Any:
        frame = self.native.iloc[:, columns].set_axis(columns, axis=1).reset_index(drop=True)
        return frame.take(rows).reset_index(drop=True)

    def _start_block(self, columns: Indices, n_real: int, n_rows: int, n_jobs: int | None) -> Any:
        """Allocate the result's columns of one plain dtype, with the real rows in place."""
        real = self.native.iloc[:, as_run(columns)]
        out = np.empty((n_rows, len(columns)), self._dtypes[columns[0]], order="F")
        thread_map(
            lambda rows: np.copyto(out[rows], real.iloc[rows].to_numpy()),
            blocks(n_real, len(columns), 2**20),
            n_jobs,
        )
        return out

    def _typed_column(self, position: int, values: Floats, sources: Indices) -> Any:
        """Real cells and gaps are gathered, never converted; only drawn cells are."""
        real = self.native.iloc[:, position]
        present = np.flatnonzero(~np.isnan(values))
        drawn = cells.from_floats(values[present], self.column(position).type)
        if real.dtype == object:
            converted = pd.Series(drawn.to_pylist(), dtype=object)
        elif isinstance(real.dtype, pd.ArrowDtype):
            converted = pd.Series(drawn, dtype=real.dtype)
        else:
            converted = drawn.to_pandas().astype(real.dtype)
        order = sources.copy()
        order[len(sources) - len(values) + present] = self.n_rows + np.arange(len(present))
        pool = pd.concat([real, converted], ignore_index=True) if len(present) else real
        return pool.take(order).reset_index(drop=True).to_frame(position)

    def _index(self, seeds: Indices, after_real: bool) -> Any:
        if not len(seeds):
            return self.native.index[: self.n_rows * after_real]
        labels = self._all_labels
        if labels is not self.native.index and isinstance(labels, pd.MultiIndex):
            labels = self.native.index.append(labels)
        fresh = fresh_labels(labels, seeds)
        return self.native.index.append(fresh) if after_real else fresh
