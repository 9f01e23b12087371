"""Counts, seeds, provenance, randomness and errors."""

import pickle

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import RandomOverSampler
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from threadpoolctl import threadpool_info, threadpool_limits

from manifill import ManifoldSampler
from tests.support import blobs, frame_with, new_rows

UNGUIDED = ManifoldSampler(guide=None, random_state=0)


def three_classes():
    y = np.repeat(["a", "b", "c"], [100, 60, 10])
    return np.random.default_rng(0).normal(size=(170, 3)) + 9 * (y == "c")[:, None], y


@pytest.mark.parametrize(
    "strategy", ["auto", "minority", "not minority", "all", {"c": 25}, lambda y: {"b": len(y)}]
)
def test_strategies_mean_what_they_do_in_imbalanced_learn(strategy):
    X, y = three_classes()
    ours, theirs = (
        sampler(sampling_strategy=strategy).fit_resample(X, y)[1]
        for sampler in (ManifoldSampler, RandomOverSampler)
    )
    assert sorted(ours) == sorted(theirs)


def test_a_ratio_raises_each_class_to_it(oversampler):
    X, y = three_classes()
    X_res, y_res = oversampler.set_params(sampling_strategy=0.7).fit_resample(X, y)
    assert np.unique(y_res, return_counts=True)[1].tolist() == [100, 70, 70]
    assert (y[oversampler.parents_[:, 0]] == y_res[170:]).all()
    assert X_res[170:][y_res[170:] == "c"].mean() > 7


def test_a_ratio_already_met_returns_the_input(oversampler):
    X, y = frame_with()
    X_res, y_res = oversampler.set_params(sampling_strategy=0.1).fit_resample(X, y)
    pd.testing.assert_frame_equal(X_res, X)
    np.testing.assert_array_equal(y_res, y)
    assert len(oversampler.parents_) == 0


@pytest.mark.parametrize("case", ["separable", "nearly even", "duplicates", "constant", "wide"])
def test_exactly_the_rows_asked_for(oversampler, case):
    X, y = {
        "separable": lambda: blobs(shift=100),
        "nearly even": lambda: blobs(50, 52),
        "duplicates": lambda: [np.repeat(part, 6, axis=0) for part in blobs(4, 20)],
        "constant": lambda: (blobs()[0] * [1, 0, 0, 0], blobs()[1]),
        "wide": lambda: blobs(6, 14, 400),
    }[case]()
    X_res, y_res = oversampler.fit_resample(X, y)
    assert np.bincount(y_res).tolist() == [(y == 0).sum()] * 2
    assert np.isfinite(X_res).all()


@pytest.mark.parametrize("n_rare", [1, 2])
def test_a_tiny_class_gets_one_warning(oversampler, n_rare):
    X, y = blobs(n_rare, 30)
    with pytest.warns(UserWarning, match="Class 'odd' has only") as caught:
        _, y_res = oversampler.fit_resample(X, np.where(y, "odd", "usual"))
    assert [warning.filename for warning in caught] == [__file__]
    assert (y_res == "odd").sum() == 30


@pytest.mark.parametrize("n_rare", [3, 4, 5])
def test_neighbourhoods_shrink_to_fit(sampler, n_rare):
    _, y_res = sampler.fit_resample(*blobs(n_rare, 30))
    assert y_res.mean() == 0.5


@pytest.mark.parametrize("n_new", [100, 250, 40_000])
def test_seeds_are_used_evenly(n_new):
    X, y = blobs(100, 300)
    sampler = clone(UNGUIDED).set_params(sampling_strategy={1: 100 + n_new})
    X_res, _ = sampler.fit_resample(X, y)
    uses = np.bincount(sampler.parents_[:, 0], minlength=len(y))[y == 1]
    assert uses.max() - uses.min() <= 1
    assert len(np.unique(X_res, axis=0)) == len(X_res)


def test_parents_are_rare_rows_near_the_new_ones(oversampler):
    X, y = blobs(n_columns=8)
    new = oversampler.fit_resample(X, y)[0][len(y) :]
    parents = oversampler.parents_
    assert (parents[:, 0] >= 0).all()
    assert (y[parents[parents >= 0]] == 1).all()
    to_seed, to_other = (
        np.linalg.norm(new - X[p], axis=1) for p in (parents[:, 0], parents[::-1, 0])
    )
    assert to_seed.mean() < to_other.mean()


@pytest.mark.parametrize("manifold", ["tangent", "lle"])
def test_partners_come_from_other_specimens(manifold):
    rng = np.random.default_rng(0)
    groups = np.arange(180) // 6
    X = pd.DataFrame(rng.normal(size=(30, 5))[groups] + rng.normal(0, 0.01, (180, 5)))
    X["specimen"], y = groups, groups < 5
    sampler = ManifoldSampler(manifold, random_state=0)
    X_res, _ = sampler.fit_resample(X, y, groups=X["specimen"])
    of_parents = groups[sampler.parents_]
    assert of_parents.shape[1] > 1
    assert (of_parents[:, 1:] != of_parents[:, :1]).all()
    assert (X_res["specimen"][180:] == of_parents[:, 0]).all()


def test_categories_count_in_distances():
    X, y = frame_with(200, 400, kind=lambda rng, n: rng.choice(list("pqr"), n))
    sampler = clone(UNGUIDED)
    sampler.fit_resample(X, y)
    kinds = X["kind"].to_numpy()[sampler.parents_]
    assert (kinds[:, 0] == kinds[:, 1]).mean() > 0.6  # a third by chance


def test_one_seed_fixes_the_result_whatever_the_threads(sampler):
    X, y = blobs(40, 3000, 190)  # more than one block of new rows
    results = []
    for threads in (1, 3):
        with threadpool_limits(threads):
            before = threadpool_info()
            results.append(sampler.set_params(n_jobs=threads).fit_resample(X, y)[0])
            assert threadpool_info() == before
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize("make", [int, np.random.RandomState, np.random.default_rng])
def test_every_kind_of_random_state(make):
    first, again, other = (new_rows(UNGUIDED, *blobs(), random_state=make(s)) for s in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_sample_makes_new_rows_only_and_changes_nothing(oversampler):
    X, y = three_classes()
    with pytest.raises(NotFittedError):
        oversampler.sample(5)
    oversampler.fit(X, y).sample(1)
    state = pickle.dumps(oversampler)
    X_new, y_new = oversampler.sample(13)
    assert X_new.shape == (13, 3)
    assert y_new.tolist() == ["b"] * 4 + ["c"] * 9
    assert oversampler.sample(7, label="b")[1].tolist() == ["b"] * 7
    assert not np.array_equal(oversampler.sample(13, random_state=5)[0], X_new)
    assert pickle.dumps(oversampler) == state


def test_blocks_drawn_apart_equal_fit_resample():
    X, y = blobs(30, 7000, 200)
    fitted = clone(UNGUIDED).fit(X, y)
    pieces = [fitted.draw([block])[0] for block in fitted.blocks()]
    assert len(pieces) > 2
    np.testing.assert_array_equal(np.vstack(pieces), new_rows(UNGUIDED, X, y))


def test_verbose_names_each_class(capsys):
    ManifoldSampler(verbose=True).fit(*blobs())
    assert "Class 1: 20 real rows, 160 to make" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda X, y: (X.assign(b=X["b"].mask(X.index == 7, np.inf)), y),
            "'b' holds infinity.*: 7",
        ),
        (lambda X, y: (X, np.where(X.index == 3, np.nan, y)), "missing.*: 3. Fill"),
        (lambda X, y: (X, [None, *map(str, y[1:])]), "missing.*: 0. Fill"),
        (lambda X, y: (X, ["same"] * len(y)), "only one class, 'same'"),
        (lambda X, y: (X, X["a"]), "continuous.*'a'.*rows 0, 1"),
        (lambda X, y: (X, np.column_stack([y, y])), "Multilabel.*rows 0, 1"),
        (lambda X, y: (X, y[1:]), "400 rows but y has 399"),
        (lambda X, y: (X.set_axis(["a", "a"], axis=1), y), "More than one column is named 'a'"),
        (lambda X, y: ([[1, 2], [3]], [0, 1]), "Row 1 of X"),
    ],
)
def test_bad_input_is_named(sampler, spoil, message):
    with pytest.raises(ValueError, match=message):
        sampler.fit_resample(*spoil(*frame_with()))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"manifold": "tangnet"}, "Did you mean 'tangent'"),
        ({"columns": {"twon": "carry"}}, "Did you mean 'town'"),
        ({"columns": {"town": "categorical"}}, "Did you mean 'category'"),
        ({"columns": {"town": "numeric"}}, "'town' cannot be numeric"),
        ({"bounds": {"a": (2, 1)}}, "bounds of column 'a'"),
        ({"sampling_strategy": 1.5}, "ratio above 0 and up to 1"),
        ({"sampling_strategy": {1: 5}}, "Class 1 already has 40 rows"),
        ({"sampling_strategy": {2: 5}}, "no class 2"),
        ({"sampling_strategy": {1: 10**13}}, "limit is this machine's memory"),
        ({"random_state": "x"}, "random_state must be"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        new_rows(UNGUIDED, *frame_with(town=lambda rng, n: rng.choice(["p", "q"], n)), **settings)


def test_twenty_thousand_columns_work_and_the_limit_is_refused():
    assert new_rows(UNGUIDED, *blobs(5, 15, 20_000)).shape == (10, 20_000)
    with pytest.raises(ValueError, match="limit is 200,000"):
        new_rows(UNGUIDED, *blobs(2, 4, 200_001))


def test_a_named_manifold_takes_settings():
    X, y = blobs()
    near, far = (new_rows(UNGUIDED, X, y, manifold__spread=spread) for spread in (0.1, 2))
    assert near.std() < far.std()


def test_roles_given_as_a_list_are_explained():
    with pytest.raises(ValueError, match="columns must give each column a role"):
        ManifoldSampler(columns=[0]).fit(*blobs())
