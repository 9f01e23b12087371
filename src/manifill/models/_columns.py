"""Match the columns of a later table to those that were fitted."""

from collections.abc import Hashable, Sequence

import numpy as np

from manifill._frames import Table
from manifill._utils.messages import listed
from manifill._utils.types import Indices, Mask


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
