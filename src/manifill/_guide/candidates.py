"""Which rows may become a class's look-alikes, and how much each weighs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from manifill._frames import Table
from manifill._guide.guide import Guide
from manifill._guide.lookalikes import Lookalikes
from manifill._rules import Bounds
from manifill._rules.bounds import resolve_bounds
from manifill._schema import Role, Sample
from manifill._utils.limits import pool_size
from manifill._utils.randomness import at_most
from manifill._utils.types import Floats, Indices, Mask

_SCORED_PER_LOOKALIKE = 4


def _odds(chances: Floats) -> Floats:
    """Repeats in proportion to a row's odds give it the guide's chance as a soft label.

    They level off, or one mislabelled row could take them all.
    """
    return chances / (1 - 0.7 * chances)


@dataclass(frozen=True)
class Candidates:
    """Weighs the rows that may become a class's look-alikes.

    A look-alike is never altered, so one that breaks the user's ``bounds`` on ``columns`` weighs 0.
    """

    guide: Guide
    columns: Indices
    bounds: Floats | None

    @classmethod
    def of(cls, guide: Guide, sample: Sample, bounds: Bounds) -> Self:
        columns, extremes = sample.numbers.positions, sample.numbers.extremes
        is_given = isinstance(bounds, Mapping)
        return cls(
            guide,
            columns,
            resolve_bounds(bounds, sample.table, columns, extremes) if is_given else None,
        )

    def weights(self, table: Table, rows: Indices, n_jobs: int | None = 1) -> Floats:
        """Weigh rows that the guide was not fitted on."""
        return _odds(self.guide.chances(table, rows, n_jobs)) * self._allowed(table, rows)

    def most_scored(self, n_wanted: int, n_columns: int) -> int:
        """How many other rows are worth weighing for ``n_wanted`` new rows."""
        return max(int(_SCORED_PER_LOOKALIKE * self.guide.share * n_wanted), pool_size(n_columns))

    def _allowed(self, table: Table, rows: Indices) -> Any:
        if self.bounds is None:
            return True
        values = table.numbers(self.columns, rows)
        return ~((values < self.bounds[0]) | (values > self.bounds[1])).any(axis=1)

    def lookalikes(
        self,
        sample: Sample,
        is_rare: Mask,
        n_wanted: int,
        rng: np.random.Generator,
        n_jobs: int | None,
    ) -> Lookalikes | None:
        """Weigh the fitted table's other rows: all of them, unless few look-alikes are wanted."""
        table, guide, others = sample.table, self.guide, np.flatnonzero(~is_rare)
        most = self.most_scored(n_wanted, table.n_columns)
        rows, weights = others[at_most(len(others), most, rng)], np.full(table.n_rows, np.nan)
        weights[guide.rows] = _odds(guide.fitted) * self._allowed(table, guide.rows)
        unseen = rows[np.isnan(weights[rows])]
        weights[unseen] = self.weights(table, unseen, n_jobs)
        if not weights[rows].any():
            return None
        carried = np.flatnonzero(sample.schema.roles == Role.carry).tolist()
        groups = [*sample.schema.groups, *guide.groups]
        return Lookalikes.of(
            table, np.flatnonzero(is_rare), carried, groups, rows, weights[rows], guide.share
        )
