"""Every kind of rule, learned and restored together."""

from collections.abc import Callable, Sequence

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
from manifill._rules.base import ColumnRule, Domain, Relation, Rule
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
    """The habits of each column, and the ``listed`` rules: those learned, and the user's own.

    ``classes`` has the class of every row of the sample's table.
    """

    def __init__(
        self, sample: Sample, classes: Indices, bounds: Bounds, rules: Rules, seed: int
    ) -> None:
        numbers, functions = sample.numbers, given_functions(rules)
        ends = resolve_bounds(bounds, sample.table, numbers.positions, numbers.extremes)
        self.listed: list[Rule] = []
        rng = stream(seed, _LEARN)
        steps = Steps.learn(sample, ends)
        if rules is not None and sample.snap and ends.size:
            evidence = Evidence(sample, classes, ends, steps, rng)
            for learn in KINDS:
                self.listed += learn(evidence, self.listed)
        learned = [rule for rule in self.listed if isinstance(rule, ColumnRule)]
        in_order = [
            Ranges.learn(sample, ends),
            *(rule for rule in learned if isinstance(rule, Interval)),
            steps,
            *(rule for rule in learned if not isinstance(rule, Interval)),
            SpecialValues.learn(sample, ends),
        ]
        self._domain = Domain([rule for rule in in_order if len(rule.columns)])
        self.listed += [
            UserRule.learn(f, i, sample, self._domain, rng) for i, f in enumerate(functions)
        ]
        relations = [r for r in self.listed if isinstance(r, Relation)] + DateGap.learn(sample)
        # An identity is solved from final values, so it comes last.
        relations.sort(key=lambda rule: isinstance(rule, identities.Identity))
        self._repair = (
            Repair(relations, self._domain, numbers.values, ends)
            if relations and ends.size
            else None
        )

    @property
    def lines(self) -> dict[str, list[Rule]]:
        """The listed rules by their text, which several may share."""
        return {a.text: [b for b in self.listed if b.text == a.text] for a in self.listed}

    @property
    def copied(self) -> list[int]:
        """The copied columns that must stay with their seed."""
        return [position for rule in self.listed for position in rule.copied]

    def restore(self, rows: Floats, seeds: Indices) -> None:
        """Make new values of the numeric columns keep the rules that their seeds keep, in place."""
        self._domain.restore(rows, seeds)
        if self._repair is not None:
            self._repair.restore(rows, seeds)
