"""The estimators behave as scikit-learn and imbalanced-learn expect."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
import sklearn
from imblearn.pipeline import make_pipeline
from imblearn.utils import estimator_checks as imblearn_checks
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score, cross_validate
from sklearn.utils import estimator_checks as sklearn_checks

import manifill
from manifill import ManifoldSampler, OversampledClassifier, baselines
from tests.support import SAMPLERS, blobs

# These are settings of an estimator that is checked anyway.
ALIKE = ("mdote-undersample", "kernel-pca", "isomap", "lle", "autoencoder", "warp")
ESTIMATORS = [
    *(clone(sampler) for name, sampler in SAMPLERS.items() if name not in ALIKE),
    OversampledClassifier(
        LogisticRegression(max_iter=1000), SAMPLERS["tangent"], n_draws=2, cv=2, random_state=0
    ),
]
# The checks that scikit-learn waives for its own TunedThresholdClassifierCV.
WAIVED = {
    "check_classifiers_train": "the threshold is not 0.5",
    "check_sample_weight_equivalence_on_dense_data": "folds and draws differ with repeated rows",
    "check_sample_weight_equivalence_on_sparse_data": "folds and draws differ with repeated rows",
}
tiny_classes = pytest.mark.filterwarnings("ignore:Class .* distinct row")


@tiny_classes
@sklearn_checks.parametrize_with_checks(
    ESTIMATORS, expected_failed_checks=lambda e: WAIVED if hasattr(e, "predict") else {}
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@tiny_classes
@pytest.mark.parametrize(
    ("estimator", "check"),
    [pair for e in ESTIMATORS for pair in imblearn_checks.estimator_checks_generator(e)],
    ids=lambda value: getattr(value, "func", type(value)).__name__,
)
def test_imbalanced_learn_checks(estimator, check):
    check(estimator)


def test_every_public_sampler_is_under_test():
    public = {ManifoldSampler, manifill.MDOTE, *(getattr(baselines, n) for n in baselines.__all__)}
    assert public == {type(sampler) for sampler in SAMPLERS.values()}


def test_grid_search_reaches_the_manifold_and_survives_pickle():
    X, y = blobs()
    pipeline = make_pipeline(
        ManifoldSampler(manifill.manifolds.PCA(), random_state=0), LogisticRegression()
    )
    grid = {"manifoldsampler__manifold__beta": [0.05, 2]}
    search = GridSearchCV(pipeline, grid, scoring="neg_log_loss", error_score="raise").fit(X, y)
    assert len(set(search.cv_results_["mean_test_score"])) == 2
    restored = pickle.loads(pickle.dumps(search.best_estimator_))
    np.testing.assert_array_equal(restored[0].sample(9)[0], search.best_estimator_[0].sample(9)[0])
    np.testing.assert_array_equal(restored.predict(X), search.predict(X))


def test_groups_are_routed_without_being_asked_for():
    X, y = blobs(40, 160)
    groups, cv = np.arange(len(y)) % 8, GroupKFold(2)
    pipeline = make_pipeline(ManifoldSampler(random_state=0), LogisticRegression())
    with sklearn.config_context(enable_metadata_routing=True):
        fitted = cross_validate(
            pipeline, X, y, cv=cv, params={"groups": groups}, return_estimator=True
        )["estimator"]
    for model, (train, _) in zip(fitted, cv.split(X, y, groups), strict=True):
        of_parents = groups[train][model[0].parents_[~model[0].lookalikes_]]
        assert (of_parents[:, 1:] != of_parents[:, :1]).all()


def test_seven_rare_rows_under_five_folds(oversampler):
    pipeline = make_pipeline(oversampler, LogisticRegression())
    scores = cross_val_score(pipeline, *blobs(7, 60), scoring="roc_auc", error_score="raise")
    assert scores.mean() > 0.8


def test_help_imports_nothing_heavy():
    code = "import sys, manifill.cli; print({'numpy', 'sklearn', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
