"""Lift on time series, beside oversamplers and augmentations, and with MiniRocket."""

from pathlib import Path

import numpy as np
import pandas as pd
import runner
from augmentations import AUGMENTATIONS
from lift import lifts
from protocol import METRICS, Split, classifiers, make_split, measure, with_interval
from samplers import resample
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tasks import suite

OVERSAMPLERS = ("SMOTE", "MGS", "LVQ-SMOTE")


def training_rows(method: str, split: Split, seed: int) -> tuple[np.ndarray, np.ndarray]:
    if method not in AUGMENTATIONS:
        return resample(method, split, seed)
    rare = split.raw[split.y == 1]
    seeds = np.arange(len(split.y) - 2 * len(rare)) % len(rare)
    X = np.vstack([split.raw, AUGMENTATIONS[method](rare, seeds, seed)])
    return split.standardise(X), np.append(split.y, np.ones(len(seeds), int))


def score(data: Path, task: str, seed: int, n_rare: int, method: str) -> list[runner.Job]:
    split = make_split(data, task, seed, n_rare)
    (X, y), X_test = training_rows(method, split, seed), split.encode(split.test)
    return [
        {"classifier": name, **measure(model.fit(X, y.astype(int)), X_test, split.y_test)}
        for name, model in classifiers(seed).items()
    ]


def minirocket(data: Path, task: str, seed: int, n_rare: int, method: str) -> list[runner.Job]:
    from aeon.transformations.collection.convolution_based import MiniRocket

    split = make_split(data, task, seed, n_rare)
    X, y = training_rows(method, split, seed)
    model = make_pipeline(
        MiniRocket(n_kernels=1000, random_state=seed),
        StandardScaler(),
        RidgeClassifierCV(np.logspace(-3, 3, 10)),
    )
    model.fit(X * split.spread + split.mean, y.astype(int))
    return [{"classifier": "MiniRocket", **measure(model, split.one_hot(split.test), split.y_test)}]


def main() -> None:
    parser = runner.parser(__doc__)
    parser.add_argument("--splits", type=int, default=3)
    options = parser.parse_args()
    for log, work, inputs in (
        ("lift", score, ["raw", "standardised"]),
        ("minirocket", minirocket, ["raw"]),
    ):
        peers = [f"{name}/{given}" for name in OVERSAMPLERS for given in inputs]
        jobs = (
            {"task": task, "seed": seed, "n_rare": 25, "method": method}
            for method in ["none", "manifill", *peers, *AUGMENTATIONS]
            for task in suite(options.data, "signals")
            for seed in range(options.splits)
        )
        found = lifts(runner.run(log, work, jobs, options))
        table = {name: rows[METRICS[:2]].apply(with_interval) for name, rows in found.items()}
        runner.show(f"Signals: {log}", pd.DataFrame(table).T.rename_axis("sampler"))
        for metric in METRICS[:2]:
            runner.show(f"{metric} by task", pd.DataFrame({k: v[metric] for k, v in found.items()}))


if __name__ == "__main__":
    main()
