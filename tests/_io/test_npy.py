"""A matrix in a .npy file gets the rows that it would get in Python."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from manifill import ManifoldSampler
from tests.support import as_csv, blobs, moving_peaks, patients

X, Y = blobs()
MATRIX = np.column_stack([X, Y])


@pytest.mark.parametrize(
    "array",
    [
        MATRIX,
        np.asfortranarray(MATRIX),
        MATRIX.astype(">f8"),
        np.rec.fromarrays([*X.T, Y], names=list("12345")),
    ],
    ids=["plain", "by column", "big-endian", "records"],
)
def test_the_target_is_named_by_position(cli, array):
    cli.usual = ()
    np.save("in.npy", array)
    assert cli.resample(None, source="in.npy", target="5", output="out.parquet").exit_code == 0
    expected = np.column_stack(ManifoldSampler(random_state=0).fit_resample(X, Y))
    np.testing.assert_allclose(pd.read_parquet("out.parquet"), expected)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (MATRIX[:, 0], "shape is (200,)"),
        (MATRIX.astype(object), "Python objects"),
        (MATRIX.astype(complex), "complex128"),
        (MATRIX[:, :4], "no column '5'"),
        (MATRIX[:0], "no rows"),
    ],
    ids=range(5),
)
def test_a_message_names_the_cause(cli, array, message):
    np.save("in.npy", array)
    assert message in cli.error(None, source="in.npy", target="5")


def test_a_file_cut_short_is_a_stop(cli):
    np.save("in.npy", MATRIX)
    assert "cut short" in cli.error(Path("in.npy").read_bytes()[:-8], source="in.npy", target="5")


def signals(dtype="f4"):
    curves, y = moving_peaks(n_others=75, n_steps=60, width=2, reach=15)
    return (100 + 90 * np.stack([curves, -curves], axis=1)).astype(dtype), y


@pytest.mark.parametrize(
    ("dtype", "order", "labels"), [("f4", "C", [0, 1]), (">i2", "F", ["ok", "faulty"])]
)
def test_signals_and_their_labels_come_back_as_they_went_in(cli, dtype, order, labels):
    X, y = signals(dtype)
    np.save("x.npy", X.copy(order))
    np.save("y.npy", y := np.array(labels)[y])
    result = cli("resample", "x.npy", "--labels", "y.npy", "-o", "out.npy")
    assert "Method warp: the columns hold a signal of 2 channels of 60 steps" in result.output
    X_res, y_res = np.load("out.npy"), np.load("out.labels.npy")
    assert (X_res.shape, X_res.dtype, y_res.dtype) == ((150, 2, 60), X.dtype, y.dtype)
    np.testing.assert_array_equal(X_res[:100], X)
    assert y_res.tolist() == [*y, *[labels[1]] * 50]
    np.testing.assert_allclose(X_res[100:].sum(axis=1), 200, atol=4)


def test_rows_set_aside_keep_their_labels(cli):
    X, y = signals()
    np.save("x.npy", X)
    np.save("y.npy", y)
    cli("resample", "x.npy", "--labels", "y.npy", "-o", "a.npy", "--test-output", "b.npy")
    label_of = {row.tobytes(): label for row, label in zip(X, y, strict=True)}
    assert [label_of[row.tobytes()] for row in np.load("b.npy")] == list(np.load("b.labels.npy"))
    assert len(np.load("a.npy")) == len(np.load("a.labels.npy"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("x.npy -o out.npy", "--target"),
        ("x.npy --labels short.npy -o out.npy", "one label for each row"),
        ("x.npy --labels in.csv -o out.npy", "no .npy file"),
        ("x.npy --labels absent.npy -o out.npy", "absent.npy"),
        ("in.csv --labels y.labels.npy -o out.csv", "in.csv is cut short, is no .npy"),
        ("in.csv --target class -o out.npy", "needs a .npy input"),
        ("x.npy --labels y.labels.npy -o out.npy --flag-column new", "no added column"),
        ("x.npy --labels y.labels.npy -o y.npy --force", "holds the labels"),
    ],
)
def test_a_wrong_use_of_labels_is_a_stop(cli, arguments, message):
    for name, array in {"x": X, "y.labels": Y, "short": Y[1:]}.items():
        np.save(f"{name}.npy", array)
    Path("in.csv").write_text(as_csv(patients()), encoding="utf-8")
    result = cli("resample", *arguments.split())
    assert result.exit_code == 1
    assert message in result.stderr
    assert len(list(Path().iterdir())) == 4
