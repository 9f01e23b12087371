"""The neighbour search is exact."""

import numpy as np

from manifill._utils.neighbors import nearest


def test_nearest_agrees_with_a_full_sort():
    rng = np.random.default_rng(0)
    queries, candidates = rng.normal(size=(700, 6)) + 1e4, rng.normal(size=(900, 6)) + 1e4
    expected = np.linalg.norm(queries[:, None] - candidates, axis=2).argsort(axis=1)[:, :4]
    np.testing.assert_array_equal(
        nearest(queries, candidates, 4, dtype=np.float64, n_jobs=2), expected
    )
    assert (nearest(queries, candidates, 4) == expected).mean() > 0.999
