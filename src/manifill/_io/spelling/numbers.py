"""Numbers as people write them: 1234.5, 1.234,5, $1,234.50, 12 %."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from manifill._frames import cells
from manifill._utils.types import Indices, Mask

_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_MINUS = "\N{MINUS SIGN}"
_SYMBOL = "[$€£¥₹%]"
_AFFIXES = re.compile(f"[-+({_MINUS}]?({_SYMBOL}[{_SPACES}]?)?.*?([{_SPACES}]?{_SYMBOL})?\\)?")
_GROUPERS = _SPACES + "'\N{RIGHT SINGLE QUOTATION MARK}"
_MOST_FIXED_DECIMALS = 12


@dataclass(frozen=True)
class Numbers:
    """One column's way of writing numbers.

    ``decimals`` is its fewest and most, and ``scientific`` is a format such as ``%.2E``.
    A ``minus`` of "(" puts a negative number in brackets.
    """

    decimal: str = "."
    thousands: str = ""
    prefix: str = ""
    suffix: str = ""
    decimals: tuple[int, int] = (0, 99)
    scientific: str = ""
    minus: str = "-"
    loses_nothing = True

    @classmethod
    def guess(cls, present: pa.Array, decimal: str) -> Self:
        """Take the symbols and digit grouping from cells without gaps."""
        affixes = _AFFIXES.fullmatch(present[len(present) // 2].as_py())
        prefix, suffix = affixes.groups("") if affixes else ("", "")
        marks = ("," if decimal == "." else ".") + _GROUPERS
        grouped = pc.extract_regex(present, f"\\d(?P<mark>[{marks}])\\d{{3}}").drop_null()
        # Where no other number reaches 100, a lone 1,234 may be a slip for 1.234.
        if not len(grouped) or (
            len(grouped) <= min(2, len(present) / 10)
            and not pc.match_substring_regex(present, r"^\D*\d{3}").true_count
        ):
            return cls(decimal, "", prefix, suffix)
        return cls(decimal, grouped[0]["mark"].as_py(), prefix, suffix)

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
        exponent = pc.find_substring(digits, "e", ignore_case=True).to_numpy()
        if (exponent >= 0).all() and (
            point == pc.starts_with(digits, "-").to_numpy(False) + 1
        ).all():
            letter = digits[0].as_py()[exponent[0]]
            return replace(self, scientific=f"%.{(exponent - point).max() - 1}{letter}")
        if (exponent >= 0).any():
            return self
        minus = next((s for s in ("(", _MINUS) if pc.starts_with(present, s).true_count), "-")
        return replace(self, decimals=(int(counts.min()), int(counts.max())), minus=minus)

    def write(self, column: pa.Array) -> pa.Array:
        values = cells.to_floats(column)
        gaps = np.isnan(values)
        most = self.decimals[1]
        scaled = np.abs(np.where(gaps, 0, values))
        if most <= _MOST_FIXED_DECIMALS and scaled.max(initial=0) < 2**53 / 10**most:
            text = self._fixed(np.rint(scaled * 10.0**most).astype(np.int64), values < 0)
        else:
            spelt = np.char.mod(self.scientific, values) if self.scientific else values
            text = pc.replace_substring(pa.array(spelt).cast(pa.string()), ".", self.decimal)
            text = pc.binary_join_element_wise(self.prefix, text, self.suffix, "")
        return pc.if_else(gaps, None, text) if gaps.any() else text

    def _fixed(self, units: Indices, is_negative: Mask) -> pa.Array:
        """Spell all cells at once, from the right, a byte at a time, and keep the bytes in use."""
        fewest, most = self.decimals
        places: list[tuple[Any, Any]] = []

        def add(text: str, shown: Any) -> None:
            places.extend((byte, shown) for byte in reversed(text.encode()))

        is_negative = is_negative & (units > 0)
        add(")" * (self.minus == "("), is_negative)
        add(self.suffix, True)
        shown: Any = False
        for place in range(max(len(str(units.max(initial=0))), most + 1)):
            if place == most:
                add(self.decimal, shown)
            rest = units // 10
            digits = (units - 10 * rest).astype(np.uint8)
            if place < most:
                shown = shown | (digits > 0) | (place >= most - fewest)
            else:
                shown = (units > 0) | (place == most)
            if place > most and (place - most) % 3 == 0:
                add(self.thousands, shown)
            places.append((digits + ord("0"), shown))
            units = rest
        add(self.prefix, True)
        add(self.minus, is_negative)

        table, in_use = (np.empty((len(units), len(places)), kind) for kind in (np.uint8, bool))
        ends = np.zeros(len(units) + 1, np.int32)
        for j, (byte, shown) in enumerate(reversed(places)):
            table[:, j], in_use[:, j] = byte, shown
            ends[1:] += shown
        buffers = ends.cumsum(dtype=np.int32), table.ravel().compress(in_use.ravel())
        return pa.StringArray.from_buffers(len(units), *map(pa.py_buffer, buffers))


def _literal(text: str) -> str:
    return f"\\Q{text}\\E"
