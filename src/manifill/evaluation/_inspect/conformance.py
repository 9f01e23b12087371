"""M(D): how few factors a table's columns really have."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from manifill._frames import as_table
from manifill._schema import Overrides, Role, Sample
from manifill._utils.randomness import as_seed, at_most, stream
from manifill._utils.types import Floats, Seed
from manifill._utils.validation import check_choice
from manifill.manifolds._factors import count_factors

_MOST_ROWS = 5000


@dataclass(frozen=True)
class Conformance:
    """How closely a table follows the manifold assumption.

    Attributes
    ----------
    score : float
        M(D), factors over columns. The smaller, the thinner the manifold.
    n_factors : int
        The number of factors; 0 where none stands out from noise.
    eigenvalues : ndarray
        Of the correlation matrix, largest first. With more columns than rows, one a row.
    cutoffs : ndarray
        What each eigenvalue had to exceed to count.
    """

    score: float
    n_factors: int
    eigenvalues: Floats
    cutoffs: Floats


def conformance(
    X: Any, *, method: str = "parallel", columns: Overrides = None, random_state: Seed = 0
) -> Conformance:
    """Measure ``M(D) = factors / columns``, equation 3.4 of Bellinger's thesis.

    Parameters
    ----------
    X : table
        Usually the rare class's rows. Its number columns are used, and at most 5,000 rows.
    method : {"parallel", "elbow", "kaiser"}, default="parallel"
        A factor's eigenvalue beats that of random data of the same shape (parallel
        analysis), comes before the scree plot's elbow, or exceeds 1 (Kaiser's rule).
    columns : dict, optional
        Roles that replace the inferred ones.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(200, 2)) @ rng.normal(size=(2, 20)) + rng.normal(size=(200, 20)) / 4
    >>> conformance(X).score
    0.1
    """
    check_choice("method", method, "parallel", "elbow", "kaiser")
    table, rng = as_table(X), stream(as_seed(random_state))
    chosen = at_most(table.n_rows, _MOST_ROWS, rng)
    sample = Sample(table, chosen, chosen, columns, snap=False)
    rows = sample.matrix()
    rows = rows[:, np.ptp(rows, axis=0) > 0]
    if len(rows) < 3 or not rows.shape[1]:
        raise ValueError("M(D) needs at least 3 rows and a number column that varies.")

    n_factors, eigenvalues, cutoffs = count_factors(rows, method, rng)
    n_columns = int((sample.schema.roles == Role.numeric).sum())
    return Conformance(n_factors / n_columns, n_factors, eigenvalues, cutoffs)
