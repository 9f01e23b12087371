"""A quick model of where the rare class lies."""

from typing import Self

import numpy as np
from scipy.linalg import solve

from manifill._utils.neighbors import Distances, rough_median
from manifill._utils.parallel import blocks
from manifill._utils.randomness import at_most
from manifill._utils.types import Floats

_RIDGE = 0.25
_WIDTH = 1.65


def _column_weights(rare: Floats, background: Floats) -> Floats:
    """Weight each column by how far the classes differ in its location and spread.

    The weights have a mean square of 1, and none is zero.
    """
    rows = np.vstack([rare, background])
    rows -= rough_median(rows, 31)
    size = np.abs(rows)
    rows /= size + (size.mean(axis=0) + 1e-30)  # squashed into (-1, 1), so outliers count little
    is_rare = np.repeat([1 / len(rare), -1 / len(background)], [len(rare), len(background)])
    contrast = is_rare.astype(rows.dtype)
    difference = np.abs(contrast @ rows) + np.abs(contrast @ np.abs(rows, out=size)) / 2
    return np.sqrt((difference / (difference.mean() + 1e-30) + 0.1) / 1.1)


def _typical(lengths: Floats) -> float:
    """The median distance between rows, or the mean if they are few or mostly repeats."""
    if len(lengths) > 8:
        sample = lengths[::4, 1::4]
        # Rounding leaves equal rows slightly apart, so a median among them need not be zero.
        if (median := float(np.median(sample))) > np.quantile(sample, 0.9) / 100:
            return median
    return float(lengths.mean()) or 1.0


class KernelRidge:
    """Class-balanced kernel ridge on labels of +1 (rare) and -1.

    The kernel is ``exp(-distance / (1.65 median distance))``, on columns weighted by relevance.
    """

    def __init__(self, rare: Floats, background: Floats) -> None:
        self.weights = _column_weights(rare, background)
        rows = np.vstack([rare, background]) * self.weights
        self._distances = Distances(rows)
        lengths = self._distances(rows)
        np.fill_diagonal(lengths, 0)
        self.typical_distance = _typical(lengths)
        sizes = np.array([len(rare), len(background)])
        kernel = self._kernel(lengths)
        kernel[np.diag_indices(len(rows))] += np.repeat(2 * _RIDGE * sizes / len(rows), sizes)
        labels = np.repeat([1, -1], sizes).astype(np.float32)
        self._coefficients = solve(kernel, labels, assume_a="pos", check_finite=False)

    @classmethod
    def of_sample(
        cls, rows: Floats, n: int, rng: np.random.Generator, most_rows: tuple[int, int] = (128, 256)
    ) -> Self:
        """Fit on a bounded sample of ``rows``, of which the first ``n`` are rare."""
        sides = zip((rows[:n], rows[n:]), most_rows, strict=True)
        return cls(*(side[at_most(len(side), most, rng)] for side, most in sides))

    def _kernel(self, lengths: Floats) -> Floats:
        lengths *= -1 / (_WIDTH * self.typical_distance)
        return np.exp(lengths, out=lengths)

    def __call__(self, rows: Floats) -> Floats:
        """Score rows, a block at a time, so that the kernel stays in the cache."""
        pieces = (
            rows[block] * self.weights for block in blocks(len(rows), len(self._coefficients))
        )
        return np.concatenate(
            [self._kernel(self._distances(p)) @ self._coefficients for p in pieces]
        )
