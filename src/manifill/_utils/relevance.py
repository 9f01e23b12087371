"""Which columns say something about the class.

The first ``n`` of ``rows`` are rare, and the rest are the background.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from manifill._utils.types import Floats, Mask

PEAK_WIDTHS = (1, 2, 4, 8)
# Comparing every pair of columns is quadratic.
MOST_PAIRED = 512


def _standard_error(rows: Floats, n: int) -> float:
    return float(np.sqrt(1 / n + 1 / (len(rows) - n)))


def _z_scores(rows: Floats, n: int) -> Floats:
    difference = rows[:n].mean(axis=0) - rows[n:].mean(axis=0)
    return difference / (rows.std(axis=0) * _standard_error(rows, n) + 1e-9)


def _two_groups(z: Floats, least_variance: float) -> tuple[Floats, float]:
    """Fit a mixture of N(0, 1), for columns that do not differ, and a wider normal.

    Returns each score's chance of being from the wider one, and the mixture's log likelihood
    over that of N(0, 1) alone.
    """
    squares, share, variance = np.square(z), 0.3, 5.0
    for _ in range(20):
        wide = share * np.exp(np.minimum(squares * (1 - 1 / variance) / 2, 50)) / variance**0.5
        likelihood = wide + 1 - share
        chances = wide / likelihood
        share = (chances.sum() + 1) / (len(z) + 2)
        variance = max((chances @ squares + 5) / (chances.sum() + 1), least_variance)
    return chances, float(np.log(likelihood).sum())


def _in_mean(rows: Floats, n: int) -> tuple[Floats, int]:
    """Pool adjacent columns where that explains the scores better, as it does for a peak."""
    z = _z_scores(rows, n)
    (chances, best), best_width = _two_groups(z, 3), 0
    for width in (width for width in PEAK_WIDTHS if 16 * width <= len(z)):
        # A Gaussian window averages about this many columns, and fewer at the ends.
        pooled = 2 * np.pi**0.5 * width
        inside = gaussian_filter1d(np.ones_like(z), width / 2**0.5, mode="constant")
        smooth = gaussian_filter1d(z, width, mode="constant") * (pooled / inside) ** 0.5
        found, evidence = _two_groups(smooth, 3)
        evidence /= (1 + pooled) ** 0.85  # pooled scores repeat each other's evidence
        if evidence > max(best, 3):
            chances, best, best_width = found, evidence, width
    return chances, best_width


def unit_columns(rows: Floats) -> Floats:
    """Centre and scale columns, so that their products are correlations."""
    centred = rows - rows.mean(axis=0)
    return centred / (np.linalg.norm(centred, axis=0) + 1e-9)


def _in_pairs(rows: Floats, n: int) -> Mask:
    """Which columns correlate with another differently in the two classes, beyond chance."""
    p = rows.shape[1]
    if p > MOST_PAIRED:
        return np.zeros(p, bool)
    squashed = rows / (np.abs(rows) + rows.std(axis=0) + 1e-9)
    rare, background = unit_columns(squashed[:n]), unit_columns(squashed[n:])
    largest = np.abs(rare.T @ rare - background.T @ background).max(axis=0)
    return largest > 1.8 * np.log(p) ** 0.5 * _standard_error(rows, n)


def relevance(rows: Floats, n: int) -> tuple[Floats, int]:
    """Each centred column's chance of differing in mean, in spread or in a correlation.

    Also returns the width, in columns, of the peaks that the means differ by, or 0.
    """
    in_mean, peak_width = _in_mean(rows, n)
    in_spread, _ = _two_groups(_z_scores(np.abs(rows), n), 9)
    return np.max([in_mean, in_spread, _in_pairs(rows, n)], axis=0).astype(rows.dtype), peak_width
