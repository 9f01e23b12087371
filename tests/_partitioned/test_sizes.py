"""Long cells do not swell the rows that are gathered, nor those that are made at a time."""

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import manifill
from manifill._frames import as_table
from manifill._io.output import Output
from manifill._partitioned.sizes import fair_limit, row_bytes
from tests.support import blobs

GATHERED, MADE, LONG = 600_000, 200_000, 2000
LONG_ROWS = {
    "all": lambda table: table.index >= 0,
    "rare": lambda table: table["label"] == "yes",
    "others": lambda table: table["label"] == "no",
    "late": lambda table: table["a"] > 0,
}


@pytest.fixture
def fitted_on(monkeypatch):
    monkeypatch.setattr("manifill._partitioned.gather.GATHERED_BYTES", GATHERED)
    monkeypatch.setattr("manifill._partitioned.plan.PART_BYTES", MADE)
    monkeypatch.setattr("manifill._io.resample._WRITTEN_BYTES", MADE)
    monkeypatch.setattr("manifill._io.formats.base.BATCH_CELLS", 1)
    tables, fit = [], manifill.ManifoldSampler.fit
    monkeypatch.setattr(
        manifill.ManifoldSampler, "fit", lambda self, X, y: tables.append(X) or fit(self, X, y)
    )
    return tables


def with_notes(where):
    X, y = blobs(500, 2500, 2, shift=1)
    table = pd.DataFrame(X, columns=["a", "b"]).assign(label=np.where(y, "yes", "no"))
    table = table.sort_values("a", ignore_index=True)
    lengths = np.where(LONG_ROWS[where](table), LONG, 0)
    return table.assign(note=[f"{i} {'x' * n}" for i, n in enumerate(lengths)])


@pytest.mark.parametrize("where", LONG_ROWS)
def test_a_file(cli, fitted_on, monkeypatch, where):
    (table := with_notes(where)).to_parquet("in.parquet")
    made, write = [], Output.write

    def measured(self, rows, flags):
        made.append(rows.nbytes * flags["new"][0].as_py())
        write(self, rows, flags)

    monkeypatch.setattr(Output, "write", measured)
    cli.resample(None, "--flag-column", "new", source="in.parquet", target="label")
    result, (gathered,) = pd.read_csv("out.csv"), fitted_on
    assert result["label"].value_counts().tolist() == [2500, 2500]
    assert result["note"][:3000].tolist() == table["note"].tolist()
    assert 0.7 * GATHERED < gathered.nbytes < 1.3 * GATHERED
    assert 0 < max(made) < 1.5 * MADE
    # Rows are sampled whatever their length, and a class of short rows stays whole.
    others = gathered.to_pandas().query("label == 'no'")
    assert (others["a"] > 0).mean() == pytest.approx(0.5, abs=0.15)
    assert (len(gathered) - len(others) == 500) == (where == "others")


def test_dask(fitted_on):
    result = manifill.dask.resample(dd.from_pandas(with_notes("all"), 3), "label", random_state=0)
    new = dask.compute(*result.to_delayed()[3:], scheduler="sync")
    assert pd.concat(new)["label"].tolist() == ["yes"] * 2000
    assert fitted_on[0]["note"].str.len().sum() < 1.3 * GATHERED
    assert max(part["note"].str.len().sum() for part in new) < 1.5 * MADE


@given(st.lists(st.none() | st.lists(st.text(), max_size=3), min_size=2))
def test_nested_text_is_measured_row_by_row(rows):
    lists = pa.array(rows, pa.list_(pa.string()))
    pairs = [list(enumerate(texts or [])) for texts in rows]
    maps = pa.array(pairs, pa.map_(pa.int64(), pa.string()))
    table = pa.table({"lists": lists, "nested": pa.StructArray.from_arrays([maps], ["maps"])})
    expected = [16 + sum(2 * len(text.encode()) + 8 for text in texts or []) for texts in rows]
    assert row_bytes(as_table(table[1:])) == pytest.approx(expected[1:], abs=1)


@given(st.lists(st.integers(0, 1000), min_size=1), st.integers(1, 3000))
def test_a_fair_limit_spends_the_budget_or_meets_every_need(needs, budget):
    taken = np.minimum(needs, fair_limit(np.array(needs, float), budget))
    assert taken.sum() == pytest.approx(min(budget, sum(needs)))
