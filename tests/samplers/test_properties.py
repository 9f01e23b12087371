"""What holds for every generated table, in memory and through a file."""

import copy
import tempfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse
from sklearn.base import clone

from tests.conftest import CommandLine
from tests.support import OVERSAMPLERS, as_csv, from_csv

pytestmark = pytest.mark.filterwarnings("ignore:Class .* distinct row")

YEARS = {
    "min_value": pd.Timestamp("1900").to_pydatetime(),
    "max_value": pd.Timestamp("2200").to_pydatetime(),
}
CELLS = {
    pa.float64(): st.floats(-1e150, 1e150),
    pa.float32(): st.floats(-(2.0**100), 2.0**100, width=32),
    pa.int64(): st.integers(-(2**63), 2**63 - 1),
    pa.int32(): st.integers(-50, 50),
    pa.uint8(): st.integers(0, 255),
    pa.bool_(): st.booleans(),
    pa.large_string(): st.text(max_size=4),
    pa.date32(): st.dates(),
    pa.timestamp("us", "Asia/Tokyo"): st.datetimes(**YEARS),
    pa.timestamp("ns"): st.integers(0, 2**62),
    pa.duration("ms"): st.integers(-(10**9), 10**9),
    pa.decimal128(9, 2): st.integers(-(10**9) + 1, 10**9 - 1).map(lambda n: Decimal(n).scaleb(-2)),
    pa.large_list(pa.int8()): st.lists(st.integers(0, 9), max_size=2),
}
CONTAINERS = {
    "pyarrow": lambda table: table,
    "polars": pl.from_arrow,
    "pandas": lambda table: table.to_pandas(integer_object_nulls=True),
    "pandas on Arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
}
samplers = st.sampled_from(list(OVERSAMPLERS.values())).map(clone)
labels = st.lists(st.integers(1, 12), min_size=2, max_size=3).flatmap(
    lambda sizes: st.permutations(np.repeat(range(len(sizes)), sizes).tolist())
)


@st.composite
def tables(draw):
    y, columns = draw(labels), {}
    for j, dtype in enumerate(draw(st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=4))):
        cell = CELLS[dtype] | st.none() if draw(st.booleans()) else CELLS[dtype]
        columns[f"c{j}"] = pa.array(draw(st.lists(cell, min_size=len(y), max_size=len(y))), dtype)
    return pa.table(columns), np.array(y)


def assert_new_rows_fit(result, table):
    assert result.schema.types == table.schema.types
    assert result[: len(table)].equals(table)
    for real, new in zip(table.columns, result[len(table) :].columns, strict=True):
        assert real.null_count or not new.null_count
        if real.type in (pa.large_string(), pa.bool_()) or pa.types.is_nested(real.type):
            assert all(cell in real.to_pylist() for cell in new.to_pylist())
        elif len(new := new.drop_null()):
            ordered = real.drop_null().sort()
            assert pc.all(pc.greater_equal(new, ordered[0])).as_py()
            assert pc.all(pc.less_equal(new, ordered[-1])).as_py()


@given(tables(), st.sampled_from(list(CONTAINERS.values())), samplers)
def test_any_frame(generated, contain, sampler):
    table, y = generated
    X = contain(table)
    untouched = copy.deepcopy(X)
    X_res, y_res = sampler.fit_resample(X, y)
    assert X.equals(untouched)
    assert X_res.equals(sampler.fit_resample(X, y)[0])
    assert set(np.bincount(y_res)) == {np.bincount(y).max()}
    if isinstance(X, pd.DataFrame):
        assert X_res.dtypes.equals(X.dtypes)
        X_res = pa.Table.from_pandas(X_res, table.schema, preserve_index=False)
    assert_new_rows_fit(pa.table(X_res).cast(table.schema), table)


@given(
    st.data(), labels, st.sampled_from(["f8", "f4", "f2", "i8", "u2", "?"]), samplers, st.booleans()
)
def test_any_array(data, y, dtype, sampler, is_sparse):
    finite = {"allow_nan": False, "allow_infinity": False}
    X = data.draw(arrays.arrays(dtype, (len(y), 3), elements=finite))
    X.flags.writeable = False
    is_sparse &= dtype != "f2"
    X_res, y_res = sampler.fit_resample(sparse.csr_array(X) if is_sparse else X, np.array(y))
    X_res = X_res.toarray() if is_sparse else X_res
    assert X_res.dtype == X.dtype
    assert set(np.bincount(y_res)) == {np.bincount(y).max()}
    np.testing.assert_array_equal(X_res[: len(y)], X)
    assert ((X_res >= X.min(axis=0)) & (X_res <= X.max(axis=0))).all()


@given(tables())
def test_any_parquet_file(generated):
    table = generated[0].append_column("class", pa.array(generated[1]))
    with tempfile.TemporaryDirectory() as folder:
        source, output = f"{folder}/in.parquet", f"{folder}/out.parquet"
        pq.write_table(table, source)
        assert CommandLine().resample(None, source=source, output=output).exit_code == 0
        assert_new_rows_fit(pq.read_table(output), pq.read_table(source))


@given(st.data(), labels, st.sampled_from(",;\t|"), st.integers(0, 4))
def test_any_text_file(data, y, separator, decimals):
    number = st.integers(-(10**6), 10**6).map(lambda n: f"{n / 10**decimals:.{decimals}f}")
    words = st.text(st.sampled_from("ab é,;|\t\"'\n#="), max_size=6).map(lambda text: f"x{text}")
    rows = [[data.draw(number | st.just("NA")), data.draw(words), f"k{label}"] for label in y]
    with tempfile.TemporaryDirectory() as folder:
        source, output = f"{folder}/in.csv", f"{folder}/out.csv"
        text = as_csv([["size", "text", "class"], *rows], separator)
        result = CommandLine().resample(text, "--decimal", ".", source=source, output=output)
        assert result.exit_code == 0, result.output
        _, *written = from_csv(Path(output).read_bytes().decode(), separator)
    assert written[: len(rows)] == rows
    assert len(written) == np.bincount(y).max() * len(set(y))
    sizes = [float(size) for size, *_ in rows if size != "NA"]
    for size, *copied in written[len(rows) :]:
        assert copied in [row[1:] for row in rows]
        assert size == "NA" or min(sizes) <= float(size) <= max(sizes)
        assert size == "NA" or len(size.partition(".")[2]) == decimals
