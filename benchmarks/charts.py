"""Lifts as a table of cells, and as a chart with intervals."""

import numpy as np
import pandas as pd
import runner
from matplotlib.figure import Figure
from protocol import METRICS, resampled_means

Lifts = dict[str, dict[str, pd.DataFrame]]  # for each suite and sampler, the lift by task
_COLOURS = ("#0072b2", "#d55e00", "#009e73")


def table(found: Lifts, metrics: list[str] = METRICS[:2]) -> pd.DataFrame:
    cells = {
        suite: {
            name: " / ".join(f"{lift[metric].mean():+.4f}" for metric in metrics)
            for name, lift in lifts.items()
        }
        for suite, lifts in found.items()
    }
    return pd.DataFrame(cells).fillna("").rename_axis(" / ".join(metrics))


def chart(file: str, found: Lifts, names: list[str]) -> None:
    figure = Figure((9, 1.2 + 0.4 * len(names)), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for axes, metric in zip(panels, METRICS, strict=False):
        for i, (suite, lifts) in enumerate(found.items()):
            places = np.arange(len(names)) + 0.22 * (i - (len(found) - 1) / 2)
            values = [lifts[name][metric] for name in names]
            ends = np.quantile([resampled_means(v) for v in values], [0.025, 0.975], axis=1)
            axes.hlines(places, *ends, color=_COLOURS[i])
            label = suite if axes is panels[0] else None
            axes.plot([v.mean() for v in values], places, "o", color=_COLOURS[i], label=label)
        axes.axvline(0, color="grey", linewidth=0.8)
        axes.set_xlabel(f"lift in {metric}")
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_yticks(range(len(names)), names)
    panels[0].invert_yaxis()
    figure.legend(loc="outside upper center", ncols=len(found), frameon=False)
    figure.savefig(runner.FIGURES / file, dpi=120)
