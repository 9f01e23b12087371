"""One fitted class: its seeds, its manifold and its categories."""

from dataclasses import dataclass

import numpy as np

from manifill._frames import Sources
from manifill._utils.types import Floats, Indices
from manifill.manifolds import Manifold
from manifill.samplers._crossover import Crossover

_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class RareClass:
    """Seeds count within the class. ``rows`` finds them in the table, ``in_sample`` in the sample.

    ``order`` shuffles them. ``manifold`` is None when there is no numeric column to draw.
    """

    rows: Indices
    in_sample: Indices
    order: Indices
    manifold: Manifold | None
    crossover: Crossover | None

    def choose_seeds(self, turns: Indices, rng: np.random.Generator) -> Indices:
        """Take seeds in turn, or in proportion to the manifold's weights."""
        turns = turns + rng.integers(len(self.order))
        if (weights := getattr(self.manifold, "seed_weights_", None)) is None:
            return self.order.take(turns % len(self.order))
        # Multiples of the golden ratio cover [0, 1) evenly, however many are taken.
        edges = np.cumsum(weights[self.order])
        return self.order[edges.searchsorted(turns * _GOLDEN % 1 * edges[-1], side="right")]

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
        return points, parents.reshape(len(seeds), -1)

    def sources(self, seeds: Indices, turns: Indices) -> tuple[Sources, Indices]:
        """The rows that cells are copied from. Also lists each new row's other donors."""
        if self.crossover is None:
            return Sources(self.rows[seeds]), np.empty((len(seeds), 0), np.int32)
        by_column, donors = self.crossover.of_rows(seeds, turns)
        columns = zip(self.crossover.columns.tolist(), self.rows[by_column.T], strict=True)
        return Sources(self.rows[seeds], dict(columns)), donors

    def in_table(self, parents: Indices) -> Indices:
        return np.where(parents < 0, -1, self.rows.take(parents))
