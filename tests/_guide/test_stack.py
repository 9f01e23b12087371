import numpy as np
import pytest

from manifill._guide.members import kernel_ridge, linear
from manifill._guide.stack import Stack


@pytest.mark.parametrize(("is_curved", "is_used"), [(True, True), (False, False)])
def test_a_costly_member_is_used_only_where_it_helps(is_curved, is_used):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 3)).astype(np.float32)
    is_rare = (X[:, 0] * X[:, 1] if is_curved else X[:, 0]) + rng.normal(0, 0.4, 900) > 1.2
    stack = Stack([kernel_ridge, linear], [kernel_ridge], X, is_rare, np.arange(900) % 3, 0, 1)
    assert (stack.weights[0] > 0) == is_used
