"""Each row's chance of being rare, and the look-alikes that are drawn by it."""

from manifill._guide.candidates import Candidates
from manifill._guide.guide import Guide
from manifill._guide.lookalikes import Lookalikes

__all__ = ["Candidates", "Guide", "Lookalikes"]
