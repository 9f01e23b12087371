"""Algorithms 3 and 4 of Bellinger's thesis: map noised seeds back with an autoencoder."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from manifill._utils.linalg import principal_axes
from manifill._utils.parallel import thread_map
from manifill._utils.randomness import at_most, stream
from manifill._utils.types import Floats, Indices
from manifill._utils.validation import check_choice, check_counts, check_sizes
from manifill.manifolds._autoencoder.networks import Networks, train
from manifill.manifolds._base import ManifoldData

_MOST_ROWS = 2048
_MOST_AXES = 64
_MOST_ADDED = 0.65
_WEIGHTS_AT_ONCE = 2**16


@dataclass(eq=False, repr=False, kw_only=True)
class Autoencoder(BaseEstimator):
    """Search over denoising autoencoders, then draw ``g(f(seed + noise))`` from the best.

    Parameters
    ----------
    hidden_units, epochs, noise : (low, high)
        The ranges of the random search. ``noise`` is the standard deviation of the training
        noise. Hidden units never outnumber the columns.
    n_candidates : int, default=6
        Settings tried.
    n_restarts : int, default=2
        Random starts for each setting.
    patience : int, default=25
        Epochs without progress after which a network stops.
    learning_rate : float, default=0.01
        Adam's step size.
    sample_noise : float, default=0.7
        The standard deviation of the noise that is added to a seed.
    selection : {"held-out", "training"}, default="held-out"
        KernelRidge candidates on noised rows that they were not trained on, or, as printed, by
        their error on the training rows.
    normalize : bool, default=False
        Scale the rare rows to [-1, 1] first, as printed.
    keep_residual : bool, default=True
        Keep the noise floor: add back what the network fails to reconstruct of the seed, and
        along no principal axis add more than 0.65 of the class's own deviation.

    Attributes
    ----------
    candidates_ : list of dict
        Each setting tried, with the epochs that it ran and its ``error``.
    best_params_ : dict
        The chosen entry of ``candidates_``.
    """

    hidden_units: tuple[int, int] = (16, 32)
    epochs: tuple[int, int] = (50, 150)
    noise: tuple[float, float] = (0.05, 0.3)
    n_candidates: int = 6
    n_restarts: int = 2
    patience: int = 25
    learning_rate: float = 0.01
    sample_noise: float = 0.7
    selection: str = "held-out"
    normalize: bool = False
    keep_residual: bool = True

    def fit(self, data: ManifoldData) -> Self:
        self._check_settings()
        rng = stream(data.seed, 0)
        low, high = data.rare.min(axis=0), data.rare.max(axis=0)
        self.centre_ = (low + high) / 2 if self.normalize else data.rare.mean(axis=0)
        self.unit_ = (high - low) / 2 if self.normalize else np.ones(len(low))
        self.rows_ = ((data.rare - self.centre_) / np.where(self.unit_, self.unit_, 1)).astype("f4")
        rows = rng.permutation(self.rows_[at_most(len(self.rows_), _MOST_ROWS, rng)])

        n = self.n_candidates
        hidden = rng.integers(*self.hidden_units, size=n, endpoint=True).clip(max=len(low))
        epochs = rng.integers(*self.epochs, size=n, endpoint=True)
        noise = rng.uniform(*self.noise, size=n).astype("f4")
        n_held = min(len(rows) // 5, 64) if self.selection == "held-out" else 0
        check = (rows[:256], rows[:256])
        if n_held:
            clean = np.tile(rows[:n_held], (max(16 // n_held, 1), 1))
            corruption = rng.standard_normal(clean.shape, np.float32)
            check = (clean + np.float32(np.mean(self.noise)) * corruption, clean)
        runs = np.arange(n).repeat(self.n_restarts)
        networks, errors, ran = self._train(
            rows[n_held:], hidden[runs], noise[runs], epochs[runs], check, data
        )
        best_runs = errors.reshape(n, -1).argmin(axis=1) + np.arange(n) * self.n_restarts
        self.candidates_: list[dict[str, Any]] = [
            {
                "hidden_units": int(hidden[i]),
                "epochs": int(epochs[i]),
                "noise": float(noise[i]),
                "epochs_run": int(ran[run]),
                "error": float(errors[run]),
            }
            for i, run in enumerate(best_runs)
        ]
        self.best_params_ = self.candidates_[runs[errors.argmin()]]
        self.network_ = networks[errors.argmin()]
        self.offsets_ = np.broadcast_to(self.centre_, data.rare.shape)
        if self.keep_residual:
            self._limit_noise(rows[:256], rng)
            self.offsets_ = data.rare - self.network_(self.rows_)[0] * self.unit_
        return self

    def draw(self, seeds: Indices, rng: np.random.Generator) -> tuple[Floats, Indices]:
        start = rng.standard_normal((len(seeds), len(self.unit_)), np.float32)
        start *= self.sample_noise
        start += self.rows_[seeds]
        return self.network_(start)[0] * self.unit_ + self.offsets_[seeds], seeds[:, None]

    def _limit_noise(self, rows: Floats, rng: np.random.Generator) -> None:
        """Damp the decoder along each axis where it would add more noise than the class has."""
        deviations, axes = principal_axes(rows.astype(np.float64), _MOST_AXES)
        start = rows[np.arange(256) % len(rows)]
        noised = start + self.sample_noise * rng.standard_normal(start.shape, np.float32)
        steps = (self.network_(noised)[0] - self.network_(start)[0]) @ axes.T
        damping = np.minimum(_MOST_ADDED * deviations / (steps.std(axis=0) + 1e-12), 1)
        _, (decoder,) = self.network_.layers(self.network_.weights)
        decoder[:] = (decoder @ axes.T * damping) @ axes

    def _train(
        self,
        rows: Floats,
        hidden: Indices,
        noise: Floats,
        epochs: Indices,
        check: tuple[Floats, Floats],
        data: ManifoldData,
    ) -> tuple[list[Networks], Floats, Indices]:
        """Train networks of like size together, in batches that fit a core's cache."""
        n_batches = -(-2 * rows.shape[1] * int(hidden.sum()) // _WEIGHTS_AT_ONCE)
        order = np.argsort(hidden, kind="stable")
        batches = np.array_split(order, min(n_batches, len(order)))

        def train_batch(batch: Indices) -> tuple[Networks, Floats, Indices]:
            rng = stream(data.seed, 1, int(batch[0]))
            start = Networks.random(hidden[batch], rows.shape[1], rng)
            return train(
                start,
                rows,
                noise[batch],
                epochs[batch],
                check,
                learning_rate=self.learning_rate,
                patience=self.patience,
                rng=rng,
            )

        trained, errors, ran = zip(*thread_map(train_batch, batches, data.n_jobs), strict=True)
        singles = [batch[np.array([i])] for batch in trained for i in range(len(batch.weights))]
        back = np.argsort(order)
        return [singles[i] for i in back], np.concatenate(errors)[back], np.concatenate(ran)[back]

    def _check_settings(self) -> None:
        check_choice("selection", self.selection, "held-out", "training")
        check_counts(
            n_candidates=self.n_candidates, n_restarts=self.n_restarts, patience=self.patience
        )
        check_sizes(learning_rate=self.learning_rate, sample_noise=self.sample_noise)
        for name in ("hidden_units", "epochs", "noise"):
            pair = getattr(self, name)
            if np.shape(pair) != (2,) or pair[0] > pair[1]:
                raise ValueError(f"{name} must be a range, (low, high); got {pair!r}.")
            (check_sizes if name == "noise" else check_counts)(**{name: pair[0]})
