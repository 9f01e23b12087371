"""New combinations of categories, by uniform crossover between rare rows."""

from manifill.samplers._crossover.plan import Crossover, plan_crossover

__all__ = ["Crossover", "plan_crossover"]
