"""Choose between tangent steps and warps, and say why."""

from manifill._schema import Signal
from manifill._utils.types import Indices
from manifill.manifolds import Auto, Manifold, Warp


def choose_axis(manifold: Manifold, signal: Signal | None) -> tuple[Indices | None, str | None]:
    """Give the columns to warp, if any, and the reason if there was a choice."""
    if not isinstance(manifold, Auto | Warp):
        return None, None
    if signal is not None and isinstance(manifold, Warp):
        return signal.positions, f"warp: asked for, along {signal}"
    if signal is None or not signal.is_clear:
        return None, "tangent: no long run of columns forms a signal"
    found = f"the columns hold a signal of {signal}, and shifts bring rare rows"
    if signal.shifts:
        return signal.positions, f"warp: {found} {signal.gain:.0%} nearer each other"
    return None, f"tangent: {found} only {max(signal.gain, 0):.0%} nearer each other"
