"""The guide helps classifiers, and its look-alikes surprise nobody."""

import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import spearmanr
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

from manifill import MDOTE, ManifoldSampler
from tests.support import blobs, frame_with

DEFAULT = ManifoldSampler(random_state=0)


def resampled(X, y, groups=None, **settings):
    sampler = clone(DEFAULT).set_params(**settings)
    X_res, y_res = sampler.fit_resample(X, y, groups=groups)
    return X_res[len(y) :], np.asarray(y_res)[len(y) :], sampler


def boosted(X, y, X_test):
    model = HistGradientBoostingClassifier(early_stopping=False, random_state=0)
    return model.fit(X, y).predict_proba(X_test)[:, 1]


def test_lookalikes_are_other_rows_repeated_as_often_as_they_look_rare():
    X, y = blobs(100, 2000, shift=0.7)
    new, labels, sampler = resampled(X, y)
    marked, seeds = sampler.lookalikes_, sampler.parents_[:, 0]
    assert labels.tolist() == [1] * 1900
    assert 0.3 < marked.mean() <= 0.85
    np.testing.assert_array_equal(y[seeds], ~marked)
    np.testing.assert_array_equal(new[marked], X[seeds[marked]])
    uses = np.bincount(seeds, minlength=len(y))
    assert spearmanr(uses[y == 0], X[y == 0].sum(axis=1)).statistic > 0.5  # the true log-odds
    assert np.ptp(uses[y == 1]) <= 1
    assert (new[~marked] != X[seeds[~marked]]).any(axis=1).all()


def test_boosted_trees_rank_fresh_rows_better():
    (X, y), (X_test, y_test) = (blobs(n, 20 * n, 12, seed=n, shift=0.35) for n in (100, 400))
    plain, guided = (
        roc_auc_score(y_test, boosted(*rows, X_test))
        for rows in ((X, y), clone(DEFAULT).fit_resample(X, y))
    )
    assert guided > plain + 0.02


def under_two_limits(X, rng):
    y = rng.random(len(X)) < 0.02
    fraud = rng.choice([1000, 5000], len(X)) * rng.uniform(0.96, 1, len(X))
    X[:, 0] = np.where(y, fraud, rng.lognormal(6.5, 1.1, len(X))).round(2)
    return y


def two_risky_codes(X, rng):
    X[:, 0] = rng.integers(40, size=len(X))
    return rng.random(len(X)) < np.where(np.isin(X[:, 0], [7, 23]), 0.25, 0.005)


def hot_spots(X, rng):
    X[:, :2] = rng.random((len(X), 2))
    distances = np.linalg.norm(X[:, None, :2] - [[0.2, 0.3], [0.7, 0.8], [0.8, 0.2]], axis=2)
    return rng.random(len(X)) < np.where(distances.min(axis=1) < 0.05, 0.6, 0.003)


@pytest.mark.parametrize("label", [under_two_limits, two_risky_codes, hot_spots])
def test_a_narrow_class_is_not_blurred(label):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 8))
    y = label(X, rng)
    train = X[:4000], y[:4000]
    plain, guided = (
        average_precision_score(y[4000:], boosted(*rows, X[4000:]))
        for rows in (train, clone(DEFAULT).fit_resample(*train))
    )
    assert guided > 0.9 * plain


@pytest.mark.parametrize(("n_rare", "n_columns"), [(30, 200), (100, 60)])
def test_a_weak_shift_among_noise_keeps_its_size(n_rare, n_columns):
    X, y = blobs(n_rare, 1000, n_columns, shift=0)
    X[y == 1, :3] += 1.4
    new, _, sampler = resampled(X, y)
    error = new[~sampler.lookalikes_, :3].mean(axis=0) - X[y == 1, :3].mean(axis=0)
    assert np.abs(error).max() < n_rare**-0.5


def test_without_skill_or_room_for_folds_there_are_no_lookalikes():
    noise = [resampled(*blobs(30, 200, seed=seed, shift=0))[2] for seed in range(10)]
    assert sum(sampler.lookalikes_.any() for sampler in noise) <= 1
    new, _, sampler = resampled(*blobs(4, 100))
    assert not sampler.lookalikes_.any()
    np.testing.assert_array_equal(new, resampled(*blobs(4, 100), guide=None)[0])


def test_replicates_of_noise_are_no_skill():
    X, y = (np.repeat(part, 5, axis=0) for part in blobs(15, 100, shift=0))
    X += np.random.default_rng(1).normal(0, 0.01, X.shape)
    assert not resampled(X, y, groups=np.arange(len(y)) // 5)[2].lookalikes_.any()


def test_other_methods_are_guided_only_on_request():
    X, y = blobs(shift=1)
    for sampler in (ManifoldSampler("pca"), MDOTE()):
        for guide, expected in (("auto", False), (True, True), (KNeighborsClassifier(), True)):
            sampler.set_params(guide=guide, random_state=0).fit_resample(X, y)
            assert sampler.lookalikes_.any() == expected
    with pytest.raises(ValueError, match="guide must be"):
        resampled(X, y, guide="yes")


def test_a_guide_of_your_own_decides():
    X, y = blobs(60, 600, 2, shift=0)
    X[y == 1] *= 0.2  # no line can tell these apart
    assert resampled(X, y)[2].lookalikes_.any()
    assert not resampled(X, y, guide=LogisticRegression())[2].lookalikes_.any()


def test_names_do_not_follow_a_lookalike_but_its_group_and_features_do(to_frame):
    X, y = frame_with(
        name=lambda rng, n: [f"person {i}" for i in range(n)],
        record=lambda rng, n: range(n),
        ward=lambda rng, n: [f"ward {i // 4}" for i in range(n)],
        town=lambda rng, n: rng.choice(["p", "q", None], n),
        age=lambda rng, n: np.where(rng.random(n) < 0.2, np.nan, rng.integers(20, 90, n)),
    )
    new, _, sampler = resampled(to_frame(X), y, groups=X["ward"])
    new, marked = pa.table(new).to_pandas(), sampler.lookalikes_
    same = ["a", "b", "ward", "town", "age"]
    pd.testing.assert_frame_equal(
        new[marked][same].reset_index(drop=True),
        X[same].iloc[sampler.parents_[marked, 0]].reset_index(drop=True),
        check_dtype=False,
    )
    assert marked.any()
    np.testing.assert_array_equal(new["name"].isna(), marked)
    assert (y[new["record"]] == 1).all()


def test_sparse_rows_and_several_classes():
    X, y = blobs(60, 600, 6, shift=0.8)
    y[X[:, 0] < -1.5] = 2
    X[X < -1] = 0
    new, labels, sampler = resampled(sparse.csr_array(X), y)
    marked, seeds = sampler.lookalikes_, sampler.parents_[:, 0]
    assert set(labels[marked]) == {1, 2}
    assert len(set(np.bincount(np.append(y, labels)))) == 1
    np.testing.assert_array_equal(y[seeds] != labels, marked)
    np.testing.assert_array_equal(new.toarray()[marked], X[seeds[marked]])


def test_no_lookalike_breaks_the_bounds():
    new, _, sampler = resampled(*blobs(shift=1), bounds={0: (0.5, None)})
    assert sampler.lookalikes_.any()
    assert new[:, 0].min() >= 0.5


def test_threads_blocks_and_samples_all_give_the_same_rows():
    X, y = blobs(40, 600, shift=1)
    new, _, sampler = resampled(X, y, n_jobs=1)
    np.testing.assert_array_equal(resampled(X, y, n_jobs=3)[0], new)
    np.testing.assert_array_equal(np.vstack([sampler.draw([b])[0] for b in sampler.blocks()]), new)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(sampler)).sample(len(new))[0], new)


def test_a_large_table_is_scored_whole_and_only_a_pool_is_kept():
    X, y = blobs(1000, 300_000, 8, shift=0.5)
    new, _, sampler = resampled(X, y)
    seeds = sampler.parents_[sampler.lookalikes_, 0]
    assert len(np.unique(seeds)) > 60_000
    assert X[seeds].mean() == pytest.approx(0.5, abs=0.1)
    assert len(pickle.dumps(sampler.fit(X, y))) < X.nbytes / 3
    assert sampler.sample(5000)[0].mean() == pytest.approx(new.mean(), abs=0.05)


@pytest.mark.filterwarnings("ignore:Class .* distinct row")
@settings(max_examples=20)
@given(st.integers(4, 30), st.integers(31, 90), st.sampled_from([1, 3, 80]), st.integers(0, 2))
def test_any_table_gets_exact_counts_and_true_marks(n_rare, n_others, n_columns, decimals):
    X, y = blobs(n_rare, n_others, n_columns)
    new, labels, sampler = resampled(X := X.round(decimals), y)
    assert labels.tolist() == [1] * (n_others - n_rare)
    np.testing.assert_array_equal(y[sampler.parents_[:, 0]] == 0, sampler.lookalikes_)
    assert ((new >= X.min(axis=0)) & (new <= X.max(axis=0))).all()


def test_many_rare_rows_take_short_steps_that_rounding_does_not_undo():
    X, y = blobs(200, 1000, 4, shift=2)
    X[:, 0] = X[:, 0].round()

    def moves(**settings):
        sampler = ManifoldSampler(random_state=0, **settings)
        new = sampler.fit_resample(X, y)[0][len(y) :]
        return np.abs(new - X[sampler.parents_[:, 0]])[~sampler.lookalikes_].mean(axis=0)

    ratios = moves() / moves(guide=None)
    assert ratios[0] > 0.8
    assert (ratios[1:] < 0.3).all()
