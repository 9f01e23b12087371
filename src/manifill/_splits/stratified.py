"""Random splits that keep each class's share, and each unit of rows whole."""

import numpy as np

from manifill._utils.types import Indices, Mask


def rare_classes(codes: Indices) -> Indices:
    """Every class but the largest, rarest first."""
    return np.argsort(-np.bincount(codes), kind="stable")[:0:-1]


def strata(codes: Indices, unit_of: Indices) -> tuple[Indices, Indices]:
    """Give each unit the rank of its rarest class, and count its rows of that class."""
    rank = np.argsort(np.argsort(np.bincount(codes), kind="stable")).astype(np.int16)[codes]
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
    stratum, sizes = strata(codes, unit_of)
    for k in range(min(n_folds, units_per_class(codes, unit_of).min()), 1, -1):
        for _ in range(20):
            # Units of about one size go round together, so that the folds fill evenly.
            order = np.lexsort((-sizes * rng.uniform(0.5, 1, len(sizes)), stratum))
            folds = (np.argsort(order) % k)[unit_of]
            if (units_per_class(codes, folds) == k).all():
                return folds
    return None


def stratified_hold_out(
    codes: Indices, unit_of: Indices, share: float, rng: np.random.Generator
) -> Mask:
    """Choose about ``share`` of each class, leaving some on both sides."""
    stratum, sizes = strata(codes, unit_of)
    held = np.zeros(len(stratum), bool)
    for value in np.unique(stratum):
        members = rng.permutation(np.flatnonzero(stratum == value))
        filled = sizes[members].cumsum()
        n_held = np.abs(filled - share * filled[-1]).argmin() + 1
        held[members[: min(n_held, len(members) - 1)]] = True
    return held[unit_of]
