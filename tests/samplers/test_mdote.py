"""MDOTE against a plain transcription of its paper."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.manifold import LocallyLinearEmbedding
from sklearn.neighbors import NearestNeighbors

from manifill import MDOTE
from tests.support import RAW, blobs, new_rows


def test_mdote_is_algorithm_1():
    X, y = blobs(40, 400, 4, shift=0.7)
    near = NearestNeighbors(n_neighbors=7).fit(X).kneighbors(return_distance=False)
    kept = np.flatnonzero((y == 1) | y[near].any(axis=1))
    lle = LocallyLinearEmbedding(n_neighbors=12, n_components=2, eigen_solver="dense")
    rare = np.flatnonzero(y == 1)
    embedded = lle.fit_transform(X[kept])[y[kept] == 1]
    partners = rare[NearestNeighbors(n_neighbors=3).fit(embedded).kneighbors(return_distance=False)]

    sampler = MDOTE(
        undersample=True, border_neighbors=7, lle_neighbors=12, n_components=2, n_partners=3, **RAW
    )
    X_res, y_res = sampler.fit_resample(X, y)
    np.testing.assert_array_equal(sampler.sample_indices_, kept)
    np.testing.assert_array_equal(X_res[: len(kept)], X[kept])
    assert len(y_res) - len(kept) == (y[kept] == 0).sum() - 40 > 0
    for row, (first, second) in zip(X_res[len(kept) :], sampler.parents_, strict=True):
        assert second in partners[np.searchsorted(rare, first)]
        share = (row - X[first]) / (X[second] - X[first])
        assert 0 <= share[0] <= 1
        np.testing.assert_allclose(share, share[0])


def test_mdote_undersampling_matches_a_full_search_on_a_larger_table():
    X, y = blobs(100, 6000, 3, shift=0.5)
    near = NearestNeighbors(n_neighbors=5).fit(X).kneighbors(return_distance=False)
    kept = MDOTE(undersample=True, **RAW).fit(X, y).sample_indices_
    np.testing.assert_array_equal(kept, np.flatnonzero((y == 1) | y[near].any(axis=1)))


def test_mdote_never_leaves_the_majority_smaller_than_the_minority():
    X, y = blobs(shift=30)
    kept = MDOTE(undersample=True, **RAW).fit(X, y).sample_indices_
    others = np.flatnonzero(y == 0)
    closest = others[cdist(X[others], X[y == 1]).min(axis=1).argsort()[:20]]
    assert set(kept[y[kept] == 0]) == set(closest)


def test_mdote_keeps_partners_inside_a_broken_graphs_parts():
    X, y = blobs(40, 200)
    X[y == 1] += 100 * np.repeat([-1, 1], 20)[:, None]
    assert np.abs(new_rows(MDOTE(random_state=0), X, y)).min() > 90


def test_mdote_grid_picks_its_best_setting():
    grid = {"lle_neighbors": [4, 15], "n_components": [1, 3]}
    manifold = MDOTE(grid=grid, random_state=0).fit(*blobs(30, 150, shift=0.8)).manifolds_[1]
    assert len(manifold.scores_) == 4
    assert len(set(manifold.scores_.values())) > 1
    assert manifold.scores_[tuple(manifold.best_params_.values())] == max(manifold.scores_.values())
