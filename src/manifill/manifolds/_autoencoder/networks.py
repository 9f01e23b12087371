"""Many small denoising autoencoders, trained together as batched matrix products."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from manifill._utils.types import Floats, Indices

_BATCH_ROWS = 128
_CHECK_EVERY = 5


def with_ones(rows: Floats) -> Floats:
    return np.concatenate([rows, np.ones((*rows.shape[:-1], 1), rows.dtype)], axis=-1)


@dataclass(frozen=True)
class Networks:
    """``g(f(x)) = tanh(x W + b) W' + b'`` for each row of ``weights``.

    Every network has room for the largest hidden layer. Its unused units start at zero,
    where their gradient is zero too.
    """

    weights: Floats
    n_columns: int
    n_hidden: int

    @classmethod
    def random(cls, hidden: Indices, n_columns: int, rng: np.random.Generator) -> Self:
        most = int(hidden.max())
        size = (n_columns + 1) * most + (most + 1) * n_columns
        networks = cls(np.zeros((len(hidden), size), np.float32), n_columns, most)
        encoder, decoder = networks.layers(networks.weights)
        in_use = np.arange(most) < hidden[:, None]
        glorot = (in_use * np.sqrt(6 / (n_columns + hidden[:, None]))).astype(np.float32)
        for layer in (encoder[:, :-1], decoder[:, :-1].mT):
            layer[:] = (2 * rng.random(layer.shape, np.float32) - 1) * glorot[:, None]
        return networks

    def __getitem__(self, chosen: Indices) -> Self:
        return type(self)(self.weights[chosen], self.n_columns, self.n_hidden)

    def layers(self, flat: Floats) -> tuple[Floats, Floats]:
        """View rows laid out like ``weights`` as encoders and decoders, biases last."""
        cut = (self.n_columns + 1) * self.n_hidden
        return (
            flat[:, :cut].reshape(len(flat), self.n_columns + 1, self.n_hidden),
            flat[:, cut:].reshape(len(flat), self.n_hidden + 1, self.n_columns),
        )

    def __call__(self, rows: Floats) -> Floats:
        encoder, decoder = self.layers(self.weights)
        return np.tanh(rows @ encoder[:, :-1] + encoder[:, -1:]) @ decoder[:, :-1] + decoder[:, -1:]

    def errors(self, inputs: Floats, clean: Floats) -> Floats:
        """Each network's mean squared error."""
        residual = self(inputs) - clean
        return np.einsum("nij,nij->n", residual, residual) / clean.size

    def gradient(self, inputs: Floats, clean: Floats) -> Floats:
        """Differentiate half the summed squared error. ``inputs`` end in a column of ones."""
        encoder, decoder = self.layers(self.weights)
        activity = np.tanh(inputs @ encoder)
        hidden = with_ones(activity)
        residual = hidden @ decoder
        residual -= clean
        back = residual @ decoder[:, :-1].mT
        back *= 1 - activity * activity
        gradient = np.empty_like(self.weights)
        of_encoder, of_decoder = self.layers(gradient)
        np.matmul(inputs.mT, back, out=of_encoder)
        np.matmul(hidden.mT, residual, out=of_decoder)
        return gradient


def train(
    networks: Networks,
    rows: Floats,
    noise: Floats,
    epochs: Indices,
    check: tuple[Floats, Floats],
    *,
    learning_rate: float,
    patience: int,
    rng: np.random.Generator,
) -> tuple[Networks, Floats, Indices]:
    """Train by Adam, each network with its own noise and number of epochs.

    A network stops early after ``patience`` epochs without a lower error on ``check``, a
    pair of inputs and clean rows. Returns the networks at their best, with their errors
    and the epochs that took.
    """
    alive = np.arange(len(epochs))
    best = networks[alive]
    lowest, best_epoch = np.full(len(alive), np.inf), np.zeros(len(alive), int)
    mean, square = np.zeros_like(networks.weights), np.zeros_like(networks.weights)
    padded = with_ones(rows)
    for epoch in range(1, int(epochs.max()) + 1):
        batch = padded if len(rows) <= _BATCH_ROWS else rng.choice(padded, _BATCH_ROWS, False)
        corruption = rng.standard_normal(batch.shape, np.float32)
        corruption[:, -1] = 0
        inputs = noise[alive, None, None] * corruption
        inputs += batch
        gradient = networks.gradient(inputs, batch[:, :-1])
        _adam_step(networks.weights, gradient, mean, square, epoch, learning_rate)

        if epoch % _CHECK_EVERY and epoch < epochs[alive].min():
            continue
        due = np.flatnonzero((epoch % _CHECK_EVERY == 0) | (epochs[alive] == epoch))
        errors = networks[due].errors(*check)
        better = errors < lowest[alive[due]]
        improved = alive[due[better]]
        best.weights[improved] = networks.weights[due[better]]
        lowest[improved], best_epoch[improved] = errors[better], epoch
        going = np.flatnonzero((epochs[alive] > epoch) & (epoch - best_epoch[alive] < patience))
        if len(going) < len(alive):
            alive, networks = alive[going], networks[going]
            mean, square = mean[going], square[going]
        if not len(alive):
            break
    return best, lowest, best_epoch


def _adam_step(
    weights: Floats, gradient: Floats, mean: Floats, square: Floats, step: int, rate: float
) -> None:
    """Update in place. The moments' constant factors are folded into the rate."""
    mean *= 0.9
    mean += gradient
    square *= 0.999
    square += np.square(gradient, out=gradient)
    np.sqrt(square, out=gradient)
    gradient += 1e-6
    np.divide(mean, gradient, out=gradient)
    gradient *= rate * 0.1 / (1 - 0.9**step) * ((1 - 0.999**step) / 0.001) ** 0.5
    weights -= gradient
