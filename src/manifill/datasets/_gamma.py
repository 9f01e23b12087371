"""A simulated sodium iodide detector: 250 channels of 12 keV."""

import numpy as np
from scipy.special import expit, ndtr

from manifill._utils.messages import unknown
from manifill._utils.randomness import as_seed, stream
from manifill._utils.types import Floats, Indices, Seed

N_CHANNELS = 250
KEV_PER_CHANNEL = 12.0

# Lines as (keV, photons per decay).
SOURCES = {
    "Tc-99m": [(140.5, 0.89)],
    "I-131": [(80.2, 0.026), (284.3, 0.061), (364.5, 0.815), (637.0, 0.072), (722.9, 0.018)],
    "Tl-201": [(68.9, 0.27), (70.8, 0.46), (80.3, 0.2), (135.3, 0.026), (167.4, 0.1)],
}
_POTASSIUM = [(1460.8, 0.107)]
_RADON = [(242.0, 0.07), (295.2, 0.18), (351.9, 0.36), (609.3, 0.45), (768.4, 0.05)]
_RADON += [(1120.3, 0.15), (1238.1, 0.06), (1764.5, 0.15), (2204.1, 0.05)]
_THORIUM = [(238.6, 0.44), (583.2, 0.3), (911.2, 0.26), (969.0, 0.16), (2614.5, 0.36)]

_ENERGIES = np.arange(0.5, 3200)
_ELECTRON_KEV = 511.0
_GAIN_DRIFT = 0.01


def _width(energy: Floats | float) -> Floats:
    """A line's standard deviation: 7.5% full width at 662 keV, growing as the root of energy."""
    return 0.075 * np.sqrt(662 * energy) / 2.355


def _response(lines: list[tuple[float, float]]) -> Floats:
    """The share of counts in each keV: a photopeak and a Compton shelf for every line."""
    total = np.zeros(len(_ENERGIES))
    for energy, intensity in lines:
        in_peak = 1 / (1 + (energy / 750) ** 1.3)
        detected = intensity / (1 + energy / 1500)
        edge = energy / (1 + _ELECTRON_KEV / (2 * energy))
        peak = np.exp(-0.5 * ((_ENERGIES - energy) / _width(energy)) ** 2)
        shelf = ndtr((edge - _ENERGIES) / (2 * _width(edge)))
        total += detected * (in_peak * peak / peak.sum() + (1 - in_peak) * shelf / shelf.sum())
    return total / total.sum()


def _continuum() -> Floats:
    """Photons scattered in the ground and air, which the detector's can cuts off below."""
    falling = np.exp(-_ENERGIES / 125) + 0.02 * np.exp(-_ENERGIES / 480)
    shape = falling * expit((_ENERGIES - 65) / 16)
    return shape / shape.sum()


def make_gamma_spectra(
    n_background: int = 2000,
    n_sources: int = 30,
    *,
    minutes: float = 1.0,
    isotopes: tuple[str, ...] = ("Tc-99m", "I-131", "Tl-201"),
    strength: float = 0.03,
    random_state: Seed = None,
) -> tuple[Indices, Indices]:
    """Simulate gamma-ray spectra, a few of which hold a weak medical isotope.

    The background is about 500 counts a second: a scattered continuum, K-40, the thorium
    series, and radon's daughters, which vary the most. The gain drifts by about 1%, and
    counts are Poisson.

    Parameters
    ----------
    n_background, n_sources : int
        The number of spectra without and with a source.
    minutes : float, default=1.0
        The counting time.
    isotopes : tuple of str
        The sources, used in turn.
    strength : float, default=0.03
        The median source's counts as a share of the background's.

    Returns
    -------
    X : ndarray of shape (n_background + n_sources, 250)
        Counts in channels of 12 keV.
    y : ndarray
        1 where there is a source, in random order.
    """
    for isotope in isotopes:
        if isotope not in SOURCES:
            raise unknown("isotope", isotope, SOURCES)
    rng = stream(as_seed(random_state))
    n = n_background + n_sources
    y = rng.permutation(np.repeat([0, 1], [n_background, n_sources]))
    ground, radon = rng.lognormal(0, 0.04, n), rng.lognormal(0, 0.5, n)
    rates = np.zeros((n, 4 + len(isotopes)))
    rates[:, :4] = np.column_stack(
        [335 * ground + 50 * radon, 36 * ground, 34 * ground, 36 * radon]
    )
    which = 4 + np.arange(n_sources) % len(isotopes)
    rates[y == 1, which] = 500 * strength * rng.lognormal(0, 0.5, n_sources)
    lines = [_POTASSIUM, _THORIUM, _RADON, *(SOURCES[isotope] for isotope in isotopes)]
    shapes = [_continuum(), *map(_response, lines)]

    edges = np.arange(N_CHANNELS + 1) * KEV_PER_CHANNEL / rng.normal(1, _GAIN_DRIFT, (n, 1))
    below = sum(
        rate[:, None] * np.interp(edges, _ENERGIES + 0.5, shape.cumsum(), left=0)
        for rate, shape in zip(rates.T, shapes, strict=True)
    )
    return rng.poisson(60 * minutes * np.diff(below).clip(0)), y
