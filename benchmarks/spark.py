"""Spark on a local session: lift beside the same sampler in memory, and the driver's memory."""

import os
import resource
import sys
from pathlib import Path
from typing import Any

import pandas as pd
import runner
from field import usual
from protocol import METRICS, Split, field_split, measure
from pyspark.sql import SparkSession

import manifill

TASKS = ["telco", "card-default", "lending-club"]


def local_session(cores: int) -> Any:
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    master = f"local[{cores if cores > 0 else '*'}]"
    return SparkSession.builder.master(master).config(map=settings).getOrCreate()


def large_table(spark: Any, n_rows: int) -> pd.DataFrame:
    """Balance a simulated table in which one row in a hundred is rare."""
    df = spark.range(n_rows, numPartitions=8).selectExpr(
        "randn(1) + int(id % 100 = 0) as score",
        "round(exp(randn(2) + int(id % 100 = 0)), 2) as amount",
        "int(30 * rand(3)) as visits",
        "if(rand(4) < 0.3, 'web', 'shop') as channel",
        "int(id % 100 = 0) as fraud",
    )
    result = manifill.spark.resample(df, "fraud", random_state=0)
    counts = dict(result.groupBy("fraud").count().collect())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # in kB, on Linux
    found = {"others": counts[0], "rare": counts[1], "same schema": result.schema == df.schema}
    return pd.DataFrame([found | {"Python driver's peak, MB": peak // 1000}], [n_rows])


def scores(table: pd.DataFrame, split: Split, seed: int) -> pd.Series:
    X, X_test = split.encode(table.drop(columns="class")), split.encode(split.test)
    fitted = (model.fit(X, table["class"]) for model in usual(seed).values())
    return pd.DataFrame([measure(model, X_test, split.y_test) for model in fitted]).mean()


def lifts(spark: Any, data: Path, task: str, seed: int) -> pd.DataFrame:
    split = field_split(data, task, seed)
    table = split.train.assign(**{"class": split.y})
    X, y = manifill.ManifoldSampler(random_state=seed).fit_resample(split.train, split.y)
    df = spark.createDataFrame(table)
    result = manifill.spark.resample(df, "class", random_state=seed)
    made = {"memory": X.assign(**{"class": y}), "Spark": result.toArrow().to_pandas()}
    if result.schema != df.schema or sorted(made["Spark"]["class"]) != sorted(y):
        raise SystemExit(f"Spark's counts or schema are wrong on {task}.")
    plain = scores(table, split, seed)
    found = pd.DataFrame({name: scores(rows, split, seed) - plain for name, rows in made.items()})
    return found.assign(difference=found["Spark"] - found["memory"]).T[METRICS[:2]]


def main() -> None:
    parser = runner.parser(__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000, help="0 skips the large table")
    parser.add_argument("--splits", type=int, default=3, help="0 skips the lift")
    options = parser.parse_args()
    with local_session(options.jobs) as spark:
        if options.rows:
            runner.show("A large table", large_table(spark, options.rows).rename_axis("rows"))
        jobs = [(task, seed) for task in TASKS for seed in range(options.splits)]
        if jobs:
            found = {job: lifts(spark, options.data, *job) for job in jobs}
            by_task = pd.concat(found, names=["table", "split", "lift"]).groupby(
                ["table", "lift"], sort=False
            )
            summary = by_task.agg(lambda lift: f"{lift.mean():+.4f} ± {lift.sem():.4f}")
            runner.show("Lift, with its standard error over splits", summary)


if __name__ == "__main__":
    main()
