"""New rows keep the rules that real rows keep, and only those."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import average_precision_score

from manifill import ManifoldSampler
from manifill._frames import as_table
from manifill._rules import RuleSet
from manifill._schema import Sample
from tests._rules.cases import CASES, money, table_of

UNGUIDED = ManifoldSampler(guide=None, random_state=0)


def from_rare_seeds(X, y, sampler=UNGUIDED, n=600, **changes):
    """The fitted sampler, its new rows other than look-alikes, and their seeds."""
    sampler = clone(sampler).set_params(sampling_strategy={1: y.sum() + n}, **changes)
    new = sampler.fit_resample(X, y)[0][len(y) :]
    seeds = sampler.parents_[:, 0]
    return sampler, new[y[seeds] == 1], seeds[y[seeds] == 1]


def assert_kept_without_copying(new, X, keeps):
    hashes, real = (pd.util.hash_pandas_object(rows, index=False) for rows in (new, X))
    assert hashes.isin(real).mean() < 0.1
    assert hashes.nunique() > 0.8 * len(new)
    assert np.mean(keeps(new)) > 0.99


def rules_of(X, y):
    rows = np.arange(len(y))
    return RuleSet(Sample(as_table(X), rows, rows[y == 1]), y, "observed", "auto", 0).lines


@pytest.mark.parametrize("name", CASES)
def test_new_rows_keep_the_rule(name):
    X, y, keeps = table_of(name)
    assert_kept_without_copying(from_rare_seeds(X, y)[1], X, keeps)


def test_every_method_keeps_several_rules_at_once(oversampler):
    names = ["whole_total", "rounded_ratio", "years_of_service", "four_towns", "named_bands"]
    tables, labels, checks = zip(
        *(table_of(name, 300, 30, 0, seed) for seed, name in enumerate(names)), strict=True
    )
    X = pd.concat(tables, axis=1)
    _, new, seeds = from_rare_seeds(X, labels[0], oversampler)
    assert_kept_without_copying(new, X, lambda t: np.all([keeps(t) for keeps in checks], axis=0))
    for table in tables:
        unmoved = new[table.columns].to_numpy() == table.to_numpy()[seeds]
        assert unmoved.all(axis=1).mean() < 0.5


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("whole_total", ["total = a + b + c"]),
        ("body_mass", ["bmi = 10000 * weight / height^2"]),
        ("bills_with_scatter", ["total is about months * monthly"]),
        ("sine_and_cosine", ["s^2 + c^2 = 1"]),
        ("years_of_service", ["company <= working", "role <= company"]),
        ("terms", ["term is one of 6, 12, 24, 36"]),
        ("business_days", ["day avoids Saturday, Sunday"]),
        ("named_bands", ["the range of age depends on band"]),
    ],
)
def test_rules_read_as_they_were_made(name, lines):
    assert rules_of(*table_of(name)[:2]) == lines


@pytest.mark.parametrize("off", [{"rules": None}, {"snap": False}])
def test_learning_can_be_switched_off(off):
    X, y, keeps = table_of("rounded_ratio")
    sampler, new, _ = from_rare_seeds(X, y, **off)
    assert sampler.rules_ == []
    assert keeps(new).mean() < 0.5


def test_scatter_stays_as_wide_as_it_is():
    X, y, _ = table_of("bills_with_scatter", 2000, 400)
    new = from_rare_seeds(X, y, n=2000)[1]
    errors, real = (abs(t.total / t.months / t.monthly - 1) for t in (new, X[y == 1]))
    for limit in (0.02, 0.05, 0.1):
        assert (errors > limit).mean() == pytest.approx((real > limit).mean(), abs=0.04)


def test_ties_stay_as_common_as_they_are():
    X, y, _ = table_of("least_mean_and_most")
    _, new, seeds = from_rare_seeds(X, y)
    assert ((new.low == new.top).to_numpy() == (X.low == X.top).to_numpy()[seeds]).all()


def test_a_value_that_is_constant_in_the_rare_class_stays(oversampler):
    X, y, _ = table_of("square", 200, 20)
    X["fee"] = np.where(y, 35.5, money(np.random.default_rng(0), 200))
    assert set(from_rare_seeds(X, y, oversampler, 100)[1]["fee"]) == {35.5}


@pytest.mark.parametrize(("sign", "zeros"), [(1, 0), (-1, 0), (1, 0.6)])
def test_a_long_tailed_amount_crosses_zero_as_seldom_as_real_ones(sign, zeros):
    X, y, _ = table_of("terms", 2000, 250)
    rng = np.random.default_rng(1)
    amount = rng.lognormal(5, 1.5, 2000) * np.where(rng.random(2000) < 0.016, -sign, sign)
    X["amount"] = amount.round(2) * (rng.random(2000) >= zeros)
    _, new, seeds = from_rare_seeds(X, y)
    assert (np.sign(new["amount"].to_numpy()) == np.sign(X["amount"].to_numpy()[seeds])).all()


def test_odd_cells_that_mark_the_class_are_not_rounded_away():
    X, y, _ = table_of("terms", 1000, 12)
    X["amount"] = np.random.default_rng(0).integers(100, 999, 1000) + 0.37 * y
    assert (from_rare_seeds(X, y)[1]["amount"] % 1 > 0).mean() > 0.9


def breaking(kind, seed, n=8000, share=0.003):
    """A class that is nothing but the rows that break a rule."""
    rng = np.random.default_rng(seed)
    y = (rng.permutation(n) < share * n).astype(int)
    limit, paid = rng.uniform(100, 200, n).round(2), rng.uniform(0, 100, n).round(2)
    if kind == "total":
        other = np.where(y, limit + rng.uniform(5, 60, n), limit - paid).round(2)
    else:
        other = (limit * np.where(y, rng.uniform(1.02, 1.3, n), rng.random(n))).round(2)
    return pd.DataFrame({"limit": limit, "paid": paid, "other": other}), y


@pytest.mark.parametrize("share", [0.003, 0.04])
@pytest.mark.parametrize("kind", ["total", "order"])
def test_a_class_that_breaks_a_rule_goes_on_breaking_it(kind, share):
    X, y = breaking(kind, 0, share=share)
    sampler, new, _ = from_rare_seeds(X, y)
    assert {"total": "limit = paid + other", "order": "other <= limit"}[kind] in sampler.rules_
    assert (new.other > new.limit - new.paid * (kind == "total") + 0.005).all()


@pytest.mark.parametrize("kind", ["total", "order"])
def test_boosted_trees_still_find_a_class_that_breaks_a_rule(kind):
    (X, y), (X_test, y_test) = breaking(kind, 0), breaking(kind, 1, 30_000)
    model = HistGradientBoostingClassifier(max_iter=40, early_stopping=False, l2_regularization=1)
    plain, resampled = (
        average_precision_score(y_test, model.fit(*rows).decision_function(X_test))
        for rows in ((X, y), clone(UNGUIDED).fit_resample(X, y))
    )
    assert resampled > 0.9 * plain


@pytest.mark.parametrize("name", ["whole_total", "rounded_ratio", "years_of_service"])
def test_a_few_mistyped_cells_do_not_hide_a_rule(name):
    X, y, keeps = table_of(name, 1500)
    X.iloc[np.flatnonzero(y == 0)[:4], -1] = X.iloc[:, -1].max() * np.array([1000, 2, 0, -3])
    assert_kept_without_copying(from_rare_seeds(X, y)[1], X, keeps)


def independent_columns(rng, n):
    return np.column_stack(
        [
            *rng.normal([[0], [2], [50]], 1, (3, n)),
            *rng.lognormal(0, [[0.5], [2]], (2, n)).round(2),
            *rng.poisson([[0.05], [1], [4]], (3, n)),
            rng.integers(1, 6, n),
            rng.integers(2, size=n),
            rng.uniform(100, 200, n),
            np.where(rng.random(n) < 0.3, np.nan, rng.random(n)),
            rng.exponential(size=n) * (rng.random(n) < 0.1),
        ]
    )


@pytest.mark.parametrize(("n", "n_seeds"), [(10, 100), (30, 100), (300, 100), (5000, 20)])
def test_independent_columns_make_no_rule(n, n_seeds):
    y = (np.arange(n) < max(n // 20, 3)).astype(int)
    found = [rules_of(independent_columns(np.random.default_rng(s), n), y) for s in range(n_seeds)]
    assert sum(map(bool, found)) <= n_seeds // 100


def test_thousands_of_columns_make_no_rule_but_those_at_their_ends():
    X = np.random.default_rng(0).normal(size=(400, 5000))
    y = (np.arange(400) < 20).astype(int)
    assert rules_of(X, y) == []
    X[:, -1] = X[:, 3] + X[:, 7]
    assert rules_of(X, y) == ["column 4999 = column 3 + column 7"]


def test_merely_correlated_columns_make_no_identity():
    rng = np.random.default_rng(0)
    X = np.cumsum(np.cumsum(rng.normal(size=(500, 40)), axis=1), axis=1) + 1000
    lines = rules_of(X, (np.arange(500) < 25).astype(int))
    assert not [line for line in lines if " = " in line or "about" in line]


@pytest.mark.parametrize("name", ["invoice", "age_beside_two_dates", "total_with_a_flat_fee"])
def test_rules_hold_in_every_frame(to_frame, name):
    X, y, keeps = table_of(name)
    X = X.astype(dict.fromkeys(X.select_dtypes("datetime"), "M8[ms]"))
    sampler = clone(UNGUIDED)
    made = sampler.fit_resample(to_frame(X), y)[0]
    new = (made if isinstance(made, pd.DataFrame) else made.to_pandas())[len(y) :]
    assert np.mean(keeps(new)) > 0.99


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_whole_numbers_add_up_exactly_in_arrays(container):
    X, y, _ = table_of("sparse_whole_shares", n_noise=0)
    assert (clone(UNGUIDED).fit_resample(container(X.to_numpy()), y)[0].sum(axis=1) == 100).all()


def test_bounds_outrank_rules():
    X, y, keeps = table_of("whole_total")
    _, new, seeds = from_rare_seeds(X, y, bounds={"total": (None, 130)})
    assert new.total.max() == 130
    assert keeps(new)[X.total.to_numpy()[seeds] <= 130].all()


def test_a_pickled_sampler_still_keeps_them():
    X, y, keeps = table_of("invoice")
    sampler = pickle.loads(pickle.dumps(clone(UNGUIDED).fit(X, y)))
    assert keeps(sampler.sample(300)[0]).mean() > 0.99


@settings(max_examples=15)
@given(st.lists(st.integers(-3, 3).filter(bool), min_size=2, max_size=5), st.integers(0, 99))
def test_any_whole_combination_holds_exactly(weights, seed):
    rng = np.random.default_rng(seed)
    parts = rng.integers(-50, 200, (120, len(weights)))
    X, y = np.c_[parts, parts @ weights + seed], (np.arange(120) < 12).astype(int)
    new = from_rare_seeds(X, y, n=100)[1]
    assert (new[:, :-1] @ weights + seed == new[:, -1]).all()


def test_the_command_line_keeps_and_names_them(cli):
    X, y, keeps = table_of("invoice")
    X.assign(label=y).to_csv("in.csv", index=False)
    said = cli("resample", "in.csv", "-t", "label", "-o", "out.csv").stdout
    assert "net = price * n" in said
    assert keeps(pd.read_csv("out.csv")).mean() > 0.995
    said = cli("resample", "in.csv", "-t", "label", "-o", "off.csv", "--no-rules").stdout
    assert "rules" not in said
    assert keeps(pd.read_csv("off.csv")).mean() < 0.9


def test_dask_keeps_them_and_the_users_own():
    dd = pytest.importorskip("dask.dataframe")
    from manifill.dask import resample

    X, y, keeps = table_of("years_of_service")
    X["noise1"] = X["noise0"] * X["noise1"].abs()
    same_sign = [lambda t: t["noise0"] * t["noise1"] >= 0]
    ddf = dd.from_pandas(X.assign(label=y), npartitions=3)
    made = resample(ddf, "label", random_state=0, rules=same_sign).compute(scheduler="sync")
    assert len(made) == 1080
    assert (keeps(made) & same_sign[0](made)).all()
