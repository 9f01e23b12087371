"""Values that a column repeats for a reason: 0 for "none", 999 for "never"."""

import numpy as np

from manifill._typing import Floats


def sentinels(ordered: Floats) -> Floats:
    """Find the repeated end value that lies far from all others, or NaN.

    Each row of ``ordered`` is one column, sorted, with its gaps last.

    >>> sentinels(np.array([[1.0, 2, 4, 5, 999, 999], [1, 2, 3, 4, 5, 5]])).tolist()
    [999.0, nan]
    """
    found = np.full(len(ordered), np.nan)
    for end, inner, outer in ((np.fmin, np.fmin, np.fmax), (np.fmax, np.fmax, np.fmin)):
        value = end.reduce(ordered, axis=1)
        at_end = ordered == value[:, None]
        likely = np.flatnonzero(at_end.sum(axis=1) >= 2)
        rest = np.where(at_end[likely], np.nan, ordered[likely])
        near, far = inner.reduce(rest, axis=1), outer.reduce(rest, axis=1)
        apart = (np.abs(value[likely] - near) > 2 * np.abs(far - near)) & (far != near)
        found[likely[apart]] = value[likely[apart]]
    return found


def spikes(ordered: Floats) -> Floats:
    """Find the value that dominates a column, or NaN.

    It fills half of the column, or a tenth and four times as much as any other value.
    """
    n = ordered.shape[1]
    found = np.full(len(ordered), np.nan)
    present = (~np.isnan(ordered)).sum(axis=1)
    repeats = ordered[:, 1:] == ordered[:, :-1]
    likely = np.flatnonzero(repeats.sum(axis=1) + 1 >= np.maximum(present / 10, 2))
    places = np.arange(n)
    starts = np.where(np.c_[np.zeros(len(likely), bool), repeats[likely]], 0, places)
    run = places - np.maximum.accumulate(starts, axis=1) + 1
    value, most = ordered[likely, run.argmax(axis=1)], run.max(axis=1, initial=0)
    next_most = np.where(ordered[likely] == value[:, None], 0, run).max(axis=1, initial=0)
    share = most / present[likely]
    dominant = (share >= 0.5) | ((share >= 0.1) & (most >= 4 * next_most))
    found[likely[dominant]] = value[dominant]
    return found
