"""What the commands write, print and refuse."""

import json
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config

from manifill import ManifoldSampler, evaluation
from manifill._methods import METHODS
from manifill.cli.options import METHOD_HELP
from tests.evaluation.support import LINEAR
from tests.support import as_csv, blobs, from_csv, patients

ROWS = patients()
COMMAND = [sys.executable, "-m", "manifill", "resample", "in.csv", "-t", "class", "-o", "out.csv"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def test_the_example_gets_the_rows_that_python_gives(cli, example):
    cli.rows(None, "--seed", "3", source=example, target="diagnosis")
    table = pd.read_csv(example)
    labels = table.pop("diagnosis")
    X, y = ManifoldSampler(random_state=3).fit_resample(table, labels)
    pd.testing.assert_frame_equal(pd.read_csv("out.csv"), X.assign(diagnosis=y))
    assert "malignant      30  327    357" in cli.said
    assert "new rows are 388 to 714" in cli.said


@pytest.mark.parametrize("method", METHODS)
def test_every_method_balances(cli, method):
    labels = [row[-1] for row in cli.rows(ROWS, "--method", method)]
    assert labels.count("yes") == labels.count("no")
    n_dropped = 60 - labels.count("no")
    assert (f"dropped {n_dropped} real rows" in cli.said) == (
        method in ("aco", "mdote-undersample")
    )
    assert method in METHOD_HELP


def test_ratio_and_flag_column(cli):
    header, *rows = cli.rows(ROWS, "--ratio", "0.5", "--flag-column", "is_new")
    assert header == [*ROWS[0], "is_new"]
    assert [row[-1] for row in rows] == ["0"] * 72 + ["1"] * 18
    assert "already a column 'town'" in cli.error(ROWS, "--flag-column", "town", output="b.csv")


def test_test_rows_are_real_stratified_and_never_seen(cli):
    train = cli.rows(ROWS, "--test-output", "test.csv")
    test = from_csv(Path("test.csv").read_text("utf-8"))[1:]
    assert [[row[-1] for row in test].count(label) for label in ("no", "yes")] == [15, 3]
    assert sorted(train[1:55] + test) == ROWS[1:]
    spoilt = [[row[0], "9999.125", *row[2:]] if row in test else row for row in ROWS]
    assert cli.rows(spoilt, "--test-output", "test.csv") == train


def test_groups_stay_whole(cli):
    rows = [[*ROWS[0], "ward"], *([*row, str(i // 6)] for i, row in enumerate(ROWS[1:]))]
    train = cli.rows(rows, "--test-output", "test.csv", "--groups", "ward")[1:]
    test = from_csv(Path("test.csv").read_text("utf-8"))[1:]
    assert {row[-2] for row in test} == {"yes", "no"}
    assert not {row[-1] for row in train} & {row[-1] for row in test}


def test_a_long_file_is_bounded_by_rows_that_were_not_gathered(cli):
    X, y = blobs(40, 120_000, 2, shift=0)
    X[y == 1, 0] = np.linspace(5, 6, 40)
    X[np.flatnonzero(y == 0)[:3], 0] = 6.1, 6.05, 6.2
    pd.DataFrame(X, columns=["a", "b"]).assign(**{"class": y}).to_parquet("in.parquet")
    assert cli.resample(None, source="in.parquet", output="out.parquet").exit_code == 0
    result = pd.read_parquet("out.parquet")
    np.testing.assert_array_equal(result[["a", "b"]][: len(y)], X)
    assert result["class"].value_counts().tolist() == [120_000, 120_000]
    assert result["a"][len(y) :].max() == 6.2


def test_nothing_is_overwritten_without_force(cli):
    Path("out.csv").write_text("precious")
    assert "already exists" in cli.error(ROWS)
    assert "is the input" in cli.error(ROWS, "--force", output="in.csv")
    assert "no rows" in cli.error(ROWS[:1], "--force")
    assert Path("out.csv").read_text() == "precious"
    assert len(cli.rows(ROWS)) == 121


@pytest.mark.parametrize(
    ("options", "keywords", "message"),
    [
        ([], {"output": "out.json"}, "format of out.json"),
        ([], {"output": "nowhere/out.csv"}, "folder nowhere"),
        (["--test-output", "out.csv"], {}, "Two outputs"),
        (["--method", "pac"], {}, "Did you mean 'pca'"),
        (["--ratio", "2"], {}, "--ratio"),
        (["--test-size", "0.3"], {}, "needs --test-output"),
    ],
)
def test_bad_options_are_named(cli, options, keywords, message):
    assert message in cli.error(ROWS, *options, **keywords)


def test_a_missing_file_is_named(cli):
    assert "absent.csv: No such file" in cli.error(None, source="absent.csv")


def test_a_missing_extra_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    assert "pip install '.[xlsx]'" in cli.error(ROWS, output="out.xlsx")


@posix_only
@pytest.mark.parametrize("output", ["out.csv", "out.parquet", "out.xlsx"])
def test_a_full_disk_leaves_no_partial_file(cli, output):
    Path("in.csv").write_text(as_csv(patients(20, 2000)), "utf-8")
    # Without -B, Python would leave its own cached bytecode cut short.
    command = [sys.executable, "-B", *COMMAND[1:-1], output]
    limited = ["sh", "-c", 'ulimit -f 16; exec "$@"', "sh", *command]
    result = subprocess.run(limited, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1, result.stderr
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


@posix_only
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_partial_file(cli, stop):
    Path("in.csv").write_text(as_csv([ROWS[0], *ROWS[1:] * 4000]), "utf-8")
    with subprocess.Popen(
        COMMAND,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not any(p.stat().st_size for p in Path().glob(".*.part")):
            time.sleep(0.005)
        process.send_signal(stop)
        assert process.communicate()[1] == "Stopped. Nothing was written.\n"
    assert process.returncode == 130
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_compare_prints_json_and_writes_a_report(cli):
    Path("in.csv").write_text(as_csv(patients(3, 30)), "utf-8")
    options = ["--method", "mdote", "--cv", "2", "--repeats", "1", "--budget", "0.1"]
    with parallel_config("sequential"):
        result = cli("compare", "in.csv", "-t", "class", *options, "--json", "--report", "r.html")
    answer = json.loads(result.stdout)
    assert len(answer["pairs"]) == 16
    assert "OversampledClassifier" in [row["model"] for row in answer["pairs"]]
    assert [row["reviewed"] for row in answer["budgets"] if row["chosen"]] == [0.1]
    assert [row["method"] for row in answer["table"]][-2:] == ["SMOTE", "mdote"]
    assert answer["n_folds"] == 2
    assert "too few" in answer["verdict"]
    assert "too few" in Path("r.html").read_text("utf-8")


def test_compare_prints_the_decision_first(cli, example, monkeypatch):
    quick = partial(evaluation.compare, classifiers=LINEAR, n_jobs=1)
    monkeypatch.setattr(evaluation, "compare", quick)
    options = ["--method", "pca", "--cv", "3", "--repeats", "1", "--cost", "1:20"]
    said = cli("compare", example, "-t", "diagnosis", *options).stdout
    assert said.startswith("Where a false alarm costs 1 and a miss 20, review the")
    assert "lift in cost per row" in said
    assert "model = Pair(" in said


def test_inspect(cli, example):
    answer = json.loads(cli("inspect", example, "-t", "diagnosis", "--json").stdout)
    assert answer["classes"] == {"benign": 357, "malignant": 30}
    assert set(answer["roles"].values()) == {"numeric"}
    assert answer["conformance"]["score"] == answer["conformance"]["n_factors"] / 30
    assert answer["realism"]["copies"] == 0
    assert "noise floor" in cli("inspect", example, "-t", "diagnosis").stdout
