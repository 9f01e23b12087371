"""Move signals along their axis, and line them up. Signals are (rows, channels, steps)."""

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from manifill._utils.parallel import blocks
from manifill._utils.types import Floats, Indices

_EDGE = 3
N_NEAREST = 3
_CLEARLY_MORE = 0.15


def read_at(signals: Floats, rows: Indices, offsets: Indices) -> Floats:
    """Read every channel of ``rows`` at each step plus its offset.

    Past an end, reading goes to and fro over the last few steps, which keeps their noise.

    >>> read_at(np.arange(9).reshape(1, 1, 9), np.array([0]), np.array([[4]])).tolist()
    [[[4, 5, 6, 7, 8, 7, 6, 5, 6]]]
    """
    _, n_channels, n_steps = signals.shape
    wanted = np.arange(n_steps) + offsets
    steps = wanted.clip(0, n_steps - 1)
    past = wanted != steps
    beyond = (wanted - steps)[past]
    steps[past] -= np.sign(beyond) * np.abs((beyond + _EDGE) % (2 * _EDGE) - _EDGE)
    starts = (rows[:, None] * n_channels + np.arange(n_channels)) * n_steps
    return signals.take(starts[:, :, None] + steps[:, None])


def best_lags(signals: Floats, others: Indices, every: int = 1) -> tuple[Indices, Floats]:
    """The offsets at which each row's ``others`` best match it, and the squared distances left.

    Only one step in ``every`` is compared.
    """
    n_steps = signals.shape[2]
    most, is_used = n_steps // 2, np.arange(n_steps) % every == 0
    tried = np.arange(-most, most + 1)
    padded = np.pad(signals, ((0, 0), (0, 0), (most, most)), "edge")
    size = next_fast_len(padded.shape[2], real=True)

    def correlate(long: Floats, short: Floats) -> Floats:
        return irfft((long * rfft(short, size).conj()).sum(axis=-2), size)[..., : len(tried)]

    spectra, energies = rfft(padded, size), correlate(rfft(padded**2, size), is_used * 1.0)
    energies += 1e-9 * energies.max() * np.abs(tried) / most  # a tie goes to the least move
    lags, distances, used = np.empty_like(others), np.empty(others.shape), signals * is_used
    for rows in blocks(len(signals), others.shape[1] * spectra[0].size):
        costs = energies[others[rows]] - 2 * correlate(spectra[others[rows]], used[rows, None])
        lags[rows], distances[rows] = tried[costs.argmin(axis=2)], costs.min(axis=2)
    return lags, distances + np.square(used).sum(axis=(1, 2))[:, None]


def gain_from_shifts(signals: Floats, typical: Floats) -> tuple[float, Floats]:
    """How much aligning gains, and the baseline that stays in place: ``typical``, or none."""
    whole, above = _gain(signals), _gain(signals - typical)
    return (above, typical) if above > whole + _CLEARLY_MORE else (whole, 0 * typical)


def _gain(signals: Floats) -> float:
    """The share of its distance to the nearest others that a row loses when they are aligned.

    Even steps choose the others and their lags, and odd steps measure, so noise gains nothing.
    """
    n, even = len(signals), signals[..., ::2]
    if n < 2:
        return 0.0
    others = (np.arange(n)[:, None] + np.arange(1, n)) % n

    def left(lags: Indices, distances: Floats) -> Floats:
        nearest = np.arange(n), distances.argsort(axis=1)[:, :N_NEAREST].T
        pairs = zip(others[nearest], lags[nearest], strict=True)
        moved = np.array([read_at(signals, rows, lag[:, None]) for rows, lag in pairs])
        return np.sqrt(np.square(moved - signals)[..., 1::2].sum(axis=(0, 2, 3))) + 1e-12

    unmoved = [np.square(even[rows] - even).sum(axis=(1, 2)) for rows in others.T]
    ratios = left(*best_lags(signals, others, 2)) / left(0 * others, np.transpose(unmoved))
    return 1 - float(np.median(ratios))
