"""Twins: rows that are copies of each other, apart from an id or a row number."""

import numpy as np
import pyarrow as pa
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from manifill._frames import Kind, Table, cells
from manifill._splits.survey import Survey
from manifill._utils.arrays import numbered
from manifill._utils.parallel import blocks
from manifill._utils.randomness import stream
from manifill._utils.types import Indices, Mask

_FEWEST_PATTERNS = 20
_MOST_IDS = 3


def compared_columns(survey: Survey, is_seen: Mask) -> Indices:
    """Choose the columns in which twins agree, or none if equal rows are only to be expected.

    They are those that a classifier sees. A few whose values hardly ever repeat may be ids all
    the same, and are left out if rows that agree in the rest would then still be copies.
    """
    n, is_seen = len(survey.rows), is_seen.copy()
    seen, levels = (part[is_seen[survey.columns]] for part in (survey.columns, survey.levels))
    sizes = [np.bincount(column + 1) for column in levels]
    entropy = np.array([-np.log(((size / n) ** 2).sum()) for size in sizes])
    if len(seen) == is_seen.sum() and entropy.sum() < np.log(n / 5):
        return seen[:0]
    is_unique = np.array([np.count_nonzero(size) > 0.99 * n for size in sizes], bool)
    n_rows = survey.weights[survey.is_rare * 1].sum()
    rest_identify = entropy[~is_unique].sum() > 1.5 * np.log(n_rows)
    if 0 < is_unique.sum() <= _MOST_IDS and rest_identify:
        alike = numbered(stream(0).integers(2**62, size=(~is_unique).sum()) @ levels[~is_unique])
        is_seen[seen[is_unique]] = not _share_labels(alike, survey.is_rare)
    return np.flatnonzero(is_seen)


def _share_labels(sets: Indices, is_rare: Mask) -> bool:
    """Whether the other rows of a rare row's set are nearly all rare, as copies would be."""
    n_rare, sizes = np.bincount(sets, is_rare), np.bincount(sets)
    return bool(n_rare @ (n_rare - 1) >= 0.9 * n_rare @ (sizes - 1))


def fingerprints(table: Table, columns: Indices) -> Indices:
    """Hash each row's ``columns``. Equal rows agree even across the batches of a file."""
    salts = stream(0).integers(2**63, size=table.n_columns, dtype=np.uint64) * 2 + 1
    if sparse.issparse(table.native):
        chosen = sparse.csr_array(table.native)[:, columns].astype(np.float64).tocoo()
        prints = np.zeros(table.n_rows, np.uint64)
        np.add.at(prints, chosen.row, _mixed(_bits(chosen.data) * salts[chosen.col]))
        return prints
    prints, is_number = np.zeros(table.n_rows, np.uint64), table.kinds[columns] <= Kind.WHOLE
    for rows in blocks(table.n_rows, is_number.sum()):
        bits = _bits(table.numbers(columns[is_number], rows))
        prints[rows] = _mixed(bits * salts[columns[is_number]]).sum(axis=1)
    for position in columns[~is_number]:
        prints += _mixed(hashes(table.column(position)) * salts[position])
    return prints


def hashes(column: pa.Array) -> Indices:
    """Hash each cell. A gap is 0."""
    codes, levels = cells.factorize(column)
    if pa.types.is_temporal(levels.type):
        levels = levels.view(pa.int32() if levels.type.bit_width == 32 else pa.int64())
    found = [hash(repr(level)) for level in levels.to_pylist()]
    return np.array([*found, 0]).view(np.uint64)[codes]


def _bits(numbers: np.ndarray) -> Indices:
    """A number's bits, spread over the word. A gap is 0, as in `hashes`, and -0.0 is 0.0."""
    return _mixed(np.where(np.isnan(numbers), 0, ~(numbers + 0.0).view(np.uint64)))


def _mixed(words: Indices) -> Indices:
    return words ^ (words >> 32)


def in_order_of_appearance(keys: Indices) -> Indices:
    """Number the distinct keys so that the numbers do not depend on how they were hashed."""
    numbers = numbered(keys)
    first = np.full(numbers.max() + 1, len(keys), np.int32)
    np.minimum.at(first, numbers, np.arange(len(keys), dtype=np.int32))
    return numbered(first)[numbers]


def twins(prints: Indices) -> Indices:
    """Number the sets of twins. Where a few patterns fill the table, each row is its own case."""
    found = in_order_of_appearance(prints)
    has_few = found.max() < max(min(_FEWEST_PATTERNS, len(found) // 5), 1)
    return np.arange(len(found), dtype=np.int32) if has_few else found


def joined(twins: Indices, groups: Indices) -> Indices:
    """Number the groups, counting as one those that share twins."""
    a_group = np.empty(twins.max() + 1, groups.dtype)
    a_group[twins] = groups
    shared = np.flatnonzero(a_group[twins] != groups)
    ends = groups[shared], a_group[twins[shared]]
    links = sparse.coo_array((np.ones(len(shared), bool), ends), (groups.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][groups]
