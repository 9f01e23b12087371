"""New rows of a table with many categories mix them, but only as real rows do."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from manifill import ManifoldSampler
from manifill._utils.kernel_ridge import KernelRidge
from manifill.samplers._crossover import Crossover
from tests.support import FRAMES, frame_with

NOISE = [f"noise{j}" for j in range(7)]


def many_categories(n_rare=30, n_others=300):
    makers = dict.fromkeys(
        NOISE, lambda rng, n: rng.choice(list("wxyz"), n, p=[0.5, 0.3, 0.1, 0.1])
    )
    return frame_with(n_rare, n_others, **makers)


def resampled(X, y, **fit):
    sampler = ManifoldSampler(guide=None, random_state=0)
    return sampler.fit_resample(X, y, **fit)[0][len(y) :], sampler


def combos(frame, columns):
    return set(frame[list(columns)].itertuples(index=False))


def test_combinations_are_new_while_pairs_and_shares_are_real():
    X, y = many_categories()
    level = np.random.default_rng(2).integers(6, size=(2, len(y)))
    X["city"] = np.array(["Lyon", "Nice", "Bonn", "Kiel", "Bern", "Chur"])[level[0]]
    X["country"] = np.array(["FR", "DE", "CH"])[level[0] // 2]
    X[list("pqrstu")] = np.eye(6, dtype=int)[level[1]]
    new, _ = resampled(X, y)
    copied = X.columns[2:]
    assert len(combos(new, copied) - combos(X, copied)) > len(new) / 3
    assert (new[list("pqrstu")].sum(axis=1) == 1).all()
    for pair in combinations(copied, 2):
        assert combos(new, pair) <= combos(X, pair)
    for name in copied:
        assert dict(new[name].value_counts()) == dict(9 * X[name][y == 1].value_counts())


@pytest.mark.parametrize("numbers", [["a", "b"], []])
def test_parents_hold_every_traded_cell_and_come_from_other_groups(numbers):
    X, y = many_categories()
    groups = np.arange(len(y)) % 4
    new, sampler = resampled(X[numbers + NOISE], y, groups=groups)
    parents, known = sampler.parents_, sampler.parents_ >= 0
    same = X[NOISE].to_numpy()[parents] == new[NOISE].to_numpy()[:, None]
    assert (same & known[:, :, None]).any(axis=1).all()
    assert not same[:, 0].all()
    assert (y[parents[known]] == 1).all()
    assert (groups[parents] != groups[parents[:, :1]])[:, 1:][known[:, 1:]].all()


def test_a_category_stays_with_what_it_describes():
    X, y = many_categories()
    rng = np.random.default_rng(3)
    X["species"] = rng.choice(["mouse", "whale"], len(y))
    X["weight"] = rng.normal(size=len(y)) + 1000 * (X["species"] == "whale")
    X["tested"] = rng.random(len(y)) < 0.5
    X["result"] = np.where(X["tested"], rng.normal(size=len(y)), np.nan)
    X["zip"] = 10_000 + rng.integers(200, size=len(y))
    X["state"] = np.array(["north", "south"])[X["zip"] % 2]
    new, sampler = resampled(X, y)
    assert not combos(new, NOISE) <= combos(X, NOISE)
    assert list(new["species"]) == list(X["species"][sampler.parents_[:, 0]])
    assert (new["tested"] == new["result"].notna()).all()
    assert combos(new, ["zip", "state"]) <= combos(X, ["zip", "state"])


def test_a_pair_that_only_the_majority_shows_stays_out_of_the_rare_class():
    X, y = many_categories()
    X["left"] = np.random.default_rng(4).random(len(y)) < 0.5
    X["right"] = X["left"] ^ (y == 1)
    new, _ = resampled(X, y)
    assert (new["left"] != new["right"]).all()


@pytest.mark.parametrize("seed", range(3))
def test_trades_seldom_cross_a_rule_among_many_columns(seed):
    X = np.random.default_rng(seed).random((400, 10)) < 0.5
    X = X[X.sum(axis=1) != 6]
    new, _ = ManifoldSampler(guide=None, random_state=seed).fit(X, X.sum(axis=1) > 6).sample(1000)
    assert (new.sum(axis=1) < 6).mean() < 0.02  # trades made blindly give about 0.06
    assert len({*map(tuple, new)} - {*map(tuple, X)}) > 50


def test_the_kernel_ridge_tells_apart_rows_that_are_mostly_repeats():
    for seed in range(100):
        rng = np.random.default_rng(seed)
        kinds = (rng.random((4, 40)) < 0.3).astype(np.float32)
        others = kinds[rng.choice([1, 2, 3], 256, p=[0.75, 0.2, 0.05])]
        scores = KernelRidge(kinds[[0] * 5], others)(kinds)
        assert scores[0] > 0.5
        assert (scores[1:] < -0.5).all()


def test_few_combinations_are_copied_whole():
    X, y = frame_with(**dict.fromkeys("pqr", lambda rng, n: rng.random(n) < 0.5))
    X["odd"] = X["p"] ^ X["q"] ^ X["r"]
    new, _ = resampled(X, y)
    assert (new["odd"] == new["p"] ^ new["q"] ^ new["r"]).all()


def test_every_container_trades_alike():
    X, y = frame_with(**{f"f{j}": lambda rng, n: 1.0 * (rng.random(n) < 0.4) for j in range(12)})
    expected, sampler = resampled(X.to_numpy(), y)
    assert (expected[:, 2:] != X.to_numpy()[sampler.parents_[:, 0], 2:]).any()
    for convert in FRAMES.values():
        np.testing.assert_allclose(np.asarray(resampled(convert(X), y)[0]), expected, rtol=1e-5)
    from_sparse = resampled(sparse.csr_array(X.to_numpy()), y)[0]
    np.testing.assert_allclose(from_sparse.toarray(), expected, rtol=1e-5)
    np.testing.assert_array_equal(sampler.sample(len(expected))[0], expected)


def test_a_file_trades_as_its_table_does(cli):
    X, y = many_categories()
    X.round(2).assign(label=y).to_csv("in.csv", index=False)
    cli.rows(None, target="label")
    new = pd.read_csv("out.csv")[len(y) :]
    assert combos(new, NOISE) - combos(X, NOISE)
    assert all(combos(new, pair) <= combos(X, pair) for pair in combinations(NOISE, 2))


@given(st.integers(2, 30), st.lists(st.integers(1, 40), min_size=2, max_size=7), st.integers(0, 99))
def test_any_trade_keeps_shares_and_real_pairs(n_rare, n_levels, seed):
    codes = np.random.default_rng(seed).integers(-1, n_levels, (4 * n_rare, len(n_levels)))
    traded = np.arange(len(n_levels) - 1)
    for donors in Crossover.of(traded, codes, n_rare, None, 0, seed).donors[:3]:
        new = np.column_stack([codes[donors, traded], codes[:n_rare, -1]])
        np.testing.assert_array_equal(np.sort(new, axis=0), np.sort(codes[:n_rare], axis=0))
        for pair in combinations(range(len(n_levels)), 2):
            assert set(map(tuple, new[:, pair])) <= set(map(tuple, codes[:, pair]))
