"""One column of any type, held as an Arrow array, to floats or codes and back."""

from enum import IntEnum
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from manifill._utils.types import Floats, Indices

# Words that are a gap even among labels, where "none" and "-" are often classes.
MISSING_WORDS = ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "?", "\\n"]
GAP_WORDS = [*MISSING_WORDS, "n.a.", "#na", "nat", "none", "nil", "missing", "-", "--", "."]
GAP_WORDS += ["\N{EN DASH}", "\N{EM DASH}", "#div/0!", "#value!", "#num!"]
LARGEST_EXACT = 2.0**53


class Kind(IntEnum):
    """What a column holds. The kinds up to ``DECIMAL`` can be drawn as floats."""

    FLOAT = 0
    WHOLE = 1
    TIME = 2
    DECIMAL = 3
    CATEGORY = 4
    TEXT = 5
    OTHER = 6


def from_values(values: Any) -> pa.Array:
    """Convert a series or 1-D array. Objects that share no type are read as their text."""
    try:
        return whole(pa.array(values, from_pandas=True))
    except (pa.ArrowException, OverflowError, TypeError):
        present = [None if _is_gap(value) else value for value in values]
    try:
        return pa.array(present)
    except (pa.ArrowException, OverflowError, TypeError):
        return pa.array([None if value is None else str(value) for value in present], pa.string())


def _is_gap(value: object) -> bool:
    return str(value).strip().lower() in GAP_WORDS


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Join a column's chunks, without a copy if there is only one."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def is_text(dtype: pa.DataType) -> bool:
    return dtype in (pa.string(), pa.large_string(), pa.string_view())


def mostly(text: pa.Array, pattern: str) -> bool:
    """Whether most of a text column's first cells match."""
    first = text.slice(0, 100).drop_null()
    return bool(pc.match_substring_regex(first, pattern).true_count > 0.7 * len(first))


def kind_of(column: pa.Array) -> Kind:
    dtype = column.type
    if pa.types.is_floating(dtype):
        return Kind.FLOAT
    if pa.types.is_integer(dtype):
        return Kind.WHOLE
    if pa.types.is_boolean(dtype) or pa.types.is_dictionary(dtype) or pa.types.is_null(dtype):
        return Kind.CATEGORY
    if is_text(dtype) or pa.types.is_binary(dtype) or pa.types.is_large_binary(dtype):
        return Kind.TEXT
    is_time = pa.types.is_temporal(dtype) and not pa.types.is_interval(dtype)
    if is_time and _follows_the_calendar(column):
        return Kind.OTHER
    if (is_time or pa.types.is_decimal(dtype)) and _survives_floats(column):
        return Kind.TIME if is_time else Kind.DECIMAL
    return Kind.OTHER


def _follows_the_calendar(column: pa.Array) -> bool:
    """Whether times move in uneven steps: whole months, or local days across a clock change."""
    if not (pa.types.is_timestamp(column.type) or pa.types.is_date(column.type)):
        return False
    stamps = column.slice(0, 1000).drop_null()
    is_zoned = getattr(column.type, "tz", None) is not None
    local = (pc.local_timestamp(stamps) if is_zoned else stamps).to_numpy(zero_copy_only=False)
    days = local.astype("datetime64[D]")
    if len(np.unique(days)) < 3 or (days != local).any():
        return False
    offsets = local - stamps.to_numpy(zero_copy_only=False)
    by_month = any(((days + end).astype("datetime64[M]") == days + end).all() for end in (0, 1))
    return by_month or bool((offsets != offsets[0]).any())


def _survives_floats(column: pa.Array) -> bool:
    return bool(from_floats(to_floats(column), column.type).equals(column))


def _ticks(dtype: pa.DataType) -> tuple[pa.DataType, int]:
    """Return a time's integer storage, and how many of its ticks one float unit holds."""
    storage = pa.int32() if dtype.bit_width == 32 else pa.int64()
    return storage, 1000 if getattr(dtype, "unit", None) == "ns" else 1


def seconds_per_unit(dtype: pa.DataType) -> float:
    """The length of what :func:`to_floats` counts in a date or a timestamp."""
    if pa.types.is_date(dtype):
        return 86_400 if dtype == pa.date32() else 1e-3
    return {"s": 1, "ms": 1e-3}.get(dtype.unit, 1e-6)


def to_floats(column: pa.Array) -> Floats:
    """Gaps become NaN. Times count their own unit, or microseconds if that is finer."""
    if pa.types.is_decimal(column.type):
        column = column.cast(pa.string())  # the direct cast is not correctly rounded
    elif pa.types.is_temporal(column.type):
        storage, per_unit = _ticks(column.type)
        column = pc.divide(column.view(storage), per_unit)
    return column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def from_floats(values: Floats, dtype: pa.DataType) -> pa.Array:
    """Undo :func:`to_floats`, giving the nearest values that ``dtype`` can hold."""
    gaps = np.isnan(values)
    mask = gaps if gaps.any() else None
    if pa.types.is_floating(dtype):
        return pa.array(values, mask=mask).cast(dtype, safe=False)
    values = np.where(gaps, 0.0, values)
    if pa.types.is_decimal(dtype):
        largest = (1 - 10.0 ** -min(dtype.precision, 15)) * 10.0 ** (dtype.precision - dtype.scale)
        text = pa.array(values.clip(-largest, largest), mask=mask).cast(pa.string())
        wide = text.cast(pa.decimal256(76, 38), safe=False)
        return pc.round(wide, dtype.scale).cast(dtype, safe=False)
    if pa.types.is_integer(dtype):
        storage = np.dtype(str(dtype))
        return pa.array(held_by(storage, values).astype(storage), mask=mask)
    ticks, per_unit = _ticks(dtype)
    if pa.types.is_time(dtype):
        values = values.clip(0, 86_400 * {"s": 1, "ms": 10**3}.get(dtype.unit, 10**6) - 1)
    counts = np.rint(values).astype(np.int64) * per_unit
    return pa.array(counts, mask=mask).cast(ticks, safe=False).view(dtype)


def held_by(dtype: np.dtype[Any], values: Floats) -> Floats:
    """Round and clip so that a cast to ``dtype`` neither truncates nor wraps around."""
    if dtype.kind not in "iu":
        return values
    info = np.iinfo(dtype)
    return np.rint(values).clip(max(info.min, -LARGEST_EXACT), min(info.max, LARGEST_EXACT))


def factorize(column: pa.Array) -> tuple[Indices, pa.Array]:
    """Number the distinct values in order of appearance. Gaps are -1."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if isinstance(column.type, pa.BaseExtensionType) or pa.types.is_nested(column.type):
        column = pa.array([None if cell is None else str(cell) for cell in column.to_pylist()])
    if pa.types.is_floating(column.type):
        column = from_floats(to_floats(column) + 0.0, pa.float64())  # -0.0 is 0.0
    encoded = column.dictionary_encode()
    return encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary


def text_bytes(column: pa.Array) -> bytes:
    """All of a text column's characters, to search much faster than cell by cell."""
    data = column.buffers()[2]
    return b"" if data is None else data.to_pybytes()
