"""Dates in any form (typed, spelt as text, or packed as 20240131) as seconds."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from manifill._frames import cells
from manifill._utils.types import Floats, Mask

_DATE = r"^\s*(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d\s+\d\d?:\d\d))(\D|$)"
_PARTS = (
    r"^\s*(?P<first>\d+)[-/.](?P<second>\d+)(?:[-/.](?P<third>\d+))?"
    r"(?:\D+(?P<hour>\d+):(?P<minute>\d+)(?::(?P<seconds>\d+(?:\.\d+)?))?\s*(?P<half>[AaPp]?))?"
)


def packed_dates(values: Floats) -> Mask:
    """Find the columns of whole numbers that spell dates, as 20240131 and 202401 do."""
    found = np.zeros(values.shape[1], bool)
    least, greatest = np.fmin.reduce(values), np.fmax.reduce(values)
    for scale in (1, 100):
        likely = np.flatnonzero((least > 190_000 * scale) & (greatest < 210_000 * scale))
        months, days = values[:, likely] // scale % 100, values[:, likely] % 100
        found[likely] = ~((months < 1) | (months > 12) | (days < 1) | (days > 31)).any(axis=0)
    return found


def is_typed_date(dtype: pa.DataType) -> bool:
    return bool(pa.types.is_timestamp(dtype) or pa.types.is_date(dtype))


def holds_dates(column: pa.Array) -> bool:
    first = cells.factorize((column.drop_null() if column.null_count else column)[:1000])[1]
    if is_typed_date(first.type):
        return True
    if cells.is_text(first.type):
        return cells.mostly(first, _DATE)
    is_number = len(first) > 0 and cells.kind_of(first) <= cells.Kind.WHOLE
    return is_number and bool(packed_dates(cells.to_floats(first)[:, None])[0])


def is_day_first(column: pa.Array) -> bool:
    """Whether text such as 03/04/2024 starts with the day: it does unless a cell says otherwise."""
    levels = cells.factorize(column)[1]
    return not (cells.is_text(levels.type) and (_parts(levels)[1] > 12).any())


def seconds(column: pa.Array, day_first: bool) -> Floats:
    """Count from 1970, with NaN for what is no date. Other numbers stay as they are."""
    if is_typed_date(column.type):
        return cells.to_floats(column) * cells.seconds_per_unit(column.type)
    if isinstance(column.type, pa.BaseExtensionType):
        column = column.storage
    if cells.kind_of(column) <= cells.Kind.DECIMAL:
        values = cells.to_floats(column)
        if not packed_dates(values[:, None])[0]:
            return values
        values = np.where(values < 1e6, values * 100 + 1, values)
        return _midnights(values // 10_000, values // 100 % 100, values % 100)
    codes, levels = cells.factorize(column)
    found = _from_text(levels, day_first) if cells.is_text(levels.type) else np.nan
    if pa.types.is_dictionary(column.type) and not cells.is_text(levels.type):
        found = seconds(levels, day_first)
    return np.append(np.broadcast_to(found, len(levels)), np.nan)[codes]


def _parts(text: pa.Array) -> list[Floats]:
    """The three numbers of each date in the order written, and its time of day."""
    *fields, half = pc.extract_regex(text, _PARTS).flatten()
    *date, hour, minute, second = (
        cells.to_floats(pc.if_else(pc.equal(field, ""), None, field)) for field in fields
    )
    half = pc.utf8_lower(half).to_numpy(zero_copy_only=False)
    hour = np.select([half == "a", half == "p"], [hour % 12, hour % 12 + 12], hour)
    return [*date, np.nansum([3600 * hour, 60 * minute, second], axis=0)]


def _from_text(text: pa.Array, day_first: bool) -> Floats:
    first, second, third, time_of_day = _parts(text)
    year_last = [third, second, first] if day_first else [third, first, second]
    date = np.where(first > 31, [first, second, np.fmax(third, 1)], year_last)
    return _midnights(*date) + time_of_day


def _midnights(years: Floats, months: Floats, days: Floats) -> Floats:
    elapsed = np.nan_to_num((years - 1970) * 12 + months - 1).clip(-1e6, 1e6).astype(np.int64)
    starts = elapsed.astype("datetime64[M]").astype("datetime64[s]").astype(float)
    return np.where(np.isnan(years + months), np.nan, starts + 86_400 * (days - 1))
