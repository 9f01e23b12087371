import numpy as np
import pytest
from scipy.stats import kstest

from manifill import datasets


def test_helix_noise_has_the_size_asked_for():
    X, t = datasets.make_helix(4000, radius=2, pitch=0.5, random_state=0)
    pure = np.column_stack([2 * np.cos(t), 2 * np.sin(t), t / 2])
    assert (X - pure).std() == pytest.approx(0.1, rel=0.03)


def test_swiss_roll_covers_the_ranges_of_the_thesis():
    X, _ = datasets.make_swiss_roll(4000, random_state=0)
    radii = np.hypot(X[:, 0], X[:, 1])
    assert (radii.min(), radii.max()) == pytest.approx((1.5 * np.pi, 4.5 * np.pi), abs=0.02)
    np.testing.assert_allclose(X[:, 0], radii * np.cos(radii), atol=1e-9)
    assert (X[:, 2].min(), X[:, 2].max()) == pytest.approx((0, 15), abs=0.02)


def test_noise_columns_are_algorithm_1():
    X = np.arange(5000.0).reshape(500, 10)
    wider = datasets.add_noise_columns(X, 0.75, random_state=0)
    assert wider.shape == (500, 17)
    np.testing.assert_array_equal(wider[:, :10], X)
    assert kstest(wider[:, 10:].ravel(), "uniform").pvalue > 0.01


@pytest.mark.parametrize(("isotope", "kev"), [("Tc-99m", 140), ("I-131", 364), ("Tl-201", 71)])
def test_each_source_peaks_at_its_line(isotope, kev):
    X, y = datasets.make_gamma_spectra(200, 200, isotopes=(isotope,), strength=1, random_state=0)
    assert (X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)).argmax() == kev // 12


def test_the_background_shows_potassium_and_counts_like_poisson():
    X, y = datasets.make_gamma_spectra(random_state=0)
    assert X.shape == (2030, 250)
    assert y.sum() == 30
    assert 100 + X.mean(axis=0)[100:140].argmax() == 1461 // 12
    assert np.median(X.var(axis=0)[190:200] / X.mean(axis=0)[190:200]) == pytest.approx(1, abs=0.1)
