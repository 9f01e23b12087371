"""Lift: a metric with resampling minus the metric without, on real test rows."""

import argparse
from pathlib import Path

import charts
import numpy as np
import pandas as pd
import runner
from protocol import (
    METRICS,
    classifiers,
    differences,
    make_split,
    measure,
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


def main() -> None:
    parser = runner.parser(__doc__)
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument(
        "--ours", nargs="+", choices=OURS, default=list(OURS), help="on tuned tasks"
    )
    options, found = parser.parse_args(), {}
    suites = {
        "tuned": suite(options.data, "tuned"),
        "unseen": [task for task in suite(options.data, "unseen") if task not in SIMULATED],
        "mixed": suite(options.data, "mixed"),
        "simulated spectra": list(SIMULATED),
    }
    for name, tasks in suites.items():
        peers = MIXED_PEERS if name == "mixed" else PEERS
        methods = [f"{peer}/{given}" for peer in peers for given in ("raw", "standardised")]
        ours = options.ours if name == "tuned" else ["manifill"]
        results = run(options, tasks, [*methods, *ours], options.splits)
        found[name] = lift = lifts(results)
        leads = {}
        for metric in METRICS:
            best = max(peers, key=lambda peer, metric=metric: lift[peer][metric].mean())
            leads[metric] = best, with_interval(lift["manifill"][metric] - lift[best][metric])
        runner.show(f"Over the best peer, {name}", pd.DataFrame(leads, ["peer", "lead"]))
        by_classifier = {
            classifier: {"manifill": differences(rows, "manifill", "none")}
            for classifier, rows in results.groupby("classifier", sort=False)
        }
        runner.show(f"By classifier, {name}", charts.table(by_classifier).T)
    runner.show("Lift", charts.table(found))
    runner.show("Lift", charts.table(found, METRICS[2:]))
    charts.chart("lift.png", {k: found[k] for k in ("tuned", "unseen")}, ["manifill", *PEERS])


if __name__ == "__main__":
    main()
