"""What every benchmark shares: its arguments, resumable jobs on all cores, and tables."""

import argparse
import json
import sys
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

RESULTS = Path(__file__).parent / "results"
FIGURES = Path(__file__).parent.parent / "docs" / "figures"

Job = dict[str, Any]


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--data", type=Path, required=True, help="the folder with tasks.json")
    arguments.add_argument("--jobs", type=int, default=-1, help="processes; every core by default")
    arguments.add_argument(
        "--redo", nargs="*", default=[], metavar="METHOD", help="forget these methods' results"
    )
    return arguments


def _do(work: Callable[..., list[Job]], data: Path, job: Job) -> tuple[Job, list[Job]]:
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        return job, work(data, **job)


def run(
    name: str, work: Callable[..., list[Job]], jobs: Iterable[Job], options: argparse.Namespace
) -> pd.DataFrame:
    """Call ``work(data, **job)`` for each job not yet in ``results/``, and return every record."""
    RESULTS.mkdir(exist_ok=True)
    log, jobs, done = RESULTS / f"{name}.jsonl", list(jobs), {}
    for line in log.read_text().splitlines() if log.exists() else []:
        job, records = json.loads(line)
        if job.get("method") not in options.redo:
            done[json.dumps(job)] = records
    left = [job for job in jobs if json.dumps(job) not in done]
    print(f"{name}: {len(left)} of {len(jobs)} jobs to run", file=sys.stderr)
    pool = Parallel(options.jobs, return_as="generator_unordered")
    with log.open("a", buffering=1) as file:
        for job, records in pool(delayed(_do)(work, options.data, job) for job in left):
            done[json.dumps(job)] = records
            file.write(json.dumps([job, records]) + "\n")
    return pd.DataFrame([job | record for job in jobs for record in done[json.dumps(job)]])


def show(title: str, table: pd.DataFrame, digits: int = 3) -> None:
    """Print a Markdown table, ready for the docs."""

    def line(cells: Iterable[Any]) -> str:
        texts = (f"{c:.{digits}f}" if isinstance(c, float) else str(c) for c in cells)
        return "| " + " | ".join(texts) + " |"

    flat = table.astype(object).reset_index()
    rows = [line(flat.columns), "|---" * flat.shape[1] + "|", *map(line, flat.to_numpy())]
    print(f"\n### {title}\n", *rows, sep="\n", flush=True)
