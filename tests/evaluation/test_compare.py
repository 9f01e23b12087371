"""``compare`` does not leak, and recommends only what clearly helps."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn import metrics
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from manifill.evaluation._compare.significance import corrected_interval
from manifill.evaluation._metrics import score
from tests.evaluation.support import UNGUIDED, compare
from tests.support import blobs, frame_with

NEAREST = KNeighborsClassifier(1)


def test_pure_noise_scores_a_half_recommends_nothing_and_shows_no_skill():
    results = [
        compare(*blobs(25, 175, 10, seed, shift=0), DecisionTreeClassifier(), methods=UNGUIDED)
        for seed in range(20)
    ]
    assert sum(r.recommended == "none" and not r.has_skill for r in results) >= 19
    np.testing.assert_allclose(np.mean([r.table["roc_auc"] for r in results], 0), 0.5, atol=0.04)
    assert "better than chance" in results[0].verdict
    assert "no reliable way" in results[0].decision
    assert results[0].importances.empty


def test_oversampling_is_recommended_where_it_clearly_helps():
    result = compare(
        *blobs(60, 1500, 12, shift=0.5),
        KNeighborsClassifier(),
        methods=UNGUIDED,
        metric="roc_auc",
        n_splits=10,
    )
    assert result.recommended in ("SMOTE", "tangent")
    assert f". Use {result.recommended}: " in result.verdict


def test_the_simplest_of_equals_is_recommended():
    X, y = blobs(60, 900, 3, shift=0.7)
    result = compare(X, y, methods=UNGUIDED, metric="balanced_accuracy", n_splits=5, n_repeats=3)
    assert result.recommended == "class weights"


def test_duplicates_share_a_fold():
    X, y = (np.repeat(part, 4, axis=0) for part in blobs(25, 100, shift=0))
    assert compare(X, y, NEAREST, methods=["tangent"]).table["roc_auc"].max() < 0.65


def test_groups_share_a_fold():
    X, y = (np.repeat(part, 4, axis=0) for part in blobs(25, 100, shift=0))
    X += np.random.default_rng(1).normal(0, 0.01, X.shape)
    assert compare(X, y, NEAREST, time=False).table["roc_auc"][0] > 0.95
    result = compare(X, y, NEAREST, methods=["tangent"], groups=np.arange(500) // 4)
    assert result.table["roc_auc"].max() < 0.65


def test_no_classifier_sees_an_id_or_the_groups(to_frame):
    X, y = pd.DataFrame(blobs(40, 160)[0], columns=list("abcd")), np.arange(200) < 40
    X = X.assign(line=range(200), name=[f"n{i}" for i in range(200)], ward=np.arange(200) // 5)
    result = compare(to_frame(X), y, DecisionTreeClassifier(), groups=X["ward"], methods=UNGUIDED)
    assert result.table["roc_auc"].max() < 0.65


class Broken(BaseEstimator):
    def fit_resample(self, X, y):
        raise RuntimeError("out of luck")


def test_a_failing_method_is_reported_with_its_reason():
    result = compare(*blobs(), [NEAREST, LogisticRegression()], methods=[Broken()])
    errors = result.table.set_index("method")["error"]
    assert "out of luck" in errors["Broken"]
    assert "KNeighborsClassifier takes no sample weights" in errors["class weights"]
    assert errors["SMOTE"] is None
    assert "out of luck" in repr(result)
    assert "out of luck" in result.to_html()


def test_folds_shrink_and_the_verdict_admits_it():
    result = compare(*blobs(3, 50), methods=["tangent"], n_splits=5, n_repeats=None)
    assert result.scores["fold"].nunique() == 9
    assert result.table["error"].isna().all()
    assert "too few" in result.verdict
    with pytest.raises(ValueError, match="Class 1 cannot be on both sides"):
        compare(*blobs(1, 50))


@pytest.mark.parametrize("kind", ["mixed", "sparse", "three classes", "no probabilities"])
def test_other_tables_and_classifiers(kind):
    X, y = frame_with(town=lambda rng, n: rng.choice(["p", "q", None], n))
    X["a"] = X["a"].mask(X.index % 9 == 0)
    if kind == "sparse":
        X = sparse.csr_array(X[["a", "b"]].clip(lower=0).fillna(0).to_numpy())
    if kind == "three classes":
        y = np.where(X["b"] < -1.2, 2, y)
    model = (
        LinearSVC()
        if kind == "no probabilities"
        else RandomForestClassifier(10, min_samples_leaf=3)
    )
    table = compare(X, y, model, methods=["tangent"], n_splits=2).table
    assert table["error"].isna().all()
    assert (table["roc_auc"] > 0.8).all()


def test_the_result_does_not_depend_on_the_workers():
    first, second = (
        compare(*blobs(), RandomForestClassifier(5), methods=["tangent"], n_splits=2, n_jobs=n)
        for n in (1, 2)
    )
    pd.testing.assert_frame_equal(first.table, second.table)


def test_metrics_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=200)
    p = ((y + 2 * rng.random(200)) / 3).round(1)
    predicted = (p > 0.6).astype(int)
    expected = [f(y, p) for f in (metrics.roc_auc_score, metrics.average_precision_score)]
    hard = (metrics.balanced_accuracy_score, metrics.recall_score, metrics.precision_score)
    expected += [*(f(y, predicted) for f in hard), metrics.brier_score_loss(y, p)]
    ours = score(y, np.column_stack([1 - p, p]), np.eye(2)[predicted], [1], True)
    assert list(ours.values()) == pytest.approx(expected)


def test_intervals_widen_for_overlap_and_for_many_methods():
    differences = np.random.default_rng(0).normal(size=15)
    plain = stats.ttest_1samp(differences, 0).confidence_interval
    assert corrected_interval(differences, 0, 1)[1:] == pytest.approx(plain(0.95))
    assert corrected_interval(differences, 0, 5)[1:] == pytest.approx(plain(0.99))
    assert np.ptp(corrected_interval(differences, 0.2, 1)) == pytest.approx(2 * np.ptp(plain(0.95)))


def test_replicates_are_pointed_out_and_count_once():
    X, y = (np.repeat(part, 4, axis=0) for part in blobs(6, 30, shift=9))
    X = pd.DataFrame(X + np.random.default_rng(1).normal(0, 0.01, X.shape), columns=list("abcd"))
    X["specimen"] = [f"s{i // 4}" for i in range(len(y))]
    with pytest.warns(UserWarning, match="same 'specimen' stay in one group"):
        found = compare(X, y)
    for result in (found, compare(X, y, groups="specimen"), compare(X, y, groups=X["specimen"])):
        assert "6 groups of class 1 are too few" in result.verdict
