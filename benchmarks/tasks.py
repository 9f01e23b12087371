"""The classification tasks, read from ``--data``."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import manifill

SIMULATED = {
    "gamma-1-minute": {"minutes": 1, "strength": 0.03},
    "gamma-15-minutes": {"minutes": 15, "strength": 0.005, "isotopes": ("Tc-99m",)},
}
# Tasks beyond tasks.json: a file and its rare labels, against the rest of the file.
_ONE_AGAINST_REST = {
    "digits": [("images/mnist-5k", "4"), ("images/mnist-5k", "8")],
}
_MULTICLASS = ("ctg", "pendigits", "satimage", "segment", "vehicle", "waveform-5000", "wine")


@cache
def catalogue(data: Path) -> dict[str, dict[str, Any]]:
    listed = json.loads((data / "tasks.json").read_text())
    listed += [
        {
            "suite": suite,
            "name": f"{Path(file).name.partition('-')[0]}-{labels}",
            "file": f"{file}.parquet",
            "minority": list(labels),
            "majority": "rest",
        }
        for suite, tasks in _ONE_AGAINST_REST.items()
        for file, labels in tasks
    ]
    listed += [
        {"suite": "multiclass", "name": f"{name}-all", "file": f"uci/{name}.parquet"}
        for name in _MULTICLASS
    ]
    suites = {t["name"]: [u["suite"] for u in listed if u["name"] == t["name"]] for t in listed}
    return {task["name"]: task | {"suites": suites[task["name"]]} for task in listed}


def suite(data: Path, name: str) -> list[str]:
    """List a suite of tasks.json, or the tasks that tuning did or did not see."""
    tasks = catalogue(data)
    if name == "tuned":
        return [*suite(data, "mos"), "strawberry", "ham"]
    if name == "unseen":
        seen = {tasks[task]["file"] for task in suite(data, "tuned")}
        fresh = [task for task in suite(data, "mdote") if tasks[task]["file"] not in seen]
        return [*fresh, *suite(data, "digits"), *suite(data, "mixed"), *SIMULATED]
    return [task for task, entry in tasks.items() if name in entry["suites"]]


@cache
def load(data: Path, name: str) -> tuple[pd.DataFrame, np.ndarray]:
    """Return a task's columns and labels. Class 0 is the majority."""
    if name in SIMULATED:
        X, y = manifill.datasets.make_gamma_spectra(1200, 325, **SIMULATED[name], random_state=0)
        return pd.DataFrame(X).rename(columns=str), y
    task = catalogue(data)[name]
    table = pd.read_parquet(data / task["file"])
    if task["suite"] == "multiclass":
        labels = table.pop("class")
        return table, labels.value_counts().index.get_indexer(labels)
    if task["majority"] != "rest":
        table = table[table["class"].isin(task["minority"] + task["majority"])]
    y = table.pop("class").isin(task["minority"]).to_numpy().astype(int)
    return table.reset_index(drop=True), y
