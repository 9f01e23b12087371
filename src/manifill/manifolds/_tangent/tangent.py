"""The default manifold: rare rows, varied as the rows around them vary."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from manifill._utils.dependence import explained_by_indicators
from manifill._utils.kernel_ridge import KernelRidge
from manifill._utils.randomness import first_accepted, stream
from manifill._utils.types import Floats, Indices
from manifill._utils.validation import check_counts, check_sizes
from manifill.manifolds._base import ManifoldData, combine, two_of
from manifill.manifolds._tangent.noise import Noise

_RARE_NEIGHBORS, _BACKGROUND_NEIGHBORS = 18, 10
_PULL, _OWN, _BORROWED = 0.25, 0.45, 0.5
_ENOUGH = 0.1
_POOL_CELLS = 2**15


@dataclass(eq=False, repr=False)
class Tangent(BaseEstimator):
    """Step along differences between nearby rows, which lie in the manifold's tangent plane.

    For a seed ``x``, with rare rows ``v, w`` and background rows ``a, b`` near it::

        x + 0.25 ((v + w) / 2 - x) + spread (0.45 (v - w) + 0.5 (a - b))

    Fitting makes a bounded pool of such candidates, and a kernel ridge rejects those that look like
    the background. A new row is one of its seed's, with part of ``a - b`` drawn afresh.

    Parameters
    ----------
    spread : float, default=1.0
        Multiplies both differences.
    n_candidates : int, default=8
        The most tries for an accepted candidate. With 1 nothing is rejected.
    swap_noise : bool, default=True
        In a table with much noise, as in a spectrum's channels, make rows from the rare rows'
        signal and the background's noise. Switch it off if the class shows only in three or more
        columns taken together, which would pass for noise.

    References
    ----------
    Bellinger, C. (2016). Beyond the Boundaries of SMOTE: A Framework for Manifold-based Synthetic
    Oversampling. PhD thesis, University of Ottawa. Borrowing directions is this project's own.
    """

    spread: float = 1.0
    n_candidates: int = 8
    swap_noise: bool = True

    def fit(self, data: ManifoldData) -> Self:
        check_sizes(spread=self.spread)
        check_counts(n_candidates=self.n_candidates)
        (n, p), rng = data.rare.shape, stream(data.seed, 0)
        real = np.vstack([data.rare, data.background], dtype=np.float32)
        # A new row has its seed's categories, so what they explain of a number is the seed's too.
        free = real if data.context is None else real - explained_by_indicators(data.context, real)
        noise = Noise.of(free, n) if self.swap_noise else None
        clean = free if noise is None else free - noise.cells
        self.near_background_ = n + data.background_neighbors(_BACKGROUND_NEIGHBORS, clean)

        size = min(max(data.n_wanted, 128), np.clip(_POOL_CELLS // p, 256, 1024))
        seeds = np.arange(-(-size // n) * n) % n
        # The more often a candidate is reused, the more of its spread is left to the draw.
        fresh = float(np.clip(0.2 * (data.n_wanted / len(seeds)) ** 0.5, 0.2, 0.7))
        self.fresh_ = self.spread * _BORROWED * fresh
        own, borrowed = self.spread * _OWN, self.spread * _BORROWED * (1 - fresh**2) ** 0.5
        weights = np.array([1 - _PULL, _PULL / 2 + own, _PULL / 2 - own, borrowed, -borrowed], "f4")
        terms = self._accepted_terms(data, clean, seeds, weights, rng)
        steps = combine(clean, terms, weights) - clean[seeds]
        # Rejection favours one side. Unless noise picks the side, the class's mean may follow it
        # by half a standard error.
        drift, slack = steps.mean(axis=0), (noise is None) * 0.5 * real[:n].std(axis=0) / n**0.5
        pool = (clean - free + real)[seeds] + steps - (drift - drift.clip(-slack, slack))
        self.rows_ = np.vstack([free, pool if noise is None else noise.added_to(pool, rng)])
        # A lone rare row is its own neighbour, but not its own partner.
        self.parents_ = np.where((terms == terms[:, :1]) & (np.arange(5) > 0), -1, terms)[:, :3]
        return self

    def _accepted_terms(
        self,
        data: ManifoldData,
        rows: Floats,
        seeds: Indices,
        weights: Floats,
        rng: np.random.Generator,
    ) -> Indices:
        """Choose ``x, v, w, a, b`` for each seed, as positions in ``rows``."""
        n, low, high = len(data.rare), rows.min(axis=0), rows.max(axis=0)
        near_rare = data.rare_neighbors(_RARE_NEIGHBORS, rows[:n])
        discriminator = KernelRidge.of_sample(data.with_context(rows, slice(None)), n, rng)

        def propose(places: Indices) -> tuple[Indices, Floats]:
            x = seeds[places]
            pairs = (two_of(near, x, rng) for near in (near_rare, self.near_background_))
            terms = np.column_stack([x, *pairs])
            candidates = combine(rows, terms, weights).clip(low, high)
            return terms, discriminator(data.with_context(candidates, x))

        tries = min(self.n_candidates, max(2**14 // len(seeds), 2))
        return first_accepted(propose, len(seeds), _ENOUGH, tries)

    def draw(self, seeds: Indices, rng: np.random.Generator) -> tuple[Floats, Indices]:
        n, n_pooled = len(self.near_background_), len(self.parents_)
        # Seeds come in turn, so each lap through them takes their next candidates.
        laps = rng.integers(n_pooled) + np.arange(len(seeds)) // n
        chosen = seeds + n * (laps % (n_pooled // n))
        pair = two_of(self.near_background_, seeds, rng)
        size = self.fresh_ * (0.5 + rng.random(len(seeds), np.float32))
        terms = np.column_stack([chosen + (len(self.rows_) - n_pooled), pair])
        weights = np.column_stack([np.ones_like(size), size, -size])
        return combine(self.rows_, terms, weights), self.parents_.take(chosen, axis=0)
