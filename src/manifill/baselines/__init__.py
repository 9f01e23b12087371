"""Methods that the papers compare against, and that no well-kept package offers."""

from manifill.baselines.aco import ACOSampling
from manifill.baselines.kernel_density import KernelDensitySampler
from manifill.baselines.mwmote import MWMOTE

__all__ = ["MWMOTE", "ACOSampling", "KernelDensitySampler"]
