"""Table 4.1 of the thesis, on simulated gamma-ray spectra and on real strawberry spectra."""

from pathlib import Path

import numpy as np
import pandas as pd
import runner
import weka
from matplotlib.figure import Figure
from scipy.stats import ttest_rel
from sklearn.model_selection import RepeatedStratifiedKFold
from tasks import SIMULATED, load

from manifill.datasets import make_gamma_spectra

METHODS = ["none", *weka.CLASSIC, *weka.PRINTED, *weka.SHIPPED, "tangent"]
# The thesis's rare counts. It had 39,000 and 11,573 background spectra.
N_SOURCES = {"gamma-1-minute": 39, "gamma-15-minutes": 29}


def spectra(data: Path, task: str, n_background: int) -> tuple[np.ndarray, np.ndarray]:
    if task in SIMULATED:
        X, y = make_gamma_spectra(n_background, N_SOURCES[task], **SIMULATED[task], random_state=1)
        return X.astype(float), y
    table, y = load(data, task)
    rare = np.random.default_rng(0).choice(np.flatnonzero(y), 30, replace=False)
    rows = np.concatenate([np.flatnonzero(y == 0), rare])
    return table.to_numpy()[rows], y[rows]


def fold(data: Path, task: str, n_background: int, seed: int, method: str) -> list[runner.Job]:
    X, y = spectra(data, task, n_background)
    folds = RepeatedStratifiedKFold(n_splits=2, n_repeats=5, random_state=0)
    train, test = list(folds.split(X, y))[seed]
    return [weka.score(weka.resample(method, X[train], y[train], seed), (X[test], y[test]), seed)]


def check_simulator(data: Path) -> None:
    """Lay the simulated shapes over measured ones, whose energy scales run 2% to 3% low."""
    figure = Figure((10, 3.3), layout="constrained")
    X, y = make_gamma_spectra(500, 500, isotopes=("I-131",), strength=30, random_state=0)
    cases = [("nai", "background", 0, 1.025, 2800), ("csi", "I-131", 1, 1.033, 800)]
    for axes, (detector, label, kind, gain, top) in zip(figure.subplots(1, 2), cases, strict=True):
        rows = pd.read_parquet(data / "spectra" / "reference" / f"gamma-{detector}.parquet")
        edges, measured = np.arange(60, top, 12), 0
        for _, one in rows[rows["class"] == label].groupby("spectrum"):
            below = np.interp(edges, one["energy_kev"] * gain, one["counts"].cumsum())
            measured += np.diff(below)
        simulated = X[y == kind].sum(axis=0)[5 : 4 + len(edges)]
        measured, simulated = measured / measured.sum(), simulated / simulated.sum()
        factor = np.exp(np.median(np.abs(np.log(simulated / measured))))
        print(f"{label}: the median channel is within a factor of {factor:.2f} of the measured one")
        axes.semilogy(edges[1:] - 6, measured, label=f"measured, {detector.title()[:2]}I")
        axes.semilogy(edges[1:] - 6, simulated, label="simulated")
        axes.set(title=label, xlabel="keV", ylabel="share of counts")
        axes.legend(frameon=False)
    figure.savefig(runner.FIGURES / "simulator.png", dpi=100)


def main() -> None:
    parser = runner.parser(__doc__)
    parser.add_argument("--background", type=int, default=2000, help="simulated background spectra")
    options = parser.parse_args()
    check_simulator(options.data)
    jobs = (
        {"task": task, "n_background": options.background, "seed": seed, "method": method}
        for task in [*SIMULATED, "strawberry"]
        for seed in range(10)
        for method in METHODS
    )
    results = runner.run("spectra", fold, jobs, options)
    table = {}
    for (task, metric), folds in (
        ((task, metric), rows.pivot(index="seed", columns="method", values=metric)[METHODS])
        for task, rows in results.groupby("task")
        for metric in weka.METRICS
    ):
        column = folds.apply(lambda scores: f"{scores.mean():.3f} ± {scores.std():.3f}")
        for name, side in (("printed", weka.PRINTED), ("shipped", [*weka.SHIPPED, "tangent"])):
            best = [folds[folds[methods].mean().idxmax()] for methods in (side, weka.CLASSIC)]
            gain, p = (best[0] - best[1]).mean(), ttest_rel(*best).pvalue
            column[f"best {name} minus best classic"] = f"{gain:+.3f}, p = {p:.3f}"
        table[f"{task}, {metric}"] = column
    runner.show("Table 4.1", pd.DataFrame(table))


if __name__ == "__main__":
    main()
