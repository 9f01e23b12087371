"""The space in which distances are measured: numbers, and categories as coordinates."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from manifill._typing import Floats, Indices
from manifill.limits import check_memory
from manifill.tables import cells
from manifill.tables.base import Table
from manifill.tables.bounds import Bounds
from manifill.tables.codec import Codec
from manifill.tables.roles import Overrides, Role, survey

_MOST_LEVELS = 24
# Rows of different categories lie as far apart as one standard deviation of a number.
_MISMATCH = np.float32(0.5**0.5)


@dataclass(frozen=True)
class Treatment:
    """The settings that say how a table's columns are handled; see `Oversampler`."""

    columns: Overrides = None
    bounds: Bounds = "observed"
    scale: bool = True
    snap: bool = True
    n_jobs: int | None = 1


class Space:
    """Some ``rows`` of a table, with the ``survey`` and the ``codec`` that they give.

    ``numbers`` holds their numeric columns. Those that are zero in all of a sparse table's
    ``rare`` rows are left out, since new rows keep them at zero.
    """

    def __init__(
        self,
        table: Table,
        rows: Indices,
        rare: Indices,
        treatment: Treatment,
        groups: pa.Array | None = None,
    ) -> None:
        wanted = table.occupied(rare)
        check_memory(24 * len(rows) * int(wanted.sum()), f"Fitting on {len(rows):,} rows")
        self.survey = found = survey(
            table,
            rows,
            treatment.columns,
            groups=groups,
            wanted=wanted,
            flags_are_categories=treatment.snap,
            n_jobs=treatment.n_jobs,
        )
        self.codec = Codec(
            table,
            found,
            treatment.bounds,
            scale=treatment.scale,
            snap=treatment.snap,
            n_rare=len(rare),
        )
        self.numbers = found.sample[:, self.codec.places]

        is_category = found.roles == Role.category
        is_flag = is_category[found.numbers] & found.two_valued
        is_category[found.numbers[is_flag]] = False
        flags = found.sample[:, is_flag] == found.extremes[1, is_flag]
        self._flags = np.hstack([flags, self.codec.at_sentinel(self.numbers)])
        self._codes = [
            cells.factorize(table.column(position).take(rows))[0]
            for position in np.flatnonzero(is_category)
        ]

    def marks(self, rare: Indices, rows: Indices) -> Floats:
        """Give ``rows`` their flags, and mark the levels that are commonest in ``rare``.

        Both count within this space's rows. The width is bounded, however many levels there are.
        """
        marks = [self._flags[rows].astype(np.float32)]
        for codes in self._codes:
            levels, counts = np.unique(codes[rare], return_counts=True)
            commonest = levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]
            marks.append((codes[rows, None] == commonest) * _MISMATCH)
        return np.hstack(marks)
