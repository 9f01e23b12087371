"""Small tables and helpers that several test files use."""

import csv
import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from sklearn.base import clone

from manifill._methods import METHODS
from manifill.samplers import Oversampler

SAMPLERS = {name: make(random_state=0) for name, make in METHODS.items()}
del SAMPLERS["auto"]  # which is one of the next two
SAMPLERS["tangent"].set_params(guide=None)  # the guide has tests of its own
OVERSAMPLERS = {
    name: sampler
    for name, sampler in SAMPLERS.items()
    if isinstance(sampler, Oversampler) and not getattr(sampler, "undersample", False)
}
FRAMES = {
    "pandas": lambda frame: frame,
    "polars": pl.from_pandas,
    "pyarrow": lambda frame: pa.Table.from_pandas(frame, preserve_index=False),
}


def blobs(n_rare=20, n_others=180, n_columns=4, seed=0, shift=1.5):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat([0, 1], [n_others, n_rare]))
    return rng.normal(size=(len(y), n_columns)) + shift * y[:, None], y


def moving_peaks(n_rare=25, n_others=175, n_steps=200, width=3, reach=60, noise=0.02):
    """Rare rows have one peak of height 1, anywhere within reach. Others have a low, wide one."""
    rng = np.random.default_rng(0)
    y = rng.permutation(np.repeat([0, 1], [n_others, n_rare]))[:, None]
    away = np.arange(n_steps) - n_steps / 2 + rng.uniform(-reach, reach, y.shape)
    curves = np.where(y, 1, 0.3) * np.exp(-0.5 * (away / np.where(y, width, 2 * width)) ** 2)
    return curves + noise * rng.normal(size=curves.shape), y.ravel()


def frame_with(n_rare=40, n_others=360, **makers):
    """Two plain columns, and one for each ``maker(rng, n)``."""
    X, y = blobs(n_rare, n_others, 2)
    rng = np.random.default_rng(1)
    more = {name: make(rng, len(y)) for name, make in makers.items()}
    return pd.DataFrame({"a": X[:, 0], "b": X[:, 1], **more}), y


def new_rows(sampler, X, y, **settings):
    X_res, _ = clone(sampler).set_params(**settings).fit_resample(X, y)
    return X_res[len(y) :]


def patients(n_rare=12, n_others=60):
    """A table as text cells, header first."""
    X, y = blobs(n_rare, n_others, 3)
    rows = [["id", "weight", "count", "seen", "town", "class"]]
    for i, (x, label) in enumerate(zip(X, y, strict=True)):
        rows.append(
            [
                f"{i:03}",
                f"{60 + 9 * x[0]:.2f}",
                "" if i % 9 == 4 else str(int(20 + 3 * x[1])),
                str(np.datetime64("2024-03-15") + int(40 * x[2])),
                ["Zürich", "Besançon", "São Paulo"][i % 3],
                "yes" if label else "no",
            ]
        )
    return rows


def as_csv(rows, separator=",", newline="\n", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=newline, **dialect).writerows(rows)
    return text.getvalue()


def from_csv(text, separator=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def with_column(rows, name, change):
    j = rows[0].index(name)
    return [rows[0], *([*row[:j], change(row[j]), *row[j + 1 :]] for row in rows[1:])]


RAW = {"scale": False, "bounds": None, "snap": False, "random_state": 0}


def steps_from_seeds(sampler, X, y, n=40_000):
    X_res, _ = sampler.set_params(sampling_strategy={1: y.sum() + n}).fit_resample(X, y)
    return X_res[len(y) :] - X[sampler.parents_[:, 0]]


def skewed():
    X, y = blobs(30, 60, 3)
    return X @ [[3, 1, 0], [0, 2, 0.5], [0, 0, 1.5]], y
