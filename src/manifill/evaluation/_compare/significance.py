"""Paired tests of one method against another."""

from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from manifill._utils.types import Floats


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


def corrected_interval(differences: Floats, test_ratio: float, n_comparisons: int) -> Interval:
    """Bound the mean of per-fold differences, with 95% confidence over all comparisons.

    Folds share training rows, so the variance of their mean is ``s^2 (1 / n + test_ratio)``
    (Nadeau and Bengio 2003). The level is divided among the comparisons (Bonferroni).
    """
    n, mean = len(differences), float(differences.mean())
    error = np.sqrt(differences.var(ddof=1) * (1 / n + test_ratio))
    margin = float(stats.t.isf(0.025 / n_comparisons, n - 1) * error)
    return Interval(mean, mean - margin, mean + margin)


class SignedRanks(NamedTuple):
    r_plus: float
    r_minus: float
    p_value: float


def wilcoxon(first: Any, second: Any) -> SignedRanks:
    """Compare two methods over many tasks, as the MDOTE paper's Table 2 does.

    ``r_plus`` sums the ranks of the tasks where ``first`` is higher. Tied tasks share their
    ranks between the two sums, and are left out of the p-value's normal approximation.

    >>> wilcoxon([3, 5, 9, 4], [2, 7, 5, 4])[:2]
    (6.5, 3.5)
    """
    differences = np.subtract(first, second, dtype=float).round(12)
    ranks = stats.rankdata(np.abs(differences))
    r_plus = float(ranks @ (np.sign(differences) + 1) / 2)
    p_value = stats.wilcoxon(differences, method="approx").pvalue if differences.any() else 1.0
    return SignedRanks(r_plus, float(ranks.sum()) - r_plus, float(p_value))
