"""The real rows that rules are learned from, and how sure a rule must be."""

from functools import cached_property
from typing import Any, SupportsInt

import numpy as np
import pyarrow as pa

from manifill._frames import Kind, cells
from manifill._rules.date_gaps import microseconds_per_unit
from manifill._rules.steps import Steps
from manifill._schema import Role, Sample
from manifill._utils.arrays import outside
from manifill._utils.parallel import blocks
from manifill._utils.types import Floats, Indices, Mask

_MOST_ROWS, MOST_COLUMNS = 2048, 256
# A search among all pairs of columns reads only this many rows. What it finds is tested on all.
GLIMPSE = 256
# The chance that independent columns show any rule of one kind.
FALSE_ALARMS = 1e-3


def most_exceptions(n_rows: Any) -> Any:
    """A rule holds in 99.5% of the rows."""
    return (n_rows + 100) // 200


def at_both_ends(items: Indices, most: int) -> Indices:
    """Keep the first and the last, since computed columns are usually appended."""
    return items if len(items) <= most else np.r_[items[: most // 2], items[-most // 2 :]]


class Evidence:
    """A bounded sample of a table's numbers and booleans, drawn or copied, in random order.

    Attributes
    ----------
    rows, positions : where the sample is in the table. Methods count within ``positions``.
    values : a row for each column, with NaN for gaps and sentinels.
    common : the same without the rare classes, which may be the very rows that break a rule.
    place : each column's place among the numeric columns, or -1 if it is copied.
    step : each column's step, or 0.
    """

    def __init__(
        self,
        sample: Sample,
        classes: Indices,
        bounds: Floats,
        steps: Steps,
        rng: np.random.Generator,
        shape: tuple[int, int] = (_MOST_ROWS, MOST_COLUMNS),
    ) -> None:
        self._given = sample, classes, bounds, steps, rng
        self.sample, self.table, self.classes, self.rng = sample, sample.table, classes, rng
        table, roles, numbers = sample.table, sample.schema.roles, sample.numbers
        flags = np.flatnonzero(table.kinds == Kind.CATEGORY)
        flags = flags[[pa.types.is_boolean(table.column(j).type) for j in flags]]
        positions = np.setdiff1d(np.union1d(sample.schema.numbers, flags), sample.warped)
        self.positions = at_both_ends(positions[roles[positions] != Role.carry], shape[1])
        is_drawn = roles[self.positions] == Role.numeric
        self.place = np.where(is_drawn, numbers.positions.searchsorted(self.positions), -1)
        self.drawn = np.flatnonzero(is_drawn)
        self.bounds = self._of_drawn(bounds, [[-np.inf], [np.inf]])
        self.step = self._of_drawn(steps.sizes(len(numbers.positions)), 0.0)
        self.dominant = self._of_drawn(numbers.dominant, np.nan)

        self.rows, self.is_common = self._choose_rows(shape[0])
        values = self.table.numbers(self.positions, self.rows)
        ordinary = self._of_drawn(numbers.ordinary, [[-np.inf], [np.inf]])
        self.values = np.where(outside(values, ordinary), np.nan, values).T.copy()
        self.common = self.values.compress(self.is_common, axis=1)

    def widened(self) -> "Evidence":
        """A few rows of every column."""
        return Evidence(*self._given, shape=(64, self.table.n_columns))

    def _of_drawn(self, per_numeric: Floats, otherwise: Any) -> Floats:
        return np.where(self.place >= 0, per_numeric[..., self.place], otherwise)

    def _choose_rows(self, most: int) -> tuple[Indices, Mask]:
        n, rare = self.table.n_rows, self.sample.rows[self.sample.is_rare]
        rows = self.rng.choice(n, min(n, most), replace=False)
        common = (
            rows[rare.take(rare.searchsorted(rows), mode="clip") != rows] if len(rare) else rows
        )
        if 2 * len(common) < len(rows):  # most rows are of the rare classes, so they set the rules
            return rows, np.ones(len(rows), bool)
        rows = np.r_[common, self.rng.choice(rare, min(len(rare), most // 8), replace=False)]
        order = self.rng.permutation(len(rows))
        return rows[order], order < len(common)

    def seeds(self, columns: Any) -> Floats:
        """The cells of every row that may be a seed, inside the user's bounds."""
        if (self.place[columns] >= 0).all():
            values = self.sample.numbers.values[:, self.place[columns]]
        else:
            positions = self.positions[columns]
            values = self.table.numbers(positions.ravel(), self.sample.rows).reshape(
                -1, *positions.shape
            )
        return values.clip(*self.bounds[:, columns])

    def levels(self, position: int, with_seeds: bool = False) -> Indices:
        """Number a column's values in order of appearance, from 1. A gap is 0."""
        if len(at := np.flatnonzero(self.positions == position)):
            values = np.r_[self.values[at[0]], self.seeds(at[0]) if with_seeds else []]
            return cells.factorize(cells.from_values(values))[0] + 1
        rows = np.r_[self.rows, self.sample.rows] if with_seeds else self.rows
        return cells.factorize(self.table.column(position).take(rows))[0] + 1

    def levels_of_seeds(self, position: int) -> Indices:
        return self.levels(position, with_seeds=True)[len(self.rows) :]

    @cached_property
    def categories(self) -> dict[int, Indices]:
        """The levels of each category, by its position in the table."""
        is_label = self.table.kinds > Kind.DECIMAL
        is_category = (self.sample.schema.roles == Role.category) & is_label
        is_category[self.positions[self.place < 0]] = True
        positions = at_both_ends(np.flatnonzero(is_category), MOST_COLUMNS).tolist()
        return {position: self.levels(position) for position in positions}

    def name(self, column: SupportsInt) -> str:
        return self.name_at(self.positions[int(column)])

    def name_at(self, position: SupportsInt) -> str:
        name = self.table.names[int(position)]
        return name if isinstance(name, str) else f"column {name}"

    @cached_property
    def microseconds(self) -> Floats:
        """The length of a time column's unit, and 0 for any other column."""
        lengths = np.zeros(len(self.positions))
        for at in np.flatnonzero(self.table.kinds[self.positions] == Kind.TIME):
            lengths[at] = microseconds_per_unit(self.table.column(self.positions[at]).type)
        return lengths

    @cached_property
    def ordered(self) -> Floats:
        """Each column's values, sorted, with its gaps last."""
        return np.sort(self.values)

    @cached_property
    def dependence(self) -> Floats:
        """How nearly column i (a row) decides column j, from 0 to 1, as in Chatterjee's xi.

        Rows that are neighbours in i are then neighbours in j.
        """
        values = self.values[:, :GLIMPSE]
        order, n = values.argsort(kind="stable"), values.shape[1]
        ordered = np.take_along_axis(values, order, axis=1)
        firsts = np.where(ordered != np.roll(ordered, 1, axis=1), np.arange(n), 0)
        ranks = np.empty(order.shape, np.int16)
        np.put_along_axis(ranks, order, np.maximum.accumulate(firsts, axis=1), axis=1)
        gaps = np.isnan(values)
        ranks[gaps] = self.rng.integers(n, size=gaps.sum())
        by_chance = np.sort(ranks) @ (2 * np.arange(n) - n + 1.0) * 2 / n
        ranks, jumps = ranks.T.copy(), np.empty((len(order), len(order)))
        for block in blocks(len(order), ranks.size):
            along = ranks.take(order[block].T, axis=0)
            # Unsigned, 256 jumps of up to 255 ranks fit in 16 bits.
            jumps[block] = (
                np.abs(along[1:] - along[:-1]).view(np.uint16).sum(axis=0, dtype=np.uint16)
            )
        varies = by_chance > 0
        found = (1 - jumps / np.where(varies, by_chance, 1)) * varies * varies[:, None]
        np.fill_diagonal(found, 0)
        return found
