"""The one driver for a table in parts: survey, fit, then draw each new part."""

from manifill._partitioned.driver import fit_in_parts
from manifill._partitioned.parts import Part
from manifill._partitioned.plan import Plan, Repeater

__all__ = ["Part", "Plan", "Repeater", "fit_in_parts"]
