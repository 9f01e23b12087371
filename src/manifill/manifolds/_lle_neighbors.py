"""Steps 2 to 7 of MDOTE: interpolate between rare rows that are neighbours under LLE."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.manifold import LocallyLinearEmbedding
from sklearn.svm import SVC

from manifill._utils.randomness import at_most
from manifill._utils.types import Floats, Indices
from manifill._utils.validation import check_choice, check_counts
from manifill.manifolds._base import ManifoldData, interpolate, pick
from manifill.manifolds._embedding import MOST_EMBEDDED, comparable, embed

Grid = Mapping[str, Sequence[int]]
_FOLDS = 3


def _lle(data: ManifoldData, n_neighbors: int, n_components: int) -> Floats:
    """Embed the rare rows together with as much background as the bound leaves room for."""
    room = max(MOST_EMBEDDED - len(data.rare), min(len(data.rare), len(data.background)))
    background = data.background[
        at_most(len(data.background), room, np.random.default_rng(data.seed))
    ]
    lle = LocallyLinearEmbedding(
        n_neighbors=n_neighbors, n_components=n_components, eigen_solver="dense"
    )
    return embed(lle, np.vstack([data.rare, background]), data.seed)[1][: len(data.rare)]


@dataclass(eq=False, repr=False)
class LLENeighbors(BaseEstimator):
    """``new = x1 + U(0, 1) * (x2 - x1)``, for x2 among x1's nearest rare rows under LLE."""

    lle_neighbors: int
    n_components: int
    n_partners: int
    grid: Grid | None = None

    def fit(self, data: ManifoldData) -> Self:
        check_counts(n_partners=self.n_partners)
        grid = {"lle_neighbors": [self.lle_neighbors], "n_components": [self.n_components]}
        for name, values in (self.grid or {}).items():
            check_choice("grid entry", name, *grid)
            grid[name] = list(values) or grid[name]
        settings = list(product(*grid.values()))
        for lle_neighbors, n_components in settings:
            check_counts(lle_neighbors=lle_neighbors, n_components=n_components)
        self.scores_ = {}
        if len(settings) > 1 and min(len(data.rare), len(data.background)) >= _FOLDS:
            self.scores_ = self._search(data, settings)
        best = max(settings, key=lambda setting: self.scores_.get(setting, 0))
        self.best_params_ = dict(zip(grid, best, strict=True))
        self.rare_ = data.rare
        self.neighbors_ = self._neighbors(data, _lle(data, *best))
        return self

    def draw(self, seeds: Indices, rng: np.random.Generator) -> tuple[Floats, Indices]:
        return interpolate(self.rare_, seeds, pick(self.neighbors_, seeds, rng), rng)

    def _neighbors(self, data: ManifoldData, embedded: Floats) -> Indices:
        return data.rare_neighbors(self.n_partners, comparable(embedded, data.rare), np.float64)

    def _search(
        self, data: ManifoldData, settings: list[tuple[int, ...]]
    ) -> dict[tuple[int, ...], float]:
        """Cross-validate each setting by an RBF SVM's balanced accuracy on real rows."""
        rng = np.random.default_rng(data.seed)
        rare, background = (
            rng.permutation(rows)[:MOST_EMBEDDED] for rows in (data.rare, data.background)
        )
        scores = dict.fromkeys(settings, 0.0)
        for fold in range(_FOLDS):
            held = slice(fold, None, _FOLDS)
            part = ManifoldData(
                np.delete(rare, held, 0), np.delete(background, held, 0), seed=data.seed
            )
            # LLE's coordinates are nested, so the widest embedding serves every dimension.
            widest = max(n_components for _, n_components in settings)
            embeddings = {k: _lle(part, k, widest) for k in {k for k, _ in settings}}
            seeds = np.arange(max(len(part.background) - len(part.rare), 1)) % len(part.rare)
            labels = np.repeat([0, 1], [len(part.background), len(part.rare) + len(seeds)])
            for k, n_components in settings:
                neighbors = self._neighbors(part, embeddings[k][:, :n_components])
                same = np.random.default_rng(data.seed)
                new, _ = interpolate(part.rare, seeds, pick(neighbors, seeds, same), same)
                svm = SVC().fit(np.vstack([part.background, part.rare, new]), labels)
                recalls = svm.predict(rare[held]).mean() + 1 - svm.predict(background[held]).mean()
                scores[k, n_components] += recalls / 2 / _FOLDS
        return scores
