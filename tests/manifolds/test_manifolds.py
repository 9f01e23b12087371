"""Each method against a plain transcription of its paper, or a property that the paper states."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import decomposition
from sklearn.base import BaseEstimator
from sklearn.manifold import SpectralEmbedding

from manifill import ManifoldSampler, datasets
from manifill.manifolds import PCA
from tests.support import RAW, blobs, new_rows, skewed, steps_from_seeds


@pytest.mark.parametrize("beta", [1, 4])
def test_pca_as_printed_is_algorithm_2(beta):
    X, y = skewed()
    eigenvalues, vectors = np.linalg.eigh(np.cov(X[y == 1].T))
    steps = steps_from_seeds(ManifoldSampler(PCA(beta, spread="printed"), **RAW), X, y) @ vectors
    np.testing.assert_allclose(steps.std(axis=0), eigenvalues / eigenvalues.max() / beta, rtol=0.02)
    np.testing.assert_allclose(np.corrcoef(steps.T), np.eye(3), atol=0.02)


@pytest.mark.parametrize(
    "manifold",
    ["kernel-pca", "lle", "isomap", decomposition.PCA(3), SpectralEmbedding(n_neighbors=12)],
    ids=str,
)
def test_embeddings_keep_new_rows_on_the_helix(manifold):
    helix, _ = datasets.make_helix(150, noise=0.02, random_state=0)
    X, y = np.vstack([helix, blobs(0, 500, 3)[0] + 9]), np.repeat([1, 0], [150, 500])
    new = new_rows(ManifoldSampler(manifold, random_state=0), X, y)
    to_curve = cdist(new, datasets.make_helix(5000, noise=0, random_state=1)[0]).min(axis=1)
    assert np.median(to_curve) < 0.06
    assert cdist(new, helix).min(axis=1).mean() > 0.02


def test_an_inverse_transform_maps_the_step_back():
    X, y = skewed()
    steps = steps_from_seeds(ManifoldSampler(decomposition.PCA(1), **RAW), X, y, 200)
    axis = decomposition.PCA(1).fit(X[y == 1]).components_[0]
    np.testing.assert_allclose(np.abs(steps @ axis), np.linalg.norm(steps, axis=1))


class Doubling(BaseEstimator):
    def __init__(self, factor=2.0):
        self.factor = factor

    def fit(self, data):
        self.rare_ = data.rare

    def draw(self, seeds, rng):
        return self.factor * self.rare_[seeds], seeds[:, None]


def test_a_manifold_of_your_own_gets_raw_columns_and_its_rows_are_unaltered():
    X, y = skewed()
    X[:, 0] = X[:, 0] > 0
    sampler = ManifoldSampler(Doubling(), **RAW)
    new = sampler.fit_resample(X, y)[0][len(y) :]
    np.testing.assert_array_equal(new, 2 * X[sampler.parents_[:, 0]])
    with pytest.raises(ValueError, match=r"Doubling\.draw returned NaN"):
        new_rows(sampler, X, y, manifold=Doubling(np.nan))
