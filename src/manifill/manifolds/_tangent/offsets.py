"""How numbers follow categories, as weight follows a species. ``marks`` are one-hot levels."""

import numpy as np
from scipy.linalg import orth

from manifill._utils.types import Floats, Mask
from manifill.manifolds._tangent.contrast import MOST_PAIRED, unit_columns

MOST_PREDICTORS = 32
# Holding numbers to looser ties than this costs lift.
MOST_UNEXPLAINED = 0.2


def _correlations(rows: Floats, marks: Floats) -> Floats:
    return np.abs(unit_columns(marks[:, :MOST_PAIRED]).T @ unit_columns(rows))


def follows_categories(rows: Floats, marks: Floats) -> Mask:
    """Which columns correlate with a level by over four standard errors."""
    return _correlations(rows, marks).max(axis=0) > 4 / len(rows) ** 0.5


def category_offsets(rows: Floats, marks: Floats | None) -> Floats:
    """What the levels predict of each cell, where they explain most of its column's variance.

    The other columns get zeros.
    """
    if marks is None:
        return np.zeros((len(rows), 1), rows.dtype)
    strongest = np.argsort(-_correlations(rows, marks).max(axis=1, initial=0))[:MOST_PREDICTORS]
    basis = orth(unit_columns(marks[:, strongest]), rcond=1e-3)
    fitted = basis @ (basis.T @ rows)
    left_by_chance = rows.var(axis=0) * (1 - basis.shape[1] / (len(rows) - 1))
    return fitted * ((rows - fitted).var(axis=0) < MOST_UNEXPLAINED * left_by_chance - 1e-6)
