"""How many factors a matrix's columns really have: the mathematics of M(D)."""

import numpy as np

from manifill._utils.linalg import principal_axes
from manifill._utils.types import Floats


def _eigenvalues(rows: Floats) -> Floats:
    """Of the correlation matrix, largest first."""
    return principal_axes(rows / rows.std(axis=0, ddof=1))[0] ** 2


def _elbow(eigenvalues: Floats) -> float:
    """The eigenvalue that lies farthest below the line from the first to the last."""
    chord = np.linspace(eigenvalues[0], eigenvalues[-1], len(eigenvalues))
    return float(eigenvalues[(chord - eigenvalues).argmax()])


def count_factors(
    rows: Floats, method: str, rng: np.random.Generator
) -> tuple[int, Floats, Floats]:
    """Count the leading eigenvalues that pass their cutoffs. Returns the count, and both."""
    eigenvalues = _eigenvalues(rows)
    if method == "parallel":
        # The larger the table, the less random eigenvalues vary.
        n_trials = int(np.clip(5e6 // rows.size, 3, 100))
        cutoffs = np.mean([_eigenvalues(rng.normal(size=rows.shape)) for _ in range(n_trials)], 0)
    else:
        cutoffs = np.full(len(eigenvalues), 1.0 if method == "kaiser" else _elbow(eigenvalues))
    return int(np.append(eigenvalues > cutoffs + 1e-9, False).argmin()), eigenvalues, cutoffs
