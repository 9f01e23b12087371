"""Folds and hold-outs keep units whole, every class on each side, and time in order."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from manifill._splits import Splitter
from tests._splits.tables import readings

RNG = np.random.default_rng(0)


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.integers(2, 4), st.integers(1, 4), st.booleans())
def test_folds_keep_units_whole_and_every_class(seed, n_classes, size, in_time):
    rng = np.random.default_rng(seed)
    labels = np.append(np.tile(np.arange(n_classes), 2), rng.integers(n_classes, size=20) // 2)
    units = rng.permutation(np.repeat(np.arange(len(labels)), size))
    splitter = Splitter(labels[units], units, times=rng.random(len(units)) if in_time else None)
    for side in (splitter.folds(5, rng), splitter.hold_out(0.3, rng)):
        assert pd.Series(side).groupby(units).nunique().max() == 1
        assert (pd.crosstab(side, labels[units]) > 0).all(axis=None)
        assert len(set(side)) > 1


def test_cuts_in_time_part_no_burst():
    y = readings()[1].astype(int)
    splitter = Splitter(y, np.arange(900), times=np.arange(900.0))
    folds, held = splitter.folds(4, RNG), splitter.hold_out(0.25, RNG)
    for side in (folds, held.astype(int)):
        assert (np.diff(side) >= 0).all()
        assert not (np.diff(side) * y[1:] * y[:-1]).any()
    assert folds.max() == 3
    assert 0.2 < held.mean() < 0.3


def test_rows_of_one_moment_share_a_fold_also_among_some_rows():
    days, rows = np.arange(300) // 10, np.arange(100, 300)
    splitter = Splitter((np.arange(300) % 7 == 0) * 1, np.arange(300), times=days * 1.0)
    assert pd.Series(splitter.take(rows).folds(5, RNG)).groupby(days[rows]).nunique().max() == 1
