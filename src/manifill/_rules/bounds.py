"""The ``bounds`` setting, as a least and a greatest value for each column."""

from collections.abc import Hashable, Mapping
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from manifill._frames import Kind, Table, cells, position_of
from manifill._utils.types import Floats, Indices

Bounds = Literal["observed"] | Mapping[Hashable, tuple[Any, Any] | None] | None


def resolve_bounds(bounds: Bounds, table: Table, columns: Indices, observed: Floats) -> Floats:
    """Return the least and greatest allowed value of each of ``columns``, as two rows."""
    if bounds is None:
        return np.outer([-np.inf, np.inf], np.ones(len(columns)))
    resolved = np.nan_to_num(observed)
    if isinstance(bounds, str) and bounds == "observed":
        return resolved
    if not isinstance(bounds, Mapping):
        raise ValueError(
            f"bounds must be 'observed', None or {{column: (low, high)}}; got {bounds!r}."
        )
    places = {position: place for place, position in enumerate(columns.tolist())}
    for name, pair in bounds.items():
        position = position_of(table, name)
        if position in places:
            resolved[:, places[position]] = _pair(table, position, pair)
        elif table.kinds[position] <= Kind.DECIMAL:
            _check_copied(table, position, *_pair(table, position, pair))
    return resolved


def _check_copied(table: Table, position: int, low: float, high: float) -> None:
    least, most = table.extremes(np.array([position]))[:, 0]
    if least < low or most > high:
        raise ValueError(
            f"Column {table.names[position]!r} is copied from real rows, which pass its bounds. "
            "Make it 'numeric' in columns=, or leave its bounds out."
        )


def _pair(table: Table, position: int, pair: tuple[Any, Any] | None) -> tuple[float, float]:
    def number(end: Any, open_end: float) -> float:
        if end is None:
            return open_end
        if table.kinds[position] == Kind.TIME and not isinstance(end, float):
            return float(cells.to_floats(pa.array([end]).cast(table.column(position).type))[0])
        return float(end)

    problem = f"The bounds of column {table.names[position]!r} must be (low, high); got {pair!r}."
    try:
        low, high = (None, None) if pair is None else pair
        ends = number(low, -np.inf), number(high, np.inf)
    except (TypeError, ValueError, pa.ArrowException) as error:
        raise ValueError(problem) from error
    if not ends[0] <= ends[1]:
        raise ValueError(problem)
    return ends
