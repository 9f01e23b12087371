"""Spark, on one real local session."""

import os
import re
import shutil
import sys
from decimal import Decimal
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import manifill
from tests.support import blobs

ROOT = Path(__file__).parent.parent
pytestmark = [
    pytest.mark.xdist_group("spark"),  # one JVM
    pytest.mark.filterwarnings("ignore::ResourceWarning"),  # PySpark leaves sockets to finalisers
    pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas"),
]


@pytest.fixture(scope="module")
def spark():
    if not find_spec("pyspark"):
        pytest.skip("PySpark is not installed: pip install '.[spark]'")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Spark needs Java 17 or later, and none is on the PATH")
    from pyspark.sql import SparkSession

    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",  # starts sooner
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "Europe/Paris",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        # One core, and two tries for each task.
        with SparkSession.builder.master("local[1,2]").config(map=settings).getOrCreate() as spark:
            yield spark


@pytest.fixture
def in_several_parts(spark, monkeypatch):
    monkeypatch.setattr("manifill._partitioned.gather.pool_size", lambda n_columns: 600)
    monkeypatch.setattr("manifill.spark._PART_BYTES", 2**17)
    monkeypatch.setattr("manifill._partitioned.plan.PART_BYTES", 2**17)


def orders(n_rare=80, n_others=3000):
    X, y = blobs(n_rare, n_others, 3, shift=1)
    gross, refund = (
        np.rint(5000 + 500 * X[:, 0]).astype(int),
        np.rint(900 + 90 * X[:, 1]).astype(int),
    )
    return pa.table(
        {
            "gross": gross,
            "refund": refund,
            "net": gross - refund,
            "score": X[:, 2],
            "name": [f"order {i}" for i in range(len(y))],
            "fraud": np.where(y, "yes", "no"),
        }
    )


def test_a_small_table_gets_the_rows_that_memory_gives(spark):
    from pyspark.sql.functions import xxhash64

    df = spark.createDataFrame(table := orders())
    result = manifill.spark.resample(df, target="fraud", random_state=0).toArrow()
    as_gathered = df.sort(xxhash64(*df.columns, *(df[c].isNull() for c in df.columns))).toArrow()
    sampler = manifill.ManifoldSampler(columns={"fraud": "carry"}, random_state=0)
    expected, _ = sampler.fit_resample(as_gathered, as_gathered["fraud"])
    assert result[: len(table)].equals(table)
    assert result[len(table) :].equals(expected[len(table) :])


@pytest.mark.usefixtures("in_several_parts")
def test_a_large_table_is_guided_and_keeps_its_rules_however_it_is_cut_or_retried(spark, tmp_path):
    df, marker = spark.createDataFrame(table := orders()), tmp_path / "failed"
    result = manifill.spark.resample(df, "fraud", random_state=0).toArrow().to_pandas()
    assert result["fraud"].value_counts().tolist() == [3000, 3000]
    new, real = result[len(table) :], table.to_pandas()
    assert (new["net"] == new["gross"] - new["refund"]).all()
    lookalikes = new[new["name"].isna()]
    assert 0.3 < len(lookalikes) / len(new) < 0.9
    assert lookalikes["score"].isin(real["score"][real["fraud"] == "no"]).all()
    assert lookalikes["score"].mean() == pytest.approx(1, abs=0.4)
    drawn = new["score"][new["name"].notna()]
    assert set(drawn) & set(real["score"]) <= {real["score"].min(), real["score"].max()}

    def fail_once_on_each_kind(batches):
        for batch in batches:
            is_new = "no" not in batch["fraud"].to_pylist()
            mark = marker.with_suffix(".repeated" if batch["name"].null_count else ".drawn")
            if is_new and not mark.exists():
                mark.touch()
                raise OSError("lost")
            yield batch

    again = manifill.spark.resample(df.repartitionByRange(3, "score"), "fraud", random_state=0)
    retried = again.mapInArrow(fail_once_on_each_kind, df.schema).toArrow().to_pandas()
    assert len(list(tmp_path.glob("failed.*"))) == 2
    pd.testing.assert_frame_equal(retried[len(table) :], new)


@pytest.mark.usefixtures("in_several_parts")
def test_the_schema_comes_back_unchanged(spark):
    from pyspark.ml.functions import array_to_vector

    df = spark.range(1200, numPartitions=1).selectExpr(
        "id",
        "cast(50 + 9 * randn(1) + if(id < 60, 9, 0) as decimal(9, 2)) as `unit.price`",
        "timestamp_seconds(1700000000 + int(rand(2) * 1e7)) as `paid at`",
        "timestamp_ntz'2024-01-01 00:00:00' + make_dt_interval(0, 0, int(rand(3) * 1e5)) as local",
        "date_add(date'2024-01-01', int(rand(4) * 300)) as day",
        "if(id % 5 = 0, null, float(randn(5))) as gappy",
        "named_struct('id', id, 'tags', array('a', string(id))) as nested",
        "map('id', id) as pairs",
        "concat('person ', id) as name",
        "binary(string(id)) as blob",
        "null as nothing",
        "array(double(id), 1d) as vector",
        "id < 60 as fraud",
    )
    df = df.withColumn("vector", array_to_vector("vector")).withMetadata("day", {"comment": "UTC"})
    result = manifill.spark.resample(df, "fraud", sampling_strategy=lambda y: {True: 10 * y.sum()})
    assert result.schema == df.schema
    real, rows = df.collect(), result.collect()
    assert rows[:1200] == real
    new = rows[1200:]
    assert [row.fraud for row in new] == [True] * 540
    assert all(row.nested.tags == ["a", str(row.nested.id)] and row.name for row in new)
    assert 0.05 < np.mean([row.gappy is None for row in new]) < 0.4
    for name in ("unit.price", "paid at", "local"):
        seen, drawn = {row[name] for row in real}, {row[name] for row in new}
        assert min(seen) <= min(drawn) < max(drawn) <= max(seen)
        assert len(drawn - seen) > 10
    assert all(isinstance(row["unit.price"], Decimal) for row in new)


@pytest.mark.parametrize(
    ("score", "fraud", "settings", "message"),
    [
        ("double('inf')", "id < 9", {}, "'score' holds infinity"),
        ("id", "if(id < 2, null, id < 9)", {}, "'fraud' is missing in 2 row"),
        ("id", "if(id < 3, double('nan'), id % 2)", {}, "'fraud' is missing in 3 row"),
        ("id", "id", {}, "has 2,000 different values"),
        ("id", "id < 9", {"groups": "scroe"}, "Did you mean 'score'"),
        ("id", "id < 9", {"sampler": manifill.baselines.MWMOTE()}, "needs every row"),
    ],
)
def test_bad_input_is_named(spark, score, fraud, settings, message):
    df = spark.range(2000).selectExpr(f"{score} as score", f"{fraud} as fraud")
    with pytest.raises(ValueError, match=message):
        manifill.spark.resample(df, "fraud", **settings)


def test_the_manuals_example_runs(spark, tmp_path, monkeypatch):
    (code,) = re.findall("^```py\n(.*?)^```", (ROOT / "docs/scale.md").read_text(), re.M | re.S)
    monkeypatch.chdir(tmp_path)
    for path in ("examples/cells.csv", "balanced"):  # Java has its own working folder
        code = code.replace(f'"{path}"', repr(str((ROOT if "/" in path else tmp_path) / path)))
    exec(code)
    assert pd.read_parquet("balanced")["diagnosis"].value_counts().nunique() == 1


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark.sql", None)
    monkeypatch.delitem(sys.modules, "manifill.spark", raising=False)
    with pytest.raises(ImportError, match=r"pip install '\.\[spark\]'"):
        import_module("manifill.spark")
