"""Save the example as spreadsheets and people do, and count what resampling makes of it."""

import csv
import gzip
import io
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import openpyxl
import pandas as pd
import runner
from typer.testing import CliRunner

from manifill.cli import app

EXAMPLE = Path(__file__).parent.parent / "examples" / "cells.csv"
Rows = list[list[str]]


def text(rows: Rows, separator: str = ",", newline: str = "\n", quote_all: bool = False) -> str:
    out, quoting = io.StringIO(), csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    csv.writer(out, delimiter=separator, lineterminator=newline, quoting=quoting).writerows(rows)
    return out.getvalue()


def workbook(*sheets: Rows, typed: bool = True) -> bytes:
    book, out = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append([float(c) if typed and c[:1].isdigit() else c for c in row])
    book.save(out)
    return out.getvalue()


def saved_forms(rows: Rows) -> Iterator[tuple[str, bytes]]:
    header, *body = rows
    commas = [[cell.replace(".", ",") for cell in row] for row in rows]
    for separator, newline, encoding, decimal in product(
        ",;\t|", ("\n", "\r\n", "\r"), ("utf-8", "utf-8-sig", "utf-16", "cp1252"), ".,"
    ):
        titled = [["Données"], *(commas if decimal == "," else rows)]
        yield (
            repr((separator, newline, encoding, decimal)),
            text(titled, separator, newline).encode(encoding),
        )

    def with_cell(cell: str, column: int = 3) -> Rows:
        return [header, *body[:8], [*body[8][:column], cell, *body[8][column + 1 :]], *body[9:]]

    blank = [""] * len(header)
    layouts = {
        "as it is": rows,
        "padded title": [["Cells", *blank[1:]], blank, *rows],
        "empty rows": [header, blank, *body[:50], [], *body[50:], blank, blank],
        "empty margins": [["", *row, "", ""] for row in rows],
        "padded cells": [[f" {cell} " for cell in row] for row in rows],
        "upper-case header": [[name.upper() for name in header], *body],
        "padded label": with_cell(body[8][-1] + " ", 30),
        "thousands": [header, *([f"{float(c):,}" for c in row[:-1]] + row[-1:] for row in body)],
        "label in another case": with_cell(body[8][-1].title(), 30),
        "missing label": with_cell("", 30),
        "stray cell": with_cell("n.d."),
        "stray decimal comma": with_cell("1203,5"),
        "units row": [header, [*["µm"] * 30, ""], *body],
        "totals row": [*rows, ["Total", *["9.5"] * 29, ""]],
        "footnote": [*rows, [], ["Source: Wisconsin"]],
        "repeated header": [*rows[:100], header, *rows[100:]],
        "extra cell": [*rows[:9], [*rows[9], "checked"], *rows[10:]],
        "duplicate header": [[header[1], *header[1:]], *body],
        "no header": body,
    }
    for name, layout in layouts.items():
        yield f"CSV, {name}", text(layout).encode()
        yield (
            f"xlsx, {name}",
            workbook(layout, typed=name not in ("thousands", "stray decimal comma")),
        )
    yield "all quoted", text(rows, quote_all=True).encode()
    yield "sep= line", b"sep=;\n" + text(commas, ";").encode()
    yield "no last newline", text(rows).rstrip().encode()
    yield "gzip", gzip.compress(text(rows).encode())
    yield "cut short", text(rows).encode()[:-100]
    yield "Parquet", pd.read_csv(EXAMPLE).to_parquet()
    yield "xlsx, numbers as text", workbook(rows, typed=False)
    yield "xlsx, two sheets", workbook(rows, rows)


def main() -> None:
    outcomes, expected = {}, None
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder) / "saved", Path(folder) / "out.parquet"
        rows = list(csv.reader(EXAMPLE.read_text().splitlines()))
        for name, content in [("clean", EXAMPLE.read_bytes()), *saved_forms(rows)]:
            source.write_bytes(content)
            options = ["resample", str(source), "-t", "diagnosis", "-o", str(output), "--force"]
            result = CliRunner().invoke(app, options)
            if result.exit_code == 0:
                found = pd.read_parquet(output).to_numpy().tolist()
                expected = expected or found
                outcomes[name] = "same result" if found == expected else "wrong"
            else:
                is_clear = result.stderr.startswith("Error: ")
                outcomes[name] = "clear message" if is_clear else "traceback"
            if outcomes[name] != "same result":
                print(f"{name}: {outcomes[name]}. {result.stderr.strip()}")
    counts = pd.Series(outcomes).drop("clean").value_counts()
    order = ["same result", "clear message", "wrong", "traceback"]
    runner.show(
        "Saved forms", counts.reindex(order, fill_value=0).rename_axis("outcome").to_frame()
    )


if __name__ == "__main__":
    main()
