"""The user's own rules."""

import numpy as np
import pytest

from manifill import ManifoldSampler
from tests.support import blobs, frame_with


def orders():
    X, y = frame_with(
        price=lambda rng, n: rng.integers(5, 90, n),
        count=lambda rng, n: rng.integers(1, 9, n),
        post=lambda rng, n: rng.integers(0, 200, n),
        **{f"kind{j}": lambda rng, n: rng.choice(list("pqrs"), n) for j in range(6)},
    )
    return X.assign(due=X["price"] * X["count"] + X["post"]), y


def adds_up(table):
    price, count, post, due = (np.asarray(table[c]) for c in ("price", "count", "post", "due"))
    return price * count + post == due


def resampled(X, y, *rules):
    sampler = ManifoldSampler(rules=list(rules), random_state=0)
    return sampler, sampler.fit_resample(X, y)[0][len(y) :]


def test_a_function_sees_the_users_container_and_is_kept(to_frame):
    X, y = orders()
    kinds = set()

    def noted(table):
        kinds.add((type(table), table.shape[1]))
        return adds_up(table)

    sampler, new = resampled(to_frame(X), y, noted)
    assert kinds == {(type(to_frame(X)), X.shape[1])}
    assert "noted" in sampler.rules_
    assert adds_up(new).all()


def test_only_the_columns_that_it_reads_give_way():
    X, y = orders()
    sampler, new = resampled(X, y, adds_up)
    from_rare = new[y[sampler.parents_[:, 0]] == 1]
    assert from_rare["a"].isin(X["a"]).mean() < 0.1


def test_categories_that_it_reads_are_not_swapped_apart():
    X, y = orders()
    X["kind2"] = np.where((X["kind0"] < "r") == (X["kind1"] < "r"), "same", "mixed")

    def agrees(t):
        return ((t["kind0"] < "r") == (t["kind1"] < "r")) == (t["kind2"] == "same")

    assert agrees(resampled(X, y, agrees)[1]).all()


def test_real_rows_that_break_it_are_counted_and_their_new_rows_are_free():
    X, y = blobs(40, 200)
    breaks = X[:, 0] * X[:, 1] > 3
    with pytest.warns(UserWarning, match=rf"{breaks.sum()} of the 240 real rows .* 'rules\[0\]'"):
        sampler, new = resampled(X, y, lambda rows: rows[:, 0] * rows[:, 1] <= 3)
    is_free = breaks[sampler.parents_[:, 0]]
    assert (new[~is_free, :2].prod(axis=1) <= 3).all()
    assert (new[is_free, :2].prod(axis=1) > 3).mean() > 0.5


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("all", "rules must be 'auto', None or a list"),
        (adds_up, "rules must be"),
        (["a <= b"], "rules must be"),
        ([lambda rows: True], "one True or False for each row"),
        ([lambda rows: rows[:, 0]], "one True or False for each row"),
    ],
)
def test_bad_rules_are_named(rules, message):
    with pytest.raises(ValueError, match=message):
        ManifoldSampler(rules=rules).fit(*blobs())
