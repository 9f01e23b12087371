"""Dates and times as people write them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import product
from typing import Self

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from manifill._frames.cells import whole

_LOOKS_LIKE_A_DATE = re.compile(
    r"(\d{1,4}([-/.])\d\d?\2\d{1,4}|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}|[A-Za-z]{3,9} \d\d?,? \d{4})"
    r"(?P<clock>[ T]\d\d?:\d\d(:\d\d(?P<fraction>\.\d+)?)?( ?[AP]M)?(?P<zone>Z|[-+]\d\d:?\d\d)?)?"
)
_DAYS = [
    mark.join(order).replace("Y", year)
    for year in "Yy"
    for order in (("%d", "%m", "%Y"), ("%m", "%d", "%Y"))
    for mark in "/.-"
]
_DAYS += ["%y-%m-%d", *(f"%Y{mark}%m{mark}%d" for mark in "-/.")]
_DAYS += [
    day.replace("b", month)
    for month in "bB"
    for day in ("%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%d %b %y", "%b %d, %Y", "%b %d %Y")
]
_CLOCKS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p")
# What to remove from strftime's output: nothing, a date's leading zeros, the hour's, or both.
_UNPADDINGS = ("", r"(^|[-/. ])0(\d[-/., ])", r"( )0(\d:)", r"(^|[-/. ])0(\d[-/.,: ])")


def looks_like_a_date(cell: str) -> bool:
    return _LOOKS_LIKE_A_DATE.fullmatch(cell) is not None


@dataclass(frozen=True)
class Dates:
    pattern: str
    unpadding: str = ""
    fraction_digits: int = 6
    upper: bool = False

    @classmethod
    def spellings_of(cls, cells: pa.Array) -> list[Self]:
        """List the spellings that read every cell, and write the first ones back as they were."""
        first = cells.slice(0, 2000)
        return [
            way
            for way in cls._candidates(cells[0].as_py())
            if way.write(way.read(first)).equals(first) and not way.read(cells).null_count
        ]

    @staticmethod
    def agree(ways: "Sequence[Dates]", cells: pa.Array) -> bool:
        return all(way.read(cells).equals(ways[0].read(cells)) for way in ways)

    @classmethod
    def _candidates(cls, cell: str) -> list[Self]:
        shape = _LOOKS_LIKE_A_DATE.fullmatch(cell)
        if shape is None:
            return []
        clocks = [""]
        if shape["clock"]:
            clocks = [shape["clock"][0] + clock + (shape["zone"] or "") for clock in _CLOCKS]
        found = []
        for pattern in map("".join, product(_DAYS, clocks)):
            try:
                datetime.strptime(cell, pattern)
            except ValueError:
                continue
            digits = len(shape["fraction"] or ".000000") - 1
            found += [cls(pattern, unpadding, digits, cell.isupper()) for unpadding in _UNPADDINGS]
        return found

    @property
    def has_clock(self) -> bool:
        return "%M" in self.pattern

    @property
    def loses_nothing(self) -> bool:
        """Whether values say all that the cells do, with no zone and no guessed century."""
        return re.search(r"%y|Z$|\d$", self.pattern) is None

    def read(self, text: pa.Array) -> pa.Array:
        """Parse trimmed cells. One that is not a date in this spelling becomes null."""
        times = pd.to_datetime(text.to_pandas(), format=self.pattern, errors="coerce")
        stamps = pa.array(times.to_numpy("datetime64[us]"), from_pandas=True)
        return stamps if self.has_clock else stamps.cast(pa.date32())

    def write(self, column: pa.Array) -> pa.Array:
        times = pd.Series(column.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False))
        text = whole(pa.array(times.dt.strftime(self.pattern), from_pandas=True)).cast(pa.string())
        if self.fraction_digits < 6:
            text = pc.replace_substring_regex(
                text, f"(:\\d\\d\\.\\d{{{self.fraction_digits}}})\\d+", r"\1"
            )
        for _ in range(2 if self.unpadding else 0):  # matches overlap in "01/02/"
            text = pc.replace_substring_regex(text, self.unpadding, r"\1\2")
        return pc.ascii_upper(text) if self.upper else text
