"""Numbers as people write them: 1234.5, 1.234,5, $1,234.50, 12 %."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from manifill._typing import Floats
from manifill.tables import cells

_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_MINUS = "\N{MINUS SIGN}"
_SYMBOL = "[$€£¥₹%]"
_AFFIXES = re.compile(f"[-+({_MINUS}]?({_SYMBOL}[{_SPACES}]?)?.*?([{_SPACES}]?{_SYMBOL})?\\)?")
_GROUPERS = _SPACES + "'\N{RIGHT SINGLE QUOTATION MARK}"
_MOST_FIXED_DECIMALS = 12


@dataclass(frozen=True)
class Numbers:
    """One column's way of writing numbers. ``decimals`` is its fewest and most."""

    decimal: str = "."
    thousands: str = ""
    prefix: str = ""
    suffix: str = ""
    decimals: tuple[int, int] = (0, 99)

    @classmethod
    def guess(cls, present: pa.Array, decimal: str) -> Self:
        """Take the symbols and digit grouping from cells without gaps."""
        affixes = _AFFIXES.fullmatch(present[len(present) // 2].as_py())
        prefix, suffix = affixes.groups("") if affixes else ("", "")
        marks = ("," if decimal == "." else ".") + _GROUPERS
        grouped = pc.extract_regex(present, f"\\d(?P<mark>[{marks}])\\d{{3}}").drop_null()
        return cls(decimal, grouped[0]["mark"].as_py() if len(grouped) else "", prefix, suffix)

    @property
    def is_plain(self) -> bool:
        return self.decimal == "." and not (self.thousands or self.prefix or self.suffix)

    def read(self, text: pa.Array) -> pa.Array:
        """Parse trimmed cells. One that is not a number in this spelling becomes null."""
        point, group = re.escape(self.decimal), "\\." if self.thousands == "." else self.thousands
        whole = f"[1-9]\\d{{0,2}}({group}\\d{{2,3}})*{group}\\d{{3}}|\\d+" if group else "\\d+"
        body = f"(({whole})({point}\\d*)?|{point}\\d+)([eE][-+]?\\d+)?|(?i:inf(inity)?)"
        before, after = (f"({_literal(s)})?" if s else "" for s in (self.prefix, self.suffix))
        sign = f"[-+{_MINUS}]"
        pattern = (
            f"^(({sign}?{before}|{before}{sign})({body}){after}|\\({before}({body}){after}\\))$"
        )
        text = pc.if_else(pc.match_substring_regex(text, pattern), text, None)
        swaps = [(self.prefix, ""), (self.suffix, ""), (self.thousands, ""), (self.decimal, ".")]
        for old, new in [*swaps, (_MINUS, "-"), ("(", "-"), (")", "")]:
            if old and old != new:
                text = pc.replace_substring(text, old, new)
        return text.cast(pa.float64())

    def with_decimals_of(self, present: pa.Array) -> Self:
        if not len(present):
            return self
        digits = pc.utf8_rtrim(present, self.suffix + ")")
        point = pc.find_substring(digits, self.decimal).to_numpy()
        counts = np.where(point < 0, 0, pc.binary_length(digits).to_numpy() - point - 1)
        if pc.any(pc.match_substring(digits, "e", ignore_case=True)).as_py():
            return self
        return replace(self, decimals=(int(counts.min()), int(counts.max())))

    def write(self, column: pa.Array) -> pa.Array:
        values = cells.to_floats(column)
        gaps = np.isnan(values)
        text = self._digits(np.abs(np.where(gaps, 0, values)))
        if self.decimal != ".":
            text = pc.replace_substring(text, ".", self.decimal)
        if self.thousands:
            grouping = f"^(\\d+)(\\d{{3}})\\b", f"\\1{self.thousands}\\2"
            for _ in range(int(np.log10(np.abs(values[~gaps]).max(initial=1) + 1)) // 3):
                text = pc.replace_substring_regex(text, *grouping)
        if self.prefix or self.suffix or (values < 0).any():
            signs = pa.array([self.prefix, "-" + self.prefix]).take((values < 0).view(np.int8))
            text = pc.binary_join_element_wise(signs, text, self.suffix, "")
        return pc.if_else(gaps, None, text) if gaps.any() else text

    def _digits(self, sizes: Floats) -> pa.Array:
        fewest, most = self.decimals
        fits = most <= _MOST_FIXED_DECIMALS and sizes.max(initial=0) * 10.0**most < 2**53
        if not fits:
            return pa.array(sizes).cast(pa.string())
        text = pa.array(np.rint(sizes * 10.0**most).astype(np.int64)).cast(pa.string())
        if not most:
            return text
        text = pc.binary_replace_slice(pc.ascii_lpad(text, most + 1, "0"), -most, -most, ".")
        if fewest == most:
            return text
        spare = pc.ascii_rtrim(pc.utf8_slice_codeunits(text, fewest - most), "0")
        needed = pc.utf8_slice_codeunits(text, 0, fewest - most)
        return pc.ascii_rtrim(pc.binary_join_element_wise(needed, spare, ""), ".")


def _literal(text: str) -> str:
    return f"\\Q{text}\\E"
