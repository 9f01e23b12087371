"""The usual augmentations of time series. Each varies ``rare[seeds]``, at its usual size."""

from collections.abc import Callable

import numpy as np


def jitter(rare: np.ndarray, seeds: np.ndarray, seed: int) -> np.ndarray:
    from tsaug import AddNoise

    return AddNoise(scale=0.03 * rare.std(), normalize=False, seed=seed).augment(rare[seeds])


def scaling(rare: np.ndarray, seeds: np.ndarray, seed: int) -> np.ndarray:
    return rare[seeds] * np.random.default_rng(seed).normal(1, 0.1, (len(seeds), 1))


def time_warping(rare: np.ndarray, seeds: np.ndarray, seed: int) -> np.ndarray:
    from tsaug import TimeWarp

    return TimeWarp(seed=seed).augment(rare[seeds])


def window_warping(rare: np.ndarray, seeds: np.ndarray, seed: int) -> np.ndarray:
    """Halve or double the speed in a tenth of the steps."""
    rng, steps = np.random.default_rng(seed), np.arange(n_steps := rare.shape[1])

    def warp(row: np.ndarray) -> np.ndarray:
        start = rng.uniform(0, 0.9 * n_steps)
        is_inside = (steps > start) & (steps <= start + 0.1 * n_steps)
        times = np.where(is_inside, rng.choice([0.5, 2]), 1).cumsum()
        return np.interp(np.linspace(times[0], times[-1], n_steps), times, row)

    return np.array([warp(row) for row in rare[seeds]])


def dtw_averaging(rare: np.ndarray, seeds: np.ndarray, seed: int) -> np.ndarray:
    """Average along DTW paths: half the seed, and random shares of its three nearest rows."""
    from aeon.distances import dtw_alignment_path, dtw_pairwise_distance

    def aligned(row: np.ndarray, other: np.ndarray) -> np.ndarray:
        at, source = np.array(dtw_alignment_path(row, other, window=0.1)[0]).T
        return np.bincount(at, other[source]) / np.bincount(at)

    nearest = dtw_pairwise_distance(rare, window=0.1).argsort(axis=1)[:, 1:4]
    others = np.array([[aligned(row, rare[j]) for j in nearest[i]] for i, row in enumerate(rare)])
    shares = np.random.default_rng(seed).dirichlet(np.ones(3), len(seeds))
    return (rare[seeds] + np.einsum("ij,ijk->ik", shares, others[seeds])) / 2


AUGMENTATIONS: dict[str, Callable[[np.ndarray, np.ndarray, int], np.ndarray]] = {
    "jitter": jitter,
    "scaling": scaling,
    "time warping": time_warping,
    "window warping": window_warping,
    "DTW averaging": dtw_averaging,
}
