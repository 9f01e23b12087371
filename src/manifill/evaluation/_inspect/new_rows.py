"""Some new rows of one class, and how many of them keep each rule."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
from sklearn.base import clone

from manifill._frames import Table, as_table
from manifill._utils.types import Indices, Mask
from manifill.samplers import Oversampler

_WANTED = 1500


@dataclass(frozen=True)
class NewRows:
    """The ``rows`` that a fitted ``sampler`` made from rare ``seeds``, without look-alikes."""

    sampler: Oversampler
    rows: Table
    seeds: Indices

    @classmethod
    def of(cls, sampler: Oversampler, table: Table, is_rare: Mask, groups: pa.Array | None) -> Self:
        labels = np.where(is_rare, "a", "b")  # so that the rare class wins any tie
        sampler = clone(sampler).set_params(sampling_strategy={"a": is_rare.sum() + _WANTED})
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            made = as_table(sampler.fit_resample(table.given, labels, groups)[0])
        seeds = sampler.parents_[:, 0]
        own = np.flatnonzero(is_rare[seeds])
        return cls(sampler, made.take(made.n_rows - len(seeds) + own), seeds[own])

    @property
    def lookalikes(self) -> float:
        return 1 - len(self.seeds) / _WANTED


def rule_shares(
    sampler: Oversampler, table: Table, is_rare: Mask, groups: pa.Array | None
) -> list[dict[str, Any]]:
    """The share of real rare rows, and of new ones, that keep each rule.

    A sampler that learns no rules is held to those that it would have learned.
    """
    new = learned = NewRows.of(sampler, table, is_rare, groups)
    if sampler.rules is None:
        learned = NewRows.of(clone(sampler).set_params(rules="auto"), table, is_rare, groups)
    rules, rare = learned.sampler._generator.rules, np.flatnonzero(is_rare)
    fitted = getattr(learned.sampler, "sample_indices_", np.arange(table.n_rows))
    real = rules.shares(table.take(rare), fitted.searchsorted(rare))
    made = rules.shares(new.rows, fitted.searchsorted(new.seeds))
    return [{"rule": text, "real": real[text], "new": made[text]} for text in real]
