"""Tables come back in their own container and dtypes, with the real rows untouched."""

import datetime
import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from manifill import ManifoldSampler
from manifill.models import TableEncoder
from tests.support import blobs, frame_with, new_rows


def days(rng, n):
    return pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=n), unit="D")


def with_gaps(values, dtype):
    return pd.array([None if i % 7 == 0 else v for i, v in enumerate(values.tolist())], dtype)


def every_dtype():
    return frame_with(
        15,
        60,
        huge=lambda rng, n: 2**60 + rng.integers(10**6, size=n),
        nanoseconds=lambda rng, n: pd.to_datetime(17 * 10**17 + rng.integers(10**12, size=n)),
        money=lambda rng, n: [Decimal(int(c)).scaleb(-2) for c in rng.integers(9999, size=n)],
        text=lambda rng, n: rng.choice(["x", "y", None], n),
        ordered=lambda rng, n: pd.Categorical(
            rng.choice(["lo", "hi"], n), ["lo", "no", "hi"], True
        ),
        flag=lambda rng, n: rng.random(n) < 0.5,
        date=lambda rng, n: days(rng, n).date,
        zoned=lambda rng, n: days(rng, n).tz_localize("UTC").tz_convert("Europe/Paris"),
        duration=lambda rng, n: pd.to_timedelta(rng.integers(500, size=n), unit="min"),
        clock=lambda rng, n: [datetime.time(h, 30) for h in rng.integers(24, size=n)],
        nullable=lambda rng, n: with_gaps(rng.integers(50, size=n), "Int64"),
        arrow=lambda rng, n: with_gaps(rng.random(n), "float[pyarrow]"),
        single=lambda rng, n: rng.random(n, np.float32),
        small=lambda rng, n: rng.integers(17, size=n, dtype=np.uint8),
        empty=lambda rng, n: np.full(n, np.nan),
    )


def test_every_dtype_comes_back_as_given(sampler, to_frame):
    frame, y = every_dtype()
    X = to_frame(frame)
    X_res, y_res = sampler.fit_resample(X, y)
    kept = getattr(sampler, "sample_indices_", np.arange(len(y)))
    assert type(X_res) is type(X)
    assert len(X_res) == len(y_res) == 2 * y_res.sum()
    if isinstance(X, pd.DataFrame):
        pd.testing.assert_frame_equal(X_res.iloc[: len(kept)], X.iloc[kept], check_exact=True)
    else:
        assert X_res.schema == X.schema
        assert X_res[: len(kept)].equals(X[kept] if isinstance(X, pl.DataFrame) else X.take(kept))


def test_roles_follow_the_dtypes(to_frame):
    frame, y = every_dtype()
    roles = ManifoldSampler().fit(to_frame(frame), y).roles_
    assert {c for c in roles if roles[c] == "carry"} == {"huge"}
    assert {c for c in roles if roles[c] == "category"} == {
        "text",
        "ordered",
        "flag",
        "nanoseconds",
    }


def test_every_library_gets_the_same_numbers(to_frame):
    frame, y = frame_with(count=lambda rng, n: rng.poisson(9, n))
    sampler = ManifoldSampler(random_state=0)
    made = pa.table(new_rows(sampler, to_frame(frame), y)).to_pandas().to_numpy()
    np.testing.assert_array_equal(made, new_rows(sampler, frame.to_numpy(), y))


def test_dates_and_decimals_are_drawn_in_their_own_steps():
    frame, y = every_dtype()
    new = new_rows(ManifoldSampler(random_state=0), frame, y)
    for name in ("date", "zoned", "money", "duration"):
        assert new[name].between(frame[name].min(), frame[name].max()).all()
        assert not new[name].isin(frame[name][y == 1]).all()
    assert (new["zoned"].dt.tz_convert("UTC").dt.hour == 0).all()
    assert {value.as_tuple().exponent for value in new["money"]} == {-2}


def test_lists_keep_each_cell_and_its_type(oversampler):
    X, y = blobs()
    rows = [[2**60 + i, x[0], int(9 * x[1]), "ab"[i % 2]] for i, x in enumerate(X.tolist())]
    X_res, y_res = oversampler.fit_resample(rows, y.tolist())
    assert X_res[: len(y)] == rows
    assert y_res == [*y.tolist(), *[1] * 160]
    assert {tuple(map(type, row)) for row in X_res} == {(int, float, int, str)}


@pytest.mark.parametrize(
    "wrap",
    [
        lambda y: pd.Series(y, name="kind", dtype="category"),
        lambda y: pl.Series("kind", y),
        lambda y: pa.chunked_array([y]),
        np.array,
    ],
)
def test_labels_keep_their_container(wrap):
    X, y = blobs()
    given = wrap(["sick" if label else "well" for label in y])
    _, y_res = ManifoldSampler().fit_resample(X, given)
    assert type(y_res) is type(given)
    assert getattr(y_res, "name", None) == getattr(given, "name", None)
    assert np.asarray(y_res).tolist() == [*np.asarray(given), *["sick"] * 160]


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(np.arange(400)[::-1] * 3, name="case"),
        pd.Index([f"new-{i}" for i in range(400)]),
        pd.date_range("2024-01-01", periods=400, tz="UTC"),
        pd.MultiIndex.from_product([range(200), ["left", "right"]]),
        pd.Index(np.arange(400) // 2 / 3),
    ],
)
def test_index_labels_are_kept_and_new_ones_collide_with_none(index):
    frame, y = frame_with()
    X, y = frame.set_axis(index), pd.Series(y, index)
    sampler = ManifoldSampler(random_state=0)
    X_res, y_res = sampler.fit_resample(X, y)
    assert X_res.index[:400].equals(index)
    assert X_res.index.equals(y_res.index)
    for fresh in (X_res.index[400:], sampler.sample(50)[0].index):
        assert fresh.is_unique
        assert not fresh.isin(index).any()


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix])
def test_sparse_rows_stay_about_as_sparse(oversampler, kind):
    X, y = kind(sparse.random(150, 200, density=0.05, random_state=0)), blobs(20, 130)[1]
    X_res, _ = oversampler.fit_resample(X, y)
    assert type(X_res) is kind
    real, new = np.split(X_res.toarray(), [150])
    np.testing.assert_array_equal(real, X.toarray())
    assert (new != 0).mean() == pytest.approx((real[y == 1] != 0).mean(), rel=0.2)


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_sparse_table_is_never_dense_as_a_whole():
    X = sparse.random_array((10_000, 500_000), density=4e-5, rng=0, format="csr")
    y = blobs(50, 9950)[1]
    assert peak_bytes(lambda: ManifoldSampler().fit_resample(X, y)) < 100e6  # dense is 40 GB


def test_memory_does_not_grow_with_the_number_of_levels():
    def peak(n_levels):
        X, y = frame_with(900, 8100, town=lambda rng, n: rng.integers(n_levels, size=n).astype(str))
        sampler = ManifoldSampler(random_state=0, n_jobs=1)  # threads would make the peak vary
        used = peak_bytes(lambda: sampler.fit_resample(X, y))
        assert sampler.roles_["town"] == "category"
        return used

    ManifoldSampler().fit(*frame_with())  # so that no import is counted
    assert peak(2000) < 1.3 * peak(30)


def test_polars_names_that_polars_reads_in_its_own_way():
    X, y = blobs(n_columns=3)
    frame = pl.DataFrame(X).rename({"column_0": "", "column_1": "^a$", "column_2": "*"})
    X_res, y_res = ManifoldSampler().fit_resample(frame, pl.Series(y))
    assert (X_res.columns, y_res.name, len(X_res)) == (frame.columns, "", 360)


def test_polars_gaps_are_spelt_as_their_seeds_are():
    X, y = blobs(n_columns=4)
    X[::3, 1:] = np.nan
    frame = pl.DataFrame(X, ["full", "nan", "null", "both"]).with_columns(
        pl.col("null").fill_nan(None), both=pl.when(pl.row_index() % 6 > 0).then("both")
    )
    sampler = ManifoldSampler(random_state=0)
    made = sampler.fit_resample(frame, y)[0][len(y) :]
    seeds = frame[sampler.parents_[:, 0]]
    assert made["both"].has_nulls()
    assert made["both"].is_nan().any()
    assert made.select(pl.all().is_nan()).equals(seeds.select(pl.all().is_nan()))


def test_binned_columns_and_labels():
    X, _ = frame_with()
    X["band"], y = pd.qcut(X["b"], 4), pd.cut(X["a"], [-9, 1.5, 9])
    X_res, y_res = ManifoldSampler().fit_resample(X, y)
    assert (X_res["band"].dtype, y_res.dtype) == (X["band"].dtype, y.dtype)
    assert y_res.value_counts().nunique() == 1


@pytest.mark.parametrize(
    "dtype", [pa.binary_view(), pa.string_view(), pa.dictionary(pa.int8(), pa.string_view())]
)
def test_arrow_views_keep_their_type(dtype):
    X, y = blobs(n_columns=1)
    words = pa.array(["p", "q", "r", "s"] * 50, getattr(dtype, "value_type", dtype))
    if pa.types.is_dictionary(dtype):
        words = pa.DictionaryArray.from_arrays(pa.array([0, 1, 2, 3] * 50, pa.int8()), words[:4])
    table = pa.table({"x": X[:, 0], "word": words})
    result = ManifoldSampler(random_state=0).fit_resample(table, y)[0]
    assert result.schema == table.schema
    assert set(result["word"].to_pylist()) == set(words.to_pylist())


def test_columns_that_cannot_be_gathered_are_named():
    X, y = blobs(n_columns=1)
    runs = pa.table({"odd": pa.RunEndEncodedArray.from_arrays([len(y)], [1.0])})
    for table in (runs, pd.DataFrame({"odd": X[:, 0].astype(">f8")})):
        with pytest.raises(ValueError, match="Column 'odd'"):
            ManifoldSampler().fit_resample(table, y)


@pytest.mark.parametrize("mark", ".,")
def test_numbers_held_as_text_are_copied_and_still_predict(mark):
    X, y = blobs(n_columns=1)
    text = pd.DataFrame({"charge": [f"{x:.5f}".replace(".", mark) for x in X[1:, 0]] + [" "]})
    X_res, _ = ManifoldSampler().fit_resample(text, y)
    assert X_res["charge"].isin(text["charge"]).all()
    encoded = TableEncoder().set_output(transform="pandas").fit_transform(text, y)
    assert np.corrcoef(encoded["charge"][:-1], X[1:, 0])[0, 1] > 0.9999
    assert encoded["charge_missing"].tolist() == [0] * (len(y) - 1) + [1]


def test_bounds_that_a_copied_column_cannot_keep_are_refused():
    X, y = blobs()
    X[:, 0] = np.where(X[:, 0] > 0, 10, 0)
    with pytest.raises(ValueError, match="Column 0 is copied"):
        ManifoldSampler(bounds={0: (0, 5)}).fit_resample(X, y)
