"""M(D) counts the factors that were planted."""

import numpy as np
import pytest

from manifill import conformance


@pytest.mark.parametrize("method", ["parallel", "elbow", "kaiser"])
def test_conformance_counts_planted_factors(method):
    rng = np.random.default_rng(0)
    X = np.repeat(rng.normal(size=(300, 3)), 8, axis=1) + rng.normal(0, 0.5, (300, 24))
    found = conformance(X, method=method)
    assert (found.n_factors, found.score) == (3, 3 / 24)
    np.testing.assert_allclose(found.eigenvalues, np.linalg.eigvalsh(np.corrcoef(X.T))[::-1])


def test_conformance_with_more_columns_than_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(25, 2)) @ rng.normal(size=(2, 3000)) + rng.normal(size=(25, 3000))
    assert conformance(X).n_factors == 2
