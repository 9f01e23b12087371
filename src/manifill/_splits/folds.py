"""Splits of real rows that keep groups and duplicates whole."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from manifill._frames import Table, cells
from manifill._utils.dependence import explained_variance
from manifill._utils.types import Indices, Mask

_FEWEST_PATTERNS = 20


def rare_classes(codes: Indices) -> Indices:
    """Every class but the largest, rarest first."""
    return np.argsort(-np.bincount(codes), kind="stable")[:0:-1]


def units(features: Any, groups: Indices | None) -> Indices:
    """Number the sets of rows that must stay together: groups, joined by exact duplicates."""
    if sparse.issparse(features):
        features = features @ np.random.default_rng(0).random((features.shape[1], 2))
    rows = np.ascontiguousarray(features + 0.0)
    _, copies = np.unique(rows.view(f"V{rows[0].nbytes}").ravel(), return_inverse=True)
    # Where a few patterns fill the table, equal rows are different cases, not copies.
    if copies.max() < min(_FEWEST_PATTERNS, len(copies) // 5):
        copies = np.arange(len(copies))
    if groups is None:
        return copies
    n = len(copies)
    links = sparse.coo_array((np.ones(n), (copies, n + groups)), (n + groups.max() + 1,) * 2)
    return np.unique(connected_components(links, directed=False)[1][copies], return_inverse=True)[1]


def warn_of_unnamed_groups(table: Table, roles: Mapping[Any, str], codes: Indices) -> None:
    """Point out a label that repeats and is never in two classes, as a specimen's would be."""
    is_rare = codes == rare_classes(codes)[0]
    for position, name in enumerate(table.names):
        if roles.get(name, "numeric") == "numeric" or table.kinds[position] == cells.Kind.FLOAT:
            continue
        labels, levels = cells.factorize(table.column(position))
        repeats = 2 <= len(np.unique(labels[is_rare])) <= is_rare.sum() / 2
        if (
            repeats
            and len(levels) >= 10 + codes.max()
            and explained_variance(labels, codes[:, None]) == 1
        ):
            warnings.warn(
                f"Each value of column {name!r} has one class. If it names a patient or a "
                "specimen, give it as the groups, or their rows will be on both sides of a split.",
                UserWarning,
                stacklevel=3,
            )


def _strata(codes: Indices, unit_of: Indices) -> tuple[Indices, Indices]:
    """Give each unit the rank of its rarest class, and count its rows of that class."""
    rank = np.argsort(np.argsort(np.bincount(codes), kind="stable"))[codes]
    stratum = np.full(unit_of.max() + 1, rank.max())
    np.minimum.at(stratum, unit_of, rank)
    return stratum, np.bincount(unit_of[rank == stratum[unit_of]], minlength=len(stratum))


def units_per_class(codes: Indices, unit_of: Indices) -> Indices:
    n_classes = int(codes.max()) + 1
    return np.bincount(np.unique(unit_of.astype(np.int64) * n_classes + codes) % n_classes)


def stratified_folds(
    codes: Indices, unit_of: Indices, n_folds: int, rng: np.random.Generator
) -> Indices | None:
    """Give each row a fold, with every class in every fold.

    There are fewer folds than asked if need be, and None is returned if two are too many.
    """
    stratum, sizes = _strata(codes, unit_of)
    for k in range(min(n_folds, units_per_class(codes, unit_of).min()), 1, -1):
        for _ in range(20):
            # Units of about one size go round together, so that the folds fill evenly.
            order = np.lexsort((-sizes * rng.uniform(0.5, 1, len(sizes)), stratum))
            folds = (np.argsort(order) % k)[unit_of]
            if (units_per_class(codes, folds) == k).all():
                return folds
    return None


def hold_out(
    codes: Indices, groups: Indices | None, share: float, rng: np.random.Generator
) -> Mask:
    """Choose about ``share`` of each class, in whole groups, leaving some on both sides."""
    held = np.zeros(len(codes) if groups is None else groups.max() + 1, bool)
    stratum, sizes = (codes, None) if groups is None else _strata(codes, groups)
    for value in np.unique(stratum):
        members = rng.permutation(np.flatnonzero(stratum == value))
        n_held = round(share * len(members))
        if sizes is not None:
            filled = sizes[members].cumsum()
            n_held = np.abs(filled - share * filled[-1]).argmin() + 1
        held[members[: min(max(n_held, 1), len(members) - 1)]] = True
    return held if groups is None else held[groups]
