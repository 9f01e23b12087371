"""The default manifold: rare rows, varied as the background around them varies."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from manifill._utils.kernel_ridge import KernelRidge
from manifill._utils.parallel import blocks, thread_map
from manifill._utils.randomness import stream
from manifill._utils.types import Floats, Indices
from manifill._utils.validation import check_counts, check_sizes
from manifill.manifolds._base import ManifoldData, combine
from manifill.manifolds._tangent.candidates import Candidates, two_of
from manifill.manifolds._tangent.coverage import fill_gaps
from manifill.manifolds._tangent.noise import Noise
from manifill.manifolds._tangent.offsets import category_offsets
from manifill.manifolds._tangent.settings import FEW_ROWS, Settings

BACKGROUND_NEIGHBORS = 10
# The judge's score halfway between two rare rows that have the majority between them.
ACROSS = -0.6


def _pool_depth(data: ManifoldData) -> int:
    """How many judged rows each seed gets: all that it needs, within a fixed budget."""
    n, p = data.rare.shape
    budget = np.clip(2**15 // p, 256, 1024)
    return int(np.clip(-(-data.n_wanted // n), max(128 // n, 1), -(-budget // n)))


def _reachable(near: Indices, marked: Floats, judge: KernelRidge) -> Indices:
    """Replace neighbours that lie across the majority with nearer ones, in a small class."""
    if len(near) > 2 * FEW_ROWS:
        return near
    across = judge.halfway(marked[: len(near)], near) < ACROSS
    across[:, 0] = False
    first = np.take_along_axis(near, np.argsort(across, axis=1, kind="stable"), axis=1)
    return np.take_along_axis(first, np.arange(near.shape[1]) % (~across).sum(1)[:, None], axis=1)


@dataclass(eq=False, repr=False)
class Tangent(BaseEstimator):
    """Borrow directions from the background, and let a judge choose among the results.

    A candidate is a seed, moved part of the way towards rare rows near it, plus the difference
    between two rare rows near it and the difference between two background rows near it.

    Fitting makes a bounded pool of candidates that the judge accepts, preferring those in places
    that the class does not cover yet. A new row is one of its seed's, plus one more borrowed
    difference, so the judge's cost does not grow with the output.

    Parameters
    ----------
    spread : float, default=1.0
        Multiplies every borrowed difference.
    n_candidates : int, default=8
        The most tries for an accepted row, and the most accepted rivals for a place in the pool.
        With 1 nothing is chosen.
    swap_noise : bool, default=True
        In a table with much noise, as in a spectrum's channels, make rows from the rare rows'
        signal and the background's noise. Switch it off if the class shows only in three or more
        columns taken together, which would pass for noise.
    """

    spread: float = 1.0
    n_candidates: int = 8
    swap_noise: bool = True

    def fit(self, data: ManifoldData) -> Self:
        check_sizes(spread=self.spread)
        check_counts(n_candidates=self.n_candidates)
        n, p = data.rare.shape
        rng = stream(data.seed, 0)
        raw = np.vstack([data.rare, data.background], dtype=np.float32)
        # A new row has its seed's categories, so what they settle is the seed's too.
        offsets = category_offsets(raw, data.context)
        raw -= offsets
        noise = Noise.of(raw, n, data.context) if self.swap_noise else None
        real = raw if noise is None else raw - noise.cells
        marked = data.with_context(real, slice(None))
        judge = KernelRidge.of_sample(marked, n, rng)
        weights = judge.weights[:p]
        self.near_background_ = n + data.background_neighbors(BACKGROUND_NEIGHBORS, real * weights)

        self.depth_ = _pool_depth(data)
        size = n * self.depth_
        settings = Settings.of(data, self.spread)
        # The more often a judged row is reused, the more of its spread is left to the draw.
        late = min(0.07 * max(data.n_wanted / size, 1) ** 0.5, 0.7)
        self.late_tangents_ = settings.borrowed * late, settings.borrowed * max(late, 0.6)
        near_rare = data.rare_neighbors(settings.n_rare_neighbors, real[:n] * weights)
        candidates = Candidates(
            data,
            real,
            _reachable(near_rare, marked, judge),
            self.near_background_,
            judge,
            replace(settings, borrowed=settings.borrowed * (1 - late**2) ** 0.5),
        )
        pool, self.parents_ = self._pool(candidates, marked, size)
        pool += offsets[self.parents_[:, 0]]
        self.rows_ = np.vstack([raw, pool if noise is None else noise.added_to(pool, rng)])
        # A lone rare row is its own neighbour, but not its own partner.
        self.parents_[:, 1:][self.parents_[:, 1:] == self.parents_[:, :1]] = -1
        return self

    def _pool(self, candidates: Candidates, marked: Floats, size: int) -> tuple[Floats, Indices]:
        """Make the judged rows and their parents, one layer of seeds after another."""
        data = candidates.data
        n, p = data.rare.shape
        # Rivals for each place pay only while the pool is small and is drawn from about once.
        affordable = 2**19 // (size * max(p, 256)) if data.n_wanted <= 2 * size else 1
        n_rivals = int(np.clip(affordable, 1, self.n_candidates))
        tries = min(self.n_candidates, max(2**15 // (size * n_rivals), 2))
        seeds = np.arange(size * n_rivals) % n

        def judged(block: slice) -> tuple[Floats, Indices, Floats]:
            return candidates.best(seeds[block], tries, stream(data.seed, 1, block.start))

        parts = thread_map(judged, blocks(len(seeds), max(p, 512)), data.n_jobs)
        rows, parents, scores = map(np.concatenate, zip(*parts, strict=True))
        if n_rivals == 1:
            return rows, parents
        shape = (self.depth_, n_rivals, n)
        rivals = data.with_context(candidates.inside(rows), seeds).reshape(*shape, -1)
        background = marked[n:] if candidates.settings.seeks_border else None
        winners = fill_gaps(rivals, scores.reshape(shape), marked[:n], background)
        chosen = np.take_along_axis(
            np.arange(len(seeds)).reshape(shape), winners[:, None], 1
        ).ravel()
        return rows[chosen], parents[chosen]

    def draw(self, seeds: Indices, rng: np.random.Generator) -> tuple[Floats, Indices]:
        n, m = len(self.near_background_), len(seeds)
        # Seeds come in turn, so each lap through them takes the next layer of the pool.
        layers = (rng.integers(self.depth_) + np.arange(m // n + 1)) % self.depth_
        judged = seeds + (n * layers).repeat(n)[:m]
        chosen, weights = np.empty((m, 3), np.int32), np.ones((m, 3), np.float32)
        chosen[:, 0] = judged + (len(self.rows_) - len(self.parents_))
        chosen[:, 1], chosen[:, 2] = two_of(self.near_background_, seeds, rng)
        weights[:, 1] = rng.random(m, np.float32) + 0.5
        # Rows past the size of the pool repeat its rows, so they stray further.
        for rows, size in zip(
            np.split(weights, [len(self.parents_)]), self.late_tangents_, strict=True
        ):
            rows[:, 1] *= size / 2**0.5
        weights[:, 2] = -weights[:, 1]
        return combine(self.rows_, chosen, weights), self.parents_.take(judged, axis=0)
