"""The category columns of some rows: as coordinates, and as cells that may change rows."""

from functools import cached_property
from typing import SupportsInt

import numpy as np

from manifill._frames import Table, cells
from manifill._schema.roles import Role, Schema
from manifill._utils.dependence import explained_variance
from manifill._utils.types import Floats, Indices, Mask

_MOST_INDICATORS = 24
# Rows of different categories lie as far apart as one standard deviation of a number.
_MISMATCH = np.float32(0.5**0.5)
_FEWEST_REPEATS = 5
_MOST_SWAPPED_LEVELS = 64


class Categories:
    """The categories in ``rows`` of a table. The methods count rows within those."""

    def __init__(self, table: Table, rows: Indices, found: Schema) -> None:
        self._table, self._rows, self._roles = table, rows, found.roles
        is_category = found.roles == Role.category
        is_flag = is_category[found.numbers] & found.two_valued
        is_category[found.numbers[is_flag]] = False
        flags = found.sample[:, is_flag]
        self._flags, self._unknown = flags == found.extremes[1, is_flag], np.isnan(flags)
        self._levels = [self._read(position) for position in np.flatnonzero(is_category)]
        self.positions = np.append(np.flatnonzero(is_category), found.numbers[is_flag])

    def _read(self, position: SupportsInt) -> Indices:
        return cells.factorize(self._table.column(position).take(self._rows))[0]

    def indicators(self, rare: Indices, rows: Indices) -> Floats:
        """Give ``rows`` their flags, and indicators of the levels that are commonest in ``rare``.

        The width is bounded, however many levels there are.
        """
        indicators = [self._flags[rows].astype(np.float32)]
        for codes in self._levels:
            levels, counts = np.unique(codes[rare], return_counts=True)
            commonest = levels[np.argsort(-counts, kind="stable")[:_MOST_INDICATORS]]
            indicators.append((codes[rows, None] == commonest) * _MISMATCH)
        return np.hstack(indicators)

    def codes(self, rows: Indices) -> Indices:
        """Number the levels of the columns at ``positions``. A gap is -1."""
        flags = np.where(self._unknown[rows], -1, self._flags[rows])
        return np.column_stack([*(codes[rows] for codes in self._levels), flags])

    @cached_property
    def like_labels(self) -> Mask:
        """Which categories belong with the carried cells.

        They have very many levels, or a carried column settles them, as a postcode does the town.
        """
        found = np.zeros(len(self.positions), bool)
        found[: len(self._levels)] = [codes.max() >= _MOST_SWAPPED_LEVELS for codes in self._levels]
        for position in np.flatnonzero(self._roles == Role.carry):
            labels = self._read(position)
            rows = np.flatnonzero(labels >= 0)
            if len(rows) - labels.max() > _FEWEST_REPEATS:
                found |= explained_variance(labels[rows], self.codes(rows)) == 1
        return found
