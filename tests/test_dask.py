"""Dask, on a real cluster of worker processes."""

import os
from pathlib import Path

import dask
import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from sklearn.linear_model import LogisticRegression

import manifill
from tests.support import blobs, frame_with

# A cluster's sockets and threads are closed by finalisers, in no fixed order.
pytestmark = [
    pytest.mark.xdist_group("dask"),  # one cluster
    pytest.mark.filterwarnings("ignore::ResourceWarning"),
]


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster) as client:
        yield client


def table(n_others=3000):
    X, y = frame_with(
        60,
        n_others,
        town=lambda rng, n: pd.Categorical(rng.choice(["p", "q"], n)),
        count=lambda rng, n: rng.poisson(5, n),
    )
    return X.assign(fraud=y)


def test_a_cluster_gives_the_rows_that_memory_does(client):
    frame = table()
    result = manifill.dask.resample(dd.from_pandas(frame, 5), target="fraud", random_state=0)
    assert isinstance(result, dd.DataFrame)
    X, y = manifill.ManifoldSampler(random_state=0).fit_resample(frame.iloc[:, :-1], frame["fraud"])
    pd.testing.assert_frame_equal(result.compute(), X.assign(fraud=y))


def test_a_killed_worker_changes_nothing(client, tmp_path, monkeypatch):
    monkeypatch.setattr("manifill._partitioned.plan.PART_BYTES", 2**20)
    frame, marker = table(140_000), str(tmp_path / "killed")
    result = manifill.dask.resample(dd.from_pandas(frame, 4), target="fraud", random_state=0)
    assert result.npartitions > 7

    def die_once(part, partition_info=None):
        if partition_info["number"] == 6 and not Path(marker).exists():
            Path(marker).touch()
            os._exit(1)
        return part

    disturbed = result.map_partitions(die_once, meta=result).compute()
    assert Path(marker).exists()
    pd.testing.assert_frame_equal(disturbed, result.compute(scheduler="threads"))
    assert disturbed["fraud"].value_counts().tolist() == [140_000, 140_000]
    assert disturbed.index.is_unique


def test_compare_runs_on_the_cluster(client, tmp_path):
    log = str(tmp_path / "processes")

    class Logged(LogisticRegression):
        def predict_proba(self, X):
            with Path(log).open("a") as file:
                print(os.getpid(), file=file)
            return super().predict_proba(X)

    settings = {"methods": ["tangent"], "n_repeats": 1, "random_state": 0}
    client.wait_for_workers(2)
    with joblib.parallel_config(backend="dask"):
        remote = manifill.compare(*blobs(), classifiers=Logged(), **settings)
    local = manifill.compare(*blobs(), classifiers=LogisticRegression(), n_jobs=1, **settings)
    pd.testing.assert_frame_equal(remote.table, local.table)
    assert set(map(int, Path(log).read_text().split())) <= set(client.run(os.getpid).values())


def test_text_labels_and_index_with_a_ratio(client):
    frame = (
        table()
        .assign(fraud=lambda t: np.where(t["fraud"], "yes", "no"))
        .rename(index="r{:04}".format)
    )
    ddf = dd.from_pandas(frame, 3)
    result = manifill.dask.resample(ddf, "fraud", sampling_strategy=0.5).compute()
    assert result["fraud"].value_counts().to_dict() == {"no": 3000, "yes": 1500}
    assert result.index.is_unique
    assert result.dtypes.equals(ddf.dtypes)


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ({"a": np.inf}, {}, "'a' holds infinity in partition"),
        ({"fraud": np.nan}, {}, "'fraud' is missing"),
        ({}, {"groups": "twon"}, "Did you mean 'town'"),
        ({}, {"sampler": manifill.baselines.MWMOTE()}, "needs every row"),
    ],
)
def test_bad_input_is_named(client, change, settings, message):
    with pytest.raises(ValueError, match=message):
        manifill.dask.resample(dd.from_pandas(table().assign(**change), 2), "fraud", **settings)


@pytest.mark.parametrize(
    ("index", "dtype"),
    [
        (pd.Index(range(250), "int32"), "int32"),
        (pd.Index(range(250), "Int64"), "Int64"),
        (pd.Index(range(250), "uint8"), "int64"),
        (pd.Index(np.arange(250) / 2), "float64"),
        (pd.period_range("2020-01", periods=250, freq="M"), "period[M]"),
        (pd.CategoricalIndex(np.repeat(["east", "west"], 125)), "string"),
    ],
    ids=lambda given: str(getattr(given, "dtype", "")),
)
def test_every_partition_has_the_index_that_the_metadata_promises(index, dtype):
    ddf = dd.from_pandas(table(190).set_axis(index.rename("key")), 2, sort=False)
    with dask.config.set(scheduler="synchronous"):
        result = manifill.dask.resample(ddf, "fraud")
        parts = [result._meta, *dask.compute(*result.to_delayed())]
    assert {(part.index.name, str(part.index.dtype)) for part in parts} == {("key", dtype)}
    labels = pd.concat(parts).index
    assert labels[:250].tolist() == index.tolist()
    assert len(set(labels[250:]) - set(index)) == 130
