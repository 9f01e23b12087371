"""The artificial manifolds of Bellinger's thesis."""

from typing import Any

import numpy as np

from manifill._utils.randomness import as_seed, stream
from manifill._utils.types import Floats, Seed


def make_helix(
    n_samples: int = 100,
    *,
    noise: float = 0.1,
    radius: float = 1.0,
    pitch: float = 1.0,
    turns: float = 1.0,
    random_state: Seed = None,
) -> tuple[Floats, Floats]:
    """Sample ``(radius cos t, radius sin t, pitch t)`` plus Gaussian noise.

    Returns the points and each one's ``t``, which is uniform over ``turns`` turns.

    >>> X, t = make_helix(50, noise=0, random_state=0)
    >>> bool(np.allclose(X[:, 0] ** 2 + X[:, 1] ** 2, 1))
    True
    """
    rng = stream(as_seed(random_state))
    t = rng.uniform(0, 2 * np.pi * turns, n_samples)
    points = np.column_stack([radius * np.cos(t), radius * np.sin(t), pitch * t])
    return points + rng.normal(0, noise, points.shape), t


def make_swiss_roll(
    n_samples: int = 100, *, noise: float = 0.0, random_state: Seed = None
) -> tuple[Floats, Floats]:
    """Sample ``(t cos t, t sin t, h)`` for t in [3 pi / 2, 9 pi / 2] and h in [0, 15].

    Returns the points and each one's ``t``.
    """
    rng = stream(as_seed(random_state))
    t = rng.uniform(1.5 * np.pi, 4.5 * np.pi, n_samples)
    points = np.column_stack([t * np.cos(t), t * np.sin(t), rng.uniform(0, 15, n_samples)])
    return points + rng.normal(0, noise, points.shape), t


def add_noise_columns(X: Any, share: float, *, random_state: Seed = None) -> Floats:
    """Append ``floor(share * columns)`` columns of uniform noise on [0, 1]: Algorithm 1.

    >>> add_noise_columns(np.zeros((3, 10)), 0.45).shape
    (3, 14)
    """
    X = np.asarray(X)
    if X.ndim != 2 or not share >= 0:
        raise ValueError(f"Needs a 2-D X and a share from 0; got shape {X.shape} and {share!r}.")
    n_columns = int(share * X.shape[1] + 1e-9)
    return np.hstack([X, stream(as_seed(random_state)).random((len(X), n_columns))])
