"""``TableEncoder`` gives a classifier the same matrix for the same rows."""

import numpy as np
import pandas as pd

from manifill.models import TableEncoder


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
