"""Numeric columns to a standardised matrix without gaps, and back."""

import numpy as np

from manifill._schema.numbers import NumericColumns
from manifill._utils.arrays import end_to_end, outside, tiled
from manifill._utils.types import Floats


class Scaler:
    """``(value - median) / deviation``, or the values themselves if not ``scale``."""

    def __init__(self, columns: NumericColumns, scale: bool = True) -> None:
        self._median, self._ordinary = columns.median, columns.ordinary
        self._centre = columns.median if scale else np.zeros_like(columns.median)
        self._scale = columns.spread if scale else np.ones_like(columns.spread)
        self._tiled = tiled(np.array([self._scale, self._centre]))

    def transform(self, values: Floats) -> Floats:
        """Gaps and sentinels take their column's mean in these rows."""
        matrix = values - self._centre
        matrix /= np.where(self._scale > 0, self._scale, 1)
        if (gaps := outside(values, self._ordinary)).any():
            matrix[gaps] = 0
            present = len(matrix) - gaps.sum(axis=0)
            means = matrix.sum(axis=0) / np.maximum(present, 1)
            np.copyto(matrix, np.where(present, means, self._median - self._centre), where=gaps)
        return matrix

    def inverse_transform(self, matrix: Floats) -> Floats:
        if not matrix.size:
            return matrix
        wide = end_to_end(matrix)
        scale, centre = self._tiled[:, : wide.shape[1]]
        wide = np.multiply(wide, scale, order="C")
        wide += centre
        return wide.reshape(matrix.shape)
