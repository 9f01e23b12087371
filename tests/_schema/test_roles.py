"""Each column gets the role that its content calls for."""

import numpy as np
import pandas as pd
import pytest

from manifill import ManifoldSampler
from manifill._frames import as_table
from manifill._schema import row_counters
from tests.support import frame_with, new_rows

UNGUIDED = ManifoldSampler(guide=None, random_state=0)


def test_scattered_codes_and_dates_in_text_are_not_drawn():
    X, y = frame_with(
        trade=lambda rng, n: rng.choice([4111, 5411, 5812, 5999, 7995], n),
        months=lambda rng, n: rng.choice([12, 24, 36, 60], n),
        stars=lambda rng, n: rng.choice([1, 2, 3, 4, 5, 99], n),
        day=lambda rng, n: [f"2024-03-{day:02}" for day in rng.integers(1, 29, n)],
    )
    roles = list(ManifoldSampler().fit(X, y).roles_.values())
    assert roles[2:] == ["category", "numeric", "numeric", "category"]


def test_ids_names_and_free_text_are_carried_and_ignored(oversampler):
    X, y = frame_with(
        patient_id=lambda rng, n: rng.integers(10**8, size=n),
        serial=lambda rng, n: 5000 + rng.permutation(n),
        name=lambda rng, n: [f"person {i}" for i in range(n)],
        notes=lambda rng, n: [f"{'long remark ' * 9}{i % 300}" for i in range(n)],
    )
    X_res, _ = oversampler.fit_resample(X, y)
    carried = ["patient_id", "serial", "name", "notes"]
    assert [name for name, role in oversampler.roles_.items() if role == "carry"] == carried
    new = X_res[len(y) :]
    np.testing.assert_array_equal(new[carried], X.iloc[oversampler.parents_[:, 0]][carried])
    np.testing.assert_array_equal(new[["a", "b"]], new_rows(oversampler, X[["a", "b"]], y))


def test_roles_can_be_overridden():
    X, y = frame_with(code=lambda rng, n: rng.choice([1, 4, 9, 30], n), id=lambda rng, n: range(n))
    new = new_rows(UNGUIDED, X, y, columns={"code": "category", "id": "numeric", "a": "carry"})
    assert set(new["code"]) <= {1, 4, 9, 30}
    assert new["a"].isin(X["a"]).all()
    assert not new["id"].isin(X["id"][y == 1]).all()


def test_numbers_and_dates_that_only_look_free_stay_valid(oversampler):
    degree = np.random.default_rng(2).integers(4, size=400)
    days = pd.date_range("2020-01-01", periods=400)
    X, y = frame_with(
        degree=lambda rng, n: np.array(list("pqrs"))[degree],
        years=lambda rng, n: np.array([9, 12, 16, 21])[degree],
        packed=lambda rng, n: rng.choice(days.strftime("%Y%m%d").astype(int), n),
        month=lambda rng, n: rng.choice(days[days.day == 1], n),
        local=lambda rng, n: days.tz_localize("Europe/Berlin"),
    )
    new = new_rows(oversampler, X, y)
    assert len(new.groupby(["degree", "years"])) == 4
    assert pd.to_datetime(new["packed"].astype(str), errors="coerce").notna().all()
    assert (new["month"].dt.day == 1).all()
    assert (new["local"].dt.hour == 0).all()


def drawn_from(values):
    return lambda rng, n: rng.choice(values, n)


def test_codes_are_never_interpolated_and_are_carried_only_if_they_do_not_recur():
    rng = np.random.default_rng(0)
    vocabulary, frequency = rng.permutation(30_000)[:2000], 1 / np.arange(1, 2001)
    makers = {
        "ZIP Code": drawn_from(np.arange(90_001, 90_150)),
        "zip_code": drawn_from([*np.arange(90_001.0, 90_150), np.nan]),
        "machine_id": drawn_from(np.arange(30)),
        "word": lambda rng, n: rng.choice(vocabulary, n, p=frequency / frequency.sum()),
        "area": drawn_from(rng.integers(10_000, 99_999, 120)),
        "policy_number": lambda rng, n: rng.integers(10**8, size=n),
        "accountNo": lambda rng, n: rng.integers(10**8, size=n),
        "member": lambda rng, n: pd.Categorical(range(n)),
    }
    X, y = frame_with(100, 900, **makers)
    sampler = ManifoldSampler(random_state=0)
    new = sampler.fit_resample(X, y)[0][len(y) :]
    assert [sampler.roles_[name] for name in makers] == ["category"] * 5 + ["carry"] * 3
    assert all(new[name].isin(X[name]).all() for name in makers)


@pytest.mark.parametrize(
    "amounts",
    [
        lambda rng, n: np.sort(rng.choice(100_000, n, replace=False)),
        lambda rng, n: rng.integers(1, 50, n).cumsum(),
        lambda rng, n: np.where(rng.random(n) < 0.9, 500 * rng.integers(99, size=n), range(n)),
    ],
)
def test_sorted_or_heaped_amounts_are_numbers(amounts):
    X, y = frame_with(100, 1900, number_of_cents=amounts)
    assert ManifoldSampler().fit(X, y).roles_["number_of_cents"] == "numeric"


def test_a_row_number_is_known_in_a_thin_sample_of_its_table():
    X, _ = frame_with(line=lambda rng, n: rng.choice(100_000, n, replace=False))
    assert row_counters(as_table(X), 100_000) == {"line": "carry"}
    assert row_counters(as_table(X), len(X)) == {}
