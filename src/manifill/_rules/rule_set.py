"""Every kind of rule, learned and restored together."""

from collections.abc import Callable, Sequence

import numpy as np

from manifill._frames import Table
from manifill._rules import (
    constants,
    holes,
    identities,
    levels,
    opening_times,
    orders,
    places,
    signs,
)
from manifill._rules.base import Domain, Relation, Rule
from manifill._rules.bounds import Bounds, resolve_bounds
from manifill._rules.date_gaps import DateGap
from manifill._rules.evidence import Evidence
from manifill._rules.functions import Rules, UserRule, given_functions
from manifill._rules.intervals import Interval
from manifill._rules.ranges import Ranges
from manifill._rules.repair import Repair
from manifill._rules.special_values import SpecialValues
from manifill._rules.steps import Steps
from manifill._schema import Sample
from manifill._utils.randomness import stream
from manifill._utils.types import Floats, Indices

_LEARN = 18
# Each kind is shown the rules found before it, so as not to say the same again.
KINDS: list[Callable[[Evidence, Sequence[Rule]], Sequence[Rule]]] = [
    identities.learn,
    orders.learn,
    opening_times.learn,
    levels.learn,
    places.learn,
    constants.learn,
    signs.learn,
    holes.learn,
]


class RuleSet:
    """The habits of each column, the learned rules, and the user's own.

    ``classes`` has the class of every row of the sample's table.
    """

    def __init__(
        self, sample: Sample, classes: Indices, bounds: Bounds, rules: Rules, seed: int
    ) -> None:
        numbers, functions, rng = sample.numbers, given_functions(rules), stream(seed, _LEARN)
        ends = resolve_bounds(bounds, sample.table, numbers.positions, numbers.extremes)
        steps, learned = Steps.learn(sample, ends), []
        if rules is not None and sample.snap and ends.shape[1] > len(sample.warped):
            learned = _learn(Evidence(sample, classes, ends, steps, rng))
        in_order = [
            Ranges.learn(sample, ends),
            *(rule for rule in learned if isinstance(rule, Interval)),
            steps,
            *(rule for rule in learned if isinstance(rule, holes.SeenValues)),
            SpecialValues.learn(sample, ends),
        ]
        self._domain = domain = Domain([rule for rule in in_order if len(rule.columns)])
        given = [UserRule.learn(f, i, sample, domain, rng) for i, f in enumerate(functions)]
        self._listed, self._rows, self._positions = learned + given, sample.rows, numbers.positions
        relations = [r for r in self._listed if isinstance(r, Relation)] + DateGap.learn(sample)
        relations = [rule for rule in relations if len(rule.columns)]
        self._repair = Repair(relations, domain, numbers.values, ends) if relations else None

    @property
    def lines(self) -> list[str]:
        """The rules as text. Several of one kind may share a line."""
        return list(dict.fromkeys(rule.text for rule in self._listed))

    @property
    def copied(self) -> list[int]:
        """The copied columns that must stay with their seed."""
        return [position for rule in self._listed for position in rule.copied]

    def restore(self, rows: Floats, seeds: Indices) -> None:
        """Make new values of the numeric columns keep the rules that their seeds keep, in place."""
        self._domain.restore(rows, seeds)
        if self._repair is not None:
            self._repair.restore(rows, seeds)

    def shares(self, rows: Table, seeds: Indices) -> dict[str, float]:
        """The share of ``rows`` that keep each line. ``seeds`` are rows of the fitted table."""
        values, seeds = rows.numbers(self._positions), self._rows.searchsorted(seeds)
        kept = {line: np.ones(len(seeds), bool) for line in self.lines}
        for rule in self._listed:
            kept[rule.text] &= rule.check(values.take(rule.columns, axis=1), seeds)
        return {line: float(keeps.mean()) for line, keeps in kept.items()}


def _learn(evidence: Evidence) -> list[Rule]:
    found: list[Rule] = []
    for learn in KINDS:
        found += learn(evidence, found)
    return found
