"""Generated data. Nothing here was measured."""

from manifill.datasets._gamma import make_gamma_spectra
from manifill.datasets._shapes import add_noise_columns, make_helix, make_swiss_roll

__all__ = ["add_noise_columns", "make_gamma_spectra", "make_helix", "make_swiss_roll"]
