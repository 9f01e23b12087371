"""Principal axes."""

import numpy as np
from scipy.linalg import eigh
from sklearn.utils.extmath import randomized_svd

from manifill._utils.types import Floats


def principal_axes(rows: Floats, most: int | None, seed: int) -> tuple[Floats, Floats]:
    """Return the leading standard deviations of ``rows``, and their unit axes as rows."""
    centred = (rows - rows.mean(axis=0)) / np.sqrt(max(len(rows) - 1, 1))
    if most is not None and min(centred.shape) > 2 * most:
        _, deviations, axes = randomized_svd(centred, most, n_iter=2, random_state=seed)
    elif len(rows) > rows.shape[1]:
        variances, vectors = eigh(centred.T @ centred)
        deviations, axes = np.sqrt(variances[::-1].clip(0)), vectors.T[::-1]
    else:
        _, deviations, axes = np.linalg.svd(centred, full_matrices=False)
    # A solver may return either sign, which would change the rows that a seed gives.
    signs = np.sign(axes @ np.random.default_rng(0).normal(size=axes.shape[1]))
    return deviations[:most], (axes * signs[:, None])[:most]
