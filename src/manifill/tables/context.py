"""Categories as coordinates, so that they count in distances."""

import numpy as np

from manifill._typing import Floats, Indices
from manifill.tables import cells
from manifill.tables.base import Table
from manifill.tables.roles import Role, Survey

_MOST_LEVELS = 24
# Rows of different categories lie as far apart as one standard deviation of a number.
_MISMATCH = np.float32(0.5**0.5)


class Context:
    """The categories of the surveyed ``rows``, with any other yes-or-no ``facts``."""

    def __init__(self, table: Table, found: Survey, rows: Indices, facts: Floats) -> None:
        is_flag = (found.roles[found.numbers] == Role.category) & found.two_valued
        self._flags = np.hstack([found.sample[:, is_flag] == found.extremes[1, is_flag], facts])
        is_category = found.roles == Role.category
        is_category[found.numbers[is_flag]] = False
        self._codes = [
            cells.factorize(table.column(position).take(rows))[0]
            for position in np.flatnonzero(is_category)
        ]

    def marks(self, rare: Indices, rows: Indices) -> Floats:
        """Mark, in ``rows``, the levels commonest in ``rare``; both count surveyed rows.

        The width is bounded, however many levels a column has.
        """
        marks = [self._flags[rows].astype(np.float32)]
        for codes in self._codes:
            levels, counts = np.unique(codes[rare], return_counts=True)
            commonest = levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]
            marks.append((codes[rows, None] == commonest) * _MISMATCH)
        return np.hstack(marks)
