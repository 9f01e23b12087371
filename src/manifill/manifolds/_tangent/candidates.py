"""Candidate rows for the default manifold, and the judge's choice among them."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from manifill._utils.kernel_ridge import KernelRidge
from manifill._utils.types import Floats, Indices
from manifill.manifolds._base import ManifoldData, combine, pick
from manifill.manifolds._tangent.settings import Settings

PARTNERS = 7
STEP = 0.4


@cache
def _pairs(k: int) -> tuple[Indices, ...]:
    return np.nonzero(~np.eye(k, dtype=bool) if k > 1 else [[True]])


def two_of(table: Indices, seeds: Indices, rng: np.random.Generator) -> tuple[Indices, Indices]:
    """Choose two different entries from each seed's row of ``table``, if it has two."""
    k = table.shape[1]
    pairs = _pairs(k)
    pair, start = rng.integers(len(pairs[0]), size=len(seeds)), seeds * k
    return table.take(start + pairs[0].take(pair)), table.take(start + pairs[1].take(pair))


@dataclass(frozen=True)
class Candidates:
    """Proposes rows around seeds, and keeps the first that the judge accepts.

    Attributes
    ----------
    real : the rare rows and then the background rows.
    near_rare, near_background : each rare row's neighbours, as positions in ``real``.
    """

    data: ManifoldData
    real: Floats
    near_rare: Indices
    near_background: Indices
    judge: KernelRidge
    settings: Settings

    @cached_property
    def _range(self) -> tuple[Floats, Floats]:
        return self.real.min(axis=0), self.real.max(axis=0)

    def best(
        self, seeds: Indices, tries: int, rng: np.random.Generator
    ) -> tuple[Floats, Indices, Floats]:
        """Try each seed until a row is accepted, or keep its best: rows, parents and scores."""
        rows, parents = self._propose(seeds, rng)
        scores = self._score(rows, seeds)
        # The tries come in two further batches, since each batch has a fixed cost.
        for n_tries in filter(None, ((tries - 1) // 2, tries // 2)):
            if not len(rejected := np.flatnonzero(scores < self.settings.enough)):
                break
            again = seeds[rejected].repeat(n_tries)
            more_rows, more_parents = self._propose(again, rng)
            more_scores = self._score(more_rows, again)
            best = more_scores.reshape(-1, n_tries).argmax(axis=1) + np.arange(
                0, len(again), n_tries
            )
            better = more_scores[best] > scores[rejected]
            places, best = rejected[better], best[better]
            rows[places], parents[places] = more_rows[best], more_parents[best]
            scores[places] = more_scores[best]
        return rows, parents, scores

    def inside(self, rows: Floats) -> Floats:
        """Clip rows to the real ones' range, as the table will."""
        return np.minimum(np.maximum(rows, self._range[0]), self._range[1])

    def _score(self, rows: Floats, seeds: Indices) -> Floats:
        scores = self.judge(self.data.with_context(self.inside(rows), seeds))
        return np.minimum(scores, self.settings.enough)

    def _propose(self, seeds: Indices, rng: np.random.Generator) -> tuple[Floats, Indices]:
        partners = pick(self.near_rare[:, :PARTNERS], seeds, rng)
        chosen = np.column_stack(
            [
                seeds,
                partners,
                *two_of(self.near_rare, seeds, rng),
                *two_of(self.near_background, seeds, rng),
            ]
        )
        weights = np.empty(chosen.shape, np.float32)
        pull = self.settings.pull
        weights[:, 1] = STEP * (1 - pull) * rng.random(len(seeds))
        weights[:, 0] = 1 - pull - weights[:, 1]
        rare, borrowed = self.settings.rare / 2**0.5, self.settings.borrowed / 2**0.5
        weights[:, 2:] = pull / 2 + rare, pull / 2 - rare, borrowed, -borrowed
        return combine(self.real, chosen, weights), chosen[:, :4]
