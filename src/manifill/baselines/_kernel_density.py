"""Kernel density oversampling (Gao et al. 2012)."""

from dataclasses import dataclass

from manifill.manifolds import Manifold
from manifill.manifolds._kernel_density import KernelDensity
from manifill.samplers import Oversampler


@dataclass(eq=False, repr=False, kw_only=True)
class KernelDensitySampler(Oversampler):
    """Draw from a Gaussian around each seed, of covariance ``bandwidth**2 * S``.

    The other parameters, and the attributes, are those of every `Oversampler`.

    Parameters
    ----------
    bandwidth : float, optional
        Silverman's rule by default.
    covariance : {"full", "identity"}, default="full"
        S is the rare class's covariance, up to its 128 leading axes, or the identity.
    """

    bandwidth: float | None = None
    covariance: str = "full"

    def _manifold(self) -> Manifold:
        return KernelDensity(self.bandwidth, self.covariance)
