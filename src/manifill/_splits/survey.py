"""The bounded sample of a table in which twins, groups and time are looked for."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from manifill._frames import Kind, Table, cells
from manifill._schema import Role, Schema, dates
from manifill._schema.identifiers import whole_columns
from manifill._utils.arrays import numbered
from manifill._utils.randomness import at_most, stream
from manifill._utils.types import Floats, Indices, Mask

_MOST_COLUMNS = 128
_MOST_ROWS = 50_000


def survey_rows(codes: Indices, most: int = _MOST_ROWS) -> Indices:
    """Choose up to ``most`` rows of the largest class, and as many of the others."""
    is_rare, rng = codes != np.bincount(codes).argmax(), stream(0)
    sides = map(np.flatnonzero, (is_rare, ~is_rare))
    return np.sort(np.concatenate([rows[at_most(len(rows), most, rng)] for rows in sides]))


@dataclass(frozen=True)
class Survey:
    """Some ``rows`` of a table, shuffled so that sorting breaks ties by chance.

    ``values`` and ``levels`` have a row for each of ``columns``. Levels count from 0, in the
    order of the values if they have one, and a gap is -1. ``weights`` says how many rows of the
    whole table a row stands for: one of the largest class, and a rare one.
    """

    rows: Indices
    codes: Indices
    is_rare: Mask
    weights: Floats
    columns: Indices
    roles: Indices
    is_date: Mask
    values: Floats
    levels: Indices

    @classmethod
    def of(cls, table: Table, codes: Indices, schema: Schema, counts: Indices | None) -> Self:
        counts = np.bincount(codes) if counts is None else counts
        rows = stream(0).permutation(survey_rows(codes))
        is_rare = codes[rows] != counts.argmax()
        totals = np.array([counts.max(), counts.sum() - counts.max()])
        weights = totals / np.bincount(is_rare, minlength=2).clip(1)
        columns = _columns(table, schema)
        roles = schema.roles[columns]
        is_number = table.kinds[columns] <= Kind.DECIMAL
        values = np.full((len(columns), len(rows)), np.nan)
        values[is_number] = table.numbers(columns[is_number], rows).T
        is_date, levels = np.zeros(len(columns), bool), np.empty(values.shape, np.int32)
        for j, position in enumerate(columns):
            if roles[j] != Role.numeric or table.kinds[position] == Kind.TIME:
                column = table.column(position).take(rows)
                if not dates.holds_dates(column):
                    levels[j] = cells.factorize(column)[0]
                    continue
                is_date[j], values[j] = True, dates.seconds(column, dates.is_day_first(column))
            levels[j] = ranks(values[j])
        return cls(rows, codes[rows], is_rare, weights, columns, roles, is_date, values, levels)

    def one_of_each(self, units: Indices) -> Self:
        """Keep one row of each unit."""
        kept = np.sort(np.unique(units, return_index=True)[1])
        if len(kept) == len(units):
            return self
        by_row = {name: getattr(self, name)[..., kept] for name in _BY_ROW}
        return replace(self, **by_row)

    def features(self) -> Floats:
        """The levels of each column that a classifier sees, standardised within the classes.

        The other columns are 0. Two rows are then no more alike for sharing a class.
        """
        features = self.levels * (self.roles != Role.carry)[:, None].astype(np.float32)
        for code in np.unique(self.codes):
            members = self.codes == code
            features[:, members] -= features[:, members].mean(axis=1, keepdims=True)
        return features / features.std(axis=1, keepdims=True).clip(1e-3)


_BY_ROW = ("rows", "codes", "is_rare", "values", "levels")


def ranks(values: Floats) -> Indices:
    return np.where(np.isnan(values), -1, numbered(np.where(np.isnan(values), np.inf, values)))


def distances(features: Floats, first: Indices, second: Indices) -> Floats:
    """How far paired rows differ in each feature: about 1 for rows paired by chance."""
    return ((features[:, first] - features[:, second]) ** 2).sum(axis=1) / max(2 * len(first), 1)


def _columns(table: Table, schema: Schema) -> Indices:
    """In a wide table, take first what may be a key, and then what lies near an edge."""
    positions = np.arange(table.n_columns)
    if table.n_columns <= _MOST_COLUMNS:
        return positions
    may_be_key = (schema.roles != Role.numeric) | (table.kinds == Kind.TIME)
    may_be_key[schema.numbers] |= whole_columns(schema.sample)
    may_be_key[schema.numbers[schema.two_valued]] = False
    from_edge = np.minimum(positions, positions[::-1])
    return np.sort(np.lexsort((from_edge, ~may_be_key))[:_MOST_COLUMNS])
