"""The default manifold: rare rows, varied as the background around them varies."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from manifill._typing import Floats, Indices
from manifill.manifolds.base import ManifoldData, at_most, combine
from manifill.manifolds.candidates import RARE_TANGENT, Candidates, two_of
from manifill.manifolds.judge import Judge
from manifill.manifolds.settings import check_counts, check_sizes
from manifill.parallel import blocks, thread_map
from manifill.randomness import stream

RARE_NEIGHBORS = 24
BACKGROUND_NEIGHBORS = 14
TANGENT = 0.9
# The settings suit a class of up to this many rows. A larger one needs less invented.
FEW_ROWS = 25
JUDGE_ROWS = (128, 256)


def _pool_depth(data: ManifoldData) -> int:
    """How many judged rows each seed gets: all that it needs, within a fixed budget."""
    n, p = data.rare.shape
    budget = np.clip(2**15 // p, 256, 1024)
    return int(np.clip(-(-data.n_wanted // n), max(128 // n, 1), -(-budget // n)))


class Tangent(BaseEstimator):
    """Borrow directions from the background, and let a judge choose among the results.

    For a seed ``x``, a candidate is ``x + t (u - x)``, drawn a little towards the mean of x's rare
    neighbours, plus ``(a - b) / sqrt 2`` for two background rows near x, plus a smaller difference
    of two rare rows. Some of its columns then move towards a background row.

    Fitting makes a bounded pool of candidates that the judge accepts. A new row is one of its
    seed's, plus one more borrowed difference, so the judge's cost does not grow with the output.

    Parameters
    ----------
    spread : float, default=1.0
        Multiplies every borrowed difference.
    n_candidates : int, default=6
        The most tries for each row of the pool. With 1 the judge has no say.
    """

    def __init__(self, spread: float = 1.0, n_candidates: int = 6) -> None:
        self.spread = spread
        self.n_candidates = n_candidates

    def fit(self, data: ManifoldData) -> Self:
        check_sizes(spread=self.spread)
        check_counts(n_candidates=self.n_candidates)
        n, p = data.rare.shape
        rng = stream(data.seed, 0)
        real = np.vstack([data.rare, data.background], dtype=np.float32)
        marked = data.with_context(real, slice(None))
        sides = zip((marked[:n], marked[n:]), JUDGE_ROWS, strict=True)
        judge = Judge(*(rows[at_most(len(rows), most, rng)] for rows, most in sides))
        weights = judge.weights[:p]
        self.near_background_ = n + data.background_neighbors(BACKGROUND_NEIGHBORS, real * weights)

        self.depth_ = _pool_depth(data)
        size = n * self.depth_
        scarcity = min(FEW_ROWS / n, 1)
        spread = self.spread * scarcity**0.1
        # The more often a judged row is reused, the more of its spread is left to the draw.
        late = min(0.15 * max(data.n_wanted / size, 1) ** 0.5, 0.7)
        self.late_tangent_ = TANGENT * spread * late
        candidates = Candidates(
            data,
            real,
            data.rare_neighbors(RARE_NEIGHBORS, real[:n] * weights),
            self.near_background_,
            judge,
            tangent=TANGENT * spread * (1 - late**2) ** 0.5,
            rare_tangent=RARE_TANGENT * spread,
            blend=scarcity * min(self.spread, 1),
            enough=min(0.15 + 0.2 * np.log(n / FEW_ROWS), 0.55),
        )
        tries = int(np.clip(2**15 // size, min(self.n_candidates, 2), self.n_candidates))

        def judged(block: slice) -> tuple[Floats, Indices]:
            seeds = np.arange(block.start, block.stop) % n
            return candidates.best(seeds, tries, stream(data.seed, 1, block.start))

        pool = thread_map(judged, blocks(size, max(p, 512)), data.n_jobs)
        self.rows_ = np.vstack([real, *(rows for rows, _ in pool)])
        self.parents_ = np.vstack([parents for _, parents in pool])
        # A lone rare row is its own neighbour, but not its own partner.
        self.parents_[:, 1:][self.parents_[:, 1:] == self.parents_[:, :1]] = -1
        return self

    def draw(self, seeds: Indices, rng: np.random.Generator) -> tuple[Floats, Indices]:
        n, m = len(self.near_background_), len(seeds)
        # Seeds come in turn, so each lap through them takes the next layer of the pool.
        layers = (rng.integers(self.depth_) + np.arange(m // n + 1)) % self.depth_
        judged = seeds + (n * layers).repeat(n)[:m]
        chosen, weights = np.empty((m, 3), np.int32), np.ones((m, 3), np.float32)
        chosen[:, 0] = judged + (len(self.rows_) - len(self.parents_))
        chosen[:, 1], chosen[:, 2] = two_of(self.near_background_, seeds, rng)
        weights[:, 1] = (rng.random(m, np.float32) + 0.5) * (self.late_tangent_ / 2**0.5)
        weights[:, 2] = -weights[:, 1]
        return combine(self.rows_, chosen, weights), self.parents_.take(judged, axis=0)
