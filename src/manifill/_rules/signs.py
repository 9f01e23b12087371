"""A column that seldom crosses zero, though it crowds against it, keeps its seed's sign."""

from collections.abc import Sequence

import numpy as np
from scipy.special import bdtr, ndtr

from manifill._rules.base import Rule
from manifill._rules.evidence import FALSE_ALARMS, Evidence
from manifill._rules.intervals import Interval, stretch_around
from manifill._utils.messages import named
from manifill._utils.types import Floats


def learn(evidence: Evidence, found: Sequence[Rule]) -> list[Interval]:
    """Find columns with under half as many values across zero as a bell curve would put there."""
    numbers, at = evidence.sample.numbers, evidence.drawn
    place, bounds = evidence.place[at], evidence.bounds[:, at]
    ends = np.where(np.isfinite(bounds), bounds, numbers.extremes[:, place])
    low, high = ends.clip(*numbers.ordinary[:, place])
    at = at[(low < 0) & (high > 0)]
    values = evidence.common[at]
    ordered = np.sort(np.where(values == evidence.dominant[at, None], np.nan, values))
    n, negative, positive = (
        part.sum(axis=1) for part in (~np.isnan(ordered), ordered < 0, ordered > 0)
    )
    median = ordered[np.arange(len(at)), n // 2]
    expected = ndtr(-np.abs(median) / np.maximum(numbers.spread[evidence.place[at]], 1e-300))
    is_rule = bdtr(np.minimum(negative, positive), n, expected / 2) < FALSE_ALARMS
    rules = []
    for side, word in ((1, "below"), (-1, "above")):
        if len(columns := at[is_rule & (np.sign(median) == side)]):
            ends = np.stack([_same_sign(evidence, column, side) for column in columns], axis=2)
            text = f"values {word} zero are scarce in {named(map(evidence.name, columns))}"
            rules.append(Interval.of(evidence, columns, ends, text=text))
    return rules


def _same_sign(evidence: Evidence, column: int, side: int) -> Floats:
    seeds = evidence.seeds(column)
    values = np.r_[evidence.values[column], seeds] * side
    cuts = [values[values < 0].max(initial=-np.inf), values[values >= 0].min(initial=np.inf)]
    return stretch_around(seeds, np.sort(np.multiply(cuts, side)))
