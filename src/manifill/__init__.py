"""New rows for a rare class, drawn along the data's manifold."""

from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from manifill import baselines, dask, datasets, evaluation, manifolds, models, samplers, spark  # noqa: F401
    from manifill.evaluation import compare, conformance
    from manifill.models import OversampledClassifier, load, save
    from manifill.samplers import MDOTE, ManifoldSampler

__version__ = "0.2.0"
__all__ = [
    "MDOTE",
    "ManifoldSampler",
    "OversampledClassifier",
    "baselines",
    "compare",
    "conformance",
    "datasets",
    "load",
    "manifolds",
    "save",
]

# Exports load on first use, because importing scikit-learn takes a second or more.
_HOMES = {
    "MDOTE": "samplers",
    "ManifoldSampler": "samplers",
    "OversampledClassifier": "models",
    "compare": "evaluation",
    "conformance": "evaluation",
    "load": "models",
    "save": "models",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"manifill.{_HOMES[name]}"), name)
    if name in _submodules():
        return import_module(f"manifill.{name}")
    raise AttributeError(f"module 'manifill' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*__all__, *_submodules()})


def _submodules() -> list[str]:
    return [module.name for module in iter_modules(__path__) if not module.name.startswith("_")]
