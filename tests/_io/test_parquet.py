"""Parquet comes back as it was stored, from one file or a folder."""

import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from manifill._io import Reading, Source, open_dataset, open_output
from tests.support import frame_with

X, Y = frame_with(30, 210)
FRAME = X.assign(**{"class": Y})
TABLE = pa.Table.from_pandas(FRAME, preserve_index=False)


def resampled(cli, source="in.parquet", options=()):
    result = cli.resample(None, "--force", *options, source=source, output="out.parquet")
    assert result.exit_code == 0, result.output
    return pq.read_table("out.parquet")


@pytest.mark.parametrize(
    "stamps",
    [
        pa.array([datetime.datetime(9999, 12, 31), datetime.datetime(2020, 5, 1), None] * 80),
        pa.array([datetime.datetime(9999, 12, 31)] * 240, pa.timestamp("us", "UTC")),
        pa.array(np.arange(240) * 10**15 + 1, pa.timestamp("ns")),
    ],
    ids=["year 9999", "in a zone", "nanoseconds"],
)
def test_int96_times_are_kept(cli, stamps):
    table = TABLE.append_column("until", stamps)
    pq.write_table(
        table, "in.parquet", use_deprecated_int96_timestamps=True, store_schema=bool(stamps.type.tz)
    )
    assert resampled(cli)["until"][:240].combine_chunks().equals(stamps)


def test_a_named_range_index_is_kept(cli):
    frame = FRAME.set_axis(pd.RangeIndex(1000, 1480, 2, name="case"))
    frame.to_parquet("in.parquet", row_group_size=100)
    pd.testing.assert_frame_equal(resampled(cli).to_pandas()[:240], frame)


@pytest.mark.parametrize("has_pandas_metadata", [True, False])
def test_integer_categories_are_never_interpolated(cli, has_pandas_metadata):
    frame = FRAME.assign(
        code=pd.Categorical(np.where(Y, np.arange(240) % 2 * 9, np.arange(240) % 10))
    )
    table = pa.table(frame)
    pq.write_table(table if has_pandas_metadata else table.replace_schema_metadata(), "in.parquet")
    new = resampled(cli, options=["--no-guide"])["code"][240:]
    assert set(new.to_pylist()) == {0, 9}
    assert (
        "category (1, copied from real rare rows): 'code'"
        in cli.resample(None, source="in.parquet").output
    )


@pytest.mark.parametrize("is_ordered", [False, True])
@pytest.mark.parametrize("n_levels", [3, 80])
def test_row_groups_may_have_different_dictionaries(cli, n_levels, is_ordered):
    shops = [f"shop {i // 80}-{i % n_levels}" for i in range(240)]
    parts = [
        pa.table(
            FRAME[i : i + 80].assign(shop=pd.Categorical(shops[i : i + 80], ordered=is_ordered))
        )
        for i in (0, 80, 160)
    ]
    with pq.ParquetWriter("in.parquet", parts[0].schema) as writer:
        for part in parts:
            writer.write(part)
    written = resampled(cli)["shop"]
    assert written[:240].to_pylist() == shops
    assert set(written.to_pylist()) == set(shops)
    assert written.type.ordered == is_ordered
    assert (written.type == pq.read_schema("in.parquet").field("shop").type) == (n_levels == 3)
    assert cli("inspect", "in.parquet", "-t", "class").exit_code == 0


def test_a_folder_gives_what_one_file_does(cli):
    table = TABLE.append_column("note", pa.array([None] * 20 + ["x", "y"] * 110))
    pq.write_table(table, "in.parquet")
    Path("parts").mkdir()
    for number in range(12):
        part = pa.Table.from_pylist(table[20 * number :][:20].to_pylist())
        pq.write_table(part, f"parts/part.{number}.parquet")
    for name in ("_SUCCESS", ".part.0.parquet.crc"):
        Path("parts", name).touch()
    assert resampled(cli, "parts").equals(resampled(cli))


def test_subfolders_may_hold_the_target(cli):
    FRAME.to_parquet("parts", partition_cols=["class"], index=False)
    written = resampled(cli, "parts").to_pandas()
    assert written["class"].value_counts().tolist() == [210, 210]
    expected = FRAME.sort_values("class", kind="stable", ignore_index=True)
    pd.testing.assert_frame_equal(written[:240], expected, check_dtype=False)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.parquet", FRAME.drop(columns="a").to_parquet(), "do not both have 'a'"),
        ("b.parquet", FRAME.astype({"a": str}).to_parquet(), "different types"),
        ("notes.txt", b"Exported on Monday", "notes.txt is not a whole Parquet file"),
        ("_delta_log", b"", "Delta table"),
    ],
    ids=range(4),
)
def test_a_folder_that_is_not_one_table_is_a_stop(cli, name, content, message):
    Path("parts").mkdir()
    FRAME.to_parquet("parts/a.parquet")
    assert "inside the input" in cli.error(None, source="parts", output="parts/out.parquet")
    Path("parts", name).write_bytes(content)
    assert message in cli.error(None, source="parts")


def test_a_column_may_hold_over_two_gigabytes_of_text(cli):
    table = TABLE.append_column("note", pa.array(["short"] * 240))
    pq.write_table(table, "in.parquet")
    assert resampled(cli).schema.equals(table.schema)
    n_rows, size, path = 2200, 10**6, Path("out.parquet")
    # Zeros that are only ever read take up no memory.
    buffers = np.arange(n_rows + 1) * size, np.zeros(n_rows * size, np.uint8)
    notes = pa.LargeStringArray.from_buffers(n_rows, *map(pa.py_buffer, buffers))
    with open_dataset(Reading(Source(Path("in.parquet")), "class")) as dataset:
        assert dataset.load()[0]["note"].type == notes.type
        rows = TABLE.to_batches()[0].take([0] * n_rows).append_column("note", notes)
        with open_output(dataset, path, path) as output:
            output.write(rows, {})
    assert pq.read_schema(path).equals(table.schema)
    written = pq.read_table(path, read_dictionary=["note"])["note"]
    assert len(written) == n_rows
    assert {cell for part in written.chunks for cell in part.dictionary.to_pylist()} == {
        "\0" * size
    }
