"""Measurements that a table in memory holds as text, as when one blank cell spoils a column."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from manifill._frames import cells
from manifill._utils.types import Floats

# Whole numbers do not count, since ids are often written so.
_FRACTION = r"^\s*[-+]?([1-9][\d,]*|0)?[.,]\d+\s*$"


def holds_numbers(column: pa.Array) -> bool:
    levels = cells.factorize(column[:1000])[1]
    return cells.is_text(levels.type) and cells.mostly(levels, _FRACTION)


def parse(column: pa.Array) -> Floats:
    """Give NaN for what is no number. A comma before exactly three digits marks thousands.

    >>> parse(pa.array(["1,234.5", " 2,5", "", None, "-3"])).tolist()
    [1234.5, 2.5, nan, nan, -3.0]
    """
    codes, levels = cells.factorize(column)
    if cells.is_text(levels.type):
        text = pc.replace_substring_regex(pc.utf8_trim_whitespace(levels), r",(\d{3})\b", r"\1")
        text = pc.replace_substring(text, ",", ".")
        is_number = pc.match_substring_regex(text, r"^[-+]?\d*\.?\d+([eE][-+]?\d\d?)?$")
        levels = pc.if_else(is_number, text, None)
    return np.append(cells.to_floats(levels), np.nan)[codes]
