"""Signals move along their axis, and other tables do not."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import find_peaks
from sklearn.base import clone

from manifill import ManifoldSampler
from manifill.datasets import make_gamma_spectra
from manifill.manifolds import Tangent, Warp
from manifill.manifolds._warp.alignment import best_lags
from tests.support import moving_peaks, new_rows

DEFAULT = ManifoldSampler(random_state=0, n_jobs=1)


def share_with_one_peak(rows, height=1.0):
    return np.mean([len(find_peaks(row, prominence=0.3 * height)[0]) == 1 for row in rows])


@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"noise": 0},
        {"width": 1},
        {"reach": 10},
        {"n_rare": 8},
        {"n_rare": 100, "n_others": 300},
        {"n_steps": 40, "width": 1.5, "reach": 10},
        {"n_steps": 2000, "width": 5, "reach": 800},
    ],
    ids=str,
)
def test_a_moving_peak_stays_one_peak_of_its_height(shape):
    X, y = moving_peaks(**shape)
    new = new_rows(DEFAULT, X, y)
    assert share_with_one_peak(new) >= 0.95
    assert np.median(new.max(axis=1)) == pytest.approx(np.median(X[y == 1].max(axis=1)), rel=0.1)
    assert not (new[:, None, :40] == X[y == 1, :40]).all(axis=2).any() or shape == {"noise": 0}


def test_peaks_reach_new_places_and_the_noise_floor_stays():
    X, y = moving_peaks()
    new = new_rows(DEFAULT, X, y)
    assert len(set(new.argmax(axis=1))) > 2 * len(set(X[y == 1].argmax(axis=1)))
    for ends in (slice(0, 20), slice(-20, None)):
        assert np.diff(new[:, ends]).std() == pytest.approx(0.02 * 2**0.5, rel=0.1)


@pytest.mark.parametrize(
    "baseline", [np.linspace(3, 0, 200), 9 * np.exp(-0.5 * ((np.arange(200) - 20) / 4) ** 2)]
)
def test_a_continuum_or_a_fixed_line_stays_under_a_moving_peak(baseline):
    X, y = moving_peaks()
    assert share_with_one_peak(new_rows(DEFAULT, X + baseline, y) - baseline) >= 0.95


@pytest.mark.parametrize("floor", [0, 0.05, 3])
def test_counts_stay_counts(floor):
    rates, y = moving_peaks(noise=0)
    X = np.random.default_rng(0).poisson(floor + 900 * rates).astype(float)
    new = new_rows(DEFAULT, X, y)
    assert (new == np.rint(new)).all()
    assert new.min() >= 0
    assert share_with_one_peak(new, 900) >= 0.95


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame])
@pytest.mark.parametrize("first", [True, False])
def test_columns_beside_the_axis_take_their_usual_way(container, first):
    curves, y = moving_peaks()
    rng = np.random.default_rng(1)
    side = np.c_[
        rng.integers(20, 80, len(y)), rng.normal(size=len(y)), rng.integers(2, size=len(y))
    ]
    X = np.c_[side, curves] if first else np.c_[curves, side]
    at, axis = (slice(3), slice(3, None)) if first else (slice(-3, None), slice(-3))
    sampler = clone(DEFAULT)
    new = np.asarray(sampler.fit_resample(container(X), y)[0])[len(y) :]
    assert "200 steps" in sampler.choice_
    assert share_with_one_peak(new[:, axis]) >= 0.95
    age, score, flag = new[:, at].T
    assert set(age) <= set(range(20, 80))
    assert set(flag) == {0, 1}
    assert np.isin(score, side[:, 1]).mean() < 0.05  # only those clipped to its range


def test_named_channels_move_together_beside_a_category_and_gaps():
    curves, y = moving_peaks()
    channels = {"x": curves, "y": 50 - 20 * np.roll(curves, 7, axis=1)}
    X = pd.concat([pd.DataFrame(v).add_prefix(k) for k, v in channels.items()], axis=1).copy()
    X.loc[::3, "x5"] = np.nan
    X.insert(0, "site", np.resize(["north", "south"], len(y)))
    new = new_rows(DEFAULT, X, y)
    lags = new.filter(like="y").to_numpy().argmin(1) - np.nanargmax(new.filter(like="x"), axis=1)
    assert np.mean(abs(lags - 7) <= 2) >= 0.95
    assert 0.1 < new["x5"].isna().mean() < 0.6


def test_bounds_and_rules_of_the_user_hold():
    X, y = moving_peaks()
    new = new_rows(DEFAULT, X, y, bounds={100: (0, 0.1)}, rules=[lambda t: t[:, 0] < 0.1 + t[:, 1]])
    assert 0 <= new[:, 100].min() <= new[:, 100].max() <= 0.1
    assert (new[:, 0] < 0.1 + new[:, 1]).all()


def test_settings_reach_whichever_is_chosen():
    X, y = moving_peaks()
    sampler = clone(DEFAULT).set_params(manifold__spread=0, manifold__swap_noise=False, guide=None)
    new = sampler.fit_resample(X, y)[0][len(y) :]
    assert isinstance(sampler.manifolds_[1], Warp)
    assert abs(new.argmax(axis=1) - X[sampler.parents_[:, 0]].argmax(axis=1)).max() <= 1
    chosen = sampler.fit(X[:, :9], y).manifolds_[1]
    assert (type(chosen), chosen.spread, chosen.swap_noise) == (Tangent, 0, False)


def test_partners_come_from_other_groups_and_replicates_hide_no_shift():
    X, y = moving_peaks(n_rare=10, n_others=30)
    X, y, groups = X.repeat(5, axis=0), y.repeat(5), np.arange(40).repeat(5)
    sampler = clone(DEFAULT)
    sampler.fit_resample(X + np.random.default_rng(0).normal(0, 0.01, X.shape), y, groups)
    assert sampler.choice_.startswith("warp")
    assert (groups[sampler.parents_[:, 1:]] != groups[sampler.parents_[:, :1]]).all()


@pytest.mark.parametrize("n_rare", [1, 2])
def test_a_tiny_class_can_be_warped(n_rare):
    X, y = moving_peaks(n_rare=n_rare)
    with pytest.warns(UserWarning, match="distinct row"):
        assert share_with_one_peak(new_rows(DEFAULT, X, y, manifold="warp")) >= 0.9


UNORDERED = {
    "independent": lambda rng, n: rng.normal(size=(n, 60)),
    "long tails": lambda rng, n: rng.lognormal(0, 2, (n, 60)),
    "two units": lambda rng, n: np.c_[rng.normal(100, 9, (n, 30)), rng.normal(size=(n, 30))],
    "questionnaire": lambda rng, n: rng.normal(size=(n, 8)).repeat(6, 1) + rng.normal(size=(n, 48)),
    "words": lambda rng, n: rng.poisson(3 / np.arange(1, 101), (n, 100)),
    "shuffled signal": lambda rng, n: rng.permutation(moving_peaks()[0], axis=1),
}


@pytest.mark.parametrize("make", UNORDERED.values(), ids=UNORDERED)
def test_columns_without_order_are_not_warped(make):
    y = moving_peaks()[1]
    sampler = clone(DEFAULT).set_params(guide=None, rules=None)
    sampler.fit(make(np.random.default_rng(0), len(y)), y)
    assert sampler.choice_.startswith("tangent: no long run")


def test_spectra_with_fixed_lines_take_unguided_tangent_steps():
    sampler = clone(DEFAULT)
    sampler.fit_resample(*make_gamma_spectra(100, 25, random_state=0))
    assert sampler.choice_.startswith("tangent: the columns hold a signal")
    assert not sampler.lookalikes_.any()


@pytest.mark.parametrize("n_steps", [9, 16])
def test_lags_match_a_search_of_every_shift(n_steps):
    signals, most = np.random.default_rng(0).normal(size=(5, 2, n_steps)), n_steps // 2
    others = (np.arange(5)[:, None] + [1, 3]) % 5
    at = (np.arange(-most, most + 1)[:, None] + np.arange(n_steps)).clip(0, n_steps - 1)
    costs = ((signals[others][..., at] - signals[:, None, :, None]) ** 2).sum(axis=(2, 4))
    lags, distances = best_lags(signals, others)
    np.testing.assert_array_equal(lags, costs.argmin(axis=2) - most)
    np.testing.assert_allclose(distances, costs.min(axis=2), rtol=1e-6)
