"""A matrix in a .npy file gets the rows that it would get in Python."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from manifill import ManifoldSampler
from tests.support import blobs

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
