"""Fitting a sampler to a table that is not in memory, on a few gathered rows."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from sklearn.base import clone

from manifill._frames import Kind, Table
from manifill._utils.limits import check_memory
from manifill._utils.types import Floats
from manifill.samplers._generator import Block
from manifill.samplers._strategy import Counts, rows_to_add

Ranges = dict[Hashable, Floats]

_GATHERED_CELLS = 2**21


def gather_shares(sampler: Any, counts: Counts, n_columns: int) -> dict[Hashable, float]:
    """The share of each class to gather: every row of a rare one, a sample of the rest."""
    total = sum(counts.values())
    whole = counts if sampler.reads_every_row else rows_to_add(sampler.sampling_strategy, counts)
    n_whole = sum(counts[label] for label in whole)
    check_memory(32 * n_whole * n_columns, f"Fitting on {n_whole:,} rows")
    share = np.clip(_GATHERED_CELLS // n_columns, 1024, 50_000) / max(total - n_whole, 1)
    return {
        label: 1.0 if label in whole else min(max(share, 256 / count), 1.0)
        for label, count in counts.items()
    }


def ranges_of(table: Table) -> Ranges:
    """Each number column's least and greatest value in one part of a table."""
    columns = np.flatnonzero(table.kinds <= Kind.DECIMAL)
    return dict(
        zip([table.names[j] for j in columns.tolist()], table.extremes(columns).T, strict=True)
    )


def widen(ranges: Ranges, more: Ranges) -> None:
    for name, (low, high) in more.items():
        seen = ranges.get(name, (low, high))
        ranges[name] = np.array([np.fmin(seen[0], low), np.fmax(seen[1], high)])


def fit_gathered(sampler: Any, X: Any, y: Any, groups: Any, counts: Counts, ranges: Ranges) -> Any:
    """Fit a copy of ``sampler`` so that it plans for the whole table's counts and ranges."""
    sampler = clone(sampler)
    if sampler.reads_every_row:
        return sampler.fit(X, y, groups) if hasattr(sampler, "draw") else sampler.fit(X, y)
    to_add = rows_to_add(sampler.sampling_strategy, counts)
    sampler.set_params(sampling_strategy={c: counts[c] + n for c, n in to_add.items()})
    if sampler.bounds is not None:
        observed = {name: tuple(ends) for name, ends in ranges.items() if np.isfinite(ends).all()}
        given = sampler.bounds if isinstance(sampler.bounds, Mapping) else {}
        sampler.set_params(bounds=observed | dict(given))
    return sampler.fit(X, y, groups)


def batches_of(blocks: list[Block], n_rows: int) -> list[list[Block]]:
    """Bundle blocks into batches of about ``n_rows`` rows."""
    size = max(n_rows // max((block.stop - block.start for block in blocks), default=1), 1)
    return [blocks[start : start + size] for start in range(0, len(blocks), size)]
