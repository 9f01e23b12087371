"""Methods that the papers compare against, and that no well-kept package offers."""

from manifill.baselines._aco import ACOSampling
from manifill.baselines._kernel_density import KernelDensitySampler
from manifill.baselines._mwmote import MWMOTE

__all__ = ["MWMOTE", "ACOSampling", "KernelDensitySampler"]
