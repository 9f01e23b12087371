"""``TableEncoder`` gives a classifier the same matrix for the same rows."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from manifill import ManifoldSampler
from manifill.models import TableEncoder
from tests._splits.tables import shops

TABLE = pd.DataFrame({"id": range(40), "x": np.arange(40) / 3, "on": [True, False] * 20})


@estimator_checks.parametrize_with_checks([TableEncoder()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
    ],
)
def test_names_and_output(check):
    check("TableEncoder", TableEncoder())


def test_the_encoder_learns_from_its_training_rows_alone():
    train = pd.DataFrame({"x": [1.0, 3, 8, np.nan] * 2, "town": list("pqpp") * 2})
    encoder = TableEncoder().fit(train)
    encoded = encoder.transform(pd.DataFrame({"x": [np.nan, 3.0], "town": ["new", "q"]}))
    assert encoded[0, 0] == encoded[1, 0]
    assert encoded[:, 1:].tolist() == [[1, 0, 0], [0, 0, 1]]
    assert encoder.get_feature_names_out().tolist() == ["x", "x_missing", "town_p", "town_q"]


def test_the_encoder_reads_times_in_any_unit():
    X = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=9, unit="ns")})
    encoder = TableEncoder().fit(X)
    for other in (X.astype("datetime64[s]"), X.assign(day=X["day"].dt.date)):
        np.testing.assert_array_equal(encoder.transform(other), encoder.transform(X))


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%Y%m%d"])
def test_dates_that_cannot_be_drawn_are_still_numbers(spelling):
    days = pd.date_range("2023-11-01", periods=90)
    spelt = pd.DataFrame({"day": days.strftime(spelling)})
    spelt = spelt.astype(int) if spelling == "%Y%m%d" else spelt
    expected = TableEncoder().fit_transform(pd.DataFrame({"day": days}))
    np.testing.assert_allclose(TableEncoder().fit(spelt).transform(spelt[3:5]), expected[3:5])


@pytest.mark.parametrize("fitted", [bool, int])
@pytest.mark.parametrize("later", [bool, int, float, "boolean", "category", object])
def test_a_flag_means_the_same_in_any_dtype(fitted, later):
    encoder = TableEncoder().fit(train := TABLE.astype({"on": fitted}))
    np.testing.assert_array_equal(
        encoder.transform(TABLE.astype({"on": later})), encoder.transform(train)
    )


def test_columns_are_matched_by_name(to_frame):
    encoder = TableEncoder().fit(X := TABLE.assign(z=np.arange(40.0) % 7))
    later = X[["z", "on", "x"]].assign(extra="text")
    np.testing.assert_array_equal(encoder.transform(to_frame(later)), encoder.transform(X))
    with pytest.raises(ValueError, match=r"lacks the column\(s\) 'x'"):
        encoder.transform(to_frame(X.drop(columns="x")))


@pytest.mark.parametrize("fitted", [np.array, sparse.csr_array])
def test_sparse_and_dense_rows_give_the_same_matrix(fitted):
    X = np.array([[0, 1.5], [2, np.nan], [3, 0], [0, 4]])
    encoder = TableEncoder().fit(fitted(X))
    first, second = (
        sparse.csr_array(encoder.transform(f(X))) for f in (np.array, sparse.coo_array)
    )
    np.testing.assert_array_equal(first.toarray(), second.toarray())
    assert first.toarray()[:, -1].tolist() == [0, 1, 0, 0]


def held_out_auc(make, labelled=True):
    (X, y), (X_test, y_test) = make(0), make(1)
    encoder = TableEncoder()
    model = LogisticRegression().fit(encoder.fit_transform(X, y if labelled else None), y)
    return roc_auc_score(y_test, model.decision_function(encoder.transform(X_test)))


def test_gaps_that_predict_are_used():
    def make(seed):
        X, y, _ = shops(12, seed=seed)
        return X.assign(x0=X["x0"].mask(y)), y

    assert held_out_auc(make) > 0.99


@pytest.mark.parametrize("labelled", [True, False])
def test_a_category_of_many_levels_is_used(labelled):
    def make(seed):
        X, y, shop = shops(300, 4000, seed=seed)
        return X.assign(shop=[f"s{s}" for s in shop]), y

    assert held_out_auc(make, labelled) > 0.88


def test_a_rows_own_label_does_not_reach_its_rates():
    X, y, shop = shops(400, risk=0.3)
    X = X.assign(shop=shop.astype(str))
    pipeline = make_pipeline(TableEncoder().set_output(transform="pandas"))
    fitted, refitted = pipeline.fit_transform(X, y), pipeline.transform(X)
    fresh, y_fresh, shop = shops(400, risk=0.3, seed=1)
    unseen = pipeline.transform(fresh.assign(shop=shop.astype(str)))
    honest = roc_auc_score(y_fresh, unseen["shop_rate_0"])
    assert roc_auc_score(y, fitted["shop_rate_0"]) == pytest.approx(honest, abs=0.08)
    assert roc_auc_score(y, refitted["shop_rate_0"]) > honest + 0.1


@pytest.mark.parametrize("is_sorted", [False, True])
def test_rates_come_from_real_rows_only(is_sorted):
    X, y, shop = shops(400, risk=0.3)
    order = np.argsort(y) if is_sorted else np.arange(len(y))
    X, y = X.assign(shop=shop.astype(str)).iloc[order], y[order]
    resampled = ManifoldSampler(random_state=0).fit_resample(X, y)
    assert "shop_rate_0" in TableEncoder().fit(X, y).get_feature_names_out()
    assert "shop_rate_0" not in TableEncoder().fit(*resampled).get_feature_names_out()
