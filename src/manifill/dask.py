"""Resample a Dask DataFrame: fit on a few gathered rows, and draw lazily on the workers."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from itertools import accumulate, chain
from typing import Any

import numpy as np
import pandas as pd

from manifill._frames.pandas_table import fresh_labels
from manifill._partitioned import (
    Part,
    Plan,
    check_named,
    cluster_sampler,
    fit_in_parts,
    missing_target,
)
from manifill._utils.messages import missing_extra
from manifill._utils.types import Seed
from manifill.samplers import Oversampler
from manifill.samplers._generator import Block

try:
    import dask
    import dask.dataframe as dd
except ImportError as error:
    raise missing_extra("manifill.dask", "dask") from error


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
    sampler = cluster_sampler(sampler, random_state, settings)
    if not isinstance(ddf, dd.DataFrame) or ddf._meta.index.nlevels > 1:
        raise ValueError("ddf must be a Dask DataFrame with a one-level index.")
    check_named(list(ddf.columns), target, groups)
    if callable(sampler.sampling_strategy):
        sampler.set_params(sampling_strategy=sampler.sampling_strategy(ddf[target].compute()))
    parts = _Partitions(ddf)
    surveys = parts.map(partial(_survey, target))
    totals = pd.concat([counts for counts, _ in surveys]).groupby(level=0).sum()
    counts = dict(zip(totals.index.tolist(), totals.tolist(), strict=True))
    plan = fit_in_parts(parts, sampler, counts, target, groups)

    if not any(plan.sampler.sampling_strategy_.values()):
        return ddf
    taken = ddf._meta.index.append([labels for _, labels in surveys])
    real = dd.from_delayed(parts.delayed, meta=ddf, verify_meta=False)  # read once for both uses
    real = _with_room_for(real, taken, plan.sampler.sampling_strategy_)
    jobs = [*_lookalike_jobs(plan, parts), *_draw_jobs(plan)]
    starts = accumulate((sum(block.size for block in blocks) for _, blocks in jobs), initial=0)
    index = dask.delayed((taken, real._meta.index.dtype), traverse=False)
    made = [
        dask.delayed(_indexed)(rows, index, at) for (rows, _), at in zip(jobs, starts, strict=False)
    ]
    return dd.concat([real, dd.from_delayed(made, meta=real, verify_meta=False)])


def _lookalike_jobs(plan: Plan, parts: "_Partitions") -> Iterator[tuple[Any, list[Block]]]:
    """Lazy rows, each with their blocks."""
    if plan.repeater is None:
        return
    repeater = dask.delayed(plan.repeater, traverse=False)
    repeat = dask.delayed(lambda by, i, rows, blocks: by.repeat(_part(i, rows), blocks))
    for number, totals in parts.map(plan.repeater.totals):
        for blocks in plan.allot(totals):
            yield repeat(repeater, number, parts.delayed[number], blocks), blocks


def _draw_jobs(plan: Plan) -> Iterator[tuple[Any, list[Block]]]:
    sampler = dask.delayed(plan.sampler.set_params(n_jobs=1), traverse=False)
    for blocks in plan.batches():
        yield sampler.draw(blocks)[0], blocks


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
        run = dask.delayed(lambda do, i, rows: [do[0](_part(i, rows))] if len(rows) else [])
        return list(chain(*dask.compute(*(run(shared, *job) for job in enumerate(self.delayed)))))

    @staticmethod
    def concat(stored: list[Any]) -> Any:
        return dd.dispatch.concat(stored)

    def parse(self, stored: Any) -> Part:
        return Part(0, stored, stored)


def _part(number: int, rows: Any) -> Part:
    return Part(number, rows, rows, f"in partition {number}")


def _survey(target: Hashable, part: Part) -> tuple[Any, Any]:
    """A partition's class counts, and the index labels that new ones must pass."""
    labels, index = part.values[target], part.values.index
    if (n_missing := labels.isna().sum()) > 0:
        raise missing_target(target, n_missing, f"partition {part.number}")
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
