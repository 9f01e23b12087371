"""Lift: a metric with resampling minus the metric without, on real test rows."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import runner
from protocol import (
    METRICS,
    classifiers,
    differences,
    make_split,
    measure,
    resampled_means,
    with_interval,
)
from samplers import MIXED_PEERS, OURS, PEERS, resample
from tasks import SIMULATED, suite


def score(data: Path, task: str, seed: int, n_rare: int | None, method: str) -> list[runner.Job]:
    split = make_split(data, task, seed, n_rare)
    try:
        X, y = resample(method, split, seed)
    except (ValueError, np.linalg.LinAlgError):
        if method in OURS:
            raise
        return []  # the table counts a peer's failed splits
    if not np.isfinite(X).all():
        return []
    X_test = split.encode(split.test)
    return [
        {"classifier": name, **measure(model.fit(X, y.astype(int)), X_test, split.y_test)}
        for name, model in classifiers(seed).items()
    ]


def run(
    options: argparse.Namespace,
    tasks: list[str],
    methods: list[str],
    n_splits: int,
    n_rare: int | None = 25,
) -> pd.DataFrame:
    jobs = (
        {"task": task, "seed": seed, "n_rare": n_rare, "method": method}
        for task in tasks
        for seed in range(n_splits)
        for method in ["none", *methods]
    )
    return runner.run("lift", score, jobs, options)


def lifts(results: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each sampler's lift by task. In each metric, a peer gets the better of its two inputs.

    A split on which a peer failed counts as that peer's result with its other input, or as no
    resampling if both failed.
    """
    keyed = {
        method: rows.set_index(["task", "seed", "classifier"])[METRICS]
        for method, rows in results.groupby("method", sort=False)
    }
    none, found = keyed.pop("none"), {}
    for name in dict.fromkeys(method.split("/")[0] for method in keyed):
        inputs = [rows for method, rows in keyed.items() if method.split("/")[0] == name]
        options = [
            (rows.combine_first(other).combine_first(none) - none).groupby("task").mean()
            for rows, other in zip(inputs, inputs[::-1], strict=True)
        ]
        found[name] = pd.DataFrame(
            {metric: max((o[metric] for o in options), key=np.mean) for metric in METRICS}
        )
    return found


def report(title: str, results: pd.DataFrame, planned: list[str]) -> dict[str, pd.DataFrame]:
    found = lifts(results)
    table = pd.DataFrame({name: rows.apply(with_interval) for name, rows in found.items()}).T
    peers = [name for name in found if name not in OURS]
    for metric in METRICS:
        best = max(peers, key=lambda name: found[name][metric].mean())
        ours, theirs = found["tangent"][metric], found[best][metric]
        floor = np.maximum(resampled_means(theirs), 1e-12)
        low, high = np.quantile(resampled_means(ours) / floor, [0.025, 0.975])
        top = f"{high:.2f}" if high < 100 else "unbounded"
        bottom = f"{low:.2f}" if low > 0 else "below 0"
        ratio = f"{ours.mean() / theirs.mean():.2f} ({bottom} to {top})"
        table.loc["tangent over the best peer", metric] = (
            f"{ratio if theirs.mean() > 0 else 'no ratio'}, {best}"
        )
        table.loc["tangent minus the best peer", metric] = with_interval(ours - theirs)
    runner.show(title, table.rename_axis("sampler"))
    ran = results.groupby("method").size().reindex(["none", *planned], fill_value=0)
    failed = (ran["none"] - ran[ran < ran["none"]]) // results["classifier"].nunique()
    print("\nSplits on which a peer failed:", failed.to_dict() or "none")
    return found


def by_classifier(results: pd.DataFrame, over: str, method: str = "tangent") -> pd.DataFrame:
    rows = results.groupby("classifier", sort=False)
    table = {name: differences(part, method, over).apply(with_interval) for name, part in rows}
    return pd.DataFrame(table).T.rename_axis("classifier")


def plot(found: dict[str, dict[str, pd.DataFrame]]) -> None:
    from matplotlib.figure import Figure

    figure = Figure((9, 4.2), layout="constrained")
    names = ["tangent", *reversed(PEERS)]
    panels = figure.subplots(1, 2, sharey=True)
    colours = {"tuned": "#0072b2", "unseen": "#d55e00", "unseen, not simulated": "#e69f00"}
    for axes, metric in zip(panels, METRICS, strict=False):
        for shift, (part, colour) in zip((-0.22, 0, 0.22), colours.items(), strict=True):
            for place, name in enumerate(names):
                values = found[part][name][metric]
                ends = np.quantile(resampled_means(values), [0.025, 0.975])
                axes.plot(ends, [place + shift] * 2, color=colour)
                label = part if place == 0 and axes is panels[0] else None
                axes.plot(values.mean(), place + shift, "o", color=colour, label=label)
        axes.axvline(0, color="grey", linewidth=0.8)
        axes.set_xlabel(f"lift in {metric}")
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_yticks(range(len(names)), ["manifill", *names[1:]])
    panels[0].invert_yaxis()
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(runner.FIGURES / "lift.png", dpi=120)


def main() -> None:
    parser = runner.parser(__doc__)
    everything = ["tuned", "unseen", "mixed"]
    parser.add_argument("--suites", nargs="+", choices=everything, default=everything)
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--plot", action="store_true", help="redraw docs/figures/lift.png")
    options, found = parser.parse_args(), {}
    for name in options.suites:
        peers = MIXED_PEERS if name == "mixed" else PEERS
        methods = [f"{peer}/{given}" for peer in peers for given in ("raw", "standardised")]
        methods += list(OURS) if name == "tuned" else ["tangent"]
        results = run(options, suite(options.data, name), methods, options.splits)
        found[name] = report(f"Lift on the {name} tasks", results, methods)
        if name == "unseen":
            # These two kinds of table shaped the default, though these rows did not.
            mixed = suite(options.data, "mixed")
            for what, left_out in (
                ("simulated", SIMULATED),
                ("simulated or mixed", [*SIMULATED, *mixed]),
            ):
                rest = results[~results["task"].isin(list(left_out))]
                part = f"unseen, not {what}"
                found[part] = report(f"Lift on the tasks that are {part}", rest, methods)
        if name != "mixed":
            complete = [m for m in methods if "/" in m]
            best = max(complete, key=lambda m: differences(results, m, "none")["ROC AUC"].mean())
            for over in ("none", best):
                runner.show(f"tangent minus {over}, {name} tasks", by_classifier(results, over))
        runner.show(f"tangent by task, {name}", found[name]["tangent"])
    if options.plot:
        plot(found)


if __name__ == "__main__":
    main()
