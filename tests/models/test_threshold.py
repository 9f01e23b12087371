"""Thresholds, against a search over every cut."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from manifill.models._threshold import Budget, Cost, best_threshold, threshold_rule

ROWS = st.lists(st.tuples(st.booleans(), st.integers(0, 8), st.integers(1, 3)), max_size=20).map(
    lambda rows: np.array([*rows, (0, 4, 1), (1, 5, 1)], float).T
)


@given(ROWS, st.floats(0.01, 0.99))
def test_a_budget_is_used_and_never_passed(rows, share):
    is_rare, scores, weights = rows
    cut = best_threshold(is_rare == 1, scores, Budget(share), weights)
    flagged = [np.average(scores >= c, weights=weights) for c in [cut, *range(10)]]
    assert flagged[0] == max(each for each in flagged if each <= share + 1e-12)


@given(ROWS, st.integers(1, 5), st.integers(1, 20))
def test_no_cut_costs_less(rows, false_alarm, miss):
    is_rare, scores, weights = rows
    cut = best_threshold(is_rare == 1, scores, Cost(false_alarm, miss), weights)
    prices = weights * np.where(is_rare, miss, false_alarm)
    costs = [prices @ ((scores >= c) != is_rare) for c in [cut, *range(10)]]
    assert costs[0] == min(costs)


@pytest.mark.parametrize(
    ("budget", "cost", "words"),
    [(2, None, "share"), ("2%", None, "share"), (0.1, (1, 2), "not both")]
    + [(None, cost, "two numbers") for cost in (20, (0, 1), "1:20", (1, np.nan))],
)
def test_a_wrong_budget_or_cost_is_explained(budget, cost, words):
    with pytest.raises(ValueError, match=words):
        threshold_rule("f1", budget, cost)
