"""Resample a Dask DataFrame: fit on a few gathered rows, and draw lazily on the workers."""

from collections.abc import Callable, Hashable
from functools import partial
from itertools import accumulate, chain
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from manifill._frames.pandas_table import fresh_labels
from manifill._partitioned import Part, fit_in_parts
from manifill._utils.messages import missing_extra, unknown
from manifill._utils.randomness import as_seed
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
    for name in [target] if groups is None else [target, groups]:
        if name not in ddf.columns:
            raise unknown("column", name, ddf.columns)
    seed = as_seed(sampler.random_state if random_state is None else random_state)
    parts = _Partitions(ddf)
    surveys = parts.map(partial(_survey, target))
    totals = pd.concat([counts for counts, _ in surveys]).groupby(level=0).sum()
    counts = dict(zip(totals.index.tolist(), totals.tolist(), strict=True))
    plan = fit_in_parts(parts, sampler.set_params(random_state=seed), counts, target, groups)

    if not (batches := plan.batches(_PARTITION_CELLS // len(ddf.columns))):
        return ddf
    taken = ddf._meta.index.append([labels for _, labels in surveys])
    real = _with_room_for(ddf.clear_divisions(), taken, plan.sampler.sampling_strategy_)
    fitted = plan.sampler.set_params(n_jobs=1)
    shared = dask.delayed((fitted, taken, real._meta.index.dtype), traverse=False)
    starts = accumulate((sum(block.size for block in batch) for batch in batches), initial=0)
    made = [dask.delayed(_draw)(shared, *job) for job in zip(batches, starts, strict=False)]
    return dd.concat([real, dd.from_delayed(made, meta=real, verify_meta=False)])


def _with_room_for(ddf: Any, taken: Any, n_new: dict[Hashable, int]) -> Any:
    """Widen the index if it cannot hold the new labels, since partitions must share one dtype."""
    last = fresh_labels(taken, np.zeros(1, int), sum(n_new.values()) - 1)
    if last.dtype == ddf._meta.index.dtype:
        return ddf
    dtype = "string" if last.dtype == object else last.dtype
    return ddf.map_partitions(lambda rows: rows.set_axis(rows.index.astype(dtype)))


class _Partitions:
    def __init__(self, ddf: Any) -> None:
        self.names, self._parts = list(ddf.columns), ddf.to_delayed()
        self.roles: dict[Any, str] = {}

    def map(self, work: Callable[[Part], Any]) -> list[Any]:
        run = dask.delayed(
            lambda number, rows: [work(Part(number, rows, rows))] if len(rows) else []
        )
        return list(chain(*dask.compute(*(run(*job) for job in enumerate(self._parts)))))

    def join(self, stored: list[Any]) -> Part:
        rows = dd.dispatch.concat(stored)
        return Part(0, rows, rows)


def _survey(target: Hashable, part: Part) -> tuple[Any, Any]:
    """A partition's class counts, and the index labels that new ones must pass."""
    labels, index = part.values[target], part.values.index
    if (n_missing := labels.isna().sum()) > 0:
        raise ValueError(
            f"The target {target!r} is missing in {n_missing:,} row(s) of partition "
            f"{part.number}. Fill it in or drop those rows."
        )
    counts = labels.value_counts()
    if _counts_up(index):
        return counts[counts > 0], index.dropna().sort_values()[-1:]
    return counts[counts > 0], index[index.astype(str).str.startswith("new-")]


def _counts_up(index: Any) -> bool:
    return index.dtype.kind in "iufmM" or isinstance(index, pd.PeriodIndex)


def _draw(shared: tuple[Oversampler, Any, Any], blocks: list[Block], start: int) -> Any:
    sampler, taken, dtype = shared
    rows, _, sources = sampler.draw(blocks)
    # Text labels are spaced out, so that skipping taken ones cannot reach the next batch's.
    skip = start if _counts_up(taken) else start * (len(taken) + 1)
    return rows.set_axis(fresh_labels(taken, sources.seeds, skip).astype(dtype))
