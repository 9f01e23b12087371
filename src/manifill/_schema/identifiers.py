"""Columns that name a row, a group or a day, and so must not be drawn as numbers."""

import re
from collections.abc import Hashable

import numpy as np
import pyarrow as pa

from manifill._frames import Kind, Table, cells
from manifill._utils.dependence import explained_variance
from manifill._utils.types import Floats, Indices, Mask

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|zip|zipcode|postcode|mrn|ssn)$)|^(?i:id)[\W_]|[a-z](Id|ID)$"
    r"|^(?i:index|unnamed: 0|phone|row_?(no|num|number)|__index_level_\d+__)$"
)
_MOST_CODES = 64


def is_named_like_an_id(name: Hashable) -> bool:
    return isinstance(name, str) and _ID_NAME.search(name) is not None


def whole_columns(sample: Floats) -> Mask:
    is_whole = np.ones(sample.shape[1], bool)
    for seen in (sample[:8], sample):  # the first few rows rule out most columns
        is_whole[is_whole] = ~(np.abs(np.modf(seen[:, is_whole])[0]) > 0).any(axis=0)
    return is_whole


def counters(table: Table, columns: Indices, ordered: Floats, rows: Indices) -> Indices:
    """Find, among whole-number ``columns``, those that count rows.

    ``ordered`` is a sample with each column sorted, and ``rows`` are evenly spaced.
    """
    unique = columns[(ordered[1:] > ordered[:-1]).all(axis=0)]
    # An id comes alone or in twos; a run of such columns is a spectrum.
    if not 0 < len(unique) < min((table.kinds <= Kind.DECIMAL).sum(), 20) or len(rows) < 20:
        return unique[:0]
    values = table.numbers(unique, rows)
    rises = np.diff(np.sort(values, axis=0), axis=0)
    # Were they measurements, this many pairs of rows would share a value.
    expected_ties = len(values) ** 2 / (2 * rises.sum(axis=0)) * rows[1]
    counts_up = (np.diff(values, axis=0) > 0).all(axis=0)
    return unique[(rises > 0).all(axis=0) & ((expected_ties >= 8) | counts_up)]


def packed_dates(sample: Floats, extremes: Floats) -> Mask:
    """Find whole numbers that spell dates, as 20240131 and 202401 do."""
    found = np.zeros(sample.shape[1], bool)
    for scale in (1, 100):
        likely = np.flatnonzero((extremes[0] > 190_000 * scale) & (extremes[1] < 210_000 * scale))
        values = sample[:, likely]
        months, days = values // scale % 100, values % 100
        impossible = (months < 1) | (months > 12) | (days < 1) | (days > 31)
        found[likely] = ~impossible.any(axis=0)
    return found


def scattered_codes(ordered: Floats) -> Mask:
    """Find the sorted columns that take a few scattered values, each often, as codes do."""
    rises = np.diff(ordered, axis=0)
    n_rises = (rises > 0).sum(axis=0)
    found = (n_rises > 1) & (n_rises < min(_MOST_CODES, len(ordered) / 10))
    found[found] = (rises[:, found] == 1).sum(axis=0) < n_rises[found] / 2
    for j in np.flatnonzero(found):
        values, counts = np.unique(ordered[~np.isnan(ordered[:, j]), j], return_counts=True)
        gaps = np.diff(values.clip(-cells.LARGEST_EXACT, cells.LARGEST_EXACT)).astype(np.int64)
        is_scattered = np.median(gaps) > 4 * np.gcd.reduce(gaps)
        found[j] = is_scattered and (counts == 1).mean() < 0.2
    return found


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
