"""Each method against a plain transcription of its paper, or a property that the paper states."""

import numpy as np
import pytest
from imblearn.metrics import geometric_mean_score
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist
from sklearn import decomposition
from sklearn.base import BaseEstimator
from sklearn.manifold import LocallyLinearEmbedding, SpectralEmbedding
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from manifill import MDOTE, ManifoldSampler, conformance, datasets
from manifill._utils.kernel_ridge import KernelRidge
from manifill.baselines import MWMOTE, ACOSampling, KernelDensitySampler
from manifill.baselines._ant_colony import best_subset, fitness
from manifill.evaluation import wilcoxon
from manifill.manifolds import PCA, Autoencoder, ManifoldData
from manifill.manifolds._autoencoder.networks import Networks, with_ones
from tests.support import blobs, new_rows

RAW = {"scale": False, "bounds": None, "snap": False, "random_state": 0}
PRINTED_AUTOENCODER = {"selection": "training", "normalize": True, "keep_residual": False}


def steps_from_seeds(sampler, X, y, n=40_000):
    X_res, _ = sampler.set_params(sampling_strategy={1: y.sum() + n}).fit_resample(X, y)
    return X_res[len(y) :] - X[sampler.parents_[:, 0]]


def skewed():
    X, y = blobs(30, 60, 3)
    return X @ [[3, 1, 0], [0, 2, 0.5], [0, 0, 1.5]], y


@pytest.mark.parametrize("beta", [1, 4])
def test_pca_as_printed_is_algorithm_2(beta):
    X, y = skewed()
    eigenvalues, vectors = np.linalg.eigh(np.cov(X[y == 1].T))
    steps = steps_from_seeds(ManifoldSampler(PCA(beta, spread="printed"), **RAW), X, y) @ vectors
    np.testing.assert_allclose(steps.std(axis=0), eigenvalues / eigenvalues.max() / beta, rtol=0.02)
    np.testing.assert_allclose(np.corrcoef(steps.T), np.eye(3), atol=0.02)


@pytest.mark.parametrize("covariance", ["full", "identity"])
def test_kernel_density_follows_equation_2_6(covariance):
    X, y = skewed()
    steps = steps_from_seeds(
        KernelDensitySampler(bandwidth=0.3, covariance=covariance, **RAW), X, y
    )
    expected = np.cov(X[y == 1].T) if covariance == "full" else np.eye(3)
    np.testing.assert_allclose(np.cov(steps.T) / 0.3**2, expected, atol=0.03 * expected.max())


def test_autoencoder_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    start = Networks.random(np.array([2, 4]), 3, rng)
    networks = Networks(start.weights.astype(float), 3, 4)
    clean, inputs = rng.normal(size=(6, 3)), rng.normal(size=(2, 6, 3))

    def loss(nudge):
        return Networks(networks.weights + nudge, 3, 4).errors(inputs, clean) * clean.size / 2

    nudges = 1e-6 * np.eye(networks.weights.shape[1])
    numeric = np.column_stack([(loss(nudge) - loss(-nudge)) / 2e-6 for nudge in nudges])
    np.testing.assert_allclose(networks.gradient(with_ones(inputs), clean), numeric, atol=1e-6)


def test_autoencoder_as_printed_is_algorithms_3_and_4():
    rare = skewed()[0]
    model = Autoencoder(hidden_units=(1, 3), sample_noise=0, **PRINTED_AUTOENCODER)
    model.fit(ManifoldData(rare, rare))
    low, high = rare.min(axis=0), rare.max(axis=0)
    normalised = 2 * (rare - low) / (high - low) - 1
    (encoder,), (decoder,) = model.network_.layers(model.network_.weights)
    output = np.tanh(normalised @ encoder[:-1] + encoder[-1]) @ decoder[:-1] + decoder[-1]

    errors = [candidate["error"] for candidate in model.candidates_]
    assert model.best_params_["error"] == min(errors) < normalised.var(axis=0).mean() / 2
    assert min(errors) == pytest.approx(((normalised - output) ** 2).mean(), rel=1e-3)
    assert encoder.any(axis=0).sum() == model.best_params_["hidden_units"]
    rows, _ = model.draw(np.arange(len(rare)), np.random.default_rng(0))
    np.testing.assert_allclose(rows, (output + 1) / 2 * (high - low) + low, atol=1e-4)


def test_autoencoder_maps_noised_rows_back_towards_the_manifold():
    rng = np.random.default_rng(0)
    direction = np.ones(10) / 10**0.5
    rare = np.outer(rng.normal(0, 3, 80), direction)
    model = Autoencoder(noise=(0.5, 0.5), epochs=(300, 300), sample_noise=0.5, keep_residual=False)
    rows, _ = model.fit(ManifoldData(rare, rare)).draw(np.arange(80), rng)
    assert (rows - np.outer(rows @ direction, direction)).std() < 0.5 / 3


def test_autoencoder_stops_early_when_held_out_error_stops_falling():
    rare = np.random.default_rng(0).normal(size=(20, 60))
    model = Autoencoder(epochs=(2000, 2000), patience=10).fit(ManifoldData(rare, rare))
    assert max(candidate["epochs_run"] for candidate in model.candidates_) < 500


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


@pytest.mark.parametrize("method", ["parallel", "elbow", "kaiser"])
def test_conformance_counts_planted_factors(method):
    rng = np.random.default_rng(0)
    X = np.repeat(rng.normal(size=(300, 3)), 8, axis=1) + rng.normal(0, 0.5, (300, 24))
    found = conformance(X, method=method)
    assert (found.n_factors, found.score) == (3, 3 / 24)
    np.testing.assert_allclose(found.eigenvalues, np.linalg.eigvalsh(np.corrcoef(X.T))[::-1])


def test_conformance_with_more_columns_than_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(25, 2)) @ rng.normal(size=(2, 3000)) + rng.normal(size=(25, 3000))
    assert conformance(X).n_factors == 2


# The ADASYN, MWMOTE and MDOTE columns of Table 2 in Yang, Guo and Cheng (2019), times 10,000.
ADASYN = "6115 9649 9475 9889 9096 9493 9531 9498 9161 9371 9320 8870 9429 8077 9434 9538 8652 9583"
ADASYN += " 8631 9667 9630 9684 9365"
MWM = "6250 9650 9313 9775 9069 9421 9714 9782 9373 9379 9190 8659 9472 8313 9410 9385 9401 9011"
MWM += " 8705 9577 9662 9731 9437"
PRINTED = "6609 9561 9545 9846 9122 9524 9786 9616 9646 9454 9114 8993 9506 8345 9508 9462 9460"
PRINTED += " 9414 8632 9667 9662 9647 9380"


@pytest.mark.parametrize(
    ("rival", "expected"), [(ADASYN, (200.5, 75.5, 0.0619)), (MWM, (205.5, 70.5, 0.0424))]
)
def test_wilcoxon_gives_the_papers_printed_values(rival, expected):
    first, second = (np.array(column.split(), float) / 10_000 for column in (PRINTED, rival))
    assert wilcoxon(first, second) == pytest.approx(expected, abs=1e-4)


def test_the_judge_scores_midpoints_as_if_they_were_made():
    X, y = blobs()
    rare = X[y == 1].astype(np.float32)
    judge = KernelRidge(rare, X[y == 0].astype(np.float32))
    partners = (np.arange(len(rare))[:, None] + [1, 5, 9]) % len(rare)
    made = [judge((rare + rare[column]) / 2) for column in partners.T]
    np.testing.assert_allclose(judge.halfway(rare, partners), np.transpose(made), atol=1e-3)
