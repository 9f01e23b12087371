"""Section 4.5 of the thesis: the helix, the swiss roll and handwritten fours."""

from pathlib import Path

import numpy as np
import pandas as pd
import runner
import weka
from matplotlib.figure import Figure
from scipy.spatial import KDTree
from tasks import load

from manifill import MDOTE, ManifoldSampler
from manifill.baselines import KernelDensitySampler
from manifill.datasets import make_helix, make_swiss_roll

OTHERS = {"kernel density": KernelDensitySampler, "isomap": lambda: ManifoldSampler("isomap")}
OTHERS["MDOTE"] = MDOTE
METHODS = ["SMOTE 5", *OTHERS, *weka.PRINTED, *weka.SHIPPED, "tangent"]
# Each shape's maker, its noise, and how near a new row must be to cover a point of it.
SHAPES = {"helix": (make_helix, 0.1, 0.15), "swiss roll": (make_swiss_roll, 0.0, 1.5)}


def new_rows(method: str, X: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    if method in OTHERS:
        return OTHERS[method]().set_params(random_state=seed).fit_resample(X, y)[0][len(y) :]
    return weka.resample(method, X, y, seed)[0][len(y) :]


def scene(shape: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Fifty rare rows. The majority is the same shape beside them; only "tangent" reads it much."""
    make, noise, _ = SHAPES[shape]
    X, _ = make(550, noise=noise, random_state=seed)
    X[50:, 0] += 1.5 * np.ptp(X[:, 0])
    return X, (np.arange(550) < 50).astype(int)


def measure(data: Path, shape: str, seed: int, method: str) -> list[runner.Job]:
    make, _, reach = SHAPES[shape]
    truth, _ = make(50_000, noise=0, random_state=99)
    X, y = scene(shape, seed)
    new = X[y == 1] if method == "real rows" else new_rows(method, X, y, seed)
    return [
        {
            "distance": KDTree(truth).query(new)[0].mean(),
            "coverage": (KDTree(new).query(truth[:5000])[0] < reach).mean(),
        }
    ]


def draw_shapes() -> None:
    figure = Figure((13.5, 3.8), layout="constrained")
    panels = figure.subplots(2, len(METHODS), sharex="row", sharey="row")
    for row, (shape, (make, _, _)), view in zip(
        panels, SHAPES.items(), ([0, 2], [0, 1]), strict=True
    ):
        X, y = scene(shape, 0)
        truth, t = make(500, noise=0, random_state=1)
        for axes, method in zip(row, METHODS, strict=True):
            axes.plot(*truth[t.argsort()][:, view].T, color="#9aa3ad", linewidth=1)
            axes.scatter(*new_rows(method, X, y, 0)[:, view].T, 3, "#d55e00", linewidths=0)
            axes.scatter(*X[y == 1][:, view].T, 7, "#0072b2", linewidths=0, zorder=3)
            axes.set_title(method if shape == "helix" else "", fontsize=9)
            axes.axis("off")
    figure.savefig(runner.FIGURES / "shapes.png", dpi=100)


def draw_fours(data: Path) -> None:
    table, y = load(data, "mnist-4")
    rng = np.random.default_rng(0)
    rows = np.concatenate(
        [rng.permutation(np.flatnonzero(y == k))[:n] for k, n in ((1, 25), (0, 250))]
    )
    X, y = table.to_numpy(float)[rows], y[rows]
    figure = Figure((10, 0.5 * len(METHODS) + 0.6), layout="constrained")
    for axes, method in zip(
        figure.subplots(len(METHODS) + 1), ["real rows", *METHODS], strict=True
    ):
        digits = X[:16] if method == "real rows" else new_rows(method, X, y, 0)[:16]
        axes.imshow(np.hstack(digits.reshape(-1, 28, 28)), cmap="gray_r", vmin=0, vmax=255)
        axes.set(xticks=[], yticks=[])
        axes.set_ylabel(method, rotation=0, ha="right", va="center")
        axes.spines[:].set_visible(False)
    figure.savefig(runner.FIGURES / "fours.png", dpi=100)


def main() -> None:
    options = runner.parser(__doc__).parse_args()
    methods = ["real rows", *METHODS]
    jobs = (
        {"shape": shape, "seed": seed, "method": method}
        for shape in SHAPES
        for seed in range(10)
        for method in methods
    )
    results = runner.run("shapes", measure, jobs, options)
    table: pd.DataFrame = results.pivot_table(["distance", "coverage"], "method", "shape")
    table.columns = [f"{shape} {what}" for what, shape in table.columns]
    runner.show(
        "Distance to the true manifold, and coverage", table.loc[methods].sort_index(axis=1)
    )
    draw_shapes()
    draw_fours(options.data)


if __name__ == "__main__":
    main()
