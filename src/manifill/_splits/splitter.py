"""The one splitter."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from manifill._splits.stratified import stratified_folds, stratified_hold_out
from manifill._splits.time import folds_in_time, latest_rows
from manifill._utils.arrays import numbered
from manifill._utils.types import Floats, Indices, Mask


@dataclass(frozen=True)
class Splitter:
    """Splits rows of the classes ``codes`` so that none is scored by a model that saw its like.

    Attributes
    ----------
    units : numbers the sets of rows that stay together: groups, joined by twins.
    groups : numbers each row's group, given or found.
    times : each row's time, given or found.
    hidden : the found group column, as a value for ``columns``.
    note : what was found and how to overrule it, in one line, or "".
    """

    codes: Indices
    units: Indices
    groups: Indices | None = None
    times: Floats | None = None
    hidden: dict[Hashable, str] = field(default_factory=dict)
    note: str = ""

    def folds(self, n_folds: int, rng: np.random.Generator) -> Indices | None:
        """Give each row a fold, with every class in every fold.

        There are fewer folds than asked if need be, and None is returned if two are too many.
        """
        if self.times is None:
            return stratified_folds(self.codes, self.units, n_folds, rng)
        return folds_in_time(self.codes, self._moments(self.times), n_folds)

    def hold_out(self, share: float, rng: np.random.Generator) -> Mask:
        """Choose about ``share`` of the rows: the latest, or else that share of each class."""
        if self.times is None:
            return stratified_hold_out(self.codes, self.units, share, rng)
        return latest_rows(self.codes, self._moments(self.times), share)

    def take(self, rows: Indices) -> Self:
        """The splitter of some of the rows."""
        return replace(
            self,
            codes=self.codes[rows],
            units=numbered(self.units[rows]),
            groups=None if self.groups is None else numbered(self.groups[rows]),
            times=None if self.times is None else self.times[rows],
        )

    def _moments(self, times: Floats) -> Indices:
        """Rank the rows by the time at which their unit starts."""
        starts = np.full(self.units.max() + 1, np.inf)
        np.minimum.at(starts, self.units, times)
        return numbered(starts)[self.units]
