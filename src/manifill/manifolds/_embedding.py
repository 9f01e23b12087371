"""Any scikit-learn transformer as a manifold: step in its embedding, then map back."""

import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError

from manifill._utils.neighbors import nearest
from manifill._utils.randomness import at_most
from manifill._utils.types import Floats, Indices
from manifill._utils.validation import check_counts, check_sizes
from manifill.manifolds._base import ManifoldData, combine

MOST_EMBEDDED = 600
# A step's mean, as a share of the way to the neighbours' centre.
_TOWARDS = 0.3


def embed(transformer: Any, rows: Floats, seed: int) -> tuple[Any, Floats]:
    """Fit a copy of ``transformer`` to a bounded set of distinct rows, and place all rows.

    Its neighbourhood and dimension shrink to fit. Rows outside the set are placed between
    their nearest members. Under four distinct rows nothing is learnt: they are returned.
    """
    chosen = at_most(len(rows), MOST_EMBEDDED, np.random.default_rng(seed))
    _, first, copy_of = np.unique(rows[chosen], axis=0, return_index=True, return_inverse=True)
    if len(first) < 4:
        return None, rows
    members = rows[chosen[np.sort(first)]]
    fitted = clone(transformer)
    settings = fitted.get_params()
    ceilings = {"n_neighbors": len(members) - 1, "n_components": min(len(members) - 2, len(rows.T))}
    for name, ceiling in ceilings.items():
        if isinstance(settings.get(name), int):
            fitted.set_params(**{name: min(settings[name], ceiling)})
    if settings.get("random_state", 0) is None:
        fitted.set_params(random_state=seed)
    with warnings.catch_warnings():
        # Isomap joins the parts of a broken neighbour graph itself, with two warnings.
        warnings.filterwarnings("ignore", "The number of connected components|Changing the spars")
        coordinates = np.asarray(fitted.fit_transform(members), np.float64)
    placed: Floats = np.empty((len(rows), coordinates.shape[1]))
    if len(chosen) < len(rows):
        near = nearest(rows, members, 5)
        weights = np.column_stack([1 / (((rows - members[j]) ** 2).sum(1) + 1e-12) for j in near.T])
        placed = combine(coordinates, near, weights / weights.sum(axis=1, keepdims=True))
    placed[chosen] = coordinates[np.argsort(np.argsort(first))[copy_of.ravel()]]
    return fitted, placed


def comparable(embedded: Floats, rows: Floats) -> Floats:
    """Scale an embedding like its rows, for finding neighbours beside categories.

    A faint copy of the rows breaks ties, since a broken neighbour graph can collapse each
    of its parts to one point.
    """
    size = np.sqrt(rows.var(axis=0).sum() / (embedded.var(axis=0).sum() or 1))
    return np.hstack([embedded * size, 1e-5 * rows])


@dataclass(eq=False, repr=False)
class Embedding(BaseEstimator):
    """Take a random step from the seed in a transformer's embedding, and map it back.

    The step is a Gaussian mix of the offsets to the seed's nearest rows in the embedding.
    ``inverse_transform`` maps it back if there is one; otherwise the same mix is made of
    those rows themselves. Either way the step is added to the seed, which keeps its noise.

    Parameters
    ----------
    transformer : scikit-learn transformer
        Fitted on at most 600 rare rows.
    n_neighbors : int, default=10
        The rows whose offsets are mixed.
    spread : float, default=0.7
        The step's size, relative to a typical offset.
    """

    transformer: Any
    _: KW_ONLY
    n_neighbors: int = 10
    spread: float = 0.7

    def fit(self, data: ManifoldData) -> Self:
        check_counts(n_neighbors=self.n_neighbors)
        check_sizes(spread=self.spread)
        self.rare_ = data.rare
        self.transformer_, self.embedding_ = embed(self.transformer, data.rare, data.seed)
        points = comparable(self.embedding_, data.rare)
        self.neighbors_ = data.rare_neighbors(self.n_neighbors, points, np.float64)
        try:
            self.residuals_ = data.rare - self.transformer_.inverse_transform(self.embedding_)
        except (AttributeError, NotFittedError):
            self.residuals_ = None
        return self

    def draw(self, seeds: Indices, rng: np.random.Generator) -> tuple[Floats, Indices]:
        partners = self.neighbors_[seeds]
        k = partners.shape[1]
        mix = rng.normal(_TOWARDS / k, self.spread / np.sqrt(k), partners.shape)
        parents = np.column_stack([seeds, partners])
        mixed = combine(
            self.rare_ if self.residuals_ is None else self.embedding_,
            parents,
            np.column_stack([1 - mix.sum(axis=1), mix]),
        )
        if self.residuals_ is not None:
            mixed = self.transformer_.inverse_transform(mixed) + self.residuals_[seeds]
        return mixed, parents
