"""Simulated tables with the kinds of column that real ones have."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr


def _with_gaps(z: np.ndarray) -> np.ndarray:
    return np.where(np.random.default_rng(1).random(z.shape) < 0.1, np.nan, z)


def _linked(z: np.ndarray) -> np.ndarray:
    """Amounts in cents, among them a total, a product and an order."""
    X = (100 * np.exp(z / 2)).round(2)
    X[:, 2] = (X[:, 0] + X[:, 1]).round(2)
    X[:, 5] = (X[:, 3] * X[:, 4]).round(2)
    X[:, 7] = (X[:, 6] * ndtr(z[:, 7])).round(2)
    return X


def _with_categories(z: np.ndarray) -> pd.DataFrame:
    frame, words = pd.DataFrame(_linked(z)), np.array(["north", "east", "south", "west", "other"])
    for j in range(9, z.shape[1], 4):
        frame[j] = words[(5 * ndtr(z[:, j])).astype(int).clip(0, 4)]
    return frame.add_prefix("x")


# Each turns columns that are about standard normal into one kind.
KINDS: dict[str, Callable[[np.ndarray], Any]] = {
    "Gaussian": lambda z: z,
    "bounded": ndtr,
    "skewed": np.exp,
    "rounded": lambda z: (50 + 10 * z).round(1),
    "counts": lambda z: np.floor(np.exp(z - 0.5)),
    "linked": _linked,
    "gaps": _with_gaps,
    "categories": _with_categories,
}


def table(
    kind: str, n_rows: int, n_columns: int, n_rare: int, n_classes: int = 2
) -> tuple[Any, np.ndarray]:
    """Rows with five factors and noise. ``n_rare`` counts each of the rare classes."""
    rng = np.random.default_rng(0)
    y = np.zeros(n_rows, int)
    y[: n_rare * (n_classes - 1)] = np.arange(1, n_classes).repeat(n_rare)
    y = rng.permutation(y)
    z = rng.normal(size=(n_rows, 5)) @ rng.normal(size=(5, n_columns)) / 2
    z += rng.normal(size=z.shape) + rng.normal(0, 0.4, (n_classes, n_columns))[y]
    return KINDS[kind](z / 1.55), y
