"""Files as people save them give the clean file's rows, or a message that names the cause."""

import bz2
import csv
import datetime
import gzip
import re
from itertools import count
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from tests.support import as_csv, from_csv, patients, with_column

ROWS = patients()
TEXT = as_csv(ROWS)


def with_cell(row, column, cell, rows=ROWS):
    changed = [list(cells) for cells in rows]
    changed[row][rows[0].index(column)] = cell
    return changed


@pytest.mark.parametrize(
    "saved",
    [
        as_csv(ROWS, newline="\r\n"),
        as_csv(ROWS, newline="\r"),
        as_csv(ROWS, quoting=csv.QUOTE_ALL),
        TEXT.rstrip(),
        *(TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")),
        "\ufeff".encode("utf-16-be") + TEXT.encode("utf-16-be"),
        gzip.compress(TEXT.encode()),
        bz2.compress(TEXT.encode()),
        as_csv(ROWS, quoting=csv.QUOTE_ALL).replace('","', '", "'),
        "Patients, by class\n\n# exported today\n" + TEXT,
        "class,,,,,\n,,,,,\n" + TEXT,
        "sep=,\n" + TEXT,
        "\n\n" + TEXT.replace("\n", "\n\n") + ",,,,,\n  \n,,\n",
        TEXT.replace("\n", ",,\n"),
        as_csv([["", *row] for row in ROWS]),
        TEXT.replace(",", " , "),
        as_csv([ROWS[0], *([f"{cell} " for cell in row] for row in ROWS[1:])]),
    ],
    ids=count(),
)
def test_the_same_rows_as_from_the_clean_file(cli, saved):
    assert cli.rows(saved) == cli.rows(ROWS)


@pytest.mark.parametrize("separator", [";", "\t", "|"])
def test_the_separator_and_decimal_mark_come_back(cli, separator):
    def with_commas(rows):
        return with_column(rows, "weight", lambda cell: cell.replace(".", ","))

    expected = with_commas(cli.rows(ROWS))
    assert cli.rows(as_csv(with_commas(ROWS), separator), separator=separator) == expected


@pytest.mark.parametrize("gap", ["NA", "?", "null", "NaN", "n/a", "-"])
def test_gaps_in_any_spelling(cli, gap):
    def respelt(rows):
        return with_column(rows, "count", lambda cell: cell or gap)

    assert cli.rows(respelt(ROWS)) == respelt(cli.rows(ROWS))


@pytest.mark.parametrize(
    "spell",
    [
        lambda x: f"{x:,.2f}",
        lambda x: f"${x:,.2f}",
        lambda x: f"{x:,.2f}".translate(str.maketrans(",.", ".,")),
        lambda x: f"{x:,.2f} €".translate(str.maketrans(",.", " ,")),
        lambda x: f"{x:.2f}%",
    ],
)
def test_numbers_come_back_in_their_own_spelling(cli, spell):
    plain = with_column(ROWS, "weight", lambda cell: f"{float(cell) ** 3.4 + 0.01:.2f}")
    expected = with_column(cli.rows(plain), "weight", lambda cell: spell(float(cell)))
    assert cli.rows(with_column(plain, "weight", lambda cell: spell(float(cell)))) == expected


def test_a_comma_that_could_be_either_mark_needs_an_option(cli):
    rows = with_column(ROWS, "weight", lambda cell: f"{float(cell) * 100:,.0f}")
    assert re.search("'weight'.*line 2.*--decimal", cli.error(rows))
    new = cli.rows(rows, "--decimal", ".")[len(rows) :]
    assert all(re.fullmatch(r"\d,\d{3}", row[1]) for row in new)


@pytest.mark.parametrize(
    "spell",
    [
        lambda day: f"{day:%d/%m/%Y}",
        lambda day: f"{day.month}/{day.day}/{day.year}",
        lambda day: f"{day:%d.%m.%y}",
        lambda day: f"{day.day} {day:%b %Y}",
        lambda day: f"{day:%B %d, %Y}",
        lambda day: f"{day:%Y-%m-%d}T00:00:00.000Z",
    ],
)
def test_dates_come_back_in_their_own_spelling(cli, spell):
    def respelt(rows):
        return with_column(rows, "seen", lambda cell: spell(datetime.date.fromisoformat(cell)))

    clean = cli.rows(ROWS)
    assert {row[3] for row in clean} > {row[3] for row in ROWS}
    assert cli.rows(respelt(ROWS)) == respelt(clean)


def test_ambiguous_dates_are_carried_and_it_says_so(cli):
    rows = with_column(ROWS, "seen", lambda cell: f"{int(cell[-2:]) % 12 + 1:02}/{cell[5:7]}/2024")
    assert {row[3] for row in cli.rows(rows)} == {row[3] for row in rows}
    assert "'seen' has dates whose day and month could be either way round" in cli.said


def test_real_cells_are_written_back_as_typed(cli):
    rows = [[*row, str(10**18 + 7 * i), "ok"] for i, row in enumerate(ROWS)]
    rows[0][-2:] = "account", "remark"
    rows[1][0], rows[2][1], rows[3][-1], rows[4][-1] = "#07", "61.50", 'two\n"lines"', " =1+1 "
    written = cli.rows(rows, "--no-guide")
    assert written[: len(rows)] == rows
    for new in written[len(rows) :]:
        assert re.fullmatch(r"\d+\.\d\d", new[1])
        assert (new[0], new[-2]) in {(row[0], row[-2]) for row in rows}


def test_the_target_and_padded_labels_are_matched_and_it_says_so(cli):
    first_yes = [row[-1] for row in ROWS].index("yes")
    clean = cli.rows(ROWS)
    assert cli.rows(with_cell(first_yes, "class", "yes "), target="Class") == clean
    assert "'Class' is taken to be the column 'class'" in cli.said
    assert "Label 'yes ' is read as 'yes'" in cli.said


def test_labels_that_differ_in_case_stop_until_told(cli):
    rows = with_cell([row[-1] for row in ROWS].index("yes"), "class", "Yes")
    assert re.search("'Yes', 'yes'.*--label-case merge.*--label-case keep", cli.error(rows))
    assert cli.rows(rows, "--label-case", "merge") == cli.rows(ROWS)
    assert [row[-1] for row in cli.rows(rows, "--label-case", "keep")].count("Yes") == 60


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (with_cell(5, "weight", "12o.5"), "'weight' holds numbers, but line 6 has '12o.5'"),
        ("Title\n\n" + as_csv(with_cell(5, "count", "<5")), "'count'.*line 8 has '<5'"),
        (with_cell(5, "seen", "soon"), "'seen' holds dates, but line 6 has 'soon'"),
        (with_cell(5, "weight", "inf"), "'weight' holds infinity on line 6"),
        (with_cell(5, "class", ""), "'class' is missing in 1 row.*line 6"),
        ([ROWS[0], ["", "kg", "", "", "", "label"], *ROWS[1:]], "line 2 has 'kg'"),
        ([*ROWS, ["Total", "4400.1", "900", "", "", ""]], "line 74.*totals"),
        ([*ROWS, ["Total", "4400.1", "900", "", "", "72"]], "line 74.*totals"),
        ([*ROWS[:9], [*ROWS[9], "extra"], *ROWS[10:]], "Line 10 has 7 cell.*header has 6"),
        ([*ROWS, ["Source: the clinic"]], "Line 74 has 1 cell"),
        (with_cell(0, "count", "weight"), "Columns 2 and 3 are both headed 'weight'"),
        (TEXT.replace(",yes\n", ',"yes\n', 1), "opens a quote"),
        (with_cell(3, "town", "x" * (2**20 + 1)), "Line 4 has a cell over the limit"),
        (with_cell(0, "class", "clas"), "no column 'class'. Did you mean 'clas'"),
        (with_column(ROWS, "class", lambda cell: "no"), "only one class, 'no'"),
        (
            [*ROWS, ["Total (all)", "9", "9", "", "", "12"], ["Max", "9", "9", "", "", "no"]],
            "line 74",
        ),
        (
            TEXT.encode() + as_csv(ROWS[1:2]).encode("cp1252"),
            r"another encoding.*Z.xfcrich.*--encoding",
        ),
        (
            as_csv([["n", "class"], ["7.730", "a"], ["914", "b"]], ";"),
            "'7.730' on line 2.*--decimal",
        ),
        (ROWS[:1], "no rows"),
        ("", "empty"),
        (TEXT.encode("utf-16-le"), "--encoding utf-16-le"),
        (b"PK\x03\x04broken", "not a whole xlsx"),
        (pd.DataFrame({"class": [0, 1]}).to_parquet()[:-40], "[Pp]arquet"),
        (gzip.compress(TEXT.encode())[:-40], "[Tt]runcated"),
    ],
    ids=range(24),
)
def test_a_message_names_the_cause(cli, saved, message):
    assert re.search(message, cli.error(saved))


def test_a_stray_cell_far_into_a_long_file_is_found(cli):
    rows = [ROWS[0], *ROWS[1:] * 2000]
    assert "line 140,001 has 'n.d.'" in cli.error(with_cell(140_000, "weight", "n.d.", rows))


def test_roles_can_be_overridden(cli):
    rows = with_cell(5, "count", "many")
    written = cli.rows(rows, "--categorical", "count", "--carry", "weight,seen", "--numeric", "id")
    assert {tuple(row[1:]) for row in written} == {tuple(row[1:]) for row in rows}
    assert "numeric (1, drawn as numbers): 'id'" in cli.said
    assert "Did you mean 'weight'" in cli.error(ROWS, "--carry", "wieght", output="other.csv")


def test_another_encoding_can_be_named(cli):
    rows = with_column(ROWS, "town", lambda cell: "Москва")
    assert cli.rows(as_csv(rows).encode("koi8-r"), "--encoding", "koi8-r")[: len(rows)] == rows


@pytest.mark.parametrize("ending", ["csv.gz", "tsv", "parquet", "xlsx"])
def test_the_output_follows_its_extension_and_reads_back(cli, ending):
    cli.rows(ROWS)
    expected = pd.read_csv("out.csv", dtype={"id": str}, parse_dates=["seen"])
    assert cli.resample(ROWS, output=f"typed.{ending}").exit_code == 0
    assert cli.resample(None, source=f"typed.{ending}", output="back.parquet").exit_code == 0
    back = pd.read_parquet("back.parquet").astype({"seen": expected["seen"].dtype})
    pd.testing.assert_frame_equal(back, expected, check_dtype=False, check_exact=True)


def test_text_stays_text_and_digits_survive_in_xlsx(cli):
    rows = with_cell(1, "weight", "60.300000000000004", with_cell(0, "town", "=A1"))
    rows[1][4] = "=1+1"
    assert cli.resample(rows, output="out.xlsx").exit_code == 0
    sheet = openpyxl.load_workbook("out.xlsx").active
    cells = [(sheet[place].value, sheet[place].data_type) for place in ("E1", "E2", "A2", "B2")]
    assert cells == [("=A1", "s"), ("=1+1", "s"), ("000", "s"), (60.300000000000004, "n")]


def test_a_workbook_with_several_sheets_needs_one_named(cli):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Patients")
    for row in [["A title"], [], *ROWS]:
        sheet.append(row)
    book.save("in.xlsx")
    assert "several sheets: 'Sheet', 'Patients'" in cli.error(None, source="in.xlsx")
    assert cli.rows(None, "--sheet", "Patients", source="in.xlsx") == cli.rows(ROWS)


def test_standard_input_and_output(cli):
    cli.usual = ()
    result = cli("resample", "-", "--target", "class", "-o", "-", input=TEXT.encode())
    cli.rows(ROWS)
    assert result.stdout_bytes == Path("out.csv").read_bytes()
    assert "training only" in result.stderr


def test_labels_and_copied_cells_survive_a_typed_output(cli):
    rows = with_column(ROWS, "class", {"no": "none", "yes": "1"}.get)
    rows = with_column(rows, "town", {"Zürich": "1.1", "Besançon": "1.10", "São Paulo": "-"}.get)
    rows = with_column(rows, "seen", "{}T09:00:00+02:00".format)
    assert cli.resample(rows, "--categorical", "town", output="out.parquet").exit_code == 0
    written = pd.read_parquet("out.parquet")[["seen", "town", "class"]]
    assert written[:72].to_numpy().tolist() == [row[3:] for row in rows[1:]]


def test_scientific_notation_comes_back(cli):
    rows = with_column(ROWS, "weight", lambda cell: f"{float(cell) * 1e-12:.2E}")
    assert all(re.fullmatch(r"\d\.\d\dE-11", row[1]) for row in cli.rows(rows)[1:])


def test_periods_and_durations_are_readable_in_csv(cli):
    table = pd.DataFrame(ROWS[1:], columns=ROWS[0])
    table["month"] = pd.PeriodIndex(table["seen"], freq="M")
    table.assign(wait=pd.Timedelta(seconds=888)).to_parquet("in.parquet")
    assert cli.rows(None, source="in.parquet")[1][-2:] == [ROWS[1][3][:7], "0 days 00:14:48"]


def test_a_lone_group_mark_among_small_numbers_is_not_read_as_thousands(cli):
    assert "line 6 has '1,234'" in cli.error(with_cell(5, "weight", "1,234"))


def test_negative_numbers_keep_their_brackets(cli):
    def in_brackets(cell):
        return f"${float(cell) - 70:.2f}" if float(cell) >= 70 else f"(${70 - float(cell):.2f})"

    new = [row[1] for row in cli.rows(with_column(ROWS, "weight", in_brackets))[len(ROWS) :]]
    assert all(re.fullmatch(r"\$\d+\.\d\d|\(\$\d+\.\d\d\)", cell) for cell in new)
    assert any(cell.startswith("(") for cell in new)


def test_duplicates_stay_on_one_side_of_the_test_split(cli):
    rows = [ROWS[0], *([f"{i:03}", *row[1:]] for i, row in enumerate(ROWS[1:] * 2))]
    train = cli.rows(rows, "--test-output", "test.csv")
    test = from_csv(Path("test.csv").read_text("utf-8"))[1:]
    assert len(test) == len(rows) // 4
    assert not {tuple(row[1:]) for row in train} & {tuple(row[1:]) for row in test}


def test_an_open_quote_is_found_among_spaced_quotes(cli):
    lines = [", ".join(f'"{cell}"' for cell in row) for row in ROWS[:60]]
    lines += [", ".join(row) for row in ROWS[60:]]
    lines[65] = ', "'.join(lines[65].rsplit(", ", 1))
    assert "Line 66 opens a quote" in cli.error("\n".join(lines))


def test_a_feather_file_is_told_from_a_header_that_starts_like_one(cli):
    pd.DataFrame(ROWS[1:], columns=ROWS[0]).to_feather("in.csv")
    assert "Feather" in cli.error(None)
    assert cli.rows("ARROW_" + TEXT)[0][0] == "ARROW_id"
