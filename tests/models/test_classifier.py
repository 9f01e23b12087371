"""``OversampledClassifier`` gives honest probabilities and a useful threshold."""

import imblearn.pipeline
import numpy as np
import pytest
from imblearn.over_sampling import SMOTE
from sklearn import config_context, metrics
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TimeSeriesSplit, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import manifill
from manifill import ManifoldSampler, OversampledClassifier
from manifill.models import TableEncoder
from tests._splits.tables import hours, readings, shops, visits
from tests.support import blobs, frame_with

TRAIN, TEST = blobs(60, 2940, 5, 0, shift=0.9), blobs(400, 19_600, 5, 1, shift=0.9)
too_few = pytest.mark.filterwarnings("ignore:Class 1 has only")


def wrap(estimator=None, **settings):
    estimator = LogisticRegression() if estimator is None else estimator
    quick = {"sampler": ManifoldSampler(guide=None, rules=None), "n_draws": 1}
    return OversampledClassifier(estimator, random_state=0, **quick | settings)


@pytest.mark.parametrize(
    "plain",
    [LogisticRegression(), RandomForestClassifier(20, random_state=0), DecisionTreeClassifier()],
)
def test_probabilities_match_a_prevalence_of_two_percent(plain):
    wrapped = wrap(plain, sampler=None, n_draws=2, cv=3)
    ours, theirs = (m.fit(*TRAIN).predict_proba(TEST[0])[:, 1] for m in (wrapped, plain))
    assert ours.mean() == pytest.approx(0.02, rel=0.25)
    assert metrics.brier_score_loss(TEST[1], ours) < 1.05 * metrics.brier_score_loss(
        TEST[1], theirs
    )


def test_the_average_beats_each_of_its_trees():
    model = wrap(DecisionTreeClassifier(), n_draws=5).fit(*TRAIN)
    together, *alone = (
        metrics.roc_auc_score(TEST[1], each.predict_proba(TEST[0])[:, 1])
        for each in (model, *model.estimators_)
    )
    assert together > max(alone) + 0.05


def test_each_threshold_serves_its_own_metric():
    balanced, f1, own, off = (
        wrap(threshold=threshold).fit(*TRAIN).predict(TEST[0])
        for threshold in ("balanced_accuracy", "f1", metrics.f1_score, None)
    )
    accuracy = [metrics.balanced_accuracy_score(TEST[1], p) for p in (balanced, f1, off)]
    assert accuracy == sorted(accuracy, reverse=True)
    for predicted in (f1, own):
        assert metrics.f1_score(TEST[1], predicted) > metrics.f1_score(TEST[1], balanced) + 0.1


def test_a_budget_and_a_cost_hold_on_new_rows():
    reviewed = wrap(budget=0.05).fit(*TRAIN)
    flagged = reviewed.predict(TEST[0])
    assert flagged.mean() == pytest.approx(0.05, rel=0.2)
    assert reviewed.scores_["recall"] == pytest.approx(flagged[TEST[1] == 1].mean(), abs=0.12)
    cheap, dear = (wrap(cost=(1, miss)).fit(*TRAIN).predict(TEST[0]) for miss in (2, 40))
    errors = np.array([metrics.confusion_matrix(TEST[1], p).flat[1:3] for p in (cheap, dear)])
    assert (errors @ [1, 2]).argmin() == 0
    assert (errors @ [1, 40]).argmin() == 1


def test_the_rare_class_may_sort_first():
    model = wrap(threshold=0.1).fit(TRAIN[0], np.where(TRAIN[1], "ill", "well"))
    assert ((model.predict(TEST[0]) == "ill") == (model.predict_proba(TEST[0])[:, 0] >= 0.1)).all()


@pytest.mark.parametrize("n_rare", [pytest.param(2, marks=too_few), 3, 5])
@pytest.mark.parametrize("weight", [1, 4])
def test_a_tiny_class_gets_its_weighted_rate(n_rare, weight):
    X, y = blobs(n_rare, 200 - n_rare, shift=0.5)
    boosting = HistGradientBoostingClassifier(max_iter=10, learning_rate=0.5, max_bins=16)
    model = wrap(boosting, n_draws=1).fit(X, y, np.where(y, weight, 1))
    fresh = blobs(10 * n_rare * weight, 2000 - 10 * n_rare, seed=1, shift=0.5)
    assert model.predict_proba(fresh[0])[:, 1].mean() == pytest.approx(fresh[1].mean(), rel=0.35)


@too_few
def test_a_class_that_cannot_be_split_is_shifted_to_its_share():
    X, y = blobs(1, 199, 2, shift=0.5)
    model = wrap().fit(X, y)
    assert model.calibration_ == "prior"
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(1 / 200, rel=0.1)


def three_classes(seed):
    rng = np.random.default_rng(seed)
    y = rng.choice(3, 2000, p=[0.93, 0.05, 0.02])
    return rng.normal(size=(2000, 3)) + 1.5 * np.eye(3)[y] * (y > 0)[:, None], y


def test_the_threshold_rule_holds_for_each_of_three_classes():
    X, y = three_classes(1)
    tuned, fixed, off = (
        wrap(threshold=t, n_draws=1).fit(*three_classes(0))
        for t in ("balanced_accuracy", 0.1, None)
    )
    assert metrics.recall_score(y, tuned.predict(X), average=None).min() > 0.5
    probabilities = off.predict_proba(X)
    np.testing.assert_array_equal(fixed.predict(X) > 0, (probabilities[:, 1:] >= 0.1).any(axis=1))
    np.testing.assert_array_equal(off.predict(X), probabilities.argmax(axis=1))
    np.testing.assert_allclose(probabilities.mean(axis=0), np.bincount(y) / len(y), atol=0.02)


def test_sample_weights_set_the_prevalence():
    model = wrap(make_pipeline(StandardScaler(), LogisticRegression()))
    weights = np.where(TRAIN[1], 10, 1)
    model.fit(*TRAIN, sample_weight=weights)
    mean = np.average(model.predict_proba(TRAIN[0])[:, 1], weights=weights)
    assert mean == pytest.approx(600 / 3540, rel=0.15)


def test_groups_stop_replicates_from_making_it_overconfident():
    X, y = (np.repeat(part, 5, axis=0) for part in blobs(20, 100, shift=0))
    X += np.random.default_rng(1).normal(0, 0.01, X.shape)
    fresh = blobs(0, 500, seed=2)[0]
    blind, told = (
        wrap(KNeighborsClassifier()).fit(X, y, None, groups, False).predict_proba(fresh)[:, 1].std()
        for groups in (None, np.arange(600) // 5)
    )
    assert told < blind / 2


@pytest.mark.parametrize("model", [wrap(LinearSVC()), wrap(sampler=SMOTE())])
def test_inside_scikit_learns_own_pipeline(model):
    pipeline = make_pipeline(StandardScaler(), model).fit(*TRAIN)
    assert metrics.roc_auc_score(TEST[1], pipeline.predict_proba(TEST[0])[:, 1]) > 0.9


def test_ids_and_groups_stay_hidden_although_new_rows_repeat_them():
    X, y = frame_with(record=lambda rng, n: range(n), ward=lambda rng, n: np.arange(n) // 5)
    model = wrap(make_pipeline(TableEncoder(), LogisticRegression()))
    model.fit(X, np.sort(y), groups=[f"ward {ward}" for ward in X["ward"]])
    moved = X.assign(record=X["record"] + 1000, ward=X["ward"] + 200)
    np.testing.assert_array_equal(model.predict_proba(moved), model.predict_proba(X))


def encoded(classifier, **settings):
    return wrap(make_pipeline(TableEncoder(), classifier), n_draws=1, **{"cv": 3} | settings)


def test_found_groups_are_hidden_and_honoured():
    X, y, patient = visits()
    X["who"] = patient + 0.5
    with pytest.warns(UserWarning, match="same 'who'"):
        model = encoded(KNeighborsClassifier()).fit(X, y)
    told = encoded(KNeighborsClassifier()).fit(X, y, groups="who")
    np.testing.assert_array_equal(model.predict_proba(X.drop(columns="who")), told.predict_proba(X))
    assert "'who'" in model.note_


def test_bursts_in_time_do_not_make_it_overconfident():
    X, y = readings()
    times, fresh = hours(len(y)), readings(seed=1)[0]
    with pytest.warns(UserWarning, match="by time"):
        found = encoded(KNeighborsClassifier()).fit(X, y)
    told = encoded(KNeighborsClassifier()).fit(X, y, time=times)
    own = encoded(KNeighborsClassifier(), cv=TimeSeriesSplit(2)).fit(X, y)
    blind = encoded(KNeighborsClassifier()).fit(X, y, time=False)
    *honest, misled = (m.predict_proba(fresh)[:, 1].std() for m in (found, told, own, blind))
    assert max(honest) < misled / 2


def test_a_code_of_many_levels_predicts_and_one_of_noise_does_no_harm():
    def make(seed):
        X, y, shop = shops(200, seed=seed)
        return X.assign(zip_code=shop + 10_000, town_id=shops(400, seed=seed + 7)[2]), y

    X, y = make(1)
    model = encoded(RandomForestClassifier(20, min_samples_leaf=5), cv=2).fit(*make(0))
    assert metrics.roc_auc_score(y, model.predict_proba(X)[:, 1]) > 0.85


def test_any_estimator_gets_its_columns_by_name(to_frame):
    X, y = frame_with()
    model = wrap(n_draws=1, cv=2).fit(to_frame(X), y)
    later = X[["b", "a"]].assign(extra="text")
    np.testing.assert_array_equal(
        model.predict_proba(to_frame(later)), model.predict_proba(to_frame(X))
    )
    with pytest.raises(ValueError, match=r"lacks the column\(s\) 'b'"):
        model.predict(to_frame(X[["a"]]))


def test_weights_are_routed():
    X, y = blobs()
    weights, model = np.where(y, 5, 1), encoded(LogisticRegression())
    expected = model.fit(X, y, weights).predict_proba(X)
    with config_context(enable_metadata_routing=True):
        routed = make_pipeline(model).fit(X, y, sample_weight=weights)
        np.testing.assert_array_equal(routed.predict_proba(X), expected)
        model.set_score_request(sample_weight=True)
        scores = cross_validate(model, X, y, cv=2, params={"sample_weight": weights})
    assert scores["test_score"].min() > 0.8


def test_weights_past_a_sampler_are_refused_with_the_way_that_works():
    X, y = blobs()
    with config_context(enable_metadata_routing=True):
        classifier = LogisticRegression().set_fit_request(sample_weight=True)
        pipeline = imblearn.pipeline.make_pipeline(ManifoldSampler(), classifier)
        with pytest.raises(ValueError, match="Use OversampledClassifier"):
            pipeline.fit(X, y, sample_weight=np.ones(len(y)))
    with pytest.raises(ValueError, match="Use OversampledClassifier"):
        wrap(pipeline).fit(X, y, np.ones(len(y)))


@pytest.mark.parametrize("quantity", [lambda u: 18 + 69 * u, lambda u: -20 * np.log(u)])
def test_a_whole_number_quantity_is_no_target(quantity):
    X, rng = blobs(0, 600)[0], np.random.default_rng(0)
    for fit in (wrap().fit, ManifoldSampler().fit):
        with pytest.raises(ValueError, match="regression"):
            fit(X, quantity(rng.random(600)).astype(int))
    assert len(ManifoldSampler("pca").fit(X, np.arange(600) % 30).manifolds_) == 29


def test_the_public_modules_need_no_import_of_their_own(monkeypatch):
    monkeypatch.delitem(vars(manifill), "evaluation", raising=False)
    assert manifill.evaluation.TableEncoder is TableEncoder
