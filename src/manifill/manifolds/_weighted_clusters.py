"""MWMOTE (Barua et al. 2014): weighted seeds near the border, partners in their cluster."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.base import BaseEstimator

from manifill._utils.neighbors import Distances, nearest
from manifill._utils.parallel import blocks
from manifill._utils.randomness import at_most
from manifill._utils.types import Floats, Indices, Mask
from manifill._utils.validation import check_counts, check_sizes
from manifill.manifolds._base import ManifoldData, interpolate

# Clustering takes time and memory with the square of this.
MOST_RARE = 2000


@dataclass(eq=False, repr=False)
class WeightedClusters(BaseEstimator):
    noise_neighbors: int
    border_neighbors: int
    informative_neighbors: int | None
    closeness_cutoff: float
    cluster_width: float

    def fit(self, data: ManifoldData) -> Self:
        n = len(data.rare)
        chosen = at_most(n, MOST_RARE, np.random.default_rng(data.seed))
        k3 = self.informative_neighbors or max(len(chosen) // 2, 1)
        check_counts(
            noise_neighbors=self.noise_neighbors,
            border_neighbors=self.border_neighbors,
            informative_neighbors=k3,
        )
        check_sizes(closeness_cutoff=self.closeness_cutoff, cluster_width=self.cluster_width)
        points = data.with_context(np.vstack([data.rare, data.background]), slice(None))
        rare, majority = points[chosen], points[n:]

        apart = (chosen, np.arange(len(points)))
        near = nearest(rare, points, self.noise_neighbors, apart=apart, n_jobs=data.n_jobs)
        supported = near.min(axis=1) < n
        supported |= not supported.any()
        border = nearest(rare[supported], majority, self.border_neighbors, n_jobs=data.n_jobs)
        self.seed_weights_ = np.zeros(n)
        self.seed_weights_[chosen] = self._weights(majority[np.unique(border)], rare, k3)

        self.clusters_ = np.zeros(n, int)
        self.clusters_[chosen] = self._clusters(rare, supported)
        self.members_ = np.argsort(self.clusters_, kind="stable")
        self.starts_ = np.concatenate([[0], np.bincount(self.clusters_).cumsum()])
        self.rare_ = data.rare
        return self

    def draw(self, seeds: Indices, rng: np.random.Generator) -> tuple[Floats, Indices]:
        clusters = self.clusters_[seeds]
        partners = self.members_[rng.integers(self.starts_[clusters], self.starts_[clusters + 1])]
        return interpolate(self.rare_, seeds, partners, rng)

    def _weights(self, border: Floats, rare: Floats, k3: int) -> Floats:
        """Sum ``C(b, x)^2 / sum C(b, .)`` over border rows b. The paper's CMAX cancels out."""
        distances, weights = Distances(rare, np.float64), np.zeros(len(rare))
        for block in blocks(len(border), len(rare)):
            lengths = distances(border[block])
            reach = np.partition(lengths, min(k3, len(rare)) - 1)[:, [min(k3, len(rare)) - 1]]
            closeness = np.minimum(rare.shape[1] / (lengths + 1e-12), self.closeness_cutoff + 1e-12)
            closeness *= lengths <= reach
            weights += (closeness**2 / closeness.sum(axis=1, keepdims=True)).sum(axis=0)
        return weights

    def _clusters(self, rare: Floats, supported: Mask) -> Indices:
        if supported.sum() < 2:
            return np.ones(len(rare), int)
        lengths = Distances(rare, np.float64)(rare)
        tree = linkage(squareform(lengths, checks=False), "average")
        np.fill_diagonal(lengths, np.inf)
        typical = lengths[np.ix_(supported, supported)].min(axis=1).mean()
        return fcluster(tree, self.cluster_width * typical, "distance")
