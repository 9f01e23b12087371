"""Every kind of rule, learned and restored together."""

from manifill._rules.base import Rule
from manifill._rules.bounds import Bounds, resolve_bounds
from manifill._rules.date_gaps import DateGaps
from manifill._rules.ranges import Ranges
from manifill._rules.special_values import SpecialValues
from manifill._rules.steps import Steps
from manifill._schema import Sample
from manifill._utils.types import Floats, Indices

# In the order of restoring: a later kind has the last word.
KINDS: list[type[Rule]] = [Ranges, Steps, SpecialValues, DateGaps]


class RuleSet:
    def __init__(self, sample: Sample, bounds: Bounds) -> None:
        numbers = sample.numbers
        ends = resolve_bounds(bounds, sample.table, numbers.positions, numbers.extremes)
        self.rules = [rule for kind in KINDS if ends.size for rule in kind.learn(sample, ends)]

    def restore(self, rows: Floats, seeds: Indices) -> None:
        for rule in self.rules:
            rule.restore(rows, seeds)
