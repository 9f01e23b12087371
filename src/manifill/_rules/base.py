"""What every rule must do.

A rule's methods take ``values``, the cells of its ``columns`` in some new rows, and ``seeds``,
each row's seed as a position in the `Sample`. They run on several threads at once.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np

from manifill._utils.arrays import as_run
from manifill._utils.types import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class Rule(ABC):
    """Something that real rows satisfy.

    ``columns`` ascend, and count within the sample's numeric columns. ``copied`` has the table's
    positions of the other columns that the rule names, which must stay with their seed.
    """

    columns: Indices
    _: KW_ONLY
    text: str = ""
    copied: tuple[int, ...] = ()

    @abstractmethod
    def check(self, values: Floats, seeds: Indices) -> Mask:
        """Which rows keep the rule."""


class ColumnRule(Rule):
    """A rule that is restored cell by cell. The last axis of its every array follows `columns`."""

    @abstractmethod
    def restore(self, values: Floats, seeds: Indices) -> None:
        """Make every cell keep the rule, in place. ``values`` is C-contiguous."""

    def check(self, values: Floats, seeds: Indices) -> Mask:
        self.restore(restored := values.copy(), seeds)
        return ((restored == values) | np.isnan(values)).all(axis=1)

    def within(self, columns: Indices) -> Self:
        """The same rule, for rows that hold only these ``columns``."""
        kept = np.isin(self.columns, columns)
        arrays: dict[str, Any] = {
            k: v.compress(kept, axis=-1) for k, v in vars(self).items() if isinstance(v, np.ndarray)
        }
        arrays["columns"] = columns.searchsorted(self.columns[kept])
        return replace(self, **arrays)


@dataclass(frozen=True)
class Domain:
    """The values that each column may take. A later rule has the last word."""

    rules: Sequence[ColumnRule]

    def restore(self, rows: Floats, seeds: Indices) -> None:
        for rule in self.rules:
            if len(rule.columns) == rows.shape[1]:
                rule.restore(rows, seeds)
            else:
                rule.restore(values := rows.take(rule.columns, axis=1), seeds)
                rows[:, as_run(rule.columns)] = values

    def within(self, columns: Indices) -> "Domain":
        return Domain([part for r in self.rules if len((part := r.within(columns)).columns)])


class Relation(Rule):
    """A rule on several cells together. `Repair` moves a row that strays towards its seed."""

    def restore(self, values: Floats, seeds: Indices, domain: Domain) -> None:
        """Mend in place what can be mended directly, leaving every cell in its ``domain``."""

    def strays(self, values: Floats, seeds: Indices) -> Mask:
        """Which rows stand otherwise to the rule than their seeds do."""
        return ~self.check(values, seeds)

    @property
    def movable(self) -> Indices:
        """The columns to move in a row that strays."""
        return self.columns
