"""Choose, among rival rows, those that cover what the rare class does not cover yet."""

import numpy as np

from manifill._utils.neighbors import Distances
from manifill._utils.types import Floats, Indices


def fill_gaps(rivals: Floats, scores: Floats, rare: Floats, background: Floats | None) -> Indices:
    """Pick one rival for each seed, layer by layer, and return its number.

    ``rivals`` has the shape (layers, rivals, seeds, columns). The winner lies farthest from the
    rare rows and from earlier winners, relative to its distance from the background, if one is
    given. The judge's ``scores`` count against rivals that it did not accept.
    """
    n_layers, _, n_seeds, width = rivals.shape

    def nearest_squared(queries: Floats, rows: Floats) -> Floats:
        squared = Distances(rows).squared(queries.reshape(-1, width)).min(axis=1)
        return np.maximum(squared, 1e-9).reshape(queries.shape[:-1])

    merit = scores if background is None else scores - np.log(nearest_squared(rivals, background))
    winners, covered = np.empty((n_layers, n_seeds), np.intp), rare
    for layer in range(n_layers):
        gaps = np.log(nearest_squared(rivals[layer], covered))
        winners[layer] = (merit[layer] + gaps).argmax(axis=0)
        covered = np.vstack([covered, rivals[layer, winners[layer], np.arange(n_seeds)]])
    return winners
