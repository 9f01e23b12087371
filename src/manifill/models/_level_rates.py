"""Target encoding: a category of many levels, as the rate of each class at each level."""

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import type_of_target

from manifill._utils.dependence import explained_variance
from manifill._utils.types import Floats, Indices

N_FOLDS = 5
EVERY_FOLD = -1
_MOST_CLASSES = 10


def outcomes(y: object) -> Floats:
    """A column for each of the rarest classes, or the target itself if it is a quantity."""
    values = np.asarray(y)
    values = values.reshape(len(values), -1)
    if values.shape[1] > 1 or (values.dtype.kind == "f" and type_of_target(values) == "continuous"):
        return values.astype(float)
    codes = pd.factorize(values[:, 0], use_na_sentinel=False)[0]
    if values.dtype.kind in "iuf" and codes.max() >= 2 * _MOST_CLASSES:
        return values.astype(float)
    rarest = np.argsort(np.bincount(codes), kind="stable")[:-1][:_MOST_CLASSES]
    return (codes[:, None] == rarest).astype(float)


def ends_in_new_rows(y: object) -> bool:
    """Whether the labels end as an oversampler leaves them: in a long run of a smaller class.

    New rows repeat their seeds' levels, so any category would seem to predict. A table that is
    merely sorted has the whole of a rare class in that run.
    """
    values = np.asarray(y)
    codes = pd.factorize(values.reshape(len(values), -1)[:, -1], use_na_sentinel=False)[0]
    counts, run = np.bincount(codes), (codes[::-1] != codes[-1]).argmax()
    n_last = counts[codes[-1]]
    is_smaller = (counts >= n_last).sum() > 1
    is_long = (n_last / len(codes)) ** run < 1e-6
    return bool(is_smaller and is_long and (run < n_last or n_last > counts.max() / 4))


class LevelRates:
    """Each level's mean outcome, shrunk towards the overall mean as in a random-effects model.

    A fitted row is encoded by the other folds alone, or its own label would give it away.
    """

    def __init__(self, levels: Indices, outcomes: Floats, folds: Indices) -> None:
        # An unseen level is -1, and so takes the last place, which stays empty.
        shape = (N_FOLDS, levels.max() + 2)
        sums, counts = np.zeros((*shape, outcomes.shape[1])), np.zeros((*shape, 1))
        np.add.at(sums, (folds, levels), outcomes - outcomes.mean(axis=0))
        np.add.at(counts, (folds, levels), 1)
        sums, counts = (
            np.append(a.sum(axis=0) - a, [a.sum(axis=0)], axis=0) for a in (sums, counts)
        )
        between = explained_variance(levels, outcomes).clip(0, 0.9)
        rates = between * sums / (between * counts + 1 - between)
        self.width = outcomes.shape[1]
        self._rates = rates / rates[folds, levels].std(axis=0).clip(1e-12)

    def forget_folds(self) -> None:
        self._rates = self._rates[EVERY_FOLD:]

    def __call__(self, levels: Indices, folds: Indices | int = EVERY_FOLD) -> Floats:
        return self._rates[folds, levels]
