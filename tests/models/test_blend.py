"""The default classifier learns what any of its members can, from any table."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.metrics import average_precision_score, roc_auc_score

from manifill import ManifoldSampler, OversampledClassifier
from manifill.models import _blend, _classifier
from manifill.models._steps import Trees
from tests.support import blobs, frame_with


def blend(**settings):
    sampler = ManifoldSampler(guide=None, rules=None)
    return OversampledClassifier(sampler=sampler, cv=2, random_state=0, **settings)


@pytest.mark.parametrize(
    "is_rare",
    [
        lambda X: X.sum(axis=1) > 3.3,
        lambda X: np.abs(X[:, 0] - 0.5) < 0.1,
        lambda X: X[:, 0] * X[:, 1] > 1.4,
    ],
    ids=["a plane", "a band", "an interaction"],
)
def test_it_is_level_with_boosted_trees_or_better(is_rare):
    X, fresh = np.random.default_rng(0).normal(size=(2, 1000, 5))
    ours, theirs = (
        model.fit(X, is_rare(X)).predict_proba(fresh)[:, 1]
        for model in (blend(), HistGradientBoostingClassifier(max_iter=30))
    )
    truth = is_rare(fresh)
    assert average_precision_score(truth, ours) > average_precision_score(truth, theirs) - 0.01
    assert ours.mean() == pytest.approx(truth.mean(), rel=0.25)


def test_noise_gets_the_base_rate_and_no_claim_of_skill():
    model = blend().fit(*blobs(40, 360, 8, shift=0))
    chances = model.predict_proba(blobs(0, 500, 8, seed=1)[0])[:, 1]
    assert chances.mean() == pytest.approx(0.1, abs=0.02)
    assert chances.std() < 0.04
    assert model.scores_["roc_auc"] < 0.6


def test_it_takes_any_table_and_any_container_later(to_frame, mixed_model):
    model, X, y = mixed_model
    assert roc_auc_score(y, model.predict_proba(to_frame(X))[:, 1]) > 0.8


@pytest.fixture(scope="module")
def mixed_model():
    X, y = frame_with(
        town=lambda rng, n: rng.choice(["p", "q", None], n), id=lambda rng, n: range(n)
    )
    return OversampledClassifier(cv=2, random_state=0).fit(X[:300], y[:300]), X[300:], y[300:]


def test_a_wide_sparse_table_keeps_its_telling_columns(monkeypatch):
    monkeypatch.setattr(_blend, "_MOST_CELLS", 1)
    rng, y = np.random.default_rng(0), np.arange(600) % 10 == 0
    X = (rng.random((600, 400)) < 0.02) * 1.0
    X[:, -5:] += y[:, None] * (rng.random((600, 5)) < 0.6)
    model = blend().fit(sparse.csr_array(X[:300]), y[:300])
    chances = model.predict_proba(sparse.csc_array(X[300:]))
    np.testing.assert_array_equal(chances, model.predict_proba(X[300:]))
    assert roc_auc_score(y[300:], chances[:, 1]) > 0.9


def test_three_classes_get_their_weighted_rates_from_a_sample_of_the_rows(monkeypatch):
    monkeypatch.setattr(_classifier, "_MOST_ROWS_OF_A_CLASS", 150)
    rng = np.random.default_rng(0)
    y = rng.choice(3, 2000, p=[0.06, 0.9, 0.04])
    X, weights = rng.normal(size=(2000, 3)) + 1.5 * np.eye(3)[y], np.where(y == 2, 3, 1)
    chances = blend().fit(X[:1000], y[:1000], weights[:1000]).predict_proba(X[1000:])
    means = np.average(chances, axis=0, weights=weights[1000:])
    np.testing.assert_allclose(means, np.bincount(y, weights) / weights.sum(), atol=0.025)
    assert roc_auc_score(y[1000:], chances, multi_class="ovr") > 0.88


@pytest.mark.filterwarnings("ignore:Class 1 has only")
@pytest.mark.parametrize("n_rare", [1, 2, 4])
def test_a_tiny_class_gets_about_its_rate(n_rare):
    model = blend().fit(*blobs(n_rare, 200 - n_rare, shift=0.5))
    fresh = blobs(5 * n_rare, 1000 - 5 * n_rare, seed=1, shift=0.5)[0]
    assert model.predict_proba(fresh)[:, 1].mean() == pytest.approx(n_rare / 200, rel=0.5)


def test_stored_trees_score_as_the_fitted_ones():
    X, y = blobs(shift=0.5)
    X, fresh = X.astype(np.float32), blobs(seed=1)[0].astype(np.float32)
    boosting = HistGradientBoostingClassifier(max_iter=5).fit(X, y)
    np.testing.assert_allclose(Trees.of(boosting)(fresh), boosting.decision_function(fresh))
    forest = ExtraTreesClassifier(5, min_samples_leaf=3).fit(X, y)
    votes = 1 / (1 + np.exp(-Trees.of(forest)(fresh)))
    np.testing.assert_allclose(votes, forest.predict_proba(fresh)[:, 1], atol=0.0031)
