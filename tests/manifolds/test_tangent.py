"""The default's rows follow the data and avoid the other classes."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm, pearsonr

from manifill import ManifoldSampler
from tests.support import blobs, new_rows

UNGUIDED = ManifoldSampler(guide=None, random_state=0)


@pytest.mark.parametrize("n_each", [3, 5, 12])
def test_new_rows_avoid_the_majority_between_two_clusters(n_each):
    rng = np.random.default_rng(n_each)
    rare = rng.normal(0, 0.4, (2 * n_each, 2)) + np.repeat([[-5, 0], [5, 0]], n_each, axis=0)
    X, y = np.vstack([rng.normal(size=(400, 2)), rare]), np.repeat([0, 1], [400, 2 * n_each])
    assert (np.abs(new_rows(UNGUIDED, X, y)[:, 0]) < 2.5).mean() < 0.05


@pytest.mark.parametrize("manifold", ["tangent", "pca", "autoencoder"])
@pytest.mark.parametrize("noise", [0.002, 0.05, 1])
@pytest.mark.parametrize("n_others", [250, 5000])
def test_spectra_keep_their_noise_floor(manifold, noise, n_others):
    rng, channels = np.random.default_rng(0), np.linspace(0, 1, 200)
    y = np.repeat([0, 1], [n_others, 25])
    smooth = rng.normal(size=(len(y), 3)) @ np.cos(np.outer([0, 3, 7], channels))
    peak = np.outer(y * rng.uniform(1, 2, len(y)), np.exp(-(((channels - 0.4) / 0.08) ** 2)))
    X = smooth + peak + rng.normal(0, noise, smooth.shape)
    new = new_rows(UNGUIDED, X, y, manifold=manifold)
    floors = [np.diff(rows, 2).std() for rows in (new, X[y == 1])]
    assert 0.8 < floors[0] / floors[1] < 1.25


def test_the_default_borrows_the_direction_that_the_background_varies_in():
    rng = np.random.default_rng(0)
    along = np.append(rng.normal(0, 3, 500), rng.normal(0, 0.01, 10))
    y = np.repeat([0, 1], [500, 10])
    X = np.column_stack([along, along, 4 * y]) + rng.normal(0, 0.02, (510, 3))
    new = new_rows(UNGUIDED, X, y)
    assert new[:, 0].std() > 2 * X[y == 1, 0].std()
    assert pearsonr(new[:, 0], new[:, 1]).statistic > 0.8


@pytest.mark.parametrize("n_columns", [2, 40])
@pytest.mark.parametrize("n_species", [2, 6])
def test_a_number_that_a_category_sets_stays_with_it(n_columns, n_species):
    X, y = blobs(25, 250, n_columns)
    rng = np.random.default_rng(1)
    species = rng.integers(n_species, size=len(y))
    table = pd.DataFrame(X).rename(columns=str)
    table["species"] = pd.Categorical(species)
    table["weight"] = 3 * species + rng.normal(0, 0.3, len(y))
    new = new_rows(UNGUIDED, table, y)
    errors = new["weight"] - 3 * new["species"].astype(int)
    assert np.sqrt((errors**2).mean()) == pytest.approx(0.3, rel=0.4)


def test_new_rows_keep_out_of_a_neighbouring_rare_class():
    rng, y = np.random.default_rng(0), np.repeat([0, 1, 2], [250, 25, 25])
    tables = rng.normal(size=(20, 300, 2)) + np.array([[0, 9], [-1.5, 0], [1.5, 0]])[y]
    new = np.vstack([new_rows(UNGUIDED, X, y, sampling_strategy={1: 250}) for X in tables])
    assert (new[:, 0] > 0).mean() < norm.sf(1.5)  # the share of real rows that lie there
