"""The best model is the one that was measured, and what is said of it holds on new rows."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import RandomOverSampler
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.metrics import f1_score, make_scorer, precision_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import manifill
from manifill.evaluation import Pair, TableEncoder
from manifill.evaluation._compare.code import write_code
from tests.evaluation.support import LINEAR, UNGUIDED, compare
from tests.support import blobs, frame_with

FOLDS = StratifiedKFold(2, shuffle=True, random_state=0)
X_MIXED, Y_MIXED = frame_with(town=lambda rng, n: rng.integers(70, size=n).astype(str))
X_NEW, Y_NEW = blobs(1000, 19_000, 2, seed=1)


def fold_scores(result, method, metric):
    return result.scores.loc[result.scores["method"] == method, metric].tolist()


def built(code):
    scope = {"X": X_MIXED, "y": Y_MIXED}
    exec(code, scope)
    return scope["model"]


@pytest.fixture(scope="module")
def result():
    linear = make_pipeline(TableEncoder(), LINEAR)
    whole = manifill.OversampledClassifier(linear, UNGUIDED["tangent"], n_draws=1, cv=2)
    methods = {"tangent": "tangent", "own": RandomOverSampler()}
    return compare(X_MIXED, Y_MIXED, [LINEAR, whole], methods=methods, cv=FOLDS)


@pytest.mark.parametrize(
    "method",
    [
        "none",
        "class weights",
        "tuned threshold",
        "SMOTE",
        "tangent",
        "own",
        "OversampledClassifier",
    ],
)
def test_the_code_of_each_line_builds_exactly_what_was_measured(result, method):
    (model,) = (m for (name, _), m in result._validation.models.items() if name == method)
    metric = "balanced_accuracy" if method == "tuned threshold" else "average_precision"
    scope = {}
    exec(write_code(model, {}).removesuffix("model.fit(X, y)"), scope)
    again = cross_val_score(scope["model"], X_MIXED, Y_MIXED, cv=FOLDS, scoring=metric)
    assert fold_scores(result, method, metric) == pytest.approx(again, abs=1e-12)


def test_the_estimator_is_the_first_of_the_pairs(result):
    assert len(result.pairs) == len(result.table) + 1 == 7
    assert result.pairs["average_precision"].is_monotonic_decreasing
    assert not hasattr(result.estimator, "classes_")
    again = cross_val_score(result.estimator, X_MIXED, Y_MIXED, cv=FOLDS, scoring=result.metric)
    assert again.mean() == pytest.approx(result.pairs["average_precision"][0])
    theirs = clone(result.estimator).fit(X_MIXED, Y_MIXED).predict_proba(X_MIXED)
    np.testing.assert_array_equal(built(result.code).predict_proba(X_MIXED), theirs)


class OneColumn(ClassifierMixin, BaseEstimator):
    def __init__(self, column):
        self.column = column

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, X):
        return X[:, self.column]


def test_the_luck_of_the_pick_is_taken_out():
    """Each of 12 models has a true ROC AUC of 0.76."""
    best, expected = [], []
    for seed in range(3):
        X, y = blobs(45, 150, 12, seed, shift=1)
        result = compare(X, y, [OneColumn(j) for j in range(12)], metric="roc_auc")
        best.append(result.pairs["roc_auc"][0])
        expected.append(float(result.verdict.partition(" to be ")[2].split()[0]))
    assert np.mean(best) > 0.8
    assert np.mean(expected) == pytest.approx(0.76, abs=0.035)


def test_a_budget_catches_on_new_rows_what_was_promised():
    X, y = blobs(150, 2850, 2)
    result = compare(X, y, budget=np.float64(0.03))
    assert "budget=0.03," in result.code
    flagged = result.estimator.fit(X, y).predict(X_NEW)
    promised = result.budgets[result.budgets["chosen"]].iloc[0]
    assert flagged.mean() == pytest.approx(0.03, abs=0.005)
    assert 100 * flagged[Y_NEW == 1].mean() == pytest.approx(promised["caught"], abs=7)
    assert promised["caught"] + promised["false_alarms"] == pytest.approx(100 * 0.03 / 0.05)
    assert result.decision.startswith("Review the 3% of cases")
    assert f"{promised['caught']:.0f} are then caught" in result.decision
    assert result.budgets["caught"].is_monotonic_increasing


def test_tied_scores_catch_only_the_share_reviewed():
    result = compare(*blobs(), DummyClassifier(), budget=0.02)
    np.testing.assert_allclose(result.pairs["recall"], 0.02)
    assert not result.has_skill


def test_a_cost_is_near_the_least_possible_whatever_the_method():
    def cost(flagged):
        return np.where(Y_NEW, 5 * (1 - flagged), flagged).mean()

    X, y = blobs(150, 2850, 2)
    least = cost(1.5 * X_NEW.sum(axis=1) - 1.5**2 - np.log(19) > np.log(1 / 5))  # Bayes' rule
    result = compare(X, y, cost=(1, 5))
    assert result.pairs["cost"].is_monotonic_increasing
    np.testing.assert_allclose(result.pairs["cost"], least, rtol=0.2)
    for model in (result.estimator, Pair(LinearSVC(), "SMOTE", cost=(1, 5), random_state=0)):
        assert cost(model.fit(X, y).predict(X_NEW)) < 1.1 * least


@pytest.mark.parametrize("is_named", [True, False])
def test_any_scorer_even_where_the_rare_label_is_text_and_sorts_first(is_named):
    X, y = blobs()
    y = np.where(y, "fraud", "ok")
    scorer = make_scorer(f1_score if is_named else precision_score, pos_label="fraud")
    result = compare(X, y, metric="f1" if is_named else scorer, cv=FOLDS)
    theirs = cross_val_score(result.estimator, X, y, cv=FOLDS, scoring=scorer)
    assert result.pairs[result.metric].max() == pytest.approx(theirs.mean())


@pytest.mark.parametrize("aim", [{"budget": 0.2}, {"cost": (1, 9)}, {"metric": "neg_log_loss"}])
def test_three_classes_are_caught_together(aim):
    X, y = blobs(40, 360, 2, shift=3)
    y[:30], X[:30] = 2, X[:30] * 0.3 - 3
    result = compare(X, y, **aim)
    assert result.pairs["error"].isna().all()
    assert "cases of class 2 or 1" in result.decision
    assert result.budgets.query("chosen")["caught"].item() > 80


def test_the_columns_that_matter_come_first(to_frame):
    X, y = blobs(60, 300, 3, shift=0)
    town = np.where(np.random.default_rng(1).random(360) < 0.1 + 0.7 * y, "Leeds", "York")
    X = pd.DataFrame(X, columns=list("abc")).assign(c=X[:, 2] + 1.5 * y, town=town)
    lost = compare(to_frame(X), y).importances
    assert set(lost.index[:2]) == {"c", "town"}
    assert lost.iloc[1] > 0.25 > 0.08 > lost.iloc[2:].abs().max()


def test_a_wide_table_is_shuffled_in_runs():
    X, y = blobs(60, 300, 128, shift=0)
    X[:, 11] += 5 * y
    assert compare(X, y).importances.index[0] == "10 to 11"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"budget": 2}, "between 0 and 1"),
        ({"cost": 20}, "two numbers"),
        ({"budget": 0.1, "cost": (1, 2)}, "not both"),
        ({"metric": "f1_macor"}, "Did you mean 'f1_macro'"),
        ({"metric": f1_score}, "make_scorer"),
    ],
)
def test_a_bad_aim_is_named(settings, message):
    with pytest.raises(ValueError, match=message):
        compare(*blobs(), **settings)
