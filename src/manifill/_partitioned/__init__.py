"""The one driver for a table in parts: survey, fit, then draw each new part."""

from manifill._partitioned.driver import check_named, cluster_sampler, fit_in_parts, missing_target
from manifill._partitioned.parts import Part
from manifill._partitioned.plan import Plan, Repeater

__all__ = [
    "Part",
    "Plan",
    "Repeater",
    "check_named",
    "cluster_sampler",
    "fit_in_parts",
    "missing_target",
]
