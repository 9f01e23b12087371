"""Small helpers for blocks of rows."""

from math import gcd

import numpy as np

from manifill._utils.types import Floats, Indices, Mask


def as_run(positions: Indices) -> Indices | slice:
    """Give consecutive ascending positions as a slice, which indexes without a copy."""
    if len(positions) and positions[-1] - positions[0] + 1 == len(positions):
        return slice(int(positions[0]), int(positions[-1]) + 1)
    return positions


def outside(values: Floats, ends: Floats) -> Mask:
    """Which cells are NaN, or beyond their column's two ``ends``."""
    return ~((values >= ends[0]) & (values <= ends[1]))


def _rows_at_once(width: int) -> int:
    return 2 ** (2**13 // max(width, 1)).bit_length()


def end_to_end(rows: Floats) -> Floats:
    """Join runs of rows into longer ones, along which NumPy works about twice as fast."""
    return rows.reshape(-1, gcd(len(rows), _rows_at_once(rows.shape[1])) * rows.shape[1])


def tiled(per_column: Floats) -> Floats:
    """Repeat values for each column as far as `end_to_end` may join rows."""
    return np.tile(per_column, _rows_at_once(per_column.shape[-1]))


def numbered(values: Floats | Indices) -> Indices:
    """Number the distinct values in ascending order, in half the memory of ``np.unique``.

    >>> numbered(np.array([7, 3, 7, 9])).tolist()
    [1, 0, 1, 2]
    """
    order = np.argsort(values)
    values = values[order]
    is_new = values[1:] != values[:-1]
    del values
    numbers = np.zeros(len(order), np.int32)
    numbers[order[1:]] = is_new.cumsum(dtype=np.int32)
    return numbers
