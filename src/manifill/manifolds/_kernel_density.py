"""Kernel density oversampling (Gao et al. 2012): equations 2.2 to 2.6 of the thesis."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from manifill._utils.linalg import principal_axes
from manifill._utils.types import Floats, Indices
from manifill._utils.validation import check_choice, check_sizes
from manifill.manifolds._base import ManifoldData

_MOST_AXES = 128


@dataclass(eq=False, repr=False)
class KernelDensity(BaseEstimator):
    """Draw from a Gaussian centred on the seed, of covariance ``bandwidth**2 * S``."""

    bandwidth: float | None = None
    covariance: str = "full"

    def fit(self, data: ManifoldData) -> Self:
        check_choice("covariance", self.covariance, "full", "identity")
        n, p = data.rare.shape
        silverman = (4 / ((p + 2) * n)) ** (1 / (p + 4))
        self.bandwidth_ = silverman if self.bandwidth is None else self.bandwidth
        check_sizes(bandwidth=self.bandwidth_)
        self.rare_ = data.rare
        if self.covariance == "full":
            # Any square root of S gives Cholesky's distribution; this one exists if S is singular.
            deviations, axes = principal_axes(data.rare, _MOST_AXES)
            self.root_ = deviations[:, None] * axes
        return self

    def draw(self, seeds: Indices, rng: np.random.Generator) -> tuple[Floats, Indices]:
        if self.covariance == "full":
            noise = rng.standard_normal((len(seeds), len(self.root_))) @ self.root_
        else:
            noise = rng.standard_normal((len(seeds), self.rare_.shape[1]))
        return self.rare_[seeds] + self.bandwidth_ * noise, seeds[:, None]
