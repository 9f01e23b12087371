"""A column that has one value throughout a rare class keeps it."""

from collections.abc import Sequence

import numpy as np

from manifill._rules.base import Rule
from manifill._rules.evidence import FALSE_ALARMS, GLIMPSE, Evidence, most_exceptions
from manifill._rules.intervals import Interval
from manifill._utils.messages import named


def learn(evidence: Evidence, found: Sequence[Rule]) -> list[Interval]:
    sample, at = evidence.sample, evidence.drawn
    classes = evidence.classes[sample.rows]
    pinned = np.zeros((len(classes), len(at)), bool)
    for code in np.unique(classes[sample.is_rare]):
        rows = np.flatnonzero(classes == code)
        values = np.sort(sample.numbers.values[rows[:GLIMPSE]][:, evidence.place[at]], axis=0)
        n = (~np.isnan(values)).sum(axis=0)
        middle = values[n // 2 - (n == 0), np.arange(len(at))]
        hits = (values == middle).sum(axis=0)
        likely = np.flatnonzero(
            (hits >= n - most_exceptions(n)) & (middle != evidence.dominant[at])
        )
        share = (evidence.values[at[likely]] == middle[likely, None]).mean(axis=1)
        sure = likely[share ** np.maximum(hits[likely] - 1, 0) < FALSE_ALARMS / len(at)]
        pinned[rows[:, None], sure] = True
    if not len(columns := at[is_constant := pinned.any(axis=0)]):
        return []
    ends = np.where(pinned[:, is_constant], evidence.seeds(columns), [[[-np.inf]], [[np.inf]]])
    text = f"a rare class has one value of {named(map(evidence.name, columns))}"
    return [Interval.of(evidence, columns, ends, text=text)]
