"""In a noisy, wide table, the default repeats the rare rows' signal and not their noise."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from manifill import ManifoldSampler
from manifill.manifolds import Tangent
from tests.support import new_rows

UNGUIDED = ManifoldSampler(guide=None, random_state=0)
UNSWAPPED = ManifoldSampler(Tangent(swap_noise=False), guide=None, random_state=0)


def noise(n_rare=25, n_others=250, n_columns=100, seed=0):
    y = np.repeat([0, 1], [n_others, n_rare])
    return np.random.default_rng(seed).normal(size=(len(y), n_columns)), y


def shifted(**sizes):
    """The first three columns tell the classes apart."""
    X, y = noise(**sizes)
    X[y == 1, :3] += 1.5
    return X, y


def repeated_share(new, real):
    """How much of the real rows' chance offsets from zero the new rows have."""
    return np.polyfit(real.mean(axis=0), new.mean(axis=0), 1)[0]


def test_chance_offsets_are_dropped_and_true_ones_kept():
    X, y = shifted()
    new = new_rows(UNGUIDED, X, y)
    assert repeated_share(new[:, 3:], X[y == 1, 3:]) < 0.4
    assert (new[:, :3].mean(axis=0) > 1.2).all()
    assert new[:, 3:].std() == pytest.approx(1, abs=0.15)


def test_swapping_can_be_switched_off():
    X, y = shifted()
    assert repeated_share(new_rows(UNSWAPPED, X, y)[:, 3:], X[y == 1, 3:]) > 0.8


def test_a_table_without_noise_columns_is_left_alone():
    X, y = shifted(n_columns=4)
    np.testing.assert_array_equal(new_rows(UNGUIDED, X, y), new_rows(UNSWAPPED, X, y))


def test_a_classifier_ranks_fresh_rows_better():
    (X, y), (X_test, y_test) = shifted(), shifted(n_rare=500, n_others=500, seed=1)
    plain, unswapped, swapped = (
        roc_auc_score(y_test, SVC().fit(*rows).decision_function(X_test))
        for rows in ((X, y), UNSWAPPED.fit_resample(X, y), UNGUIDED.fit_resample(X, y))
    )
    assert swapped > max(plain, unswapped) + 0.02


def test_a_peak_too_faint_for_any_one_channel_is_kept():
    X, y = noise(n_columns=250)
    peak = 0.5 * np.exp(-(((np.arange(250) - 80) / 6) ** 2) / 2)
    X[y == 1] += peak
    means = new_rows(UNGUIDED, X, y).mean(axis=0)
    assert means[74:87].mean() > 0.8 * peak[74:87].mean()
    assert means[120:].std() < 0.5 * X[y == 1, 120:].mean(axis=0).std()


def test_a_class_that_differs_only_in_spread_keeps_it():
    X, y = noise()
    X[y == 1, 0] *= 0.2
    X[y == 1, 1] *= 3
    spreads = new_rows(UNGUIDED, X, y).std(axis=0)
    assert spreads[0] < 0.5
    assert spreads[1] > 2


def test_a_class_that_shows_only_in_a_pair_of_columns_keeps_it():
    X, y = noise(n_rare=40, n_columns=40)
    X[:, 1] = np.abs(X[:, 1]) * np.sign(X[:, 0]) * (2 * y - 1)
    new = new_rows(UNGUIDED, X, y)
    assert (new[:, 0] * new[:, 1] > 0).mean() > 0.7


def test_two_clusters_among_noise_columns_stay_out_of_the_majority():
    X, y = noise(n_rare=20, n_columns=60)
    X[y == 1, 0] += np.repeat([-8, 8], 10)
    assert (np.abs(new_rows(UNGUIDED, X, y)[:, 0]) < 2.5).mean() < 0.05


def test_a_number_that_loosely_follows_a_flag_is_not_taken_for_noise():
    correlations = []
    for seed in range(10):
        X, y = shifted(n_columns=40, seed=seed)
        X[:, -1] = np.arange(len(y)) % 2
        X[:, -2] += 1.5 * X[:, -1]
        new = new_rows(UNGUIDED, X, y)
        correlations.append(np.corrcoef(new[:, -2:].T)[0, 1])
    assert np.mean(correlations) > 0.3  # half of the real rows' 0.6


@pytest.mark.filterwarnings("ignore:Class 1 has only")
@given(
    n_rare=st.integers(2, 40),
    n_others=st.integers(41, 90),
    n_columns=st.sampled_from([4, 5, 16, 70, 600]),
    n_constant=st.integers(0, 3),
    n_distinct=st.sampled_from([2, 7, 1000]),
    tail=st.sampled_from([1, 3, 9]),
)
def test_any_wide_table_gives_rows_inside_its_range(n_constant, n_distinct, tail, **sizes):
    X, y = noise(**sizes)
    X = X[np.arange(len(y)) % n_distinct] ** tail
    X[:, :n_constant] = 7
    new = new_rows(UNGUIDED, X, y)
    assert len(new) == sizes["n_others"] - sizes["n_rare"]
    assert ((new >= X.min(axis=0)) & (new <= X.max(axis=0))).all()
