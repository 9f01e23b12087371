"""Algorithm 2 of Bellinger's thesis: Gaussian noise along the principal components."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from manifill._utils.linalg import principal_axes
from manifill._utils.types import Floats, Indices
from manifill._utils.validation import check_choice, check_counts, check_sizes
from manifill.manifolds._base import ManifoldData

_SHARE = 0.6


@dataclass(eq=False, repr=False)
class PCA(BaseEstimator):
    """Add Gaussian noise to a seed along the rare class's principal components.

    ``new = seed + sum_i N(0, s_i / beta) * axis_i``, so the seed keeps its own noise.

    Parameters
    ----------
    beta : float, default=1.0
        Divides the spread.
    spread : {"deviation", "printed"}, default="deviation"
        "deviation" makes ``s_i`` 0.6 of the component's standard deviation. "printed" is the
        thesis's rule: ``s_i`` is the eigenvalue over the largest one, in the columns' units.
    n_components : int or None, default=64
        The most components to use; None is all.
    """

    beta: float = 1.0
    _: KW_ONLY
    spread: str = "deviation"
    n_components: int | None = 64

    def fit(self, data: ManifoldData) -> Self:
        check_choice("spread", self.spread, "deviation", "printed")
        check_counts(n_components=1 if self.n_components is None else self.n_components)
        check_sizes(beta=self.beta)
        if not self.beta:
            raise ValueError("beta must be above 0.")
        deviations, axes = principal_axes(data.rare, self.n_components)
        self.eigenvalues_ = deviations**2
        self.rare_ = data.rare
        if self.spread == "printed":
            sizes = self.eigenvalues_ / (self.eigenvalues_[0] or 1)
        else:
            sizes = _SHARE * deviations
        self.directions_ = (sizes / self.beta)[:, None] * axes
        return self

    def draw(self, seeds: Indices, rng: np.random.Generator) -> tuple[Floats, Indices]:
        noise = rng.standard_normal((len(seeds), len(self.directions_)))
        return self.rare_[seeds] + noise @ self.directions_, seeds[:, None]
