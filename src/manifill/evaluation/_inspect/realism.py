"""How real new rows look. Every measure takes float matrices with the same columns."""

import numpy as np

from manifill._utils.linalg import principal_axes
from manifill._utils.neighbors import nearest
from manifill._utils.types import Floats, Indices

_NEIGHBORS = 5


def _median_ratio(new: Floats, real: Floats) -> float | None:
    varies = real > 1e-12
    return float(np.median(new[varies] / real[varies])) if varies.any() else None


def spread(new: Floats, real: Floats) -> float | None:
    """The median column's standard deviation, in new rows over real ones."""
    return _median_ratio(new.std(axis=0), real.std(axis=0))


def noise_floor(new: Floats, real: Floats, others: Floats) -> float | None:
    """The spread that is left without the leading components of unseen ``others``."""
    _, axes = principal_axes(others, max(min(10, others.shape[1] // 2, len(others) // 2), 1))
    return spread(*(rows - rows @ axes.T @ axes for rows in (new, real)))


def copies(new: Floats, real: Floats) -> float:
    """The share of new rows that equal a real row."""
    seen = {row.tobytes() for row in real + 0.0}
    return float(np.mean([row.tobytes() in seen for row in new + 0.0]))


def among_others(rows: Floats, seeds: Indices, real: Floats, others: Floats) -> float:
    """The share of ``rows`` whose five nearest rows are all ``others``.

    A row's own seed, its position in ``real``, does not count as a neighbour.
    """
    candidates = np.vstack([real, others])
    near = nearest(rows, candidates, _NEIGHBORS, apart=(seeds, np.arange(len(candidates))))
    return float((near >= len(real)).all(axis=1).mean())
