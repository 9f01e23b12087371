"""``inspect`` sees what is wrong with new rows."""

import numpy as np
import pytest

from manifill.evaluation import inspect
from manifill.evaluation._inspect import realism
from tests.support import blobs, frame_with


def test_realism_measures_see_planted_faults():
    X, y = blobs(200, 600, 20, shift=3)
    real, others = X[y == 1], X[y == 0]
    assert realism.spread(real / 2, real) == pytest.approx(0.5)
    assert realism.noise_floor(real / 5, real, others) == pytest.approx(0.2)
    assert realism.copies(np.vstack([real[:50], real[50:] + 1]), real) == 0.25
    rows = np.vstack([real[:30], others[:10]])
    assert realism.among_others(rows, np.arange(40), real, others[10:]) == 0.25


def test_inspect_says_when_new_rows_are_only_copies():
    X, y = frame_with(town=lambda rng, n: rng.choice(list("pqr"), n))
    found = inspect(X[["town"]], y, random_state=0)
    assert found.realism["copies"] == 1
    assert found.conformance is None
    assert "too few rows or number columns" in found.to_html()
