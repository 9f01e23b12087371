"""Take the noise out of a wide table's rows, and give new rows the background's instead.

To a classifier, a few rare rows' noise looks like signal, and rows made from them would repeat it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d

from manifill._utils.linalg import principal_axes
from manifill._utils.relevance import relevance
from manifill._utils.types import Floats

MOST_FACTORS = 8
# Noise is left alone if it amounts to fewer columns than this, or than a tenth of the rare rows.
LEAST_NOISE = 3


def _factors(rows: Floats) -> Floats:
    """The leading principal axes of centred rows, if they stand out from the rest."""
    n, p = rows.shape
    k = min(MOST_FACTORS, min(n, p) // 4 + 1)
    deviations, axes = principal_axes(rows, k)
    values = deviations**2 * (n - 1)
    # Pure noise of the remaining variance would reach this eigenvalue (Marchenko and Pastur).
    edge = ((rows**2).sum() - values.sum()) / ((n - k) * (p - k)) * (n**0.5 + p**0.5) ** 2
    return axes[values > max(1.3 * edge, 1e-6 * values[0])]


@dataclass(frozen=True)
class Noise:
    """What neither the background's factors nor a difference between the classes explains.

    Attributes
    ----------
    cells : each real row's noise.
    spare : the background rows' noise, scaled to restore each column's variance.
    lost_signal : what cleaning took from the rare class's mean, along that mean.
    """

    cells: Floats
    spare: Floats
    lost_signal: Floats

    @classmethod
    def of(cls, real: Floats, n: int) -> Self | None:
        """Find the noise of ``real``, whose first ``n`` rows are rare, if there is enough."""
        least = max(LEAST_NOISE, n / 10)
        if min(real.shape[1], len(real) - n) <= least:
            return None
        residuals = real - real[n:].mean(axis=0)
        axes = _factors(residuals[n:])
        residuals -= residuals @ axes.T @ axes
        chances, peak_width = relevance(residuals, n)
        # Where most cells hold the median, new rows keep their seed's, so the rest are no noise.
        chances[(real == 0).mean(axis=0) > 0.5] = 1
        smooth = gaussian_filter1d(residuals, 0.6 * peak_width) if peak_width else residuals
        kept = chances * smooth
        spread = residuals[n:].std(axis=0)
        # A far cell may be all that marks its row as rare.
        np.copyto(kept[:n], residuals[:n], where=np.abs(residuals[:n] - kept[:n]) > 3 * spread)
        cells = residuals - kept
        variance = cells[n:].var(axis=0)
        if (variance / (real.var(axis=0) + 1e-9)).sum() < least:
            return None
        lost = np.maximum(spread**2 - kept[n:].var(axis=0), 0)
        signal = kept[:n].mean(axis=0)
        shrinkage = np.clip(cells[:n].mean(axis=0) @ signal / (signal @ signal + 1e-9), 0, 1)
        return cls(cells, cells[n:] * np.sqrt(lost / (variance + 1e-9)), shrinkage * signal)

    def added_to(self, rows: Floats, rng: np.random.Generator) -> Floats:
        """Give each clean row the noise of two background rows, using all of those equally."""
        first, second = (np.resize(rng.permutation(len(self.spare)), len(rows)) for _ in range(2))
        return rows + self.lost_signal + (self.spare[first] + self.spare[second]) / 2**0.5
