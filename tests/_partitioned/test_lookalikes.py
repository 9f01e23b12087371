"""A table that is too large to gather gets its look-alikes part by part."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import manifill
from tests.support import blobs


@pytest.fixture
def table(monkeypatch):
    """Sorted by a column that predicts, so that the parts deserve very different shares."""
    monkeypatch.setattr("manifill._partitioned.gather.pool_size", lambda n_columns: 1500)
    monkeypatch.setattr("manifill._io.formats.base.BATCH_CELLS", 5000)
    X, y = blobs(150, 6000, 2, shift=1)
    frame = pd.DataFrame(X.round(5), columns=["a", "b"]).assign(label=np.where(y, "yes", "no"))
    frame = frame.sort_values("a", ignore_index=True)
    return frame.assign(name=[f"person {i}" for i in frame.index])


def assert_guided(result, table):
    pd.testing.assert_frame_equal(result[: len(table)][table.columns], table, check_dtype=False)
    assert result["label"].value_counts().tolist() == [6000, 6000]
    new = result[len(table) :]
    lookalikes = new[new["name"].isna()]
    assert 0.5 < len(lookalikes) / len(new) < 0.9
    assert len(lookalikes.merge(table[table["label"] == "no"], on=["a", "b"])) == len(lookalikes)
    assert len(lookalikes.drop_duplicates(["a", "b"])) > 1500
    assert lookalikes[["a", "b"]].mean().to_numpy() == pytest.approx([1, 1], abs=0.3)


@pytest.mark.parametrize("source", ["in.csv", "in.parquet"])
def test_a_file(cli, table, source):
    table.to_csv(source, index=False) if source == "in.csv" else table.to_parquet(source)
    options = "--flag-column", "new", "--lookalike-column", "alike"
    said = cli.resample(None, *options, source=source, target="label").output
    result = pd.read_csv("out.csv")
    assert_guided(result, table)
    assert result["alike"].equals(result["name"].isna().astype(int))
    assert result["new"].sum() == 5850
    assert f"{result['alike'].sum():,} of them are look-alikes" in said


def test_dask(table):
    result = manifill.dask.resample(dd.from_pandas(table, 7), "label", random_state=0)
    assert_guided(first := result.compute(), table)
    assert first.index.is_unique
    pd.testing.assert_frame_equal(result.compute(scheduler="sync"), first)


def test_no_guide_makes_every_row_from_a_rare_one(cli, table):
    table.to_csv("in.csv", index=False)
    assert "look-alikes" not in cli.resample(None, "--no-guide", target="label").output
    names = pd.read_csv("out.csv")["name"][len(table) :]
    assert set(names) == set(table["name"][table["label"] == "yes"])


def test_few_lookalikes_need_few_rows_scored(table, monkeypatch):
    monkeypatch.setattr("manifill._guide.candidates.pool_size", lambda n_columns: 100)
    result = manifill.dask.resample(
        dd.from_pandas(table, 1), "label", sampling_strategy=0.1, random_state=0
    ).compute()
    new = result[len(table) :]
    lookalikes = new[new["name"].isna()]
    assert len(new) == 450
    assert 0.5 < len(lookalikes) / len(new) < 0.9
    others = table[table["label"] == "no"].reset_index(drop=True).reset_index()
    assert np.gcd.reduce(lookalikes.merge(others, on=["a", "b"])["index"]) >= 3
