"""Time and memory of the command line, on simulated files. Use an otherwise idle machine."""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import runner

from manifill._methods import METHODS

MANIFILL = [sys.executable, "-m", "manifill"]
EXAMPLE = str(Path(__file__).parent.parent / "examples" / "cells.csv")
PANDAS = """
import sys, pandas
from imblearn.over_sampling import SMOTE
X = pandas.read_csv(sys.argv[1])
y = X.pop("label")
X, y = SMOTE().fit_resample(X, y)
X.assign(label=y).to_csv(sys.argv[2], index=False)
"""


def write_table(path: Path, megabytes: float, decimals: int = 6) -> None:
    """Thirty columns, and one row in 500 rare."""
    rng, writer = np.random.default_rng(0), None
    while writer is None or path.stat().st_size < megabytes * 1e6:
        y = (rng.random(int(min(100_000, 3500 * megabytes))) < 0.002).astype(int)
        X = (rng.normal(size=(30, len(y))) + y / 2).round(decimals)
        part = pa.table({f"x{j}": column for j, column in enumerate(X)} | {"label": y})
        if writer is None and path.suffix == ".csv":
            writer = pyarrow.csv.CSVWriter(path, part.schema)
        elif writer is None:
            writer = pyarrow.parquet.ParquetWriter(path, part.schema, use_dictionary=False)
        writer.write_table(part)
    writer.close()


def watch(command: list[str], cap_mb: float = np.inf) -> dict[str, float]:
    """Run a command, and kill it if its resident memory passes the cap."""
    start, peak = time.perf_counter(), 0.0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            if (peak := max(peak, process.memory_info().rss / 1e6)) > cap_mb:
                process.kill()
        time.sleep(0.005)
    if process.returncode:
        raise SystemExit(f"Failed, at {peak:.0f} MB: {command}")
    return {"seconds": time.perf_counter() - start, "peak MB": round(peak)}


def resample(source: Path, *options: str) -> list[str]:
    output = source.with_stem("out")
    return [
        *MANIFILL,
        "resample",
        str(source),
        "-t",
        "label",
        "-o",
        str(output),
        "--force",
        *options,
    ]


def timings(folder: Path, megabytes: float) -> dict[str, dict[str, float]]:
    rows = {
        "--help": min((watch([*MANIFILL, "--help"]) for _ in range(5)), key=lambda r: r["seconds"]),
        "compare, the example": watch([*MANIFILL, "compare", EXAMPLE, "-t", "diagnosis"]),
    }
    text = folder / "in.csv"
    for size, methods in ((2, METHODS), (megabytes, ["tangent"])):
        write_table(text, size)
        for method in methods:
            rows[f"{size:g} MB CSV, {method}"] = watch(resample(text, "--method", method))
        peer = [sys.executable, "-c", PANDAS, str(text), str(folder / "out.csv")]
        rows[f"{size:g} MB CSV, pandas and SMOTE"] = watch(peer)
    return rows


def under_a_cap(folder: Path, cap_mb: float) -> dict[str, dict[str, float]]:
    rows = {}
    for source in (folder / "in.csv", folder / "in.parquet"):
        write_table(source, 5 * cap_mb, decimals=12)
        title = f"{5 * cap_mb:g} MB {source.suffix}, capped at {cap_mb:g} MB"
        rows[title] = {"peak MB": watch(resample(source), cap_mb)["peak MB"]}
        source.unlink()
        source.with_stem("out").unlink()
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=1000, help="of the timed CSV; 0 skips")
    parser.add_argument(
        "--cap", type=float, default=800, help="MB, for files 5 times that; 0 skips"
    )
    options = parser.parse_args()
    for part, size in ((timings, options.megabytes), (under_a_cap, options.cap)):
        if size:
            with tempfile.TemporaryDirectory() as folder:
                rows = pd.DataFrame(part(Path(folder), size), dtype=object)
            runner.show(part.__name__, rows.T.rename_axis("work"), 2)


if __name__ == "__main__":
    main()
