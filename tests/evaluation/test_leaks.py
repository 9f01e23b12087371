"""``compare`` scores noise as noise however its rows are alike, and keeps real signal."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from joblib import parallel_config
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, TimeSeriesSplit, cross_val_score

from tests._splits.tables import hours, readings, shops, shuffled, visits
from tests.evaluation import support
from tests.evaluation.support import LINEAR
from tests.support import blobs

TREES = ExtraTreesClassifier(8, random_state=0)


compare = partial(support.compare, classifiers=TREES)


def auc(result):
    return result.table["roc_auc"][0]


def test_patients_that_nobody_named():
    X, y, patient = visits(150)
    X, y = shuffled(X.assign(who=patient), y)
    with pytest.warns(UserWarning, match="same 'who'"):
        result = compare(X, y)
    assert auc(result) < 0.62 < 0.78 < auc(compare(X, y, groups=False))
    assert result.note in repr(result)
    assert result.note == result.to_dict()["note"]
    assert "stay in one group" in result._repr_html_()
    assert "'who': 'carry'" in result.code


@pytest.mark.parametrize("is_shuffled", [False, True])
def test_labels_in_bursts(is_shuffled):
    X, y = readings()
    if is_shuffled:
        X, y = shuffled(X.assign(at=hours(len(y))), y)
    with pytest.warns(UserWarning, match="by time"):
        assert auc(compare(X, y)) < 0.65
    assert auc(compare(X, y, time=False)) > 0.9


@pytest.mark.parametrize("n_shops", [12, 200])
def test_a_category_that_predicts_is_used_by_every_method(n_shops):
    X, y, shop = shops(n_shops)
    result = compare(X.assign(machine_id=shop), y, classifiers=LINEAR, methods=["tangent"])
    assert result.note == ""
    assert result.table["roc_auc"].min() > 0.85


def test_splits_of_ones_own_are_used_as_they_are():
    X, y = blobs(60, 240)
    model, cv = LogisticRegression(), TimeSeriesSplit(3)
    theirs = cross_val_score(model, (X - X.mean(0)) / X.std(0), y, cv=cv, scoring="roc_auc")
    for given in (cv, list(cv.split(X))):
        ours = compare(X, y, classifiers=model, cv=given).scores.query("method == 'none'")[
            "roc_auc"
        ]
        np.testing.assert_allclose(ours, theirs, atol=0.005)
    with pytest.raises(ValueError, match="no row of class 1 in the test rows of split 0"):
        compare(X, np.sort(y), cv=KFold(3))


def test_threads_leave_the_warning_filters_alone():
    X, y = blobs()
    before = list(warnings.filters)
    with parallel_config("threading"):
        compare(X, y, classifiers=LINEAR, n_jobs=3, n_repeats=2)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: compare(X, y, classifiers=LINEAR), range(3)))
    assert warnings.filters == before
