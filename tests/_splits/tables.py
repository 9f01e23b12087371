"""Simulated tables whose rows are alike in known ways."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter


def frame(values):
    return pd.DataFrame(values).add_prefix("x")


def shuffled(X, y):
    order = np.random.default_rng(5).permutation(len(y))
    return X.iloc[order].reset_index(drop=True), y[order]


def twins(n=150, copies=3):
    """Noise, with each row repeated. Also returns which row each repeats."""
    rng = np.random.default_rng(0)
    original = rng.permutation(np.repeat(np.arange(n), copies))
    return frame(rng.normal(size=(n, 4))[original]), original % 6 == 0, original


def visits(n=80, each=5, spread=0.3):
    """Patients lie apart at random, whatever their labels. 3% of the labels differ."""
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(n), each)
    y = (rng.permutation(n) < n / 5)[patient] ^ (rng.random(n * each) < 0.03)
    X = frame(rng.normal(size=(n, 4))[patient] + rng.normal(0, spread, (n * each, 4)))
    return X, y, patient


def readings(n=900, n_bursts=12, seed=0):
    """Slowly drifting noise, and unrelated labels in bursts."""
    rng = np.random.default_rng(seed)
    length = n // n_bursts // 8
    slots = np.zeros(n // length, bool)
    slots[2 * rng.choice(len(slots) // 2, n_bursts, replace=False)] = True
    noise = lfilter([1], [1, -0.99], rng.normal(size=(n, 5)), axis=0)
    return frame(noise), np.repeat(slots, length)


def hours(n):
    return pd.date_range("2024-01-01", periods=n, freq="h")


def shops(n_shops, n=2000, risk=0.6, seed=0):
    """A category that predicts, among noise. The same shops are risky under every seed."""
    rng = np.random.default_rng(seed)
    shop = rng.integers(n_shops, size=n)
    is_risky = np.random.default_rng(99).permutation(n_shops) < n_shops / 6
    return (
        frame(rng.normal(size=(n, 2))),
        rng.random(n) < np.where(is_risky, risk, 0.01)[shop],
        shop,
    )
