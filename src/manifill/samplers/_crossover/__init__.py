"""New combinations of categories, by uniform crossover between rare rows."""

from manifill.samplers._crossover.plan import Crossover

__all__ = ["Crossover"]
