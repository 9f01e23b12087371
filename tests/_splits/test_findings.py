"""The splitter finds twins, groups and time where they are, and nowhere else."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from manifill._frames import as_table
from manifill._schema import infer_schema
from manifill._splits import find_splitter
from tests._splits.tables import frame, hours, readings, shops, shuffled, twins, visits


def find(X, y, **given):
    table = as_table(X)
    schema = infer_schema(table, np.arange(len(y)), given.get("columns"))
    return find_splitter(table, y.astype(int), schema, **given)


def assert_same_sets(found, expected):
    np.testing.assert_array_equal(pd.factorize(found)[0], pd.factorize(expected)[0])


IDS = {
    "row number": lambda n: np.arange(n),
    "text": lambda n: [f"r{i}" for i in range(n)],
    "random": lambda n: np.random.default_rng(0).integers(10**9, size=n),
    "float": lambda n: np.arange(n) + 0.5,
    "export time": hours,
}


@pytest.mark.parametrize("kind", IDS)
def test_twins_may_differ_in_an_id(kind, to_frame):
    X, y, original = twins()
    splitter = find(to_frame(X.assign(line=IDS[kind](len(y)))), y)
    assert_same_sets(splitter.units, original)
    assert "300 repeated rows" in splitter.note


def test_twins_in_sparse_rows_with_gaps():
    X, y, original = twins()
    assert_same_sets(find(sparse.csr_array(X.mask(X > 2).to_numpy()), y).units, original)


def test_rows_that_are_equal_by_chance_are_not_twins():
    X, y, shop = shops(60)
    of_shops = X.assign(shop=shop, area=shop * 1.5, rent=shop % 47, staff=shop % 31)
    for table in (X[[]].assign(shop=shop, open=X["x0"] > 0), of_shops):
        assert "twins" not in find(table, y).note


PATIENTS = {
    "text": lambda p: [f"p{i}" for i in p],
    "integer": lambda p: 7000 + p,
    "float": lambda p: 100.25 + p,
    "scattered": lambda p: np.random.default_rng(0).integers(10**7, size=100)[p],
    "beyond floats": lambda p: 2**60 + p,
    "category": pd.Categorical,
}


@pytest.mark.parametrize("order", [lambda X, y: (X, y), shuffled])
@pytest.mark.parametrize("kind", PATIENTS)
def test_groups_are_found_in_any_column(kind, order):
    X, y, patient = visits()
    X, y = order(X.assign(who=PATIENTS[kind](patient)), y)
    splitter = find(X, y)
    assert_same_sets(splitter.units, X["who"])
    assert splitter.hidden == {"who": "carry"}
    assert splitter.times is None


def test_a_row_without_a_group_stands_alone():
    X, y, patient = visits()
    who = np.where(np.arange(len(y)) % 50, patient, np.nan)
    assert find(X.assign(who=who), y).units.max() + 1 == 80 + 8


def test_a_measurement_that_marks_groups_still_predicts():
    X, y, patient = visits()
    dose = pd.Series(y + X["x0"] / 3).groupby(patient).transform("mean")
    alone, beside = find(X.assign(dose=dose), y), find(X.assign(dose=dose, who=patient), y)
    assert_same_sets(alone.groups, patient)
    assert (alone.hidden, beside.hidden) == ({}, {"who": "carry"})


@pytest.mark.parametrize(("n_shops", "risk"), [(12, 1), (40, 0.9), (300, 0.6)])
@pytest.mark.parametrize("spell", [str, int])
def test_a_category_that_only_predicts_is_no_group_even_in_a_sorted_file(n_shops, risk, spell):
    X, y, shop = shops(n_shops, risk=risk)
    order = np.argsort(shop)
    assert find(X.assign(shop=[*map(spell, shop)]).iloc[order], y[order]).note == ""


CLOCKS = {
    "timestamp": hours,
    "zoned": lambda n: hours(n).tz_localize("UTC").tz_convert("Asia/Tokyo"),
    "text": lambda n: hours(n).astype(str),
    "day first": lambda n: hours(n).strftime("%d.%m.%Y %H:%M"),
    "month first": lambda n: hours(n).strftime("%m/%d/%Y %I:%M %p"),
    "epoch": lambda n: 1.7e9 + 60 * np.arange(n),
    "step": np.arange,
}


@pytest.mark.parametrize("kind", CLOCKS)
def test_time_is_found_in_shuffled_rows(kind):
    X, y = readings()
    X, y = shuffled(X.assign(at=CLOCKS[kind](len(y)), truth=range(len(y))), y)
    truth, splitter = X.pop("truth"), find(X, y)
    np.testing.assert_array_equal(np.argsort(splitter.times), np.argsort(truth))
    assert "'at'" in splitter.note


def test_time_is_found_in_the_order_of_the_rows_and_not_taken_for_groups():
    X, y = readings()
    splitter = find(X.assign(shift=np.arange(len(y)) // 8), y)
    assert (np.diff(splitter.times) >= 0).all()
    assert splitter.groups is None


def test_time_is_found_in_the_interleaved_series_of_several_machines():
    parts = [readings(seed=seed) for seed in range(5)]
    X = pd.concat(X.assign(at=hours(900), machine=f"m{i}") for i, (X, _) in enumerate(parts))
    assert "'at'" in find(*shuffled(X, np.hstack([y for _, y in parts]))).note


@pytest.mark.parametrize("by", ["label", "feature", "birth date"])
def test_a_sorted_file_is_not_in_time_order(by):
    rng = np.random.default_rng(0)
    X = frame(rng.normal(size=(1000, 3)) + 2 * rng.normal(size=(1000, 1)))
    y = (X["x0"] + rng.normal(0, 0.5, 1000) > 3).to_numpy()
    order = np.argsort(y if by == "label" else X["x0"].to_numpy())
    if by == "birth date":
        X["x0"] = pd.Timestamp("1980") + pd.to_timedelta(1000 * X["x0"], "D")
    assert find(X.iloc[order].assign(line=range(1000)), y[order]).note == ""


def test_every_finding_can_be_overruled():
    X, y, patient = visits()
    X["who"] = patient
    assert find(X, y, groups=False, time=False).note == ""
    assert find(X, y, columns={"who": "category"}).groups is None
    assert_same_sets(find(X, y, groups=patient // 2).units, patient // 2)
    assert find(*twins()[:2], groups=False).units.max() == 449
    assert find(*readings(), time=False).times is None
    np.testing.assert_array_equal(find(*readings(), time=-np.arange(900)).times, -np.arange(900))


def test_a_given_time_wins_over_groups_that_span_it():
    X, y, patient = visits()
    assert find(X.assign(who=patient), y, time=np.arange(len(y)) % 5).groups is None
    assert find(X.assign(who=patient), y, time=np.arange(len(y))).groups is not None


def test_a_time_that_is_none_is_refused():
    X, y = readings()
    with pytest.raises(ValueError, match=r"a number or a date.*'soon'"):
        find(X, y, time=["soon", *hours(899).astype(str)])
    with pytest.raises(ValueError, match="no column 'when'"):
        find(X, y, time="when")
