"""Whether an equation says more than chance, or mere correlation, would."""

import numpy as np

from manifill._rules.identities.equation import Form
from manifill._utils.types import Floats

FEWEST_TELLING_ROWS = 12


def usual(residuals: Floats) -> Floats:
    """The size that 19 in 20 of each column's residuals stay within."""
    place = 19 * len(residuals) // 20
    return np.partition(np.abs(residuals), place, axis=0)[place]


def needs_every_term(terms: Floats, residuals: Floats) -> bool:
    """Whether shuffling any one column breaks the equation in more rows than chance would keep."""
    shuffled = np.abs(residuals[:, None] + np.roll(terms, 1, axis=0) - terms)
    close = usual(residuals) + 1e-12 * np.abs(terms).sum(axis=1, keepdims=True)
    own = (np.abs(residuals[:, None]) > 2 * close).sum()
    broken = np.sort((shuffled > 2 * close).sum(axis=0))
    is_close = usual(shuffled).max() >= 5 * usual(residuals)
    return bool(is_close and broken[0] > own + 1 and broken[-2] >= 2 * own + FEWEST_TELLING_ROWS)


def stands_out(form: Form, weights: Floats, terms: Floats, residuals: Floats) -> bool:
    """Whether an equation with scatter is far closer than any among fewer of its columns.

    One that is not a plain sum or product has to be closer still. So has one whose weights cancel,
    since that holds among any columns that are nearly equal.
    """
    is_plain = np.isin(np.abs(weights), [1, 2, 3] if form is Form.PRODUCT else [1]).all()
    margin = 1 if is_plain and weights.sum() != 0 else 30
    kept = np.abs(residuals) <= 3 * usual(residuals) + 1e-12 * np.abs(terms).sum(axis=1)
    centred = terms[kept] - terms[kept].mean(axis=0)
    gram, scatter = centred.T @ centred, residuals[kept].std() * (1 + 20 / len(terms))
    largest = gram.diagonal().argmax()
    precision = np.linalg.inv(gram + (1e-12 * gram.max() + 1e-300) * np.eye(len(gram)))
    without = precision[largest, largest] - precision[largest] ** 2 / precision.diagonal()
    closest = np.sqrt(1 / np.delete(without, largest).max() / kept.sum())
    shuffled = usual(terms[:, largest] - np.roll(terms[:, largest], 1))
    return bool(closest > 3 * margin * scatter and shuffled > 8 * margin * usual(residuals))
