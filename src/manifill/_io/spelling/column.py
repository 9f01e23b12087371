"""Decide how each column of a text file is spelt, and hold every later cell to it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from manifill._frames import cells
from manifill._frames.cells import text_bytes
from manifill._io.formats.base import Typing
from manifill._io.spelling.dates import Dates, looks_like_a_date
from manifill._io.spelling.numbers import Numbers

Place = Callable[[int], str]

_GAPS = pa.array(cells.GAP_WORDS)
# A leading zero, more digits than a float holds, or a phone number.
_CODE = r"^([-+]?0\d[\d.]*|[-+]?\d{16,}|\+\d{7,})$"
_AS_TEXT = " To copy the column as text, pass it to --categorical or --carry."
_MAYBE_THOUSANDS = r"^[-+]?([1-9]\d{0,2}\.\d{3}|\d{1,3})$"
# Types in which a copied column can be stored without two different cells becoming one.
_LOSSLESS = {
    pa.int64(): r"^(0|-?[1-9]\d{0,14})$",
    pa.float64(): r"^-?(0|[1-9]\d{0,6})(\.(0|\d{0,7}[1-9]))?$",
    pa.bool_(): r"^(TRUE|FALSE|True|False|true|false)$",
}


def without_gaps(raw: pa.Array) -> pa.Array:
    """Trim cells, and make null those that say that a value is missing."""
    text = pc.utf8_trim_whitespace(raw)
    return pc.if_else(pc.is_in(pc.utf8_lower(text), _GAPS), None, text)


def _plain_floats(text: pa.Array) -> pa.Array | None:
    try:
        return text.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def _count(text: pa.Array, pattern: str) -> int:
    return int(pc.match_substring_regex(text, pattern).true_count)


@dataclass
class Column:
    """One column: text if it has no spelling, and undecided until a cell is not a gap."""

    name: str
    role: str | None
    spelling: Numbers | Dates | None = None
    new_spelling: Numbers | None = None
    expected: str = ""  # a date pattern or a decimal mark, for cells that fit several
    decided: bool = False
    is_whole: bool = True
    padded: bool = False
    note: str | None = None
    lossless: list[pa.DataType] = field(default_factory=lambda: list(_LOSSLESS))
    _either_way: dict[str, Numbers] = field(default_factory=dict)

    def decide(self, raw: pa.Array) -> str | None:
        """Choose a spelling. Returns the decimal mark, if these cells prove one."""
        if self.role in ("category", "carry"):
            self.decided = True
            return None
        present = raw if _plain_floats(raw) is not None else without_gaps(raw).drop_null()
        if not len(present):
            return None
        self.decided = True
        if sum(looks_like_a_date(present[len(present) * i // 3].as_py()) for i in range(3)) > 1:
            self._decide_dates(present)
            return None
        return self._decide_numbers(present)

    def _accepts(self, n_read: int, n_cells: int) -> bool:
        """Whether any cells that failed are strays to report, and not a sign of a text column."""
        if self.role == "numeric":
            return True
        return n_read >= 0.9 * n_cells or (n_cells - n_read <= 2 and n_read > n_cells / 2)

    def _decide_numbers(self, present: pa.Array) -> str | None:
        text = text_bytes(present)
        has_marks = b"." in text or b"," in text
        if self.role is None and b"," not in text and _count(present, _CODE):
            self.note = "has leading zeros or very long numbers, so it is copied as text"
            return None
        if _plain_floats(present) is not None and (
            not has_marks or _count(present, _MAYBE_THOUSANDS) < len(present)
        ):
            self.spelling = Numbers()
            return "." if has_marks else None
        options = {mark: Numbers.guess(present, mark) for mark in ".,"}
        n_read = {mark: len(present) - options[mark].read(present).null_count for mark in options}
        best = max(n_read, key=n_read.__getitem__)
        if not self._accepts(n_read[best], len(present)):
            if n_read[best] > len(present) / 5:
                self.note = "mixes numbers and text, so it is copied, not drawn"
            return None
        self.spelling = options[best]
        if n_read["."] != n_read[","]:
            return best
        self._either_way = options if has_marks else {}
        return None

    def settle(self, raw: pa.Array, decimal: str | None, separator: str, place: Place) -> None:
        """Read cells such as 1,234 by the file's decimal mark."""
        if not self._either_way:
            return
        decimal = decimal or (self.expected if self.expected in self._either_way else None)
        mark = "," if b"," in text_bytes(raw) else "."
        # Semicolons hint at decimal commas, so there 1.234 beside 987 may well be thousands.
        is_doubtful = mark == "," or (separator == ";" and _count(raw, r"^\s*-?\d+\s*$") > 0)
        if decimal is None and is_doubtful:
            row = pc.index(pc.match_substring(raw, mark), True).as_py()
            raise ValueError(
                f"Column {self.name!r} has {raw[row].as_py()!r} on {place(row)}, where {mark!r} "
                "could mark decimals or thousands. Pass --decimal ',' or --decimal '.'."
            )
        self.spelling, self._either_way = self._either_way[decimal or "."], {}

    def _decide_dates(self, present: pa.Array) -> None:
        dated = present.filter([looks_like_a_date(cell) for cell in present.to_pylist()])
        ways = Dates.spellings_of(dated.unique())
        ways = [way for way in ways if way.pattern[:2] == self.expected[:2]] or ways
        if not Dates.agree(ways, dated.unique()):
            self.note = "has dates whose day and month could be either way round"
        elif not ways or not self._accepts(len(dated), len(present)):
            self.note = "has dates in several spellings, or dates that do not exist"
        else:
            self.spelling = ways[0]
            return
        self.note += ", so it is copied as text"

    def typed(self, raw: pa.Array, place: Place) -> pa.Array:
        """Parse cells, or raise for the first that the spelling does not cover."""
        if not self.decided:
            return pa.nulls(len(raw))
        if self.spelling is None:
            text = pc.utf8_trim_whitespace(raw)
            text = pc.if_else(pc.equal(text, ""), None, text)
            n_cells = len(text) - text.null_count
            self.lossless = [t for t in self.lossless if _count(text, _LOSSLESS[t]) == n_cells]
            return text
        values = self._read(raw, place)
        if self.is_whole and isinstance(self.spelling, Numbers):
            numbers = np.nan_to_num(cells.to_floats(values))
            fits = (numbers == np.rint(numbers)) & (np.abs(numbers) < cells.LARGEST_EXACT)
            has_point = self.spelling.decimal.encode() in text_bytes(raw)
            self.is_whole = bool(fits.all()) and not has_point
        return values

    def learn_decimals(self, raw: pa.Array) -> None:
        if isinstance(self.spelling, Numbers):
            self.new_spelling = self.spelling.with_decimals_of(without_gaps(raw).drop_null())

    def for_output(self, raw: pa.Array, typing: Typing) -> pa.Array:
        """Give cells a type for a format that records one, unless that would lose anything."""
        if self.spelling is None and self.decided and self.lossless:
            return self.typed(raw, str).cast(self.lossless[0])
        if self.spelling is None or not self.spelling.loses_nothing:
            return pc.if_else(pc.equal(raw, ""), None, raw)
        values = self.typed(raw, str)
        if not isinstance(self.spelling, Numbers):
            return values
        values = pc.if_else(pc.is_nan(values), None, values)
        return values.cast(pa.int64()) if self.is_whole else values

    def _read(self, raw: pa.Array, place: Place) -> pa.Array:
        assert self.spelling is not None
        is_plain = isinstance(self.spelling, Numbers) and self.spelling.is_plain
        if not is_plain or (values := _plain_floats(raw)) is None:
            self.padded = self.padded or not pc.utf8_trim_whitespace(raw).equals(raw)
            text = without_gaps(raw)
            if not is_plain or (values := _plain_floats(text)) is None:
                values = self.spelling.read(text)
                self._check_strays(text, values, place)
        return values

    def _check_strays(self, text: pa.Array, values: pa.Array, place: Place) -> None:
        if values.null_count > text.null_count:
            row = pc.index(pc.and_(values.is_null(), text.is_valid()), True).as_py()
            kind = "numbers" if isinstance(self.spelling, Numbers) else "dates"
            raise ValueError(
                f"Column {self.name!r} holds {kind}, but {place(row)} has "
                f"{text[row].as_py()[:60]!r}. Correct it, or remove it if it is a row of units or "
                f"totals.{'' if self.role == 'numeric' else _AS_TEXT}"
            )
