"""Principal axes, and correlations."""

import numpy as np
from scipy.linalg import eigh
from sklearn.utils.extmath import randomized_svd

from manifill._utils.types import Floats


def standardised(rows: Floats) -> Floats:
    """Centre each row and give it length 1, so that products of rows are correlations."""
    unit = rows - rows[:, :1]
    unit /= np.maximum(np.abs(unit).max(axis=1, keepdims=True), 1e-300)  # or squares could overflow
    unit -= unit.mean(axis=1, keepdims=True)
    unit /= np.maximum(np.linalg.norm(unit, axis=1, keepdims=True), 1e-300)
    return unit


def principal_axes(rows: Floats, most: int | None = None) -> tuple[Floats, Floats]:
    """Return the leading standard deviations of ``rows``, and their unit axes as rows.

    An axis along which wide rows do not vary is zero.
    """
    centred = (rows - rows.mean(axis=0)) / max(len(rows) - 1, 1) ** 0.5
    size, is_tall = min(rows.shape), len(rows) > rows.shape[1]
    most = size if most is None else min(most, size)
    if size > max(2 * most, 512):
        _, deviations, axes = randomized_svd(centred, most, n_iter=2, random_state=0)
    else:
        gram = centred.T @ centred if is_tall else centred @ centred.T
        variances, vectors = eigh(gram, subset_by_index=(size - most, size - 1))
        deviations, axes = np.sqrt(variances[::-1].clip(0)), vectors.T[::-1]
        if not is_tall:
            varies = deviations > 1e-6 * deviations[0]
            axes = axes @ centred / np.where(varies, deviations, np.inf)[:, None]
    # A solver may return either sign, which would change the rows that a seed gives.
    is_flipped = axes @ np.random.default_rng(0).normal(size=axes.shape[1]) < 0
    return deviations, np.where(is_flipped[:, None], -axes, axes)
