"""One fitted class: its seeds, its manifold and its categories."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from manifill._frames import Sources
from manifill._guide import Candidates, Lookalikes
from manifill._utils.randomness import systematic
from manifill._utils.types import Floats, Indices
from manifill.manifolds import Manifold
from manifill.samplers._crossover import Crossover


@dataclass(frozen=True)
class RareClass:
    """Seeds count within the class. ``rows`` finds them in the table, ``in_sample`` in the sample.

    ``order`` shuffles them. ``manifold`` is None when there is no numeric column to draw.
    A guide may cut each column's step to its share ``reach``, from the seeds' ``starts``.
    """

    rows: Indices
    in_sample: Indices
    order: Indices
    manifold: Manifold | None
    crossover: Crossover | None
    reach: Floats | None = None
    starts: Floats | None = None
    lookalikes: Lookalikes | None = None
    candidates: Candidates | None = None

    def choose_seeds(self, turns: Indices) -> Indices:
        """Take seeds in turn, or in proportion to the manifold's weights."""
        if (weights := getattr(self.manifold, "seed_weights_", None)) is None:
            return self.order.take(turns % len(self.order))
        return self.order[systematic(np.cumsum(weights[self.order]), turns)]

    def step(self, seeds: Indices, width: int, rng: np.random.Generator) -> tuple[Floats, Indices]:
        """Move each seed along the manifold. Also returns the parents."""
        if self.manifold is None:
            return np.empty((len(seeds), 0)), seeds[:, None]
        points, parents = self.manifold.draw(seeds, rng)
        name, expected = type(self.manifold).__name__, (len(seeds), width)
        if points.shape != expected:
            raise ValueError(f"{name}.draw returned rows of shape {points.shape}, not {expected}.")
        if not np.isfinite(points).all():
            raise ValueError(f"{name}.draw returned NaN or infinity.")
        if self.reach is not None and self.starts is not None:
            points = points + (1 - self.reach) * (self.starts[seeds] - points)
        return points, parents.reshape(len(seeds), -1)

    def sources(self, seeds: Indices, turns: Indices) -> tuple[Sources, Indices]:
        """The rows that cells are copied from. Also lists each new row's other donors."""
        if self.crossover is None:
            return Sources(self.rows[seeds]), np.empty((len(seeds), 0), np.int32)
        by_column, donors = self.crossover.of_rows(seeds, turns)
        columns = zip(self.crossover.columns.tolist(), self.rows[by_column.T], strict=True)
        return Sources(self.rows[seeds], dict(columns)), donors

    def renumbered(self, rows: Indices) -> Self:
        """The same class, in a table that holds only ``rows`` of the fitted one."""
        pool = self.lookalikes
        if pool is not None:
            pool = replace(
                pool, rows=rows.searchsorted(pool.rows), donors=rows.searchsorted(pool.donors)
            )
        return replace(self, rows=rows.searchsorted(self.rows), lookalikes=pool)

    def in_table(self, parents: Indices) -> Indices:
        return np.where(parents < 0, -1, self.rows.take(parents))
