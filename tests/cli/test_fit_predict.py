"""From a file with text, dates and gaps to a model, and from the model to scored rows."""

import json
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.metrics import roc_auc_score

import manifill
from manifill._io.formats import base
from tests.conftest import CommandLine
from tests.models.test_blend import blend
from tests.support import blobs


def customers(seed, n=300):
    rng = np.random.default_rng(seed)
    left = rng.random(n) < 0.12
    days = pd.to_timedelta(rng.integers(200, size=n) + 150 * left, "D")
    return pd.DataFrame(
        {
            "customer_id": [f"C{seed}-{row}" for row in range(n)],
            "plan": np.where(rng.random(n) < 0.15 + 0.6 * left, "007", rng.choice(["B", "C"], n)),
            "joined": pd.Timestamp("2023-01-01") + days,
            "spend": np.where(rng.random(n) < 0.1, np.nan, rng.normal(6 - left, 1)).round(3),
            "churn": np.where(left, "left", "stayed"),
        }
    )


def write(table, name="next.csv"):
    table.to_csv(name, index=False, sep=";", decimal=",", date_format="%m/%d/%Y")


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("fitted")):
        write(customers(0), "past.csv")
        options = "--target", "churn", "--budget", "0.1", "--decimal", ","
        result = CommandLine()("fit", "past.csv", *options, "-o", "model")
    assert result.exit_code == 0, result.output
    return str(folder / "model"), result.output


@pytest.fixture
def predict(cli, fitted):
    def run(table, *options, output="out.csv"):
        write(table)
        return cli("predict", fitted[0], "next.csv", "-o", output, "--force", *options)

    return run


def scored():
    return pd.read_csv("out.csv", sep=";", decimal=",", dtype={"plan": str})


def test_compare_expects_what_the_fitted_model_then_scores(cli, predict):
    write(customers(0), "past.csv")
    options = "--target", "churn", "--decimal", ",", "--cv", "2", "--repeats", "1", "--json"
    with parallel_config("sequential"):
        pairs = json.loads(cli("compare", "past.csv", *options).stdout)["pairs"]
    [expected] = [row["roc_auc"] for row in pairs if row["model"] == "OversampledClassifier"]
    later = customers(1)
    assert predict(later.drop(columns="churn")).exit_code == 0
    chances = pd.read_csv("out.csv", sep=";", decimal=",")["probability_left"]
    assert roc_auc_score(later["churn"] == "left", chances) == pytest.approx(expected, abs=0.05)


def test_the_score_and_the_budget_hold_on_new_rows(predict, fitted):
    fresh = customers(1, 600)
    assert predict(fresh).exit_code == 0
    out = scored()
    assert list(out) == [*fresh, "prediction", "probability_left", "probability_stayed"]
    lines = zip(*(Path(f).read_text().splitlines() for f in ("next.csv", "out.csv")), strict=True)
    assert all(after.startswith(before) for before, after in lines)
    auc = roc_auc_score(fresh["churn"] == "left", out["probability_left"])
    assert auc > 0.9
    assert float(fitted[1].split("ROC AUC ")[1][:5]) == pytest.approx(auc, abs=0.05)
    assert (out["prediction"] == "left").mean() == pytest.approx(0.1, abs=0.04)
    assert "'customer_id'" in fitted[1]


def test_a_few_rows_are_read_as_the_fitted_file_was(predict, fitted):
    """Alone, 007 is a number, 03/04/2023 is either of two days, and 5,125 is either number."""
    rows = pd.DataFrame({"Spend": [5.125, np.nan], "joined": pd.Timestamp("2023-03-11")})
    rows = rows.assign(plan="007", extra=["1,5", "text"])
    assert predict(rows).exit_code == 0
    expected = manifill.load(fitted[0]).predict_proba(rows.rename(columns=str.lower))
    np.testing.assert_allclose(scored()["probability_left"], expected[:, 0], rtol=1e-5)


def test_batches_unseen_levels_and_empty_columns(predict, fitted, monkeypatch):
    monkeypatch.setattr(base, "BATCH_CELLS", 1)
    rows = customers(2, 1100).assign(plan="new", spend=np.nan)
    assert predict(rows, output="out.parquet").exit_code == 0
    expected = manifill.load(fitted[0]).predict_proba(rows)[:, 0]
    np.testing.assert_allclose(pd.read_parquet("out.parquet")["probability_left"], expected, 1e-5)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda t: t.drop(columns=["spend", "plan"]), "'plan', 'spend'"),
        (lambda t: t.assign(prediction=1), "already has"),
        (lambda t: t.assign(spend=["much"] + ["1"] * 19), "line 2"),
        (lambda t: t.assign(joined=["2023-01-20", "01/21/2023"] * 10), "'joined'"),
    ],
)
def test_bad_rows_are_explained_and_nothing_is_written(predict, change, words):
    result = predict(change(customers(1, 20)))
    assert (result.exit_code, [path.name for path in Path().iterdir()]) == (1, ["next.csv"])
    assert words in result.stderr


def test_a_model_of_an_array_takes_columns_by_position(cli):
    X, y = blobs()
    manifill.save(model := blend().fit(X, y), "model")
    np.savetxt("next.csv", X, delimiter=",")
    assert "--no-header" in cli("predict", "model", "next.csv", "-o", "out.csv").stderr
    assert cli("predict", "model", "next.csv", "-o", "out.csv", "--no-header").exit_code == 0
    out = np.loadtxt("out.csv", delimiter=",")
    np.testing.assert_allclose(out[:, -3:], np.c_[model.predict(X), model.predict_proba(X)], 1e-5)


@pytest.mark.parametrize(("option", "words"), [("--budget=2", "share"), ("--cost=20", "1:20")])
def test_a_wrong_threshold_stops_the_fit(cli, example, option, words):
    assert words in cli("fit", example, "-t", "diagnosis", "-o", "model", option).stderr
