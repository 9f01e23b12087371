"""Each plot, as an image that a page can hold inline."""

import base64
import io
import warnings
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from manifill.evaluation._report.curves import signal_panels

Arguments = ParamSpec("Arguments")

_GREY, _BLUE, _ORANGE = "#9aa3ad", "#0072b2", "#d55e00"
_COLOURS = ("#30363d", "#009e73", _GREY, "#cc79a7", _BLUE, "#e69f00", "#56b4e9", _ORANGE)
_STYLE: Any = {
    "font.size": 9.5,
    "axes.titlesize": 10.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "text.parse_math": False,  # a label such as $x$ is text
    "svg.hashsalt": "manifill",
}


def _image(draw: Callable[Arguments, Figure]) -> Callable[Arguments, str]:
    @wraps(draw)
    def data_url(*args: Arguments.args, **kwargs: Arguments.kwargs) -> str:
        svg = io.BytesIO()
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            draw(*args, **kwargs).savefig(svg, format="svg", metadata={"Date": None})
        return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()

    return data_url


def _colour(position: int) -> str:
    return _COLOURS[position % len(_COLOURS)]


@_image
def lift(table: list[dict[str, Any]], metric: str, title: str, is_loss: bool) -> Figure:
    figure = Figure((4.2, 0.7 + 0.33 * len(table)))
    axes = figure.subplots()
    axes.axvline(0, color=_GREY, linewidth=1)
    for place, row in enumerate(table[1:], 1):
        if row[f"{metric}_lift"] is not None:
            ends = row[f"{metric}_low"], row[f"{metric}_high"]
            axes.plot(ends, [place, place], color=_colour(place), linewidth=2)
            axes.plot(row[f"{metric}_lift"], place, "o", color=_colour(place))
    axes.set(title=title, xlabel="lower is better" if is_loss else "higher is better")
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.set_yticks(range(1, len(table)), [row["method"][:20] for row in table[1:]])
    axes.set_ylim(len(table) - 0.5, 0.5)
    return figure


@_image
def curves(title: str, by_method: dict[str, Any], methods: list[str], x: str, y: str) -> Figure:
    """Each classifier has an image of its own, so that they can stack on a narrow screen."""
    figure = Figure((3.8, 3.4))
    figure.set_layout_engine("none")
    axes = figure.add_axes((0.14, 0.27, 0.83, 0.65))
    axes.set(title=title[:30], xlabel=x, ylabel=y, xlim=(0, 1.02), ylim=(0, 1.02))
    if x == "predicted":
        axes.plot([0, 1], [0, 1], ":", color=_GREY)
    style, lines = ".-" if x == "predicted" else "-", {}
    for method, curve in by_method.items():
        if x in curve:
            colour = _colour(methods.index(method) if method in methods else len(methods))
            (lines[method[:21]],) = axes.plot(curve[x], curve[y], style, color=colour, lw=1.3)
    figure.legend(lines.values(), lines, loc="lower center", ncols=3, borderpad=0, columnspacing=1)
    return figure


@_image
def rows(projection: dict[str, Any]) -> Figure:
    kinds = {"others": ("other classes", _GREY), "real": ("real", _BLUE), "new": ("new", _ORANGE)}
    if projection["kind"] == "curves":
        return signal_panels(projection, kinds)
    figure = Figure((9.5, 3.8))
    axes = figure.subplots()
    for kind, size, marker in (("others", 12, "o"), ("new", 18, "+"), ("real", 26, "o")):
        label, colour = kinds[kind]
        x, y = projection[kind].T
        axes.scatter(x, y, s=size, c=colour, marker=marker, label=label, linewidths=0.9)
    axes.set(xlabel="first principal component", ylabel="second")
    figure.legend(loc="outside right upper")
    return figure


@_image
def scree(factors: dict[str, Any]) -> Figure:
    figure = Figure((9.5, 3))
    axes = figure.subplots()
    shown = min(len(factors["eigenvalues"]), max(30, 2 * factors["n_factors"]))
    ranks = np.arange(1, shown + 1)
    axes.plot(ranks, factors["eigenvalues"][:shown], "o-", color=_BLUE, label="this class")
    axes.plot(ranks, factors["cutoffs"][:shown], "--", color=_GREY, label="random data")
    axes.set(xlabel="component", ylabel="eigenvalue")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return figure
