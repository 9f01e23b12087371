"""Encodings, headers and the edges of blocks."""

import unicodedata
from pathlib import Path

import pandas as pd
import pytest

from manifill._io import Source, destinations, open_output, open_table
from manifill._io.formats import text_file
from tests.support import as_csv, from_csv, patients, with_column

ROWS = patients()
ASCII = with_column(ROWS, "town", lambda cell: cell[0])


def read(content, *expected, **how):
    """The header and the cells, as a reader that knows of no labels gives them."""
    Path("in.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    with open_table(Source(Path("in.csv"), expected, **how)) as table:
        batches = [raw.to_pydict() for _, raw in table.batches("Reading")]
    rows = [list(row) for batch in batches for row in zip(*batch.values(), strict=True)]
    return [table.reader.names, *rows]


@pytest.mark.parametrize("symbol", ["€", "°", "🙂"])
def test_utf8_with_only_a_lone_symbol_is_utf8(cli, symbol):
    rows = [["amount", "class", "unit"]]
    rows += [[row[1], row[-1], "$" if i % 5 else symbol] for i, row in enumerate(ROWS[1:])]
    assert cli.rows(rows)[: len(rows)] == rows
    assert "--encoding" not in cli.said


def test_the_summary_names_an_assumed_code_page(cli):
    rows = with_column(ASCII, "town", {"Z": "Plzeň", "B": "Łódź", "S": "Győr"}.get)
    saved = as_csv(rows).encode("cp1250")
    cli.rows(saved)
    assert "read as Windows-1252" in cli.said
    assert "--encoding" in cli.said
    assert cli.rows(saved, "--encoding", "cp1250")[: len(rows)] == rows
    assert "Windows-1252" not in cli.said


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_an_accent_may_first_come_late_in_a_long_file(cli, encoding):
    rows = [["note", "class"], *[["x" * 1000, "a"]] * 1100, ["café", "b"]]
    assert read(as_csv(rows).encode(encoding), "class") == rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_no_block_or_sample_is_cut_inside_a_character(cli, monkeypatch, encoding):
    monkeypatch.setattr(text_file, "_BLOCK_BYTES", 512)
    mark = "" if encoding == "utf-8" else "\ufeff"
    for shift in range(498, 506):
        rows = [["note", "class"], ["x" * shift + "🙂é€" * 9, "a"], *[["🙂é€" * 9, "no"]] * 40]
        assert read((mark + as_csv(rows)).encode(encoding), "class") == rows


def test_a_label_is_one_class_however_its_accent_is_stored(cli):
    rows = with_column(ROWS, "class", {"no": "sain", "yes": "décès"}.get)
    mixed = [list(row) for row in rows]
    for row in [row for row in mixed if row[-1] == "décès"][:4]:
        row[-1] = unicodedata.normalize("NFD", row[-1])
    assert cli.rows(mixed) == cli.rows(rows)


def test_a_group_is_one_however_its_accent_is_stored(cli):
    names = [unicodedata.normalize(["NFC", "NFD"][i % 2], f"José {i // 4}") for i in range(72)]
    rows = [[*row, name] for row, name in zip(ROWS, ["who", *names], strict=True)]
    train = cli.rows(rows, "--groups", "who", "--test-output", "test.csv")[1:]
    test = from_csv(Path("test.csv").read_text("utf-8"))[1:]
    assert not {row[-1].split()[1] for row in train} & {row[-1].split()[1] for row in test}


@pytest.mark.parametrize("target", ["no", "yes", "6", "class", ROWS[7][2]])
def test_a_file_without_a_header_stops_whatever_is_named(cli, target):
    assert "--no-header" in cli.error(ROWS[1:], target=target)


def test_a_first_row_with_a_label_that_comes_back_late_is_no_header(cli):
    common, rare = ([row for row in ROWS if row[-1] == label] for label in ("no", "yes"))
    assert "--no-header" in cli.error([rare[0], *common * 2, *rare[1:]], target="yes")


@pytest.mark.parametrize("separator", [",", ";", "|"])
def test_no_header_names_columns_by_position_and_writes_none(cli, separator):
    rows = with_column(ROWS, "weight", lambda cell: cell.replace(".", ".,"[separator != ","]))
    expected = cli.rows(as_csv(rows, separator), "--carry", "count", separator=separator)[1:]
    options = ["--no-header", "--carry", "3"]
    saved = as_csv(rows[1:], separator)
    assert cli.rows(saved, *options, target="6", separator=separator) == expected
    assert cli.resample(saved, *options, target="6", output="out.parquet").exit_code == 0
    assert pd.read_parquet("out.parquet").columns.tolist() == list("123456")


def test_no_header_never_takes_a_short_first_line_for_a_title(cli):
    assert "Line 1 has 1 cell(s)" in cli.error([["Patients"], *ROWS[1:]], "--no-header", target="6")


@pytest.mark.parametrize(
    "header", [["0", "1", "2", "3"], ["61", "62.5", "64", "class"], ["a", "b", "c", "1"]]
)
def test_a_header_may_hold_numbers_or_a_label(cli, header):
    rows = [header, *([row[1], row[1], row[1], str(int(row[-1] == "yes"))] for row in ROWS[1:])]
    assert read(as_csv(rows), header[-1]) == rows


@pytest.mark.parametrize("name", ["PAR1", "BZh9"])
def test_a_header_may_start_like_another_format(cli, name):
    rows = [[name, *ROWS[0][1:]], *ROWS[1:]]
    assert cli.rows(rows)[: len(rows)] == rows


def test_a_quoted_line_break_at_the_edge_of_a_block_is_kept(cli):
    rows = [["note", "x", "class"], *(["a" * 4000, str(i % 7), "ab"[i % 2]] for i in range(1046))]
    rows.append(["b" * (2**22 - len(as_csv(rows)) - 2) + "\r\nc", "1", "a"])
    rows.append(["d", "2", "b"])
    assert as_csv(rows)[2**22 - 1 : 2**22 + 1] == "\r\n"
    assert cli.rows(rows) == rows


def test_rows_are_neither_lost_nor_repeated_when_a_line_break_comes_late(cli):
    rows = [["note", "n"], *(["a" * 4000, str(i)] for i in range(1100)), ["b\r\nc", "1100"]]
    assert read(as_csv(rows).replace("7\n", "7\n,\n\n"), "n") == rows


def test_an_endless_line_is_refused(cli, monkeypatch):
    monkeypatch.setattr(text_file, "MAX_LINE_CHARACTERS", 1000)
    assert "Line 74 is over the limit" in cli.error(as_csv(ROWS) + "x" * 2000)


def test_a_table_without_labels_streams_back_with_new_columns(cli):
    rows = [row[:-1] for row in ROWS]
    Path("in.csv").write_text("Next week\n" + as_csv(rows, ";"), "utf-8")
    source, path = Source(Path("in.csv"), ["absent", "Weight"]), Path("out.csv")
    with (
        destinations([path], source.path, force=False) as (draft,),
        open_table(source) as table,
        open_output(table, path, draft) as output,
    ):
        for _, raw, values in table.parsed():
            output.write(raw, {"copy": values[table.match("Weight")]})
    written = from_csv(path.read_text("utf-8"), ";")
    assert [row[:-1] for row in written] == rows
    assert [float(row[-1]) for row in written[1:]] == [float(row[1]) for row in rows[1:]]
    assert read("weight\n61\n62\n", "weight") == [["weight"], ["61"], ["62"]]
