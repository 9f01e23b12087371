"""Choose between tangent steps and warps, and say why."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from manifill._frames import Table
from manifill._schema import Overrides, Signal, read_signals
from manifill._utils.types import Indices
from manifill.manifolds import Auto, Manifold, Warp
from manifill.manifolds._warp import gain_from_shifts

_MOST_ROWS = 32
# The rougher the rows, the more of a gain may be chance.
_LEAST_GAIN, _PER_ROUGHNESS = 0.03, 0.35


@dataclass(frozen=True)
class Choice:
    """``axis`` holds the columns to warp, as (channels, steps)."""

    reason: str | None
    is_signal: bool
    axis: Indices | None = None

    @classmethod
    def of(
        cls,
        manifold: Manifold,
        table: Table,
        classes: list[Indices],
        groups: Indices | None,
        columns: Overrides,
    ) -> Self:
        """``classes`` has the rows of each rare class."""
        signal = Signal.find(table, np.concatenate(classes), columns) if classes else None
        is_signal = signal is not None and signal.is_clear
        if not isinstance(manifold, Auto | Warp):
            return cls(None, is_signal)
        if signal is not None and isinstance(manifold, Warp):
            return cls(f"warp: asked for, along {signal}", True, signal.positions)
        if signal is None or not is_signal:
            return cls("tangent: no long run of columns forms a signal", False)
        gain = _gain(table, signal.positions, classes, groups)
        found = f"a signal of {signal}, and shifts bring rare rows"
        if gain < _LEAST_GAIN + _PER_ROUGHNESS * (1 - signal.correlation):
            nearer = f"only {gain:.0%}" if gain >= 0.005 else "no"
            return cls(f"tangent: the columns hold {found} {nearer} nearer each other", True)
        reason = f"warp: the columns hold {found} {gain:.0%} nearer each other"
        return cls(reason, True, signal.positions)

    def resolve(self, manifold: Manifold) -> Manifold:
        return manifold.chosen(self.axis is not None) if isinstance(manifold, Auto) else manifold


def _gain(table: Table, axis: Indices, classes: list[Indices], groups: Indices | None) -> float:
    gains: list[float] = []
    for rows in classes:
        # Replicates of one specimen, and copies of one row, match without any shift.
        if groups is not None and len(first := np.unique(groups[rows], return_index=True)[1]) > 2:
            rows = rows[first]
        signals = read_signals(table, axis, rows[:: len(rows) // (_MOST_ROWS + 1) + 1])
        if len(signals := np.array(list({row.tobytes(): row for row in signals}.values()))) > 1:
            gains.extend(gain_from_shifts(signals))
    return float(np.median(gains or [0]))
