"""Algorithms 3 and 4 of the thesis."""

import numpy as np
import pytest

from manifill.manifolds import Autoencoder, ManifoldData
from manifill.manifolds._autoencoder.networks import Networks, with_ones
from tests.support import skewed

PRINTED_AUTOENCODER = {"selection": "training", "normalize": True, "keep_residual": False}


def test_autoencoder_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    start = Networks.random(np.array([2, 4]), 3, rng)
    networks = Networks(start.weights.astype(float), 3, 4)
    clean, inputs = rng.normal(size=(6, 3)), rng.normal(size=(2, 6, 3))

    def loss(nudge):
        return Networks(networks.weights + nudge, 3, 4).errors(inputs, clean) * clean.size / 2

    nudges = 1e-6 * np.eye(networks.weights.shape[1])
    numeric = np.column_stack([(loss(nudge) - loss(-nudge)) / 2e-6 for nudge in nudges])
    np.testing.assert_allclose(networks.gradient(with_ones(inputs), clean), numeric, atol=1e-6)


def test_autoencoder_as_printed_is_algorithms_3_and_4():
    rare = skewed()[0]
    model = Autoencoder(hidden_units=(1, 3), sample_noise=0, **PRINTED_AUTOENCODER)
    model.fit(ManifoldData(rare, rare))
    low, high = rare.min(axis=0), rare.max(axis=0)
    normalised = 2 * (rare - low) / (high - low) - 1
    (encoder,), (decoder,) = model.network_.layers(model.network_.weights)
    output = np.tanh(normalised @ encoder[:-1] + encoder[-1]) @ decoder[:-1] + decoder[-1]

    errors = [candidate["error"] for candidate in model.candidates_]
    assert model.best_params_["error"] == min(errors) < normalised.var(axis=0).mean() / 2
    assert min(errors) == pytest.approx(((normalised - output) ** 2).mean(), rel=1e-3)
    assert encoder.any(axis=0).sum() == model.best_params_["hidden_units"]
    rows, _ = model.draw(np.arange(len(rare)), np.random.default_rng(0))
    np.testing.assert_allclose(rows, (output + 1) / 2 * (high - low) + low, atol=1e-4)


def test_autoencoder_maps_noised_rows_back_towards_the_manifold():
    rng = np.random.default_rng(0)
    direction = np.ones(10) / 10**0.5
    rare = np.outer(rng.normal(0, 3, 80), direction)
    model = Autoencoder(noise=(0.5, 0.5), epochs=(300, 300), sample_noise=0.5, keep_residual=False)
    rows, _ = model.fit(ManifoldData(rare, rare)).draw(np.arange(80), rng)
    assert (rows - np.outer(rows @ direction, direction)).std() < 0.5 / 3


def test_autoencoder_stops_early_when_held_out_error_stops_falling():
    rare = np.random.default_rng(0).normal(size=(20, 60))
    model = Autoencoder(epochs=(2000, 2000), patience=10).fit(ManifoldData(rare, rare))
    assert max(candidate["epochs_run"] for candidate in model.candidates_) < 500
