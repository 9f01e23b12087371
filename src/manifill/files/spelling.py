"""Decide how each column of a text file is spelt, and hold every later cell to it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from manifill.files.dates import Dates, looks_like_a_date
from manifill.files.numbers import Numbers
from manifill.files.sources import text_bytes
from manifill.tables import cells

_GAPS = pa.array([*cells.GAP_WORDS, "#div/0!", "#value!", "#num!"])
_CODE = r"^([-+]?0\d+|[-+]?\d{16,}|\+\d{7,})$"


def without_gaps(raw: pa.Array) -> pa.Array:
    """Trim cells, and make null those that say that a value is missing."""
    text = pc.utf8_trim_whitespace(raw)
    return pc.if_else(pc.is_in(pc.utf8_lower(text), _GAPS), None, text)


def _plain_floats(text: pa.Array) -> pa.Array | None:
    try:
        return text.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def _is_nearly_all(n_read: int, n_cells: int) -> bool:
    """Whether the cells that failed are strays, and not a sign of a text column."""
    return n_read >= 0.9 * n_cells or (n_cells - n_read <= 2 and n_read > n_cells / 2)


@dataclass
class Column:
    """One column. It is undecided until its first cell that is not a gap."""

    name: str
    role: str | None
    spelling: Numbers | Dates | None = None
    decided: bool = False
    is_whole: bool = True
    padded: bool = False
    note: str | None = None
    _either_way: dict[str, Numbers] = field(default_factory=dict)

    def decide(self, raw: pa.Array) -> str | None:
        """Choose a spelling. Returns the decimal mark, if these cells prove one."""
        present = raw if _plain_floats(raw) is not None else without_gaps(raw).drop_null()
        if not len(present):
            return None
        self.decided = True
        marks = text_bytes(present)
        if _plain_floats(present) is not None:
            if b"." not in marks:
                is_code = pc.any(pc.match_substring_regex(present, _CODE)).as_py()
                self.spelling = None if is_code and self.role != "numeric" else Numbers()
                return None
            if not _could_be_thousands(present):
                self.spelling = Numbers()
                return "."
        options = {mark: Numbers.guess(present, mark) for mark in ".,"}
        n_read = {m: len(present) - way.read(present).null_count for m, way in options.items()}
        best = max(n_read, key=n_read.__getitem__)
        copied = self.role in ("category", "carry")
        enough = (
            n_read[best] == len(present) if copied else _is_nearly_all(n_read[best], len(present))
        )
        if enough or self.role == "numeric" and not looks_like_a_date(present[0].as_py()):
            self.spelling = options[best]
            if n_read["."] != n_read[","]:
                return best
            if b"." in marks or b"," in marks:
                self._either_way = options
        elif not self._decide_dates(present) and not copied and n_read[best] > len(present) / 5:
            self.note = "mixes numbers and text, so it is copied, not drawn"
        return None

    def settle(self, raw: pa.Array, decimal: str | None, place: Callable[[int], str]) -> None:
        """Read cells such as 1,234 by the file's decimal mark."""
        if not self._either_way:
            return
        if decimal is None and b"," in text_bytes(raw):
            row = pc.index(pc.match_substring(raw, ","), True).as_py()
            raise ValueError(
                f"Column {self.name!r} has {raw[row].as_py()!r} on {place(row)}, where the comma "
                "could mark decimals or thousands. Pass --decimal ',' or --decimal '.'."
            )
        self.spelling, self._either_way = self._either_way[decimal or "."], {}

    def _decide_dates(self, present: pa.Array) -> bool:
        probes = [present[len(present) * i // 3].as_py() for i in range(3)]
        if sum(map(looks_like_a_date, probes)) < 2:
            return False
        ways = list(dict.fromkeys(way for probe in probes for way in Dates.candidates(probe)))
        by_pattern = {way.pattern: way for way in ways}
        read = {pattern: way.read(present) for pattern, way in by_pattern.items()}
        fewest = min((dates.null_count for dates in read.values()), default=len(present))
        best = [pattern for pattern, dates in read.items() if dates.null_count == fewest]
        is_stray = (
            [not looks_like_a_date(c) for c in present.filter(read[best[0]].is_null()).to_pylist()]
            if best
            else []
        )
        if any(not read[pattern].equals(read[best[0]]) for pattern in best):
            self.note = "has dates whose day and month could be either way round"
        else:
            shown = present.slice(0, 2000)
            exact = (
                way
                for way in ways
                if way.pattern in best
                and pc.all(pc.equal(way.write(read[way.pattern].slice(0, 2000)), shown)).as_py()
            )
            strays_only = all(is_stray) and _is_nearly_all(len(present) - fewest, len(present))
            self.spelling = (
                next(exact, None) if not fewest or (strays_only and not self.role) else None
            )
            if self.spelling is None:
                self.note = "has dates in more than one spelling, or an unusual one"
        if self.note:
            self.note += ", so it is carried as text"
            self.role = self.role or "carry"
        return True

    def typed(self, raw: pa.Array, place: Callable[[int], str]) -> pa.Array:
        """Parse cells, or raise for the first that the spelling does not cover."""
        if self.spelling is None:
            text = pc.utf8_trim_whitespace(raw)
            return (
                pc.if_else(pc.equal(text, ""), None, text) if self.decided else pa.nulls(len(raw))
            )
        is_plain = isinstance(self.spelling, Numbers) and self.spelling.is_plain
        values = _plain_floats(raw) if is_plain else None
        if values is None:
            text = without_gaps(raw)
            self.padded = self.padded or pc.utf8_trim_whitespace(raw) != raw
            values = _plain_floats(text) if is_plain else None
            values = self.spelling.read(text) if values is None else values
            if values.null_count > text.null_count:
                row = pc.index(pc.and_(values.is_null(), text.is_valid()), True).as_py()
                kind = "number" if isinstance(self.spelling, Numbers) else "date"
                raise ValueError(
                    f"Column {self.name!r} holds {kind}s, but {place(row)} has "
                    f"{raw[row].as_py()[:60]!r}. Correct it, or remove it if it is a row of units or "
                    "totals. To copy the column as text, pass it to --categorical or --carry."
                )
        if self.is_whole and isinstance(self.spelling, Numbers):
            numbers = cells.to_floats(values)
            self.is_whole = (
                self.spelling.decimal.encode() not in text_bytes(raw)
                and not (
                    (np.abs(numbers) >= cells.LARGEST_EXACT)
                    | (np.modf(numbers)[0] != 0) & (numbers == numbers)
                ).any()
            )
        return values


def _could_be_thousands(present: pa.Array) -> bool:
    return pc.all(
        pc.match_substring_regex(present, r"^[-+]?([1-9]\d{0,2}\.\d{3}|\d{1,3})$")
    ).as_py()
