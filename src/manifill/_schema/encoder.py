"""Every column that a classifier may see, as one matrix."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from manifill._frames import Kind, Table, cells
from manifill._frames.table import EVERY
from manifill._schema import dates, text_numbers
from manifill._schema.roles import Role, Schema
from manifill._utils.types import Floats, Indices

MOST_LEVELS = 50


def _as_text(levels: pa.Array) -> pa.Array:
    """Spell levels so that they match in any dtype: True, "true", 1.0 and 1 are all "1"."""
    if pa.types.is_floating(levels.type) and not (cells.to_floats(levels) % 1).any():
        levels = levels.cast(pa.int64(), safe=False)
    if "binary" in str(levels.type):
        levels = pa.array([level.hex() for level in levels.to_pylist()])
    text = levels.cast(pa.large_string())
    if pa.types.is_boolean(levels.type) or cells.is_text(levels.type):
        flags = pc.index_in(text, pa.array(["false", "true", "False", "True", "FALSE", "TRUE"]))
        return pc.coalesce(pc.bit_wise_and(flags, 1).cast(text.type), text)
    return text


class Levels:
    """A category's values, the commonest first. A gap is one of them."""

    def __init__(self, column: pa.Array) -> None:
        codes, values = self._factorize(column)
        counts = np.bincount(codes, minlength=len(values))
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        self.values, self.counts = values.take(order), counts[order]

    def codes(self, column: pa.Array) -> Indices:
        """Give each cell's place among the values, or -1."""
        codes, values = self._factorize(column)
        return pc.index_in(values, self.values).fill_null(-1).to_numpy()[codes]

    @staticmethod
    def _factorize(column: pa.Array) -> tuple[Indices, pa.Array]:
        codes, values = cells.factorize(column)
        values = pa.concat_arrays([_as_text(values), pa.nulls(1, pa.large_string())])
        return codes % len(values), values


class Encoder:
    """Standardised numbers, flags for their gaps, and one-hot categories. It never sees a label.

    Dates count as numbers. So do codes and numbers held as text, past ``most_levels`` levels, since
    their order may mean something. A sparse table stays sparse, and is scaled but not centred.

    Attributes
    ----------
    numbers, gaps : the positions of the columns behind the first two blocks.
    parsed : those of the numbers that are dates or text.
    levels : each category's `Levels`, of which the first ``n_hot`` make the third block.
    """

    def __init__(self, table: Table, schema: Schema, most_levels: int = MOST_LEVELS) -> None:
        is_number = schema.roles == Role.numeric
        flags = schema.numbers[schema.two_valued]
        is_number[flags] = schema.roles[flags] != Role.carry
        self._is_sparse = sparse.issparse(table.native)
        self._day_first: dict[int, bool] = {}
        self.parsed: list[int] = []
        self.levels: dict[int, Levels] = {}
        self.n_hot: dict[int, int] = {}
        for position in np.flatnonzero((schema.roles == Role.category) & ~is_number).tolist():
            column = table.column(position)
            if dates.holds_dates(column) and not self._is_sparse:
                self._day_first[position] = dates.is_day_first(column)
                continue
            self.levels[position] = levels = Levels(column)
            self.n_hot[position] = len(levels.counts)
            if len(levels.counts) > most_levels:
                self.n_hot[position] = int((levels.counts[:most_levels] > 1).sum())
                is_number[position] = table.kinds[position] <= Kind.DECIMAL
                self.parsed += [position] * text_numbers.holds_numbers(column)
        for position in np.flatnonzero(is_number & (table.kinds == Kind.TIME)).tolist():
            if dates.is_typed_date(table.column(position).type):
                self._day_first[position] = True
        self.parsed += self._day_first
        is_number[self.parsed] = True
        self.numbers = np.flatnonzero(is_number)
        times = self.numbers[table.kinds[self.numbers] == Kind.TIME].tolist()
        self._units = {j: table.column(j).type for j in times if j not in self._day_first}
        self._fit_numbers(table, schema)

    def _fit_numbers(self, table: Table, schema: Schema) -> None:
        places = schema.numbers.searchsorted(self.numbers)
        if self.parsed:
            sample = self._numbers(table, np.arange(table.n_columns), schema.rows)
        else:
            sample = schema.sample[:, places]
        missing = np.isnan(sample)
        has_gaps = missing.any(axis=0) & ~missing.all(axis=0)
        self.gaps = self.numbers[has_gaps]
        self._median = np.zeros(len(self.numbers))
        self._median[~missing.all(axis=0)] = _medians(sample[:, ~missing.all(axis=0)])
        filled = np.where(missing, self._median, sample)
        self._mean, self._scale = filled.mean(axis=0), filled.std(axis=0)
        if self._is_sparse:
            self._scale = np.abs(np.nan_to_num(schema.extremes[:, places])).max(axis=0)
        self._scale[self._scale <= 1e-14 * np.abs(self._mean)] = 1

    def transform(self, table: Table, places: Indices | None = None) -> Any:
        """Encode a table with the same columns, or one that has each of them at ``places``."""
        places = np.arange(table.n_columns) if places is None else places
        hot = [
            levels.codes(table.column(places[position]))[:, None] == np.arange(self.n_hot[position])
            for position, levels in self.levels.items()
        ]
        flagged = self.numbers.searchsorted(self.gaps)
        if not self._is_sparse:
            numbers = self._numbers(table, places)
            missing = np.isnan(numbers)
            numbers = (np.where(missing, self._median, numbers) - self._mean) / self._scale
            return np.hstack([numbers, missing[:, flagged], *hot])
        if sparse.issparse(table.native):
            numbers = sparse.csr_matrix(table.native)[:, places[self.numbers]]
        else:
            numbers = sparse.csr_matrix(self._numbers(table, places))
        scaled = numbers @ sparse.diags(1 / self._scale)
        gaps = scaled[:, flagged]
        gaps.data, scaled.data = np.isnan(gaps.data) * 1.0, np.nan_to_num(scaled.data)
        gaps.eliminate_zeros()
        return sparse.hstack([scaled, gaps, *map(sparse.csr_matrix, hot)], format="csr")

    def _numbers(self, table: Table, places: Indices, rows: Indices | slice = EVERY) -> Floats:
        """Read the first block. Times are counted as they were at the fit, whatever their unit."""
        is_plain = ~np.isin(self.numbers, [*self.parsed, *self._units])
        wanted = places[self.numbers[is_plain]]
        plain = table.numbers(np.sort(wanted), rows)
        if is_plain.all() and (np.diff(wanted) > 0).all():
            return plain
        numbers = np.empty((len(plain), len(self.numbers)))
        numbers[:, np.flatnonzero(is_plain)[wanted.argsort()]] = plain
        for j, position in zip(np.flatnonzero(~is_plain), self.numbers[~is_plain], strict=True):
            column = table.column(places[position])
            if position in self._units:
                values = cells.to_floats(column.cast(self._units[position], safe=False))
            elif position in self._day_first:
                values = dates.seconds(column, self._day_first[position])
            else:
                values = text_numbers.parse(column)
            numbers[:, j] = values[rows]
        return numbers

    def names(self, columns: list[str]) -> list[str]:
        """Name the encoded columns after the table's."""
        return [
            *(columns[position] for position in self.numbers),
            *(f"{columns[position]}_missing" for position in self.gaps),
            *(
                f"{columns[position]}_{'missing' if value is None else value}"
                for position, levels in self.levels.items()
                for value in levels.values[: self.n_hot[position]].to_pylist()
            ),
        ]


def _medians(sample: Floats) -> Floats:
    """As ``np.nanmedian``, which is slow on many columns."""
    ordered, n_present = np.sort(sample, axis=0), (~np.isnan(sample)).sum(axis=0)
    middle = np.array([(n_present - 1) // 2, n_present // 2])
    return np.take_along_axis(ordered, middle, axis=0).mean(axis=0)
