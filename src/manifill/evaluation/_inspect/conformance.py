"""M(D): how few factors a table's columns really have."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from manifill._frames import as_table
from manifill._schema import Overrides, Role, infer_schema
from manifill._utils.randomness import as_seed, at_most, stream
from manifill._utils.types import Floats, Seed
from manifill._utils.validation import check_choice
from manifill.samplers._codec import Codec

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


def _eigenvalues(rows: Floats) -> Floats:
    centred = rows - rows.mean(axis=0)
    unit = centred / np.linalg.norm(centred, axis=0)
    gram = unit.T @ unit if len(unit) >= unit.shape[1] else unit @ unit.T
    return np.linalg.eigvalsh(gram)[::-1].clip(0)


def _elbow(eigenvalues: Floats) -> float:
    """The eigenvalue that lies farthest below the line from the first to the last."""
    chord = np.linspace(eigenvalues[0], eigenvalues[-1], len(eigenvalues))
    return float(eigenvalues[(chord - eigenvalues).argmax()])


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
    found = infer_schema(
        table, chosen, columns, wanted=table.occupied(chosen), flags_are_categories=False
    )
    codec = Codec(table, found, snap=False)
    rows = codec.encode(found.sample[:, codec.places])
    rows = rows[:, np.ptp(rows, axis=0) > 0]
    if len(rows) < 3 or not rows.shape[1]:
        raise ValueError("M(D) needs at least 3 rows and a number column that varies.")

    eigenvalues = _eigenvalues(rows)
    if method == "parallel":
        # The larger the table, the less random eigenvalues vary.
        n_trials = int(np.clip(5e6 // rows.size, 3, 100))
        noise = [_eigenvalues(rng.standard_normal(rows.shape)) for _ in range(n_trials)]
        cutoffs = np.mean(noise, axis=0)
    else:
        cutoffs = np.full(len(eigenvalues), 1.0 if method == "kaiser" else _elbow(eigenvalues))
    n_factors = int(np.append(eigenvalues > cutoffs + 1e-9, False).argmin())
    n_columns = int((found.roles == Role.numeric).sum())
    return Conformance(n_factors / n_columns, n_factors, eigenvalues, cutoffs)
