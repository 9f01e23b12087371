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
import runner
from simulated import table

MANIFILL = [sys.executable, "-m", "manifill"]
PANDAS = """
import sys, pandas
from imblearn.over_sampling import SMOTE
X = pandas.read_csv(sys.argv[1])
y = X.pop("label")
X, y = SMOTE().fit_resample(pandas.get_dummies(X), y)
X.assign(label=y).to_csv(sys.argv[2], index=False)
"""


def write_table(path: Path, megabytes: float) -> None:
    """Thirty columns of amounts and categories, one row in 500 rare. Past 20 MB, rows recur."""
    n_rows, writer = int(min(100_000, 5000 * megabytes)), None
    X, y = table("categories", n_rows, 30, n_rows // 500 + 20)
    while writer is None or path.stat().st_size < megabytes * 1e6:
        part = pa.Table.from_pandas(X.assign(label=y))
        writer = writer or pyarrow.csv.CSVWriter(path, part.schema)
        writer.write_table(part)
        X.iloc[:, 10] = (X.iloc[:, 10] + 0.01).round(2)  # so that they are not twins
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
    output = ["-o", str(source.with_stem("out")), "--force"]
    return [*MANIFILL, "resample", str(source), "-t", "label", *output, *options]


def timings(folder: Path, megabytes: float) -> dict[str, dict[str, float]]:
    text, model, scored = (str(folder / name) for name in ("in.csv", "m.manifill", "scored.csv"))
    write_table(Path(text), 1.9)
    commands = {
        "--help": [*MANIFILL, "--help"],
        "import the sampler": [sys.executable, "-c", "from manifill import ManifoldSampler"],
        "import SMOTE": [sys.executable, "-c", "from imblearn.over_sampling import SMOTE"],
        "inspect, 10,000 x 30": [*MANIFILL, "inspect", text, "-t", "label"],
        "compare, 10,000 x 30": [*MANIFILL, "compare", text, "-t", "label"],
        "fit, 10,000 x 30": [*MANIFILL, "fit", text, "-t", "label", "-o", model],
    }
    rows = {title: watch(command) for title, command in commands.items()}
    for size in (1.9, megabytes):
        write_table(Path(text), size)
        commands = {
            "resample": resample(Path(text)),
            "resample --no-guide": resample(Path(text), "--no-guide"),
            "pandas and SMOTE": [sys.executable, "-c", PANDAS, text, str(folder / "out.csv")],
            "predict": [*MANIFILL, "predict", model, text, "-o", scored, "--force"],
        }
        rows |= {f"{title}, {size:.0f} MB CSV": watch(c) for title, c in commands.items()}
    return rows


def under_a_cap(folder: Path, cap_mb: float) -> dict[str, dict[str, float]]:
    write_table(source := folder / "in.csv", 5 * cap_mb)
    title = f"{5 * cap_mb:g} MB CSV, capped at {cap_mb:g} MB"
    return {title: {"peak MB": watch(resample(source), cap_mb)["peak MB"]}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=20, help="of the timed CSV; 0 skips")
    parser.add_argument(
        "--cap", type=float, default=1000, help="MB, for a file 5 times that; 0 skips"
    )
    options = parser.parse_args()
    for part, size in ((timings, options.megabytes), (under_a_cap, options.cap)):
        if size:
            with tempfile.TemporaryDirectory() as folder:
                rows = pd.DataFrame(part(Path(folder), size), dtype=object)
            runner.show(part.__name__, rows.T.rename_axis("work"), 2)


if __name__ == "__main__":
    main()
