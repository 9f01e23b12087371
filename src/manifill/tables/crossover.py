"""New combinations of categories, made by letting rare rows trade cells.

Every column keeps its exact shares, and every two cells of a row occur together in a real row.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from manifill._typing import Indices, Mask
from manifill.randomness import stream

_FEWEST_COLUMNS, _MOST_COLUMNS = 4, 256
_MOST_LEVELS = 1024
_MOST_WITNESSES = 4096
_MOST_CHECKS = 2**22
_MOST_PAIRS = 2**11
_ROUNDS = 2
# A pair that this many rare rows should show by chance, and none does, is ruled out.
_TELLING_ABSENCE = 3


def has_room_for_new(codes: Indices, n_fixed: int) -> bool:
    """Whether there are several categories, and a quarter of rows have their own combination.

    Otherwise the table already lists the combinations that can occur.
    """
    if not _FEWEST_COLUMNS <= codes.shape[1] <= _MOST_COLUMNS - n_fixed:
        return False
    _, counts = np.unique(codes, axis=0, return_counts=True)
    return bool(4 * (counts == 1).sum() >= len(codes))


def _number_levels(codes: Indices, n_rare: int) -> Indices:
    """Number the rare rows' commonest levels across all columns, from 1. Any other level is 0."""
    codes = codes + 1
    levels = codes + np.cumsum([0, *codes.max(axis=0)[:-1] + 1])
    counts = np.bincount(levels[:n_rare].ravel(), minlength=levels.max() + 1)
    kept = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MOST_LEVELS)]
    numbers = np.zeros(len(counts), np.intp)
    numbers[kept] = np.arange(1, len(kept) + 1)
    return numbers[levels]


def _allowed_pairs(levels: Indices, n_rare: int) -> Mask:
    shown = np.vstack([levels[:n_rare][:_MOST_WITNESSES], levels[n_rare:][:_MOST_WITNESSES]])
    marks, n_rare = np.zeros((len(shown), levels.max() + 1), "f4"), min(n_rare, _MOST_WITNESSES)
    np.put_along_axis(marks, shown, 1, axis=1)
    marks[:, 0] = 0
    in_class = marks[:n_rare].T @ marks[:n_rare]
    by_chance = np.outer(in_class.diagonal(), in_class.diagonal()) / n_rare
    return (in_class > 0) | ((marks.T @ marks > 0) & (by_chance < _TELLING_ABSENCE))


def _trades(
    first: Indices, second: Indices, allowed: Mask, fixed: Mask, rng: np.random.Generator
) -> Mask:
    """Choose the cells that each two rows exchange.

    Columns that would clash if parted are tied together, and each tied set goes whole or stays.
    Ties work both ways, which is what keeps exactly one cell of a one-hot block hot.
    """
    differ = (first != second) | (first == 0)
    clash = ~allowed[first[:, :, None], second[:, None]] & differ[:, :, None] & differ[:, None]
    pair, i, j = np.nonzero(clash)
    ties = (np.ones(len(pair)), (pair * len(fixed) + i, pair * len(fixed) + j))
    n_sets, sets = connected_components(coo_array(ties, (first.size,) * 2), directed=False)
    sets = sets.reshape(first.shape)
    goes = rng.random(n_sets) < 0.5
    goes[sets[:, fixed]] = False
    return goes[sets] & differ


@dataclass(frozen=True)
class Crossover:
    """``donors[layer, seed, j]`` is the rare row whose cell in ``columns[j]`` a new row takes.

    ``mates[layer, seed]`` lists the other rows among those, padded with -1.
    """

    columns: Indices
    donors: Indices
    mates: Indices

    @classmethod
    def of(
        cls,
        columns: Indices,
        codes: Indices,
        n: int,
        groups: Indices | None,
        n_wanted: int,
        seed: int,
    ) -> Self:
        """Plan trades among the first ``n`` rows of ``codes``; the rest show what can occur.

        ``codes`` has the levels of ``columns``, and then of cells that stay with their row.
        """
        rng, width, levels = stream(seed, 2), codes.shape[1], _number_levels(codes, n)
        allowed, across = _allowed_pairs(levels, n), np.arange(width)
        most_pairs = min(_MOST_CHECKS // width**2, _MOST_PAIRS)
        n_pairs = min(n // 2, most_pairs)
        layers = np.arange(min(-(-max(n_wanted, 256) // n), most_pairs // n_pairs))[:, None]
        own = np.arange(n)[:, None]
        donors = np.tile(own, (len(layers), 1, width))
        owners = own if groups is None else groups[:, None]
        for _ in range(_ROUNDS):
            order = rng.random((len(layers), n)).argsort(axis=1)
            a, b = order[:, :n_pairs], order[:, n_pairs : 2 * n_pairs]
            first, second = donors[layers, a], donors[layers, b]
            u, v = (levels[rows, across].reshape(-1, width) for rows in (first, second))
            swap = _trades(u, v, allowed, across >= len(columns), rng).reshape(first.shape)
            strangers = (owners[second, 0] != owners[a]) & (owners[first, 0] != owners[b])
            swap &= (strangers | ~swap).all(axis=2, keepdims=True)
            donors[layers, a] = np.where(swap, second, first)
            donors[layers, b] = np.where(swap, first, second)
        donors = donors[:, :, : len(columns)]
        return cls(columns, donors, _distinct(np.where(donors == own, -1, donors)))

    def of_rows(self, start: int, seeds: Indices) -> tuple[Indices, Indices]:
        """The donors and mates of the new rows numbered from ``start``.

        Seeds come in turn, so each lap through them takes a whole layer, and keeps its shares.
        """
        depth, n_seeds, _ = self.donors.shape
        layers = (start + np.arange(len(seeds))) // n_seeds % depth
        return self.donors[layers, seeds], self.mates[layers, seeds]


def _distinct(rows: Indices) -> Indices:
    """Keep each number once along the last axis, largest first, padded with -1."""
    rows = np.sort(rows)
    rows[..., 1:][rows[..., 1:] == rows[..., :-1]] = -1
    return np.sort(rows)[..., ::-1][..., : 2**_ROUNDS - 1]
