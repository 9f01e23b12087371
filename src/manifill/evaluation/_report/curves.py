"""Signals as curves: a row of panels for each channel."""

from typing import Any

from matplotlib.figure import Figure

_MOST_CHANNELS = 4


def signal_panels(projection: dict[str, Any], kinds: dict[str, tuple[str, str]]) -> Figure:
    """``kinds`` titles and colours the arrays of (rows, channels, steps) in ``projection``."""
    n_channels = projection["real"].shape[1]
    shown = min(n_channels, _MOST_CHANNELS)
    figure = Figure((9.5, 2 + 1.6 * shown))
    grid = figure.subplots(shown, len(kinds), sharex=True, sharey="row", squeeze=False)
    for panels, (kind, (title, colour)) in zip(grid.T, kinds.items(), strict=True):
        for channel, axes in enumerate(panels):
            axes.plot(projection[kind][:, channel].T, color=colour, linewidth=0.6, alpha=0.7)
        panels[0].set_title(title)
        panels[-1].set_xlabel("step")
    for channel, axes in enumerate(grid[:, 0] if n_channels > 1 else (), 1):
        axes.set_ylabel(f"channel {channel} of {n_channels}")
    return figure
