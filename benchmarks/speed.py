"""Time and memory beside each peer, in one run. Use an otherwise idle machine."""

import os
import sys
import time
import tracemalloc
import warnings
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import runner
from imblearn.over_sampling import SMOTE, SMOTENC
from imblearn.pipeline import make_pipeline
from simulated import KINDS, table
from sklearn.impute import SimpleImputer
from tasks import load

import manifill
from manifill._methods import METHODS

Work = Callable[[], Any]
LARGE = [(300_000, 30, 600), (1_000_000, 50, 10_000)]  # rows, columns, rare rows


def seconds(*works: Work, budget: float = 4.0, least: int = 1) -> list[float]:
    """Take turns for about ``budget`` seconds, and return each one's median."""
    rounds, start = [], time.perf_counter()
    while len(rounds) < least or (time.perf_counter() - start < budget and len(rounds) < 30):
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


def resampling(sampler: Any, X: Any, y: Any) -> Work:
    return lambda: sampler.fit_resample(X, y)


def containers(X: Any) -> dict[str, tuple[Any, Any]]:
    """Our input and the peer's. SMOTE fails on polars, so there it gets the array."""
    frame = pd.DataFrame(X)
    return {"array": (X, X), "pandas": (frame, frame), "polars": (pl.DataFrame(X), X)}


def smote(X: Any) -> Any:
    """SMOTE takes no gaps, so they are filled first."""
    if isinstance(X, pd.DataFrame) and len(text := list(X.select_dtypes(exclude="number"))):
        return SMOTENC(text)
    return make_pipeline(SimpleImputer(), SMOTE()) if np.isnan(X).any(axis=None) else SMOTE()


def kinds(data: Path) -> dict[str, Any]:
    """Times SMOTE's speed without the guide, for each kind of column."""
    rows, ours = defaultdict(dict), manifill.ManifoldSampler(guide=None, random_state=0)
    for shape in LARGE:
        for kind in [kind for kind in KINDS if kind != "categories"]:
            X, y = table(kind, *shape)
            for name, (given, for_peer) in containers(X).items():
                work = resampling(ours, given, y)
                mine, other = seconds(work, resampling(smote(X), for_peer, y), budget=2.5, least=4)
                rows[kind][f"{shape[0]:,} x {shape[1]}, {name}"] = f"{other / mine:.2f}"
            memory = peak_bytes(resampling(ours, X, y)) / (16 * (y == 0).sum() * shape[1])
            rows[kind][f"{shape[0]:,} x {shape[1]}, memory"] = f"{memory:.2f}"
    return rows


def sizes(data: Path) -> dict[str, Any]:
    """Seconds with and without the guide, alone and followed by LightGBM."""
    from lightgbm import LGBMClassifier

    def then_boosted(sampler: Any, X: Any, y: Any) -> Work:
        return lambda: LGBMClassifier(verbose=-1).fit(*sampler.fit_resample(X, y))

    shapes = [(300, 10, 25), (5000, 30, 100), (200, 10_000, 20), *LARGE]
    tables = {"{:,} x {:,}, skewed".format(*shape): table("skewed", *shape) for shape in shapes}
    tables["30,000 x 30, with categories"] = table("categories", 30_000, 30, 300)
    for task in ("adult", "card-default"):
        X, y = load(data, task)
        tables[task] = X.fillna("missing"), y
    rows = {}
    for name, (X, y) in tables.items():
        guided, plain = (manifill.ManifoldSampler(guide=g, random_state=0) for g in ("auto", None))
        samplers = {"SMOTE(NC)": smote(X), "guide=None": plain, "default": guided}
        works = {title: resampling(sampler, X, y) for title, sampler in samplers.items()}
        if X.shape == LARGE[0][:2]:
            works["SMOTE + LightGBM"] = then_boosted(SMOTE(), X, y)
            works["default + LightGBM"] = then_boosted(guided, X, y)
        times = seconds(*works.values(), budget=5, least=4 if len(works) > 3 else 1)
        rows[name] = dict(zip(works, times, strict=True))
    return rows


def growth(data: Path) -> dict[str, Any]:
    """Time and memory at ten times the size, as multiples. Rare classes go from 1 to 10."""
    shapes = {
        "rows": (200_000, 20, 200),
        "rare rows": (20_000, 20, 2000),
        "columns": (20_000, 200, 200),
        "classes": (21_800, 20, 200, 11),
    }
    tables = [table("skewed", *shape) for shape in [(20_000, 20, 200), *shapes.values()]]
    samplers = {name: make() for name, make in METHODS.items() if name != "aco"}
    rows = {}
    for name, sampler in (samplers | {"guide=None": manifill.ManifoldSampler(guide=None)}).items():
        works = [resampling(sampler, *given) for given in tables]
        times = [seconds(work, budget=0.3)[0] for work in works]
        peaks = [peak_bytes(work) for work in works]
        rows[name] = {
            what: f"{times[i] / times[0]:.1f} / {peaks[i] / peaks[0]:.1f}"
            for i, what in enumerate(shapes, 1)
        }
    return rows


def main() -> None:
    parts = {part.__name__: part for part in (kinds, sizes, growth)}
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
