"""Each baseline against its paper."""

import numpy as np
import pytest
from imblearn.metrics import geometric_mean_score
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from manifill.baselines import MWMOTE, ACOSampling, KernelDensitySampler
from manifill.baselines._ant_colony import best_subset, fitness
from tests.support import RAW, blobs, skewed, steps_from_seeds


@pytest.mark.parametrize("covariance", ["full", "identity"])
def test_kernel_density_follows_equation_2_6(covariance):
    X, y = skewed()
    steps = steps_from_seeds(
        KernelDensitySampler(bandwidth=0.3, covariance=covariance, **RAW), X, y
    )
    expected = np.cov(X[y == 1].T) if covariance == "full" else np.eye(3)
    np.testing.assert_allclose(np.cov(steps.T) / 0.3**2, expected, atol=0.03 * expected.max())


def test_mwmote_follows_its_paper():
    X, y = blobs(30, 150, 2, shift=1.8)
    rare, others = X[y == 1], X[y == 0]
    near = NearestNeighbors(n_neighbors=5).fit(X).kneighbors(return_distance=False)
    filtered = rare[y[near[y == 1]].any(axis=1)]
    weights = np.zeros(30)
    for b in others[np.unique(cdist(filtered, others).argsort(axis=1)[:, :3])]:
        lengths = np.linalg.norm(rare - b, axis=1)
        informative = lengths.argsort()[:15]
        closeness = np.minimum(2 / lengths[informative], 5) * 2 / 5
        weights[informative] += closeness**2 / closeness.sum()
    cut = 3 * np.sort(cdist(filtered, filtered))[:, 1].mean()
    clusters = fcluster(linkage(rare, "average"), cut, "distance")

    sampler = MWMOTE(**RAW)
    steps_from_seeds(sampler, X, y, 20_000)
    seeds, partners = np.searchsorted(np.flatnonzero(y), sampler.parents_).T
    np.testing.assert_allclose(
        np.bincount(seeds, minlength=30) / 20_000, weights / weights.sum(), atol=1e-3
    )
    paired = sampler.parents_[:, 1] >= 0
    assert len(set(clusters)) > 1
    assert (clusters[seeds] == clusters[partners])[paired].all()


def test_a_colony_finds_a_planted_subset():
    planted = np.arange(24) % 3 == 0

    def likeness(paths):
        return (paths == planted).mean(axis=1)

    found = best_subset(likeness, 24, 1 / 3, 30, 60, np.random.default_rng(0))
    assert (found != planted).sum() <= 1  # as many blind guesses get about 4 wrong


def test_fitness_averages_auc_g_mean_and_f_measure():
    is_rare = np.arange(50) < 15
    scores = np.random.default_rng(0).normal(is_rare - 0.5)
    parts = [roc_auc_score(is_rare, scores), geometric_mean_score(is_rare, scores > 0)]
    expected = np.mean([*parts, f1_score(is_rare, scores > 0)])
    assert fitness(scores[None], is_rare) == pytest.approx([expected])


@pytest.mark.parametrize("estimator", [None, KNeighborsClassifier(1)])
def test_ants_keep_the_majority_rows_that_a_classifier_needs(estimator):
    X, y = blobs(6, 90, 2, shift=8)
    needed = np.flatnonzero(y == 0)[:12]
    X[needed] += 14  # a small majority cluster on the far side of the rare class
    sampler = ACOSampling(estimator, n_splits=20, n_rounds=2, n_ants=5, random_state=0)
    kept = sampler.set_params(sampling_strategy={0: 12}).fit(X, y).sample_indices_
    assert np.bincount(y[kept]).tolist() == [12, 6]
    assert np.isin(needed, kept).sum() >= 3  # 1.6 by chance


def test_aco_refuses_a_table_past_its_limit():
    with pytest.raises(ValueError, match="limit is 20,000 rows"):
        ACOSampling().fit(*blobs(10, 20_000))
