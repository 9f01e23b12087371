"""Time and memory beside each peer, in one run. Use an otherwise idle machine."""

import os
import sys
import time
import tracemalloc
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import rivals
import runner
from imblearn.over_sampling import SMOTE, SMOTENC
from tasks import load

import manifill
from manifill._methods import METHODS
from manifill.manifolds import Autoencoder, ManifoldData

Work = Callable[[], Any]


def table(n_rows: int, n_columns: int, n_rare: int, n_classes: int = 2) -> tuple[Any, Any]:
    """Simulated rows with five factors. ``n_rare`` counts each of the rare classes."""
    rng = np.random.default_rng(0)
    y = np.zeros(n_rows, int)
    y[: n_rare * (n_classes - 1)] = np.arange(1, n_classes).repeat(n_rare)
    y = rng.permutation(y)
    X = rng.normal(size=(n_rows, 5)) @ rng.normal(size=(5, n_columns)) / 2
    X += rng.normal(size=X.shape) + rng.normal(0, 0.5, (n_classes, n_columns))[y]
    return X, y


def seconds(*works: Work, budget: float = 4.0) -> list[float]:
    """Take turns for about ``budget`` seconds, and return each one's median."""
    rounds, start = [], time.perf_counter()
    while not rounds or (time.perf_counter() - start < budget and len(rounds) < 30):
        rounds.append([])
        for work in works:
            began = time.perf_counter()
            work()
            rounds[-1].append(time.perf_counter() - began)
    return np.median(rounds[len(rounds) > 1 :], axis=0).tolist()


def peak_bytes(work: Work) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def race(peer: str, ours: Work, theirs: Work, budget: float = 4.0) -> dict[str, Any]:
    mine, other = seconds(ours, theirs, budget=budget)
    return {
        "manifill, s": mine,
        "peer": peer,
        "peer, s": other,
        "times faster": f"{other / mine:.2f}",
    }


def resampling(sampler: Any, X: Any, y: Any) -> Work:
    return lambda: sampler.fit_resample(X, y)


def default(data: Path) -> dict[str, Any]:
    rows, ours = {}, manifill.ManifoldSampler(random_state=0)
    large = [(285_000, 30, 492), (1_000_000, 50, 10_000)]
    for shape in [*large, (11_600, 250, 29), (275, 20, 25), (200, 10_000, 20)]:
        X, y = table(*shape)
        frame = pd.DataFrame(X)
        # SMOTE fails on polars, so that row is set beside SMOTE on the array.
        inputs = {"array": (X, X), "pandas": (frame, frame), "polars": (pl.DataFrame(X), X)}
        for name, (given, for_peer) in inputs.items():
            work = resampling(ours, given, y)
            row = race("SMOTE", work, resampling(SMOTE(), for_peer, y), 2 + X.size / 5e6)
            if shape in large:
                row["memory / output"] = (
                    f"{peak_bytes(work) / (16 * (y == 0).sum() * shape[1]):.2f}"
                )
            rows["{:,} x {:,}, {:,} rare, ".format(*shape) + name] = row
    X, y = load(data, "adult")
    X = X.fillna("missing")
    peer = SMOTENC(list(X.select_dtypes(exclude="number")))
    ours.fit(X, y)
    rows["adult, pandas"] = race("SMOTENC", resampling(ours, X, y), resampling(peer, X, y))
    return rows


def papers(data: Path) -> dict[str, Any]:
    import smote_variants

    rows = {}
    for n, p in ((25, 20), (30, 250)):
        rare = table(n, p, 0)[0]
        model, given = Autoencoder(), ManifoldData(rare, rare, n_jobs=-1)
        settings = model.fit(given).candidates_
        rivals.torch_search(rare, settings, model)  # the first call imports PyTorch
        rows[f"autoencoder search, {n} x {p}"] = race(
            "PyTorch",
            lambda model=model, given=given: model.fit(given),
            lambda model=model, rare=rare, settings=settings: rivals.torch_search(
                rare, settings, model
            ),
            budget=8,
        )
    X, y = table(100_000, 30, 500)
    ours = resampling(manifill.MDOTE(undersample=True), X, y)
    rows["MDOTE with undersampling, 100,000 x 30"] = race(
        "scikit-learn's parts", ours, lambda: rivals.mdote(X, y)
    )
    small, labels = table(10_000, 30, 500)
    rows["MWMOTE, 10,000 x 30"] = race(
        "smote-variants",
        resampling(manifill.baselines.MWMOTE(), small, labels),
        lambda: smote_variants.MWMOTE().sample(small, labels),
    )
    return rows


def compare(data: Path) -> dict[str, Any]:
    X = pd.read_csv(Path(__file__).parent.parent / "examples" / "cells.csv")
    y = (X.pop("diagnosis") == "malignant").to_numpy()
    manifill.compare(X, y, n_splits=2, n_repeats=1, methods=[])  # start the workers for both
    work = (lambda: manifill.compare(X, y, random_state=0), lambda: rivals.compare(X, y))
    return {"compare, the example": race("cross_validate", *work)}


def every_method(data: Path) -> dict[str, Any]:
    X, y = table(10_000, 30, 200)
    frame = pd.DataFrame(X)
    inputs = {"array": X, "pandas": frame, "polars": pl.DataFrame(X)}
    rows = {
        name: {k: seconds(resampling(make(), v, y), budget=0.4)[0] for k, v in inputs.items()}
        for name, make in METHODS.items()
    }
    peer = {
        k: seconds(resampling(SMOTE(), inputs[k], y), budget=0.4)[0] for k in ("array", "pandas")
    }
    return rows | {"SMOTE": peer}


def growth(data: Path) -> dict[str, Any]:
    """Time and memory at ten times the size, as multiples. Rare classes go from 1 to 10."""
    shapes = {
        "rows": (200_000, 20, 200),
        "rare rows": (20_000, 20, 2000),
        "columns": (20_000, 200, 200),
        "classes": (21_800, 20, 200, 11),
    }
    base, tables, rows = table(20_000, 20, 200), {k: table(*v) for k, v in shapes.items()}, {}
    for name, make in METHODS.items():
        if name != "aco":
            works = [resampling(make(), *given) for given in (base, *tables.values())]
            times = [seconds(work, budget=0.3)[0] for work in works]
            peaks = [peak_bytes(work) for work in works]
            rows[name] = {
                what: f"{times[i] / times[0]:.1f} / {peaks[i] / peaks[0]:.1f}"
                for i, what in enumerate(shapes, 1)
            }
    return rows


def main() -> None:
    parts = {part.__name__: part for part in (default, papers, compare, every_method, growth)}
    parser = runner.parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=list(parts), default=list(parts))
    options = parser.parse_args()
    if "OPENBLAS_CORETYPE" in os.environ:
        print("Unset OPENBLAS_CORETYPE and OPENBLAS_L2_SIZE: they slow NumPy.", file=sys.stderr)
    warnings.simplefilter("ignore")
    for name in options.parts:
        rows = pd.DataFrame(parts[name](options.data)).T.rename_axis("work")
        runner.show(name, rows.fillna(""))


if __name__ == "__main__":
    main()
