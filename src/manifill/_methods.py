"""Every sampler, by the name that ``compare`` and the command line know it by."""

from collections.abc import Callable
from functools import partial
from typing import Any

from manifill._utils.messages import unknown
from manifill.baselines import MWMOTE, ACOSampling, KernelDensitySampler
from manifill.samplers import MDOTE, ManifoldSampler
from manifill.samplers._manifold_sampler import MANIFOLDS

METHODS: dict[str, Callable[..., Any]] = {
    **{name: partial(ManifoldSampler, name) for name in MANIFOLDS},
    "mdote": MDOTE,
    "mdote-undersample": partial(MDOTE, undersample=True),
    "mwmote": MWMOTE,
    "kernel-density": KernelDensitySampler,
    "aco": ACOSampling,
}


def make_sampler(name: str, **settings: Any) -> Any:
    if (key := name.lower()) not in METHODS:
        raise unknown("method", name, METHODS)
    return METHODS[key](**settings)
