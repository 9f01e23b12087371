"""The default manifold: rare rows, varied as the background around them varies."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from manifill._typing import Floats, Indices
from manifill.manifolds.base import ManifoldData, combine
from manifill.manifolds.candidates import Candidates, two_of
from manifill.manifolds.coverage import fill_gaps
from manifill.manifolds.judge import Judge
from manifill.parallel import blocks, thread_map
from manifill.randomness import at_most, stream
from manifill.settings import check_counts, check_sizes

RARE_NEIGHBORS = 24
BACKGROUND_NEIGHBORS = 14
TANGENT = 0.6
# The settings suit a class of up to this many rows. A larger one needs less invented.
FEW_ROWS = 25
# The judge's score halfway between two rare rows that have the majority between them.
ACROSS = -0.6
JUDGE_ROWS = (128, 256)


def _pool_depth(data: ManifoldData) -> int:
    """How many judged rows each seed gets: all that it needs, within a fixed budget."""
    n, p = data.rare.shape
    budget = np.clip(2**15 // p, 256, 1024)
    return int(np.clip(-(-data.n_wanted // n), max(128 // n, 1), -(-budget // n)))


def _enough(data: ManifoldData) -> float:
    """The score at which the judge accepts a row.

    Rows near the border help a small class against one majority. They hurt a large class, other
    rare classes, and a table whose categories outnumber its numbers.
    """
    n, p = data.rare.shape
    n_marks = 0 if data.context is None else data.context.shape[1]
    caution = 0.4 if data.n_classes > 2 or n_marks > p else 0
    return float(min(0.15 + 0.2 * np.log(n / FEW_ROWS), 0.55)) + caution


def _reachable(near: Indices, marked: Floats, judge: Judge) -> Indices:
    """Replace neighbours that lie across the majority with nearer ones, in a small class."""
    if len(near) > 2 * FEW_ROWS:
        return near
    halfway = (marked[: len(near), None] + marked[near]) / 2
    across = judge(halfway.reshape(near.size, -1)).reshape(near.shape) < ACROSS
    across[:, 0] = False
    first = np.take_along_axis(near, np.argsort(across, axis=1, kind="stable"), axis=1)
    return np.take_along_axis(first, np.arange(near.shape[1]) % (~across).sum(1)[:, None], axis=1)


class Tangent(BaseEstimator):
    """Borrow directions from the background, and let a judge choose among the results.

    For a seed ``x``, a candidate is ``x + t (u - x) + 0.6 (v - w + a - b) / sqrt 2``, where ``u``,
    ``v`` and ``w`` are rare rows near x, ``a`` and ``b`` are background rows near x, and ``t`` is
    uniform up to 0.4.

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
    """

    def __init__(self, spread: float = 1.0, n_candidates: int = 8) -> None:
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
        spread = TANGENT * self.spread * min(FEW_ROWS / n, 1) ** 0.1
        # The more often a judged row is reused, the more of its spread is left to the draw.
        late = min(0.07 * max(data.n_wanted / size, 1) ** 0.5, 0.7)
        self.late_tangents_ = spread * late, spread * max(late, 0.6)
        candidates = Candidates(
            data,
            real,
            _reachable(data.rare_neighbors(RARE_NEIGHBORS, real[:n] * weights), marked, judge),
            self.near_background_,
            judge,
            tangent=spread * (1 - late**2) ** 0.5,
            rare_tangent=spread,
            enough=_enough(data),
        )
        pool, self.parents_ = self._pool(candidates, marked, size)
        self.rows_ = np.vstack([real, pool])
        # A lone rare row is its own neighbour, but not its own partner.
        self.parents_[:, 1:][self.parents_[:, 1:] == self.parents_[:, :1]] = -1
        return self

    def _pool(self, candidates: Candidates, marked: Floats, size: int) -> tuple[Floats, Indices]:
        """Make the judged rows and their parents, one layer of seeds after another."""
        data = candidates.data
        n, p = data.rare.shape
        # Rivals for each place pay only while the pool is small and is drawn from about once.
        # With other rare classes, the gaps that they would fill are those classes' places.
        fills_gaps = data.n_wanted <= 2 * size and data.n_classes == 2
        affordable = 2**19 // (size * max(p, 256)) if fills_gaps else 1
        n_rivals = int(np.clip(affordable, 1, self.n_candidates))
        tries = min(self.n_candidates, 4 if n_rivals > 1 else max(2**15 // size, 2))
        seeds = np.arange(size * n_rivals) % n

        def judged(block: slice) -> tuple[Floats, Indices, Floats]:
            return candidates.best(seeds[block], tries, stream(data.seed, 1, block.start))

        parts = thread_map(judged, blocks(len(seeds), max(p, 512)), data.n_jobs)
        rows, parents, scores = map(np.concatenate, zip(*parts, strict=True))
        if n_rivals == 1:
            return rows, parents
        shape = (self.depth_, n_rivals, n)
        rivals = data.with_context(candidates.inside(rows), seeds).reshape(*shape, -1)
        winners = fill_gaps(rivals, scores.reshape(shape), marked[:n], marked[n:])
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
