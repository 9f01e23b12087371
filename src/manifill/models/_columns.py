"""Match the columns of a later table to those that were fitted."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from manifill._frames import Kind, Table
from manifill._schema.dates import is_typed_date
from manifill._utils.messages import listed
from manifill._utils.types import Indices, Mask


@dataclass(frozen=True)
class Inputs:
    """The columns that a classifier was fitted on.

    Attributes
    ----------
    kinds : for each column, "number", "date", "text" or "unused".
    shape : that of one row.
    spellings : the date pattern or decimal mark of columns that were read from text.
    """

    names: Sequence[Hashable]
    kinds: list[str]
    shape: tuple[int, ...]
    spellings: dict[Hashable, str] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table, is_used: Mask) -> Self:
        kinds = np.where(table.kinds <= Kind.DECIMAL, "number", "text")
        for position in np.flatnonzero(is_used & (table.plain_kinds < 0)):
            if is_typed_date(table.column(position).type):
                kinds[position] = "date"
        return cls(table.names, np.where(is_used, kinds, "unused").tolist(), table.native.shape[1:])

    @property
    def is_used(self) -> Mask:
        return np.array(self.kinds) != "unused"

    @property
    def by_name(self) -> dict[str, int]:
        """The position of each column that is used. It is empty for an array."""
        if isinstance(self.names, range) or len(self.shape) > 1:
            return {}
        return {str(self.names[j]): j for j in np.flatnonzero(self.is_used).tolist()}

    def find(self, table: Table, owner: str) -> Indices:
        if len(shape := table.native.shape[1:]) > 1 and shape != self.shape:
            raise ValueError(
                f"Each row of X has the shape {shape}, but {owner} needs {self.shape}."
            )
        return find_columns(table, self.names, self.is_used, owner)


def find_columns(table: Table, fitted: Sequence[Hashable], needed: Mask, owner: str) -> Indices:
    """Give each fitted column's position in ``table``, or -1. Without names, it is the same."""
    if not _labels(fitted) or _labels(fitted) != _labels(table.names):
        if table.n_columns != len(fitted):
            raise ValueError(
                f"X has {table.n_columns} features, but {owner} is expecting {len(fitted)} "
                "features as input."
            )
        return np.arange(len(fitted))
    positions = {name: position for position, name in enumerate(table.names)}
    places = np.array([positions.get(name, -1) for name in fitted])
    if missing := [fitted[j] for j in np.flatnonzero(needed & (places < 0)).tolist()]:
        raise ValueError(f"X lacks the column(s) {listed(missing)}, which {owner} was fitted on.")
    if len(positions) < table.n_columns:
        twice = [name for j, name in enumerate(table.names) if positions[name] != j]
        if twice := [name for name in twice if name in fitted]:
            raise ValueError(f"More than one column is named {twice[0]!r}.")
    return places


def _labels(names: Sequence[Hashable]) -> str | None:
    """How columns are told apart. An array's have no labels."""
    if isinstance(names, range):
        return None
    return "names" if any(isinstance(name, str) for name in names) else "numbers"
