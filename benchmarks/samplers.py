"""Every sampler in the lift benchmark, as a function from a split to standardised rows."""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE, SMOTENC
from protocol import Split

import manifill
from manifill import baselines

Rows = tuple[np.ndarray, np.ndarray]

OURS: dict[str, Callable[[], Any]] = {
    "manifill": manifill.ManifoldSampler,
    "manifill, no guide": lambda: manifill.ManifoldSampler(guide=None),
    **{
        name: lambda name=name: manifill.ManifoldSampler(name)
        for name in ("pca", "autoencoder", "kernel-pca", "lle", "isomap")
    },
    "mdote": manifill.MDOTE,
    "mwmote": baselines.MWMOTE,
    "kernel-density": baselines.KernelDensitySampler,
}


def _variant(name: str, **settings: Any) -> Callable[[np.ndarray, np.ndarray, int], Rows]:
    def resample(X: np.ndarray, y: np.ndarray, seed: int) -> Rows:
        import smote_variants

        logging.getLogger("smote_variants").setLevel(logging.ERROR)
        return getattr(smote_variants, name)(random_state=seed, **settings).sample(X, y)

    return resample


def _neighbors(y: np.ndarray) -> int:
    return min(5, np.bincount(y).min() - 1)


def _smote(X: np.ndarray, y: np.ndarray, seed: int) -> Rows:
    return SMOTE(k_neighbors=_neighbors(y), random_state=seed).fit_resample(X, y)


def _geometric(X: np.ndarray, y: np.ndarray, seed: int) -> Rows:
    from imblearn_extra.gsmote import GeometricSMOTE

    return GeometricSMOTE(k_neighbors=_neighbors(y), random_state=seed).fit_resample(X, y)


def _mgs(X: np.ndarray, y: np.ndarray, seed: int, categories: list[int] | None = None) -> Rows:
    from mgs_grf import MGSGRFOverSampler

    k = min(X.shape[1] - len(categories or []), np.bincount(y).min() - 1)
    np.random.seed(seed)  # noqa: NPY002 (it draws from the global generator)
    sampler = MGSGRFOverSampler(K=k, categorical_features=categories, random_state=seed)
    return sampler.fit_resample(X, y)


def _smotenc(X: np.ndarray, y: np.ndarray, seed: int, categories: list[int]) -> Rows:
    return SMOTENC(categories, k_neighbors=_neighbors(y), random_state=seed).fit_resample(X, y)


PEERS = {
    "SMOTE": _smote,
    "polynom-fit-SMOTE": _variant("polynom_fit_SMOTE_star"),
    "ProWSyn": _variant("ProWSyn"),
    "Geometric SMOTE": _geometric,
    "LVQ-SMOTE": _variant("LVQ_SMOTE"),
    "MGS": _mgs,
}
MIXED_PEERS = {"SMOTENC": _smotenc, "mgs-grf": _mgs}


def _with_categories(name: str, split: Split, standardise: bool, seed: int) -> Rows:
    numbers = split.train.drop(columns=split.categories)
    p = numbers.shape[1]
    mean, spread = (split.mean[:p], split.spread[:p]) if standardise else (0, 1)
    codes = [pd.Index(levels).get_indexer(split.train[c]) for c, levels in split.levels.items()]
    X = np.column_stack([(numbers.to_numpy(float) - mean) / spread, *codes])
    X, y = MIXED_PEERS[name](X, split.y, seed, list(range(p, X.shape[1])))
    table = pd.DataFrame(X[:, :p].astype(float) * spread + mean, columns=numbers.columns)
    for column, (category, levels) in zip(X.T[p:], split.levels.items(), strict=True):
        table[category] = levels[column.astype(float).astype(int)]
    return split.encode(table), y


def resample(method: str, split: Split, seed: int) -> Rows:
    """A peer's name ends in "/raw" or "/standardised", for the input that it is given."""
    if method == "none":
        return split.standardise(split.raw), split.y
    if method in OURS:
        sampler = OURS[method]().set_params(random_state=seed, n_jobs=1)
        table, y = sampler.fit_resample(split.train, split.y)
        return split.encode(table), y
    name, given = method.split("/")
    if name in MIXED_PEERS:
        return _with_categories(name, split, given == "standardised", seed)
    if given == "standardised":
        return PEERS[name](split.standardise(split.raw), split.y, seed)
    X, y = PEERS[name](split.raw, split.y, seed)
    return split.standardise(X), y
