"""How far a category decides a number."""

import numpy as np
from scipy.sparse import csr_array

from manifill._utils.linalg import principal_axes
from manifill._utils.types import Floats, Indices

_MOST_AXES = 64
_DOUBT = 2


def explained_variance(levels: Indices, values: Floats | Indices) -> Floats:
    """The share of each column's variance that ``levels`` explain, beyond chance.

    It is exactly 1 where each level has one value, and NaN for a column with gaps.

    >>> explained_variance(np.array([0, 0, 1, 1]), np.array([[5, 1], [5, 3], [8, 1], [8, 3]]))
    array([ 1. , -0.5])
    """
    _, first, level, sizes = np.unique(levels, True, True, True)
    with np.errstate(invalid="ignore", over="ignore"):
        from_first = (values - values[first[level]]).astype(float)
        sums = csr_array((np.ones(len(level)), (level, np.arange(len(level))))) @ from_first
        within = (from_first**2).sum(axis=0) - (sums**2 / sizes[:, None]).sum(axis=0)
        by_chance = values.var(axis=0) * (len(level) - len(sizes)) / (1 - 1 / max(len(level), 2))
        return 1 - within / np.maximum(by_chance, np.finfo(float).tiny)


def explained_by_indicators(indicators: Floats, rows: Floats) -> Floats:
    """The part of each cell that least squares on ``indicators`` explains, shrunk for chance."""
    centred = rows - rows.mean(axis=0)
    deviations, axes = principal_axes(indicators, min(_MOST_AXES, len(rows) // 4 + 1))
    used = deviations > 1e-3
    basis = (indicators - indicators.mean(axis=0)) @ (axes[used].T / deviations[used])
    fitted = basis @ (basis.T @ centred) / (len(rows) - 1)
    explained, left = (fitted**2).sum(axis=0), ((centred - fitted) ** 2).sum(axis=0)
    by_chance = left * used.sum() / max(len(rows) - 1 - used.sum(), 1)
    return fitted * np.maximum(1 - _DOUBT * by_chance / (explained + 1e-30), 0).astype(rows.dtype)
