"""What real rows always satisfy, one file a kind: learn it, check it, restore it."""

from manifill._rules.bounds import Bounds
from manifill._rules.functions import Rules
from manifill._rules.rule_set import RuleSet

__all__ = ["Bounds", "RuleSet", "Rules"]
