"""What a manifold is given, and what it must do."""

from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

import numpy as np
from scipy.sparse import csr_array

from manifill._utils.neighbors import nearest
from manifill._utils.randomness import at_most
from manifill._utils.types import Floats, Indices

MOST_CANDIDATES = 1024


@dataclass(frozen=True)
class ManifoldData:
    """One rare class, as standardised float matrices without gaps.

    Attributes
    ----------
    rare : ndarray
        Every row of the class.
    background : ndarray
        A bounded sample of the rows of the other classes.
    context : ndarray or None
        The categories as coordinates, for the rare rows and then the background rows.
    groups : ndarray or None
        Each rare row's group.
    n_wanted : int
        How many rows are planned. ``draw`` may still be asked for any number.
    seed : int
        The seed for whatever is random in fitting.
    n_classes : int
        The classes in the table, this one included.
    axis : ndarray or None
        For `Warp`, the columns of a signal, as (channels, steps). A channel has one scale.
    """

    rare: Floats
    background: Floats
    context: Floats | None = None
    groups: Indices | None = None
    n_wanted: int = 0
    seed: int = 0
    n_classes: int = 2
    n_jobs: int | None = field(default=1, repr=False)
    axis: Indices | None = None

    def with_context(self, points: Floats, rows: Indices | slice) -> Floats:
        """Append the categories of ``rows``, which count the rare rows first."""
        return points if self.context is None else np.hstack([points, self.context[rows]])

    def rare_neighbors(
        self, k: int, points: Floats | None = None, dtype: type[np.floating] = np.float32
    ) -> Indices:
        """Find each rare row's ``k`` nearest rare rows from other groups.

        ``points`` gives the rare rows other coordinates, such as an embedding. Fewer
        columns come back if there are fewer rows, and a lone row is its own neighbour.
        """
        n = len(self.rare)
        points = self.with_context(self.rare if points is None else points, slice(n))
        has_groups = self.groups is not None and (self.groups != self.groups[0]).any()
        labels = self.groups if self.groups is not None and has_groups else np.arange(n)
        chosen = at_most(n, MOST_CANDIDATES, np.random.default_rng(self.seed))
        if has_groups and (labels[chosen] == labels[chosen[0]]).all():
            chosen[0] = np.argmax(labels != labels[chosen[0]])
        found = nearest(
            points,
            points[chosen],
            min(k, max(n - 1, 1)),
            apart=(labels, labels[chosen]),
            dtype=dtype,
            n_jobs=self.n_jobs,
        )
        return chosen[found]

    def background_neighbors(self, k: int, points: Floats | None = None) -> Indices:
        """Find each rare row's ``k`` nearest background rows.

        ``points`` gives other coordinates, for the rare rows and then the background rows.
        """
        points = np.vstack([self.rare, self.background]) if points is None else points
        points, n = self.with_context(points, slice(None)), len(self.rare)
        return nearest(points[:n], points[n:], k, n_jobs=self.n_jobs)


@runtime_checkable
class Manifold(Protocol):
    """A scikit-learn estimator that learns a manifold and draws rows along it.

    Seeds are used in turn, unless fitting sets ``seed_weights_``, one for each rare row.
    """

    def fit(self, data: ManifoldData) -> Any:
        """Learn the manifold."""

    def draw(self, seeds: Indices, rng: np.random.Generator) -> tuple[Floats, Indices]:
        """Make one row for each seed, a position in ``data.rare``.

        Returns the rows and their parents: positions in ``data.rare``, seed first, padded
        with -1. Runs on several threads at once, so it must not change the estimator.
        """


def pick(table: Indices, seeds: Indices, rng: np.random.Generator) -> Indices:
    """Choose a random entry from each seed's row of ``table``."""
    return table[seeds, rng.integers(table.shape[1], size=len(seeds))]


def two_of(table: Indices, seeds: Indices, rng: np.random.Generator) -> Indices:
    """Choose two different entries from each seed's row of ``table``, if it has two."""
    k = table.shape[1]
    pairs = np.array(np.nonzero(~np.eye(k, dtype=bool) | (k == 1)))
    chosen = pairs.take(rng.integers(pairs.shape[1], size=len(seeds)), axis=1)
    return table.take(chosen + k * seeds).T


def combine(rows: Floats, chosen: Indices, weights: Floats) -> Floats:
    """Sum ``weights[i, j] * rows[chosen[i, j]]`` over j, as one sparse product."""
    starts = np.arange(0, chosen.size + 1, chosen.shape[1], dtype=chosen.dtype)
    mixing = csr_array(
        (np.broadcast_to(weights, chosen.shape).ravel(), chosen.ravel(), starts),
        (len(chosen), len(rows)),
    )
    return mixing @ rows


def interpolate(
    rare: Floats, seeds: Indices, partners: Indices, rng: np.random.Generator
) -> tuple[Floats, Indices]:
    """Place each row at a uniform point between its seed and its partner."""
    share = rng.random(len(seeds))
    rows = combine(rare, np.column_stack([seeds, partners]), np.column_stack([1 - share, share]))
    return rows, np.column_stack([seeds, np.where(partners == seeds, -1, partners)])
