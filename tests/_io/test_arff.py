"""ARFF and KEEL files give what the same rows give in CSV."""

import gzip
import io
import re

import pandas as pd
import pytest
from scipy.io import arff

from tests.support import patients

ROWS = [[row[1], row[2], row[4], row[5]] for row in patients()]
HEADER = """% Simulated patients
@RELATION patients

@ATTRIBUTE weight NUMERIC
@attribute\t'count'\tinteger
@attribute town {Zürich,Besançon,'São Paulo'}
@attribute class {no,yes}
@DATA
"""
KEEL = """@relation patients
@attribute weight real [30.0, 99.0]
@attribute count integer[0,40]
@attribute town{Zürich, Besançon, São Paulo}
@attribute class {no, yes}
@inputs weight, count, town
@outputs class
@data
"""
DENSE = HEADER + "".join(f"{w},{n or '?'},'{t}',{c}\n" for w, n, t, c in ROWS[1:])


def sparse(weight, count, town, label):
    rest = [f'2 "{town}"'] * (town != "Zürich") + ["3 yes"] * (label == "yes")
    return "{" + ", ".join([f"0 {weight}", f"1 {count or '?'}", *rest]) + "}\n"


@pytest.mark.parametrize(
    "saved",
    [
        DENSE,
        DENSE.replace(",no\n", ",no % checked\n%\n\n").replace("\n", "\r\n").encode("utf-16"),
        HEADER + DENSE.removeprefix(HEADER).replace(",", "\t"),
        gzip.compress(DENSE.encode()),
        HEADER + "".join(sparse(*row) for row in ROWS[1:]),
        KEEL + "".join(f"{w}, {n or '<null>'}, {t}, {c}\n" for w, n, t, c in ROWS[1:]),
    ],
    ids=["dense", "comments", "tabs", "gzip", "sparse", "KEEL"],
)
def test_the_same_rows_as_from_csv(cli, saved):
    assert cli.rows(saved, source="in.dat") == cli.rows(ROWS)


def test_the_values_are_those_that_scipy_reads(cli):
    text = DENSE.encode("ascii", "ignore").decode()
    expected = pd.DataFrame(arff.loadarff(io.StringIO(text))[0]).to_numpy()[:, :2].astype(float)
    assert cli.resample(text, source="in.arff", output="out.parquet").exit_code == 0
    written = pd.read_parquet("out.parquet")[:72][["weight", "count"]]
    assert written.equals(pd.DataFrame(expected, columns=written.columns))


def test_declared_types_are_honoured(cli):
    header = "@relation r\n@attribute x real\n@attribute grade {1,2,3,4,5}\n@attribute s string\n"
    header += "@attribute 'the note' string\n@attribute class {a,b}\n@data\n"
    rows = [f"{i / 7:.2f},{i % 5 + 1},{i % 3},'it\\'s 5%, \\n',{'ab'[i < 9]}\n" for i in range(40)]
    result = cli.resample(header + "".join(rows), source="in.arff", output="out.parquet")
    assert re.search(r"category \(.*'grade'", result.output)
    written = pd.read_parquet("out.parquet")
    assert set(written["the note"]) == {"it's 5%, \n"}
    assert set(written["s"]) == {"0", "1", "2"}


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (DENSE + "60,20,Zürich\n", "Line 81 has 3 cell"),
        (DENSE + "60,20,'Zürich,no\n", "Line 81 opens a quote"),
        (DENSE + "6o,20,Zürich,no\n", "line 81 has '6o'"),
        (DENSE + "60,20,Zürich,?\n", "'class' is missing.*line 81"),
        (DENSE + "{0 60, 4 no}\n", "Line 81 is not a sparse row"),
        (DENSE.replace("NUMERIC", "relational"), "Line 4.*relational"),
        (HEADER.replace("@DATA", ""), "no @data"),
        (HEADER, "no rows"),
    ],
    ids=range(8),
)
def test_a_message_names_the_cause(cli, saved, message):
    assert re.search(message, cli.error(saved, source="in.arff"))
