"""Columns that name a row, a group or a kind, and so must not be drawn as numbers."""

import re
from collections.abc import Hashable

import numpy as np
import pyarrow as pa

from manifill._frames import Kind, Table, cells
from manifill._utils.dependence import explained_variance
from manifill._utils.randomness import stream
from manifill._utils.types import Floats, Indices, Mask

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_CODE_NAME = re.compile(
    r"(.* )?(ids?|[ug]uid|key|code|zip|zipcode|postcode|postal|mrn|ssn|sku|tok|token)"
    r"|id .*|.* (no|nr|nbr|num|number)|phone|index|index level|unnamed|row(no|num|number)"
)
_FEW_CODES = 64
_OFTEN = 5
_WIDEST_COUNTING_STEP = 3


def is_named_like_a_code(name: Hashable) -> bool:
    """A name may say that whole numbers have no size. It never says that they do not predict.

    >>> [is_named_like_a_code(name) for name in ("ZIP Code", "policyNo", "number_of_claims")]
    [True, True, False]
    """
    return bool(_CODE_NAME.fullmatch(" ".join(_WORD.findall(str(name))).lower()))


def recurs(codes: Indices, stride: int) -> bool:
    """Whether a value fills two rows on average, going by one row in every ``stride``."""
    n_present, n_levels = np.count_nonzero(codes >= 0), codes.max() + 1
    return bool(n_levels <= 2 or n_present - n_levels >= n_present / 2 / stride)


def whole_columns(sample: Floats) -> Mask:
    is_whole = np.ones(sample.shape[1], bool)
    for seen in (sample[:8], sample):  # the first few rows rule out most columns
        is_whole[is_whole] = ~(np.abs(np.modf(seen[:, is_whole])[0]) > 0).any(axis=0)
    return is_whole


def counters(
    table: Table, columns: Indices, ordered: Floats, rows: Indices, stride: float
) -> Indices:
    """Find, among whole-number ``columns``, those that count rows: they skip few of their steps.

    ``ordered`` is a sample with each column sorted. ``rows`` are one in every ``stride``.
    """
    unique = columns[~(ordered[1:] == ordered[:-1]).any(axis=0) & ~np.isnan(ordered[-1])]
    # An id comes alone or in twos; a run of such columns is a spectrum.
    if not 0 < len(unique) < min((table.kinds <= Kind.DECIMAL).sum(), 20) or len(rows) < 20:
        return unique[:0]
    rises = _whole(np.diff(np.sort(table.numbers(unique, rows), axis=0), axis=0))
    is_close = np.median(rises, axis=0) <= _WIDEST_COUNTING_STEP * stride * np.gcd.reduce(rises)
    return unique[(rises > 0).all(axis=0) & is_close]


def _whole(values: Floats) -> Indices:
    return np.nan_to_num(values).clip(-cells.LARGEST_EXACT, cells.LARGEST_EXACT).astype(np.int64)


def scattered_codes(sample: Floats, is_whole: Mask, ordered: Floats) -> Mask:
    """Find the whole-number columns whose values recur while their neighbours do not, as codes do.

    ``ordered`` has those columns of ``sample``, each sorted.
    """
    rises = np.diff(ordered, axis=0)
    n_rises = (rises > 0).sum(axis=0)
    found = (
        (n_rises > 1) & (n_rises < len(ordered) * 0.7) & ((rises == 1).sum(axis=0) < n_rises / 2)
    )
    if not found.any():
        return found
    # Copies of whole rows would make any measurement recur.
    prints = np.tanh(np.nan_to_num(sample) / 1e6) @ stream(0).random(sample.shape[1])
    distinct = sample[np.unique(prints, return_index=True)[1]][:, is_whole]
    for j in np.flatnonzero(found):
        values, counts = np.unique(
            _whole(distinct[~np.isnan(distinct[:, j]), j]), return_counts=True
        )
        found[j] = len(values) > 2 and _are_scattered(values, counts)
    return found


def _are_scattered(values: Indices, counts: Indices) -> bool:
    if np.median(gaps := np.diff(values)) <= 4 * np.gcd.reduce(gaps):
        return False
    if len(values) <= min(_FEW_CODES, counts.sum() / 10) and (counts == 1).mean() < 0.2:
        return True
    # Measurements heap too, but on round numbers, or on one such as 0.
    is_heap = (values % 5 == 0) | (counts == counts.max())
    often = counts[~is_heap & (counts >= _OFTEN)]
    return bool(len(often) > _OFTEN and often.sum() > counts.sum() / 4)


def group_columns(
    table: Table, groups: pa.Array, rows: Indices, numbers: Indices, sample: Floats
) -> list[int]:
    """Find the columns that hold the groups, or that divide the rows just as they do."""
    given = groups.take(rows)
    codes, levels = cells.factorize(given)
    found = []
    if cells.kind_of(given) <= Kind.DECIMAL:
        found += numbers[(sample == cells.to_floats(given)[:, None]).all(axis=0)].tolist()
    if 1 < len(levels) < len(rows):
        alike = np.flatnonzero(whole_columns(sample) & (explained_variance(codes, sample) == 1))
        found += [numbers[j] for j in alike if len(np.unique(sample[:, j])) == len(levels)]
    for position in np.flatnonzero(np.isin(table.kinds, [Kind.CATEGORY, Kind.TEXT])):
        if (cells.factorize(table.column(position).take(rows))[0] == codes).all():
            found.append(position)
    return found


def category_numbers(table: Table, categories: Indices, rows: Indices, sample: Floats) -> Mask:
    """Find the numbers that a category fixes, as a degree fixes the years of schooling."""
    found = np.zeros(sample.shape[1], bool)
    for position in categories:
        codes, levels = cells.factorize(table.column(position).take(rows))
        if 2 < len(levels) <= len(rows) / 5:
            found |= explained_variance(codes, sample) == 1
    return found & (sample != sample[0]).any(axis=0) if found.any() else found
