"""A column that has one value throughout a rare class keeps it."""

from collections.abc import Sequence

import numpy as np

from manifill._rules.base import Rule
from manifill._rules.evidence import FALSE_ALARMS, GLIMPSE, Evidence, most_exceptions
from manifill._rules.intervals import Interval
from manifill._utils.messages import named
from manifill._utils.types import Floats, Indices


def learn(evidence: Evidence, found: Sequence[Rule]) -> list[Interval]:
    sample = evidence.sample
    classes = evidence.classes[sample.rows]
    pinned = np.zeros((len(classes), len(evidence.positions)), bool)
    for code in np.unique(classes[sample.is_rare]):
        rows = np.flatnonzero(classes == code)
        pinned[rows[:, None], _constant(evidence, sample.numbers.values[rows[:GLIMPSE]])] = True
    if not len(columns := np.flatnonzero(pinned.any(axis=0))):
        return []
    ends = np.where(pinned[:, columns], evidence.seeds(columns), [[[-np.inf]], [[np.inf]]])
    text = f"a rare class has one value of {named(map(evidence.name, columns))}"
    return [Interval.of(evidence, columns, ends, text=text)]


def _constant(evidence: Evidence, rows: Floats) -> Indices:
    """The columns in which the ``rows`` of a class share a value, beyond chance."""
    at = evidence.drawn
    is_special = evidence.sample.numbers.is_special(rows)
    values = np.sort(np.where(is_special, np.nan, rows)[:, evidence.place[at]], axis=0)
    n = (~np.isnan(values)).sum(axis=0)
    middle = values[n // 2, np.arange(len(at))]
    hits = (values == middle).sum(axis=0)
    likely = np.flatnonzero((hits >= n - most_exceptions(n)) & (hits > 1))
    others = evidence.values[at[likely]]
    ordinary = ~np.isnan(others) & (others != evidence.dominant[at[likely], None])
    share = ((others == middle[likely, None]).sum(axis=1) + 1) / (ordinary.sum(axis=1) + 1)
    return at[likely[share ** (hits[likely] - 1) < FALSE_ALARMS / len(at)]]
