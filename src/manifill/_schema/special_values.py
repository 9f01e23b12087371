"""Values that a column repeats for a reason: 0 for "none", 999 for "never".

Each row of ``ordered`` is one column of the table, sorted, with its gaps last.
"""

import numpy as np

from manifill._utils.types import Floats, Indices

_MOST_SENTINELS = 3


def ordinary_range(ordered: Floats) -> Floats:
    """Bound each column's ordinary values, leaving out repeated end values far from them.

    >>> ordinary_range(np.array([[1.0, 2, 4, 5, 999, 999], [1, 2, 3, 4, 5, 5]])).tolist()
    [[-inf, -inf], [5.0, inf]]
    """
    high = _ceiling(ordered)
    return np.array([-_ceiling(np.where(ordered > high[:, None], np.nan, -ordered)), high])


def _ceiling(values: Floats) -> Floats:
    """Peel off the largest values, and stop at the first wide gap below repeated ones."""
    ceiling = np.full(len(values), np.inf)
    least, top = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    for peeled in range(1, _MOST_SENTINELS + 1):
        repeated = (values >= top[:, None]).sum(axis=1) > peeled
        rest = np.fmax.reduce(np.where(values < top[:, None], values, np.nan), axis=1)
        apart = repeated & (top - rest > 2 * (rest - least)) & (rest > least) & np.isinf(ceiling)
        ceiling[apart], top = rest[apart], rest
    return ceiling


def dominant_values(ordered: Floats) -> tuple[Floats, Indices]:
    """Find the value that dominates each column, or NaN, and count the other values.

    It fills half of the column, or a tenth and four times as much as any other value.
    """
    present = (~np.isnan(ordered)).sum(axis=1)
    places = np.arange(ordered.shape[1])
    repeats = np.c_[np.zeros(len(ordered), bool), ordered[:, 1:] == ordered[:, :-1]]
    run = places - np.maximum.accumulate(np.where(repeats, 0, places), axis=1) + 1
    value, most = ordered[np.arange(len(ordered)), run.argmax(axis=1)], run.max(axis=1)
    next_most = np.where(ordered == value[:, None], 0, run).max(axis=1)
    dominant = (2 * most >= present) | ((10 * most >= present) & (most >= 4 * next_most))
    return np.where(dominant & (most > 1), value, np.nan), present - most
