"""Nearest neighbours by blocked matrix products, in memory that does not grow."""

import numpy as np

from manifill._utils.parallel import blocks, thread_map
from manifill._utils.types import Floats, Indices, Mask


def rough_median(rows: Floats, most: int) -> Floats:
    """Each column's median among at most ``most`` evenly spaced rows."""
    ordered = np.sort(rows[:: len(rows) // most + 1], axis=0)  # quicker than np.median on so few
    return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


class Distances:
    """Squared distances to fixed rows, each block in one matrix product.

    With both sides centred, ``|q - r|^2 = [q, |q|^2, 1] . [-2r, 1, |r|^2]``.
    """

    def __init__(self, rows: Floats, dtype: type[np.floating] = np.float32) -> None:
        # A median, since one far row would drag a mean and cancel everyone's digits.
        self._centre = rough_median(rows, 15)
        self._dtype = dtype
        padded = self._pad(rows)
        padded[:, :-2] *= -2
        padded[:, -2:] = padded[:, [-1, -2]]
        self._factor = padded.T

    def _pad(self, rows: Floats) -> Floats:
        padded = np.ones((len(rows), rows.shape[1] + 2), self._dtype)
        centred = np.subtract(rows, self._centre, out=padded[:, :-2], casting="same_kind")
        padded[:, -2] = np.einsum("ij,ij->i", centred, centred)
        return padded

    def squared(self, queries: Floats) -> Floats:
        """Rounding may leave a distance slightly below zero."""
        return self._pad(queries) @ self._factor

    def __call__(self, queries: Floats) -> Floats:
        squared = self.squared(queries)
        return np.sqrt(np.abs(squared, out=squared), out=squared)


def nearest(
    queries: Floats,
    candidates: Floats,
    k: int,
    *,
    apart: tuple[Indices, Indices] | None = None,
    dtype: type[np.floating] = np.float32,
    n_jobs: int | None = 1,
) -> Indices:
    """Return the positions of each query's ``k`` nearest candidates, nearest first.

    ``apart`` labels the queries and the candidates; rows with equal labels are not
    neighbours. A query with fewer than ``k`` allowed candidates repeats those it has.

    >>> points = np.array([[0.0], [1.0], [5.0]])
    >>> nearest(points, points, 1, apart=(np.arange(3), np.arange(3))).ravel().tolist()
    [1, 0, 1]
    """
    k = min(k, len(candidates))
    distances = Distances(candidates, dtype)

    def search(block: slice) -> Indices:
        squared = distances.squared(queries[block])
        if apart is not None:
            np.putmask(squared, apart[0][block, None] == apart[1], np.inf)
        rows = np.arange(len(squared))[:, None]
        found = np.argpartition(squared, k - 1, axis=1)[:, :k]
        found = found[rows, np.argsort(squared[rows, found], axis=1, kind="stable")]
        allowed = np.isfinite(squared[rows, found]).sum(axis=1, keepdims=True)
        return found[rows, np.arange(k) % np.maximum(allowed, 1)]

    return np.concatenate(thread_map(search, blocks(len(queries), len(candidates)), n_jobs))


def border(majority: Floats, minority: Floats, k: int, n_jobs: int | None) -> tuple[Mask, Floats]:
    """Find the majority rows with a minority row among their ``k`` nearest neighbours.

    Such a row has fewer than ``k`` majority rows nearer than its nearest minority row.
    Most rows are ruled out by the first few blocks, and the search for them ends there.
    Also returns each row's squared distance to the minority.
    """
    to_minority = Distances(minority, np.float64)
    reach = np.concatenate(
        thread_map(
            lambda block: to_minority.squared(majority[block]).min(axis=1),
            blocks(len(majority), len(minority)),
            n_jobs,
        )
    )
    # A tie, up to rounding, goes to the minority row.
    radius = reach - 1e-9 * (1 + reach)
    order = np.random.default_rng(0).permutation(len(majority))
    closer = np.where(radius > 0, -1, 0)  # each row will meet itself
    undecided = np.arange(len(majority))
    start = 0
    while start < len(majority) and len(undecided):
        scanned = order[start : start + min(max(start, 256), 2048)]
        start += len(scanned)
        distances = Distances(majority[scanned], np.float64)

        def count(rows: Indices, distances: Distances = distances) -> None:
            closer[rows] += np.count_nonzero(
                distances.squared(majority[rows]) < radius[rows, None], axis=1
            )

        thread_map(count, [undecided[b] for b in blocks(len(undecided), len(scanned))], n_jobs)
        undecided = undecided[closer[undecided] < k]
    return closer < k, reach
