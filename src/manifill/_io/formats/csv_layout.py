"""Find a text table's encoding, separator and header from its first lines."""

import codecs
import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Self, TextIO

import pyarrow as pa
from charset_normalizer import from_bytes

from manifill._utils.limits import MAX_CELL_BYTES, check_columns
from manifill._utils.messages import unknown

BLANKS = " \t\N{NO-BREAK SPACE}\x1a"
_SEPARATORS = ",;\t|"
_HEAD_BYTES = 2**20
_HEAD_ROWS = 100
_SPACED_QUOTE = re.compile(' +"')
_UTF8_LETTER = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x80")

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_BYTES))


def plain(name: str) -> str:
    """Reduce a name to what a person would read, ignoring case, spacing and quotes."""
    return " ".join(name.replace('"', " ").split()).casefold()


def is_blank(cells: list[str]) -> bool:
    return not any(cell.strip(BLANKS) for cell in cells)


@dataclass(frozen=True)
class TextFile:
    path: Path
    compression: str | None
    encoding: str

    @classmethod
    def open(cls, path: Path, compression: str | None, encoding: str | None) -> Self:
        if encoding is None:
            with pa.input_stream(path, compression) as stream:
                head = stream.read(_HEAD_BYTES)
            if len(head) == _HEAD_BYTES:  # end on a whole character
                head = head[: head.rfind(b"\n") // 2 * 2].rstrip(bytes(range(128, 256))) or head
            guess = from_bytes(head, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
            if guess is None:
                raise ValueError("The file is not UTF-8, UTF-16 or Windows-1252. Pass --encoding.")
            encoding = guess.encoding
            if encoding == "cp1252" and (mixed := _UTF8_LETTER.search(head)):
                line = head.count(b"\n", 0, mixed.start()) + 1
                raise ValueError(
                    f"Line {line:,} is UTF-8 but other lines are not. Save the file in one "
                    "encoding, or pass --encoding."
                )
        return cls(path, compression, codecs.lookup(encoding).name)

    def stream(self) -> pa.NativeFile:
        return pa.input_stream(self.path, self.compression)

    def text(self) -> TextIO:
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        return io.TextIOWrapper(self.stream(), encoding, newline="")

    def without_leading_spaces(self, separator: str, copy: Path) -> Self:
        """Copy the file so that quotes open their cells, which is where Arrow looks for them."""
        has_breaks = False
        with copy.open("w", encoding="utf-8", newline="") as out:
            writer = csv.writer(out, delimiter=separator)
            for first, last, cells in self.records(separator, skipinitialspace=True):
                has_breaks |= last > first
                writer.writerow(cells)
        if has_breaks:  # the copy would hide an unclosed quote, and the lines that it swallowed
            deque(self.records(separator, skipinitialspace=True, strict=True), 0)
        return type(self)(copy, None, "utf-8")

    def records(self, separator: str, **dialect: Any) -> Iterator[tuple[int, int, list[str]]]:
        """Yield each record with its first and last line. Slow: for the head, and for errors."""
        with self.text() as text:
            reader, last = csv.reader(text, delimiter=separator, **dialect), 0
            try:
                for cells in reader:
                    yield last + 1, reader.line_num, cells
                    last = reader.line_num
            except csv.Error as error:
                if "field limit" in str(error):
                    raise ValueError(
                        f"Line {last + 1:,} has a cell over the limit of {MAX_CELL_BYTES:,} "
                        "bytes, or a quote that is never closed."
                    ) from error
                raise ValueError(
                    f'Line {last + 1:,} opens a quote (") that is not closed where its cell ends. '
                    "Close it, and double any quote inside a quoted cell."
                ) from error


@dataclass(frozen=True)
class Layout:
    """``header`` has a name for every cell of a row; ``used`` leaves out empty margins."""

    separator: str
    first_line: int
    last_line: int
    header: list[str]
    used: list[int]
    padded: bool
    row_bytes: int
    spaces_before_quotes: bool

    @classmethod
    def find(cls, file: TextFile, target: str) -> Self:
        """Take as header the first well-filled row that names ``target``."""
        heads: dict[str, Head] = {separator: [] for separator in _SEPARATORS}
        errors = []
        for separator, head in heads.items():
            try:
                _read_head(file, separator, head)
            except ValueError as error:
                errors.append(error)
        if errors and (len(errors) == len(_SEPARATORS) or isinstance(errors[0], UnicodeError)):
            raise errors[0]
        if not any(heads.values()):
            raise ValueError("The file is empty.")
        options = [
            (_agreement(head[place:]), len(head[place][2]), separator, place)
            for separator, head in heads.items()
            if (place := _header_place(head, target)) is not None
        ]
        if not options:
            raise _no_target(heads, target)
        *_, separator, place = max(options)
        (first, last, header), *rows = heads[separator][place:]
        check_columns(len(header))
        used = [
            j
            for j, name in enumerate(header)
            if name.strip() or sum(not is_blank(row[2][j : j + 1]) for row in rows) > len(rows) / 2
        ]
        names = [name.strip() for name in header]
        row_bytes = max((sum(map(len, cells)) + len(cells) for *_, cells in rows), default=1)
        spaced = any(_SPACED_QUOTE.match(c) for *_, row in heads[separator][place:] for c in row)
        return cls(separator, first, last, names, used, names != header, row_bytes, spaced)


Head = list[tuple[int, int, list[str]]]


def _read_head(file: TextFile, separator: str, head: Head) -> None:
    filled = (record for record in file.records(separator) if not is_blank(record[2]))
    size = 0
    for record in islice(filled, _HEAD_ROWS):
        head.append(record)
        if (size := size + sum(map(len, record[2]))) > _HEAD_BYTES and len(head) > 10:
            return


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _agreement(head: Head) -> int:
    """How many rows are as wide as the first."""
    return sum(len(cells) == len(head[0][2]) for *_, cells in head)


def _header_place(head: Head, target: str | None) -> int | None:
    if not head:
        return None
    usual = Counter(_filled(cells) for *_, cells in head).most_common(1)[0][0]
    for place, (*_, cells) in enumerate(head):
        names_target = target is None or plain(target) in map(plain, cells)
        if names_target and _filled(cells) > max(usual / 2, 1):
            return place
    return None


def _no_target(heads: dict[str, Head], target: str) -> ValueError:
    likely = [
        (-head[place][0], _agreement(head[place:]), len(head[place][2]), head[place][2])
        for head in heads.values()
        if (place := _header_place(head, None)) is not None
    ]
    if not likely:
        return ValueError(
            f"No line names the column {target!r} beside others. Columns must be separated by "
            "commas, semicolons, tabs or pipes."
        )
    header = max(likely, key=lambda option: (option[1] > 1, option[2] * option[1], option[0]))[-1]
    return unknown("column", target, [name.strip() for name in header])
