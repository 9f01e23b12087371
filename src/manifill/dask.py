"""Resample a Dask DataFrame: fit on a few gathered rows, and draw lazily on the workers."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from itertools import accumulate, chain
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from manifill._frames.pandas_table import fresh_labels
from manifill._partitioned import Part, Plan, fit_in_parts
from manifill._utils.messages import missing_extra, unknown
from manifill._utils.randomness import as_seed
from manifill._utils.types import Seed
from manifill.samplers import ManifoldSampler, Oversampler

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

    The table is read twice now: once for counts, and once for ranges and the rows to fit
    on. A large one is read once more, for each partition's share of the look-alikes.
    A lost partition is drawn again exactly as it was.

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

    if not any(plan.sampler.sampling_strategy_.values()):
        return ddf
    taken = ddf._meta.index.append([labels for _, labels in surveys])
    real = dd.from_delayed(parts.delayed, meta=ddf, verify_meta=False)  # read once for both uses
    real = _with_room_for(real, taken, plan.sampler.sampling_strategy_)
    jobs = [*_lookalike_jobs(plan, parts), *_draw_jobs(plan, _PARTITION_CELLS // len(ddf.columns))]
    starts = accumulate((size for _, size in jobs), initial=0)
    index = dask.delayed((taken, real._meta.index.dtype), traverse=False)
    made = [
        dask.delayed(_indexed)(rows, index, at) for (rows, _), at in zip(jobs, starts, strict=False)
    ]
    return dd.concat([real, dd.from_delayed(made, meta=real, verify_meta=False)])


def _lookalike_jobs(plan: Plan, parts: "_Partitions") -> Iterator[tuple[Any, int]]:
    """Lazy rows, each with their number."""
    if plan.repeater is None:
        return
    repeater = dask.delayed(plan.repeater, traverse=False)
    repeat = dask.delayed(lambda by, i, rows, counts: by.repeat(Part(i, rows, rows), counts))
    for number, totals in parts.map(plan.repeater.totals):
        if n_rows := sum((counts := plan.allot(totals)).values()):
            yield repeat(repeater, number, parts.delayed[number], counts), n_rows


def _draw_jobs(plan: Plan, n_rows: int) -> Iterator[tuple[Any, int]]:
    sampler = dask.delayed(plan.sampler.set_params(n_jobs=1), traverse=False)
    for blocks in plan.batches(n_rows):
        yield sampler.draw(blocks)[0], sum(block.size for block in blocks)


def _with_room_for(ddf: Any, taken: Any, n_new: dict[Hashable, int]) -> Any:
    """Widen the index if it cannot hold the new labels, since partitions must share one dtype."""
    last = fresh_labels(taken, np.zeros(1, int), sum(n_new.values()) - 1)
    if last.dtype == ddf._meta.index.dtype:
        return ddf
    dtype = "string" if last.dtype == object else last.dtype
    return ddf.map_partitions(lambda rows: rows.set_axis(rows.index.astype(dtype)))


class _Partitions:
    def __init__(self, ddf: Any) -> None:
        self.names, self.delayed = list(ddf.columns), ddf.to_delayed()
        self.roles: dict[Any, str] = {}

    def map(self, work: Callable[[Part], Any]) -> list[Any]:
        shared = dask.delayed([work], traverse=False)  # so that it is sent once
        run = dask.delayed(lambda do, i, rows: [do[0](Part(i, rows, rows))] if len(rows) else [])
        return list(chain(*dask.compute(*(run(shared, *job) for job in enumerate(self.delayed)))))

    @staticmethod
    def concat(stored: list[Any]) -> Any:
        return dd.dispatch.concat(stored)

    def parse(self, stored: Any) -> Part:
        return Part(0, stored, stored)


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


def _indexed(rows: Any, index: tuple[Any, Any], start: int) -> Any:
    taken, dtype = index
    # Text labels are spaced out, so that skipping taken ones cannot reach the next batch's.
    skip = start if _counts_up(taken) else start * (len(taken) + 1)
    return rows.set_axis(fresh_labels(taken, np.arange(len(rows)), skip).astype(dtype))
