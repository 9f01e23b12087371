"""Resample a Dask DataFrame: fit on a few gathered rows, and draw lazily on the workers."""

from collections.abc import Hashable
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from manifill._frames import as_table, check_class_count
from manifill._frames.pandas_table import fresh_labels
from manifill._partitioned.driver import (
    Ranges,
    batches_of,
    fit_gathered,
    gather_shares,
    ranges_of,
    widen,
)
from manifill._utils.messages import missing_extra, unknown
from manifill._utils.randomness import as_seed, stream
from manifill._utils.types import Seed
from manifill.samplers import ManifoldSampler, Oversampler
from manifill.samplers._generator import Block

try:
    import dask
    import dask.dataframe as dd
except ImportError as error:
    raise missing_extra("manifill.dask", "dask") from error

_PARTITION_CELLS = 2**23


def resample(
    ddf: Any,
    target: Hashable,
    *,
    sampler: Oversampler | None = None,
    groups: Hashable = None,
    random_state: Seed = None,
    **settings: Any,
) -> Any:
    """Return the real partitions of ``ddf``, followed by lazy partitions of new rows.

    The table is read twice now: once for counts and ranges, and once for the rows to fit
    on. A lost partition is drawn again exactly as it was.

    Parameters
    ----------
    ddf : dask.dataframe.DataFrame
    target, groups : column names
    sampler : Oversampler, optional
        ``ManifoldSampler()`` by default. It must not be one that reads every row.
    random_state : int, RandomState, Generator or None
        Replaces the sampler's own.
    **settings
        Parameters to set on the sampler, such as ``sampling_strategy=0.5``.
    """
    sampler = clone(ManifoldSampler() if sampler is None else sampler).set_params(**settings)
    if not isinstance(sampler, Oversampler) or sampler.reads_every_row:
        raise ValueError(f"{sampler!r} needs every row in memory. Use it on ddf.compute().")
    if not isinstance(ddf, dd.DataFrame) or ddf._meta.index.nlevels > 1:
        raise ValueError("ddf must be a Dask DataFrame with a one-level index.")
    if callable(sampler.sampling_strategy):
        sampler.set_params(sampling_strategy=sampler.sampling_strategy(ddf[target].compute()))
    carried = [target] if groups is None else [target, groups]
    for name in carried:
        if name not in ddf.columns:
            raise unknown("column", name, ddf.columns)
    seed = as_seed(sampler.random_state if random_state is None else random_state)
    roles = {**(sampler.columns or {}), **dict.fromkeys(carried, "carry")}
    sampler.set_params(random_state=seed, columns=roles)

    parts = ddf.to_delayed()
    surveys = dask.compute(
        *(dask.delayed(_survey)(p, i, target, roles) for i, p in enumerate(parts))
    )
    ranges: Ranges = {}
    for _, more, _ in surveys:
        widen(ranges, more)
    totals = pd.concat([counts for counts, _, _ in surveys]).groupby(level=0).sum()
    counts = dict(zip(totals.index.tolist(), totals.tolist(), strict=True))
    check_class_count(list(counts), len(counts), f"The target {target!r}")
    shares = gather_shares(sampler, counts, len(ddf.columns))
    gather = dask.delayed(_gather)
    rows = dd.dispatch.concat(
        list(dask.compute(*(gather(p, i, target, shares, seed) for i, p in enumerate(parts))))
    )
    group_values = None if groups is None else rows[groups]
    fitted = fit_gathered(sampler, rows, rows[target], group_values, counts, ranges)

    batches = batches_of(fitted.blocks(), _PARTITION_CELLS // len(ddf.columns))
    if not batches:
        return ddf
    taken = rows.index[:0].append([labels for _, _, labels in surveys])
    shared = dask.delayed((fitted.set_params(n_jobs=1), taken), traverse=False)
    starts = accumulate((sum(b.stop - b.start for b in batch) for batch in batches), initial=0)
    made = [
        dask.delayed(_draw)(shared, batch, start)
        for batch, start in zip(batches, starts, strict=False)
    ]
    return dd.concat([ddf.clear_divisions(), dd.from_delayed(made, meta=ddf, verify_meta=False)])


def _survey(part: Any, number: int, target: Hashable, roles: Any) -> tuple[Any, Ranges, Any]:
    """A partition's class counts, its ranges, and the index labels that new ones must pass."""
    if (n_missing := part[target].isna().sum()) > 0:
        raise ValueError(
            f"The target {target!r} is missing in {n_missing:,} row(s) of partition {number}. "
            "Fill it in or drop those rows."
        )
    ranges = ranges_of(as_table(part)) if len(part) else {}
    for name, ends in ranges.items():
        if np.isinf(ends).any() and roles.get(name) != "carry":
            raise ValueError(
                f"Column {name!r} holds infinity in partition {number}. Replace it with a "
                "number or with NaN."
            )
    counts, index = part[target].value_counts(), part.index
    if index.dtype.kind in "iufmM":
        labels = index.dropna().sort_values()[-1:]
    else:
        labels = index[index.astype(str).str.startswith("new-")]
    return counts[counts > 0], ranges, labels


def _gather(part: Any, number: int, target: Hashable, shares: Any, seed: int) -> Any:
    chance = part[target].astype(object).map(shares).to_numpy(float)
    return part[stream(seed, 3, number).random(len(part)) < chance]


def _draw(shared: tuple[Oversampler, Any], blocks: list[Block], start: int) -> Any:
    sampler, taken = shared
    rows, _, copies = sampler.draw(blocks)
    # Text labels are spaced out, so that skipping taken ones cannot reach the next batch's.
    skip = start if taken.dtype.kind in "iufmM" else start * (len(taken) + 1)
    return rows.set_axis(fresh_labels(taken, copies.seeds, skip))
