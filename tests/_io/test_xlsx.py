"""A workbook's cells keep their stored types, and its decoration does no harm."""

import datetime

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.chart import BarChart

from tests.support import blobs

X, Y = blobs(8, 24, 1)
NUMBERS = [round(5 + x, 3) for x in X[:, 0].tolist()]


def workbook(**columns):
    book = openpyxl.Workbook()
    columns = {"x": NUMBERS, **columns, "class": Y.tolist()}
    for row in [list(columns), *zip(*columns.values(), strict=True)]:
        book.active.append(row)
    return book


def resampled(cli, book, *options, output="out.xlsx"):
    book.save("in.xlsx")
    result = cli.resample(None, "--force", *options, source="in.xlsx", output=output)
    assert result.exit_code == 0, result.output
    if output.endswith(".parquet"):
        return pq.read_table(output).to_pydict()
    columns = openpyxl.load_workbook(output).active.iter_cols(values_only=True)
    return {name: list(cells) for name, *cells in columns}


def test_a_stored_number_is_not_read_by_the_decimal_mark_of_text(cli):
    commas = [f"{number:.2f}".replace(".", ",") for number in NUMBERS]
    mixed = [1.854, *commas[1:20], *NUMBERS[20:]]
    book = workbook(commas=commas, mixed=mixed)
    for options in ([], ["--decimal", ","]):
        table = resampled(cli, book, *options, output="out.parquet")
        assert table["x"][:32] == NUMBERS
        assert table["mixed"][:32] == [float(str(cell).replace(",", ".")) for cell in mixed]
        assert all(1.854 <= number < 10 for number in table["mixed"])
        assert set(table["mixed"][32:]) - set(table["mixed"][:32])
    assert resampled(cli, book)["mixed"][:32] == mixed


def test_text_that_could_be_thousands_stops_beside_large_stored_numbers(cli):
    workbook(mixed=["1,854", *(1000 * n + 0.5 for n in NUMBERS[1:])]).save("in.xlsx")
    assert "'1,854' on row 2" in cli.error(None, source="in.xlsx")


@pytest.mark.parametrize("output", ["out.xlsx", "out.parquet"])
def test_text_stays_text(cli, output):
    codes, prices = ["1.10", "1.1", "1.2", "2.20"] * 8, [f"{n:.2f}" for n in NUMBERS]
    table = resampled(cli, workbook(code=codes, price=prices), output=output)
    assert (table["code"][:32], table["price"][:32]) == (codes, prices)
    assert set(table["code"]) == set(codes)
    assert set(table["price"]) > set(prices)


def test_numbers_typed_as_text_are_text_in_xlsx_and_numbers_in_parquet(cli):
    texts = [f"${number}" for number in NUMBERS]
    assert resampled(cli, workbook(paid=texts))["paid"][:32] == texts
    assert resampled(cli, workbook(paid=texts), output="out.parquet")["paid"][:32] == NUMBERS


def test_each_cell_of_a_mixed_column_keeps_its_type(cli):
    columns = {
        "version": [1.1, "1.10", 1.2, "beta"] * 8,
        "amount": ["NA", "1.10", *NUMBERS[2:]],
        "flag": [True, False, "unsure", None] * 8,
        "opens": [datetime.time(8 + i % 3, 30) for i in range(32)],
        "at": [datetime.datetime(2024, 1, 1 + i % 9, i % 4, 0, 0, i % 2 * 5000) for i in range(32)],
    }
    table = resampled(cli, workbook(**columns))
    for name, cells in columns.items():
        assert list(map(repr, table[name][:32])) == list(map(repr, cells))


def test_a_formula_without_a_value_is_a_gap(cli):
    table = resampled(cli, workbook(ratio=['=IF(A2>0,"",1)', *NUMBERS[1:]]))
    assert table["ratio"][:32] == [None, *NUMBERS[1:]]


def test_merged_cells_each_hold_the_merged_value(cli):
    wards = ["east"] * 20 + ["west"] * 12
    book = workbook(ward=wards)
    book.active.move_range("A1:C33", rows=2, cols=1)
    book.active["B1"] = "A title"
    for cells in ("B1:D1", "C4:C23", "C24:C35"):
        book.active.merge_cells(cells)
    assert resampled(cli, book)["ward"][:32] == wards


def test_hidden_and_chart_sheets_are_skipped_unless_named(cli):
    book = workbook()
    hidden = book.copy_worksheet(book.active)
    hidden.title, hidden.sheet_state, hidden["A2"] = "Old", "hidden", 4.5
    book.create_chartsheet("Chart", 0).add_chart(BarChart())
    assert resampled(cli, book)["x"][:32] == NUMBERS
    assert resampled(cli, book, "--sheet", "Old")["x"][0] == 4.5


def test_a_formatted_cell_far_from_the_data_is_ignored(cli):
    book = workbook()
    book.active["XFD1048576"].number_format = "0.0"
    assert resampled(cli, book)["x"][:32] == NUMBERS


@pytest.mark.parametrize("far", ["XFD1048576", "XFD300"])
def test_a_value_far_from_the_data_is_a_stop(cli, far):
    book = workbook()
    book.active[far] = "x"
    book.save("in.xlsx")
    assert "far from the table" in cli.error(None, source="in.xlsx")


def test_a_place_is_the_sheets_row_number(cli):
    book = workbook(note=["two\nlines"] * 32)
    book.active["A9"] = "n.d."
    book.save("in.xlsx")
    assert "row 9 has 'n.d.'" in cli.error(None, source="in.xlsx")


@pytest.mark.parametrize(
    "column",
    [
        ["fine", "bell\a"],
        ["fine", "\uffff"],
        ["fine", "x" * 40_000],
        [datetime.date(2020, 1, 1), datetime.date(1850, 1, 1)],
        pa.array([20_000, 4_000_000], pa.date32()),
    ],
    ids=["control", "non-character", "long", "early", "late"],
)
def test_a_value_that_xlsx_cannot_hold_is_named_by_its_cell(cli, column):
    odd = pa.array(column).take([0] * 4 + [1] + [0] * 27)
    pq.write_table(pa.table({"x": NUMBERS, "odd": odd, "class": Y}), "in.parquet")
    assert "Cell B6, in column 'odd'" in cli.error(None, source="in.parquet", output="out.xlsx")


def test_text_that_looks_like_an_escape_survives(cli):
    pd.DataFrame({"a_x0020_b": NUMBERS, "class": Y}).to_parquet("in.parquet")
    assert cli.resample(None, source="in.parquet", output="out.xlsx").exit_code == 0
    assert cli.rows(None, source="out.xlsx")[0][0] == "a_x0020_b"


def test_a_sheet_without_a_header_is_written_without_one(cli):
    book = workbook()
    book.active.delete_rows(1)
    book.save("in.xlsx")
    assert "--no-header" in cli.error(None, source="in.xlsx", target="0")
    cli.resample(None, "--no-header", source="in.xlsx", output="out.xlsx", target="2")
    assert pd.read_excel("out.xlsx", header=None, engine="openpyxl")[0][:32].tolist() == NUMBERS
