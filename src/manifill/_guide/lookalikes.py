"""Rows of other classes that are repeated under the rare label, as often as they look rare."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from manifill._frames import Kind, Sources, Table, cells
from manifill._utils.randomness import systematic
from manifill._utils.types import Floats, Indices

_MOST_DONORS = 1000


@dataclass(frozen=True)
class Lookalikes:
    """Candidate ``rows`` of a table, and the running sums of their weights.

    ``share`` of the class's new rows are look-alikes.
    What names a row must not follow it under a false label. So the ``hidden`` columns come from
    the rare rows ``donors``, and the ``blank`` ones among them become gaps where they can.
    """

    rows: Indices
    edges: Floats
    share: float
    mean_weight: float
    donors: Indices
    hidden: list[int]
    blank: list[int]

    @classmethod
    def of(
        cls,
        table: Table,
        rare: Indices,
        carried: list[int],
        groups: list[int],
        rows: Indices,
        weights: Floats,
        share: float,
    ) -> Self:
        donors = rare[:_MOST_DONORS]
        # A column with one value in the class, such as the target itself, identifies nobody.
        varied = [j for j in carried if np.ptp(cells.factorize(table.column(j).take(donors))[0])]
        hidden = [j for j in carried if j not in groups or j not in varied]
        # A gap among whole numbers would change their dtype, and stop many a classifier.
        blank = [j for j in hidden if j in varied and table.kinds[j] == Kind.TEXT]
        return cls(rows, np.cumsum(weights), share, float(weights.mean()), donors, hidden, blank)

    def choose(self, turns: Indices) -> Sources:
        donors, everywhere = self.donors[turns % len(self.donors)], np.ones(len(turns), bool)
        return Sources(
            self.rows[systematic(self.edges, turns)],
            dict.fromkeys(self.hidden, donors),
            dict.fromkeys(self.blank, everywhere),
        )

    def at_most(self, n_rows: int) -> Self:
        """Keep a bounded pool, drawn by weight."""
        if len(self.rows) <= n_rows:
            return self
        kept, counts = np.unique(systematic(self.edges, np.arange(n_rows)), return_counts=True)
        return replace(self, rows=self.rows[kept], edges=np.cumsum(counts, dtype=float))
