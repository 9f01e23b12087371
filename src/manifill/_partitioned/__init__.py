"""The one driver for a table in parts: survey, fit, then draw each new part."""

from manifill._partitioned.driver import Plan, fit_in_parts
from manifill._partitioned.parts import Part

__all__ = ["Part", "Plan", "fit_in_parts"]
