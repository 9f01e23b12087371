"""New combinations of categories, made by letting rare rows swap cells.

Every column keeps its exact shares, and every two cells of a row occur together in a real row.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from manifill._schema import Sample
from manifill._utils.dependence import explained_variance
from manifill._utils.randomness import stream
from manifill._utils.types import Indices
from manifill.manifolds import ManifoldData
from manifill.samplers._crossover.swaps import Swaps

_FEWEST_COLUMNS, _MOST_COLUMNS = 4, 256
_MOST_LEVELS = 1024
_MOST_CHECKS = 2**22
_MOST_PAIRS = 2**11
_ROUNDS = 2


def _has_room_for_new(codes: Indices, n_fixed: int) -> bool:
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
        """Plan swaps among the first ``n`` rows of ``codes``; the rest show what can occur.

        ``codes`` has the levels of ``columns``, and then of cells that stay with their row.
        """
        rng, width, levels = stream(seed, 2), codes.shape[1], _number_levels(codes, n)
        across = np.arange(width)
        swaps = Swaps(levels, n, across >= len(columns), rng)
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
            swap = swaps.choose(u, v).reshape(first.shape)
            strangers = (owners[second, 0] != owners[a]) & (owners[first, 0] != owners[b])
            swap &= (strangers | ~swap).all(axis=2, keepdims=True)
            donors[layers, a] = np.where(swap, second, first)
            donors[layers, b] = np.where(swap, first, second)
        donors = donors[:, :, : len(columns)]
        return cls(columns, donors, _distinct(np.where(donors == own, -1, donors)))

    def of_rows(self, seeds: Indices, turns: Indices) -> tuple[Indices, Indices]:
        """The donors and mates of the new rows numbered ``turns``.

        Seeds come in turn, so each lap through them takes a whole layer, and keeps its shares.
        """
        depth, n_seeds, _ = self.donors.shape
        layers = turns // n_seeds % depth
        return self.donors[layers, seeds], self.mates[layers, seeds]


def _distinct(rows: Indices) -> Indices:
    """Keep each number once along the last axis, largest first, padded with -1."""
    rows = np.sort(rows)
    rows[..., 1:][rows[..., 1:] == rows[..., :-1]] = -1
    return np.sort(rows)[..., ::-1][..., : 2**_ROUNDS - 1]


def plan_crossover(
    sample: Sample, rows: Indices, data: ManifoldData, tied: list[int]
) -> Crossover | None:
    """Plan swaps among a class's rows, which begin ``rows``, if the table has room for them.

    The columns at the positions ``tied`` are named by rules, and so stay with their seed.
    """
    categories, n = sample.categories, len(data.rare)
    if not len(categories.positions):
        return None
    codes, special = categories.codes(rows), sample.numbers.is_special(sample.numbers.values[rows])
    varies, special_varies = ((cells[:n] != cells[0]).any(axis=0) for cells in (codes, special))
    codes, special = codes[:, varies], special[:, special_varies]
    if not _has_room_for_new(codes, special.shape[1]):
        return None
    matrix = sample.matrix(rows)
    matrix = matrix[:, np.ptp(matrix, axis=0) > 0]
    sets_a_number = [(explained_variance(c, matrix) > 0.5).any() for c in codes.T]
    stays = (categories.like_labels | np.isin(categories.positions, tied))[varies] | sets_a_number
    codes = np.hstack([codes[:, ~stays], codes[:, stays], special])
    if not len(swapped := categories.positions[varies][~stays]):
        return None
    return Crossover.of(swapped, codes, n, data.groups, data.n_wanted, data.seed)
