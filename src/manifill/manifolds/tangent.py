"""The default manifold: rare rows, varied as the background around them varies."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from manifill._typing import Floats, Indices
from manifill.manifolds.base import ManifoldData, at_most, combine, pick
from manifill.manifolds.judge import Judge
from manifill.manifolds.settings import check_counts, check_sizes
from manifill.parallel import blocks, thread_map
from manifill.randomness import stream

P = dict(
    step=0.5,
    pull=0.18,
    tb=1.0,
    tr=0.45,
    sm=0.55,
    sk=1.0,
    cap=0.15,
    ridge=0.8,
    kb=14,
    k=7,
    wide=24,
    loose=0.15,
    maxloose=0.7,
    gam=0.0,
    hard=0.0,
    jr=128,
    jb=256,
    capn=0.0,
    gs=0.0,
    gr=0.0,
)


class Tangent(BaseEstimator):
    def __init__(self, spread: float = 1.0, n_candidates: int = 6) -> None:
        self.spread = spread
        self.n_candidates = n_candidates

    def fit(self, data: ManifoldData) -> Self:
        n, p = data.rare.shape
        rng = stream(data.seed, 0)
        real = np.vstack([data.rare, data.background], dtype=np.float32)
        marked = data.with_context(real, slice(None))
        judge = Judge(
            marked[at_most(n, P["jr"], rng)],
            marked[n + at_most(len(data.background), P["jb"], rng)],
            P["ridge"],
        )
        w = judge.weights[:p]
        near = data.rare_neighbors(P["wide"], real[:n] * w)
        self.around_ = n + data.background_neighbors(P["kb"], w)
        self.depth_ = int(
            np.clip(
                -(-data.n_wanted // n),
                max(64 // n, 1),
                max(np.clip(2**16 // p, 256, 2048) // n + 1, 1),
            )
        )
        size = n * self.depth_
        nc = int(np.clip(2**15 // size, min(2, self.n_candidates), self.n_candidates))
        few = min(25 / n, 1)
        spread = self.spread * few ** P["gam"]
        loose = min(P["loose"] * max(data.n_wanted / size, 1) ** 0.5, P["maxloose"])
        self.loose_ = loose * spread * P["tb"]
        centres = combine(real, near, np.full(near.shape, 1 / near.shape[1], np.float32))
        source = np.vstack([real, centres])

        def make(block):
            rng = stream(data.seed, 1, block.start)
            seeds = (np.arange(block.start, block.stop) % n).repeat(nc)
            m = len(seeds)
            chosen = np.column_stack(
                [
                    seeds,
                    pick(near[:, : P["k"]], seeds, rng),
                    pick(near, seeds, rng),
                    pick(near, seeds, rng),
                    pick(self.around_, seeds, rng),
                    pick(self.around_, seeds, rng),
                    len(real) + seeds,
                ]
            )
            t = P["step"] * rng.random(m)
            weights = np.empty((m, 7), np.float32)
            pull = P["pull"] * few ** P["gr"]
            weights[:, 0], weights[:, 1] = (1 - t) * (1 - pull), t * (1 - pull)
            a, b = P["tr"] * spread / 2**0.5, P["tb"] * spread * (1 - loose**2) ** 0.5 / 2**0.5
            weights[:, 2:] = a, -a, b, -b, pull
            rows = combine(source, chosen, weights)
            if P["hard"]:
                share = (rng.random((m, p), np.float32) < P["hard"] * few ** P["gs"]).astype("f4")
            else:
                share = (
                    real[rng.integers(len(real), size=m)] - real[rng.integers(len(real), size=m)]
                )
                share *= P["sk"] / 2**0.5
                share -= P["sm"] * P["sk"]
                share.clip(0, 1, out=share)
                share *= few ** P["gs"]
            rows += share * (real[pick(self.around_, seeds, rng)] - rows)
            scores = np.minimum(
                judge(data.with_context(rows.clip(lo, hi), seeds)), P["cap"] + P["capn"] * (1 - few)
            )
            best = scores.reshape(-1, nc).argmax(axis=1) + np.arange(0, m, nc)
            return rows[best], chosen[best, :4]

        lo, hi = real.min(0), real.max(0)
        pool, parents = zip(*thread_map(make, blocks(size, nc * max(p, 128)), data.n_jobs))
        self.rows_ = np.vstack([real, *pool])
        self.parents_ = np.vstack(parents)
        self.n_real_ = len(real)
        return self

    def draw(self, seeds: Indices, rng: np.random.Generator) -> tuple[Floats, Indices]:
        n = len(self.around_)
        judged = seeds + n * (
            (rng.integers(self.depth_) + np.arange(len(seeds)) // n) % self.depth_
        )
        chosen = np.column_stack(
            [judged + self.n_real_, pick(self.around_, seeds, rng), pick(self.around_, seeds, rng)]
        )
        t = (rng.random(len(seeds), np.float32) + 0.5) * (self.loose_ / 2**0.5)
        return combine(
            self.rows_, chosen, np.column_stack([np.ones_like(t), t, -t])
        ), self.parents_[judged]
