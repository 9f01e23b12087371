"""Arrays of (rows, channels, steps), through every entry point."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import manifill
from manifill.evaluation import inspect
from tests.support import moving_peaks

CURVES, Y = moving_peaks(n_rare=15, n_others=45, n_steps=40, width=1.5, reach=10)
X = np.stack([CURVES, 500 - 300 * CURVES, CURVES > 0.5], axis=1)


@pytest.mark.parametrize("method", ["auto", "tangent", "pca"])
@pytest.mark.parametrize("dtype", ["f4", "f8", "i4"])
def test_shape_dtype_and_real_rows_come_back(method, dtype):
    given = (100 * X).astype(dtype)
    sampler = manifill.ManifoldSampler(method, random_state=0)
    X_res, y_res = sampler.fit_resample(given, Y)
    assert (X_res.shape, X_res.dtype, y_res.shape) == ((90, 3, 40), given.dtype, (90,))
    np.testing.assert_array_equal(X_res[:60], given)
    assert sampler.sample(7)[0].shape == (7, 3, 40)


@pytest.mark.parametrize("given", [X, list(X), X.transpose(0, 2, 1).copy().transpose(0, 2, 1)])
def test_channels_move_together_each_in_its_own_units(given):
    new = manifill.ManifoldSampler(random_state=0).fit_resample(given, Y)[0][60:]
    np.testing.assert_allclose(new[:, 1], 500 - 300 * new[:, 0], atol=1e-6)
    assert set(new[:, 2].ravel()) == {0, 1}
    assert (new[np.arange(30), 2, new[:, 0].argmax(axis=1)] == 1).mean() >= 0.95


def test_a_classifier_gets_the_shape_that_was_given():
    heights = FunctionTransformer(np.max, kw_args={"axis": 2})
    model = manifill.OversampledClassifier(make_pipeline(heights, LogisticRegression()))
    assert (model.set_params(random_state=0).fit(X, Y).predict(X) == Y).mean() > 0.9
    with pytest.raises(ValueError, match=r"shape \(40, 3\), but .* needs \(3, 40\)"):
        model.predict(X.transpose(0, 2, 1))


def test_the_default_classifier_and_compare_take_signals():
    model = manifill.OversampledClassifier(random_state=0, n_jobs=1).fit(X, Y)
    assert (model.predict(X) == Y).mean() > 0.9
    result = manifill.compare(
        X, Y, classifiers=LogisticRegression(), cv=2, n_repeats=1, random_state=0, n_jobs=1
    )
    assert "warp" in set(result.table["method"])
    assert result.table["error"].isna().all()


def test_inspect_draws_each_channel_and_counts_peaks():
    warped, blended = (inspect(X[:, :2], Y, method=m, random_state=0) for m in ("auto", "tangent"))
    assert warped._projection["new"].shape == (12, 2, 40)
    assert "Method warp: the columns hold a signal of 2 channels" in warped.to_html()
    assert warped.realism["extra_peaks"] < 0.1 < blended.realism["extra_peaks"]
