"""What every rule must do."""

from collections.abc import Sequence
from typing import Protocol, Self

from manifill._schema import Sample
from manifill._utils.types import Floats, Indices, Mask


class Rule(Protocol):
    """Something that real rows satisfy, and new rows therefore must.

    ``rows`` are new values of the sample's numeric columns. ``seeds`` gives each one's seed, as a
    position in the sample that the rule was learned from.
    """

    @classmethod
    def learn(cls, sample: Sample, bounds: Floats) -> Sequence[Self]:
        """Find the rules of this kind. ``bounds`` is each column's least and greatest value."""

    def check(self, rows: Floats, seeds: Indices) -> Mask:
        """Which rows keep the rule."""

    def restore(self, rows: Floats, seeds: Indices) -> None:
        """Make every row keep it, in place. Runs on several threads at once."""
