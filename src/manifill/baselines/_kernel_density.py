"""Kernel density oversampling (Gao et al. 2012)."""

from manifill._rules import Bounds
from manifill._schema import Overrides
from manifill._utils.types import Seed
from manifill.manifolds import Manifold
from manifill.manifolds._kernel_density import KernelDensity
from manifill.samplers import Oversampler
from manifill.samplers._strategy import Strategy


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

    bandwidth: float | None
    covariance: str

    def __init__(
        self,
        *,
        bandwidth: float | None = None,
        covariance: str = "full",
        sampling_strategy: Strategy = "auto",
        columns: Overrides = None,
        bounds: Bounds = "observed",
        scale: bool = True,
        snap: bool = True,
        random_state: Seed = None,
        n_jobs: int | None = -1,
        verbose: bool = False,
    ) -> None:
        self._store(locals())

    def _manifold(self) -> Manifold:
        return KernelDensity(self.bandwidth, self.covariance)
