"""Chapters 3 and 4 of Bellinger's thesis: 16 tasks, with 0% to 90% of noise columns added."""

from pathlib import Path

import numpy as np
import pandas as pd
import runner
import weka
from matplotlib.figure import Figure
from protocol import choose_rows, generator
from scipy.stats import ttest_rel
from tasks import SIMULATED, load, suite
from weka import CLASSIC, PRINTED, SHIPPED

import manifill
from manifill.evaluation import Conformance

METHODS = ["none", *CLASSIC, "Borderline 3", *PRINTED, *SHIPPED, "tangent"]
LEVELS = (0, 15, 30, 45, 60, 75, 90)
PAPER = pd.read_csv(Path(__file__).parent / "printed" / "thesis.csv", comment="#", index_col=0)


def trial(data: Path, task: str, noise: int, seed: int, method: str) -> list[runner.Job]:
    table, y = load(data, task)
    train, test = choose_rows(y, generator(task, seed), 25, test_all=True)
    X = table.to_numpy(float)
    if np.isnan(X).any():
        X = np.where(np.isnan(X), np.nanmedian(X[train], axis=0), X)
    X = manifill.datasets.add_noise_columns(X, noise / 100, random_state=seed)
    return [weka.score(weka.resample(method, X[train], y[train], seed), (X[test], y[test]), seed)]


def beside(printed: pd.Series, *ours: pd.Series) -> pd.Series:
    """Write "printed / ours" for each task, and for their mean."""
    columns = pd.concat([printed, *ours], axis=1)
    columns.loc["mean"] = columns.mean()
    return columns.apply(lambda row: " / ".join(f"{value:.3f}" for value in row), axis=1)


def tables(results: pd.DataFrame, n_between: int) -> pd.DataFrame:
    """Print the tables, with cells as printed / balanced accuracy / ROC AUC. Returns the losses."""
    means = results.groupby(["noise", "task", "method"])[weka.METRICS].mean().unstack()
    loss = means.loc[0] - means.loc[90]

    def both(table: pd.DataFrame, methods: list[str]) -> list[pd.Series]:
        return [table[metric][methods].min(axis=1) for metric in weka.METRICS]

    baseline = {f"none at {p}%": both(means.loc[p], ["none"]) for p in (0, 90)}
    losses = {f"{method} loss": both(loss, [method]) for method in ("none", "SMOTE 5", "Tomek 5")}
    best = {"best manifold loss": both(loss, PRINTED), "best other loss": both(loss, CLASSIC)}
    for title, columns in (("Tables 3.2 and 3.3", baseline | losses), ("Table 4.2", best)):
        cells = {name: beside(PAPER[name], *ours) for name, ours in columns.items()}
        runner.show(title, pd.DataFrame(cells).rename_axis("task"))

    common = results[results["seed"] < n_between]
    by_level = common.groupby(["noise", "task", "method"])[weka.METRICS].mean().unstack()
    for metric in weka.METRICS:
        lost, start, end = loss[metric], means.loc[0][metric], means.loc[90][metric]
        summary = {
            "at 0%": start.mean(),
            "at 90%": end.mean(),
            "loss": lost.mean(),
            "tasks losing more than none": lost.gt(lost["none"], axis=0).sum(),
            "tasks losing less than SMOTE 5": lost.lt(lost["SMOTE 5"], axis=0).sum(),
        }
        runner.show(f"Fixed settings, {metric}", pd.DataFrame(summary).loc[METHODS])
        runner.show(f"By level, {metric}", by_level[metric].groupby("noise").mean()[METHODS].T)
        overall = by_level[metric].groupby("task").mean()
        claims = {
            name: _claims(results, metric, lost, start, overall, pair)
            for name, pair in (("as printed", PRINTED), ("as shipped", SHIPPED))
        }
        runner.show(f"Table 4.3 and the t-tests, {metric}", pd.DataFrame(claims))
    return loss


def _claims(
    results: pd.DataFrame,
    metric: str,
    lost: pd.DataFrame,
    start: pd.DataFrame,
    overall: pd.DataFrame,
    pair: list[str],
) -> dict[str, str]:
    """Count wins as the thesis does, with each family's best setting chosen after the fact."""
    families = {"SMOTE": CLASSIC[:3], "Tomek": CLASSIC[3:], "PCA": pair[:1], "DAE": pair[1:]}
    worse = lost[CLASSIC].gt(lost["none"], axis=0).sum(axis=None)
    counts = {
        "classic settings losing more than none": f"{worse} of 96",
        "tasks where the best manifold loses less": str(
            (lost[pair].min(axis=1) < lost[CLASSIC].min(axis=1)).sum()
        ),
    }
    for name, table in (("wins at 0%", start), ("wins over all levels", overall)):
        winners = pd.DataFrame({f: table[m].max(axis=1) for f, m in families.items()}).idxmax(
            axis=1
        )
        counts[f"{name}: {', '.join(families)}"] = ", ".join(
            str((winners == f).sum()) for f in families
        )
    for level in (0, 90):
        signs = []
        for task, rows in results[results["noise"] == level].groupby("task"):
            trials = rows.pivot(index="seed", columns="method", values=metric)
            test = ttest_rel(*(trials[lost.loc[task, side].idxmin()] for side in (pair, CLASSIC)))
            signs.append(np.sign(test.statistic) * (test.pvalue < 0.05))
        counts[f"t-tests at {level}%: better, worse"] = f"{signs.count(1)}, {signs.count(-1)}"
    return counts


def conformances(data: Path) -> dict[str, Conformance]:
    found, rows = {}, {}
    for task in [*SIMULATED, *suite(data, "mos")]:
        X, y = load(data, task)
        found[task] = ours = manifill.conformance(X[y == 1])
        printed = PAPER["M(D)"].get(task, np.nan)
        rows[task] = {
            "printed M(D)": printed,
            "M(D)": ours.score,
            "printed factors": f"{printed * X.shape[1]:.0f}",
            "factors": str(ours.n_factors),
        }
    table = pd.DataFrame(rows).T.rename_axis("task")
    runner.show("Tables 3.4 and 4.4", table)
    print("\nEqual factor counts:", (table["printed factors"] == table["factors"]).sum(), "of 16")
    return found


def figures(found: dict[str, Conformance], loss: pd.DataFrame) -> None:
    figure = Figure((11, 3.5), layout="constrained")
    scree, *panels = figure.subplots(1, 3)
    for task in [*SIMULATED, "waveform-5000"]:
        values = found[task].eigenvalues
        label = f"{task} (simulated)" if task in SIMULATED else task
        scree.loglog(np.arange(1, len(values) + 1), values, label=label)
    scree.axhline(1, color="grey", linewidth=0.8)
    scree.set(title="Figure 4.11", xlabel="component", ylabel="eigenvalue", ylim=(0.1, None))
    scree.legend(frameon=False, fontsize=8)
    scores = np.array([found[task].score for task in loss.index])
    for axes, metric in zip(panels, weka.METRICS, strict=True):
        for method in ("none", "SMOTE 5", "autoencoder printed", "tangent"):
            line = np.polynomial.Polynomial.fit(scores, loss[metric][method], 1)
            (drawn,) = axes.plot(*line.linspace(), label=method)
            axes.plot(scores, loss[metric][method], ".", color=drawn.get_color())
        axes.set(title="Figure 4.12", xlabel="M(D)", ylabel=f"loss in {metric}")
    panels[0].legend(frameon=False, fontsize=8)
    figure.savefig(runner.FIGURES / "thesis.png", dpi=100)


def main() -> None:
    parser = runner.parser(__doc__)
    parser.add_argument("--trials", type=int, default=30, help="at 0%% and 90%%")
    parser.add_argument("--between", type=int, default=3, help="trials at the other levels")
    options = parser.parse_args()
    jobs = (
        {"task": task, "noise": noise, "seed": seed, "method": method}
        for task in suite(options.data, "mos")
        for noise in LEVELS
        for seed in range(options.trials if noise in (0, 90) else options.between)
        for method in METHODS
    )
    loss = tables(runner.run("thesis", trial, jobs, options), options.between)
    figures(conformances(options.data), loss)


if __name__ == "__main__":
    main()
