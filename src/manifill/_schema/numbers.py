"""What some real rows show about each numeric column."""

import numpy as np

from manifill._schema.roles import Role, Schema
from manifill._schema.special_values import dominant_values, ordinary_range
from manifill._utils.arrays import as_run, outside
from manifill._utils.types import Floats, Indices, Mask


def _median_and_spread(ordered: Floats) -> tuple[Floats, Floats]:
    """Summarise sorted rows whose gaps come last. A row of gaps gives zeros."""
    has_gaps = np.isnan(ordered[:, -1])
    present = np.full(len(ordered), ordered.shape[1])
    present[has_gaps] -= np.isnan(ordered[has_gaps]).sum(axis=1)
    rows = np.arange(len(ordered))
    median = np.nan_to_num(ordered[rows, present // 2])
    span = np.nan_to_num(ordered[rows, present - 1] - ordered[:, 0])
    unit = ordered - median[:, None]
    unit /= np.where(span > 0, span, 1)[:, None]  # or the squares could overflow
    unit[has_gaps] = np.nan_to_num(unit[has_gaps])
    n = np.maximum(present, 1)
    variance = np.einsum("ij,ij->i", unit, unit) / n - (unit.sum(axis=1) / n) ** 2
    return median, np.sqrt(variance) * span


class NumericColumns:
    """The numeric columns at ``positions`` of a table, in the rows that gave its schema.

    Attributes
    ----------
    values : the cells, with NaN for a gap.
    extremes : each column's least and greatest value in the whole table.
    ordinary : the same two rows for values other than sentinels; infinite if there are none.
    ordered : a row for each column, sorted, with gaps and sentinels last as NaN.
    dominant, n_others : each column's dominant value or NaN, and its cells with another value.
    """

    def __init__(self, schema: Schema, find_special_values: bool) -> None:
        at = np.flatnonzero(schema.roles[schema.numbers] == Role.numeric)
        self.positions, self.extremes = schema.numbers[at], schema.extremes[:, at]
        self.values = schema.sample[:, as_run(at)]
        self.ordered = ordered = self.values.T.copy()
        ordered.sort()
        self.ordinary = np.outer([-np.inf, np.inf], np.ones(len(at)))
        self.dominant, self.n_others = np.full(len(at), np.nan), np.full(len(at), len(self.values))
        tied = np.flatnonzero((ordered[:, 1:] == ordered[:, :-1]).any(axis=1))
        if find_special_values and len(tied):
            self.ordinary[:, tied] = floor, ceiling = ordinary_range(ordered[tied])
            is_sentinel = (ordered[tied] < floor[:, None]) | (ordered[tied] > ceiling[:, None])
            ordered[tied] = np.sort(np.where(is_sentinel, np.nan, ordered[tied]))
            self.dominant[tied], self.n_others[tied] = dominant_values(ordered[tied])
        self.median, self.spread = _median_and_spread(ordered)

    def pool(self, steps: Indices) -> None:
        """Take a channel's steps as one quantity, since a warp moves values between them."""
        low, high = self.extremes[:, steps]
        self.extremes[:, steps] = np.array([np.fmin.reduce(low, 1), np.fmax.reduce(high, 1)])[
            ..., None
        ]
        self.median[steps] = self.median[steps].mean(axis=1, keepdims=True)
        self.spread[steps] = self.spread[steps].mean(axis=1, keepdims=True)
        self.dominant[steps] = np.nan
        self.ordinary[0, steps], self.ordinary[1, steps] = -np.inf, np.inf

    def is_special(self, values: Floats) -> Mask:
        """Which cells are gaps, or hold a sentinel or the dominant value."""
        return outside(values, self.ordinary) | (values == self.dominant)

    def sentinel_indicators(self, values: Floats) -> Mask:
        coded = np.isfinite(self.ordinary).any(axis=0)
        floor, ceiling = self.ordinary[:, coded]
        return (values[:, coded] < floor) | (values[:, coded] > ceiling)
