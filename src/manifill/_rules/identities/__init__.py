"""Identities among a few columns: totals and shares, products and ratios, unit lengths."""

from manifill._rules.identities.identity import Identity
from manifill._rules.identities.selection import learn

__all__ = ["Identity", "learn"]
