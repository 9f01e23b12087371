"""New rows hold only values that their columns could."""

import numpy as np
import pandas as pd
import pytest

from manifill import ManifoldSampler
from tests.support import blobs, frame_with, new_rows

UNGUIDED = ManifoldSampler(guide=None, random_state=0)


@pytest.mark.parametrize(("dtype", "top"), [(np.uint8, 16), (np.uint16, 900), (np.int8, 127)])
def test_whole_numbers_stay_inside_the_observed_range(oversampler, dtype, top):
    X, y = blobs(n_columns=6)
    X = (X * top / 3).clip(0, top).astype(dtype)
    new = new_rows(oversampler, X, y)
    assert new.dtype == dtype
    assert ((new >= X.min(axis=0)) & (new <= X.max(axis=0))).all()
    assert abs(new.mean() - X[y == 1].mean()) < top / 5


def test_unbounded_whole_numbers_do_not_wrap_around():
    X, y = blobs(shift=-1)
    new = new_rows(UNGUIDED, (X * 3 + 3).clip(0).astype(np.uint8), y, bounds=None, snap=False)
    assert new.max() < 30


def test_each_column_keeps_its_step(oversampler):
    X, y = frame_with(
        rating=lambda rng, n: rng.integers(1, 6, n).astype(float),
        tenths=lambda rng, n: rng.normal(5, 2, n).round(1),
        single=lambda rng, n: rng.normal(5, 2, n).round(2).astype(np.float32),
        price=lambda rng, n: 5 * rng.integers(2, 60, n),
        offer=lambda rng, n: (5 * rng.integers(2, 60, n) - 0.05).round(2),
        inches=lambda rng, n: rng.integers(30, size=n) / 2.54,
    )
    new = new_rows(oversampler, X, y)
    assert set(new["rating"]) <= {1, 2, 3, 4, 5}
    assert all(value == float(f"{value:.1f}") for value in new["tenths"])
    assert all(value == np.float32(f"{value:.2f}") for value in new["single"].to_numpy())
    assert (new["price"] % 5 == 0).all()
    assert {f"{value:.10g}"[-4:] for value in new["offer"]} == {"4.95", "9.95"}
    np.testing.assert_allclose(new["inches"] * 2.54, (new["inches"] * 2.54).round(), atol=1e-9)
    assert not new["tenths"].isin(X["tenths"][y == 1]).all()


def test_flags_one_hot_blocks_and_pairs_stay_real(oversampler):
    X, y = frame_with(flag=lambda rng, n: rng.integers(2, size=n).astype(float))
    level = np.random.default_rng(2).integers(4, size=len(y))
    X[["p", "q", "r", "s"]] = np.eye(4)[level]
    X["city"] = np.array(["Lyon", "Nice", "Bonn", "Kiel"])[level]
    X["country"] = np.array(["FR", "FR", "DE", "DE"])[level]
    new = new_rows(oversampler, X, y)
    assert set(new["flag"]) == {0, 1}
    assert (np.sort(new[["p", "q", "r", "s"]]) == [0, 0, 0, 1]).all()
    assert set(new["city"] + new["country"]) <= set(X["city"] + X["country"])


def test_shares_of_flags_categories_repeats_and_gaps_are_kept():
    X, y = frame_with(
        100,
        900,
        flag=lambda rng, n: rng.integers(2, size=n),
        kind=lambda rng, n: rng.choice(list("wxyz"), n, p=[0.64, 0.24, 0.07, 0.05]),
        gain=lambda rng, n: rng.lognormal(size=n) * (rng.random(n) < 0.2),
        never=lambda rng, n: np.where(rng.random(n) < 0.8, 999, rng.integers(20, size=n)),
        seldom=lambda rng, n: np.where(rng.random(n) < 0.08, -99, rng.integers(1, 6, n)),
        gappy=lambda rng, n: np.where(rng.random(n) < 0.3, np.nan, rng.normal(size=n)),
    )
    new, real = new_rows(UNGUIDED, X, y), X[y == 1]
    shares = [("flag", 1), ("gain", 0), ("never", 999), ("seldom", -99)]
    for name, value in [*shares, *(("kind", level) for level in "wxyz")]:
        assert (new[name] == value).mean() == pytest.approx((real[name] == value).mean(), abs=0.01)
    assert new["gappy"].isna().mean() == pytest.approx(real["gappy"].isna().mean(), abs=0.01)


@pytest.mark.parametrize("sign", [1, -1])
def test_values_pile_up_on_a_bound_only_where_real_ones_do(sign):
    X, y = frame_with(
        amount=lambda rng, n: sign * rng.lognormal(0, 2, n),
        flat=lambda rng, n: rng.random(n),
        score=lambda rng, n: sign * rng.poisson(1.5, n),
    )
    new = new_rows(UNGUIDED, X, y)
    assert (sign * new["amount"] > (sign * X["amount"]).min()).all()
    assert new["flat"].between(X["flat"].min(), X["flat"].max(), inclusive="neither").all()
    assert (new["score"] == 0).mean() > (X["score"][y == 1] == 0).mean() / 2


def test_the_time_between_two_dates_stays_in_its_range(to_frame):
    X, y = frame_with(
        ordered=lambda rng, n: np.datetime64("2024-01-01", "ms") + 1000 * rng.integers(2e7, size=n)
    )
    delay = np.random.default_rng(2).exponential(1, len(y)).astype(int).astype("m8[D]")
    X["delivered"] = (X["ordered"].dt.floor("D") + delay).dt.date
    new = new_rows(UNGUIDED, to_frame(X), y)
    ordered, delivered = (np.asarray(new[name], "M8[ms]") for name in ("ordered", "delivered"))
    waits = delivered - ordered.astype("M8[D]")
    assert waits.min() >= np.timedelta64(0)
    assert waits.max() <= delay.max() + 1
    assert np.isin(ordered, X["ordered"]).mean() < 0.5


def test_nothing_is_smeared_towards_a_sentinel(oversampler):
    X, y = frame_with(
        never=lambda rng, n: np.where(rng.random(n) < 0.7, 999, rng.integers(20, size=n))
    )
    assert set(new_rows(oversampler, X, y)["never"]) <= {999, *range(20)}


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, pd.NaT, "?", "NA"])
def test_gaps_keep_their_spelling(oversampler, gap):
    X, y = frame_with(
        x=lambda rng, n: pd.Series([gap if i % 4 == 0 else i / 8 for i in range(n)], dtype=object),
        nothing=lambda rng, n: [None] * n,
    )
    new = new_rows(oversampler, X, y)
    is_gap = new["x"].map(str) == str(gap)
    assert 0 < is_gap.mean() < 0.6
    assert new["x"][~is_gap].between(0, 50).all()
    assert new["nothing"].isna().all()


def test_bounds():
    X, y = frame_with(tenths=lambda rng, n: rng.normal(size=n).round(1))
    free = new_rows(UNGUIDED, X, y, bounds=None, sampling_strategy={1: 5000})
    assert free["a"].max() > X["a"].max()
    new = new_rows(UNGUIDED, X, y, bounds={"a": (1, None), "tenths": (-0.25, 0.25)})
    assert new["a"].min() == 1
    assert set(new["tenths"]) == {-0.2, -0.1, 0, 0.1, 0.2}
    assert new["b"].between(X["b"].min(), X["b"].max()).all()


def test_a_change_of_unit_gives_the_same_rows_in_that_unit(oversampler):
    X, y = blobs(30, 200, 5)
    X[:, 1] = X[:, 1].round(1)
    unit = np.array([10_000, 10_000, 1, 1e-6, 1])
    np.testing.assert_allclose(
        new_rows(oversampler, X * unit, y) / unit, new_rows(oversampler, X, y), atol=1e-4
    )


def test_several_sentinels_and_a_few_odd_cells(oversampler):
    X, y = frame_with(
        coded=lambda rng, n: rng.choice([*range(20, 40), 998, 999, 999, -1], n),
        level=lambda rng, n: rng.integers(50, 150, n) + 0.25 * (np.arange(n) < 2),
    )
    new = new_rows(oversampler, X, y)
    assert not new["coded"].between(40, 997).any()
    assert (new["level"] % 1 == 0).all()
