"""Which cells two rare rows exchange: none that would clash, and seldom any that hide the class."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from manifill._utils.kernel_ridge import KernelRidge
from manifill._utils.randomness import first_accepted
from manifill._utils.types import Floats, Indices, Mask

_MOST_ROWS = 4096
# A pair that this many rare rows should show by chance, and none does, is ruled out.
_TELLING_ABSENCE = 3
_MOST_SCORED = 512
_TRIES = 4
# Slightly on the majority's side, since a stricter discriminator lets few new combinations through.
_ENOUGH = -0.2


def _allowed_pairs(indicators: Floats, n_rare: int) -> Mask:
    in_class = indicators[:n_rare].T @ indicators[:n_rare]
    by_chance = np.outer(in_class.diagonal(), in_class.diagonal()) / n_rare
    return (in_class > 0) | ((indicators.T @ indicators > 0) & (by_chance < _TELLING_ABSENCE))


class Swaps:
    """Swaps among the first ``n`` rows of ``levels``, in which the ``fixed`` columns stay.

    Levels are numbered across all columns, and 0 is any level that has no number.
    """

    def __init__(self, levels: Indices, n: int, fixed: Mask, rng: np.random.Generator) -> None:
        self._n_levels, self._fixed, self._rng = levels.max() + 1, fixed, rng
        indicators = self._indicators(np.vstack([levels[:n][:_MOST_ROWS], levels[n:][:_MOST_ROWS]]))
        self._allowed = _allowed_pairs(indicators, min(n, _MOST_ROWS))
        self._discriminator = (
            KernelRidge.of_sample(indicators, n, rng) if n <= _MOST_SCORED else None
        )

    def choose(self, first: Indices, second: Indices) -> Mask:
        """Choose the cells that each two rows exchange: the first accepted try, or the best."""
        differ = (first != second) | (first == 0)
        sets = self._tied_sets(first, second, differ)
        if (discriminator := self._discriminator) is None:
            return self._toss(sets) & differ

        def propose(pairs: Indices) -> tuple[Mask, Floats]:
            swaps = self._toss(sets[pairs]) & differ[pairs]
            return swaps, self._score(discriminator, first[pairs], second[pairs], swaps)

        return first_accepted(propose, len(first), _ENOUGH, _TRIES)

    def _tied_sets(self, first: Indices, second: Indices, differ: Mask) -> Indices:
        """Number the cells, giving one number to those that would clash if parted.

        Ties work both ways, which is what keeps exactly one cell of a one-hot block hot.
        """
        width = len(self._fixed)
        clash = ~self._allowed[first[:, :, None], second[:, None]]
        cell, column = np.divmod(
            np.flatnonzero(clash & differ[:, :, None] & differ[:, None]), width
        )
        ties = (np.ones(len(cell)), (cell, cell - cell % width + column))
        _, sets = connected_components(coo_array(ties, (first.size,) * 2), directed=False)
        return sets.reshape(first.shape)

    def _toss(self, sets: Indices) -> Mask:
        """Each tied set goes whole or stays."""
        goes = self._rng.random(sets.max() + 1) < 0.5
        goes[sets[:, self._fixed]] = False
        return goes[sets]

    def _indicators(self, rows: Indices) -> Floats:
        indicators = np.zeros((len(rows), self._n_levels), np.float32)
        np.put_along_axis(indicators, rows, 1, axis=1)
        indicators[:, 0] = 0
        return indicators

    def _score(
        self, discriminator: KernelRidge, first: Indices, second: Indices, swaps: Mask
    ) -> Floats:
        """Score each swap by the worse of the two rows that it makes."""
        made = np.where(swaps, second, first), np.where(swaps, first, second)
        return np.minimum(*(discriminator(self._indicators(rows)) for rows in made))
