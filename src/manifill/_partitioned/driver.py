"""Fit a sampler on a few gathered rows of a table in parts, and plan the new parts."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from manifill._frames import as_table, check_class_count
from manifill._partitioned.gather import gather
from manifill._partitioned.parts import Parts, class_codes
from manifill._partitioned.plan import Plan
from manifill._schema import Signal, row_counters
from manifill._utils.messages import unknown
from manifill._utils.randomness import as_seed
from manifill._utils.types import Seed
from manifill.baselines import ACOSampling
from manifill.baselines._aco import check_row_limit
from manifill.samplers import ManifoldSampler, Oversampler
from manifill.samplers._strategy import Counts, rows_to_add


def cluster_sampler(sampler: Any, random_state: Seed, settings: Mapping[str, Any]) -> Oversampler:
    """Copy a user's sampler, with their settings and one number as its seed."""
    sampler = clone(ManifoldSampler() if sampler is None else sampler).set_params(**settings)
    if not isinstance(sampler, Oversampler) or sampler.reads_every_row:
        raise ValueError(f"{sampler!r} needs every row in memory. Use it on a pandas frame.")
    seed = as_seed(sampler.random_state if random_state is None else random_state)
    return sampler.set_params(random_state=seed)


def check_named(names: Sequence[Hashable], target: Hashable, groups: Hashable) -> None:
    for name in _carried(target, groups):
        if name not in names:
            raise unknown("column", name, names)


def missing_target(target: Hashable, n_rows: int, place: str) -> ValueError:
    return ValueError(
        f"The target {target!r} is missing in {n_rows:,} row(s) of {place}. Fill it in or drop "
        "those rows."
    )


def fit_in_parts(
    parts: Parts, sampler: Any, counts: Counts, target: Hashable, groups: Hashable = None
) -> Plan:
    """Fit a copy of ``sampler``, whose seed is a number. ``counts`` has each class's rows."""
    check_class_count(list(counts), len(counts), f"The target {target!r}")
    if isinstance(sampler, ACOSampling):
        check_row_limit(sum(counts.values()))
    sampler, n_rows = clone(sampler), sum(counts.values())
    roles = {**(sampler.columns or {}), **dict.fromkeys(_carried(target, groups), "carry")}
    stored, ranges = gather(parts, sampler, counts, target, roles)
    gathered = parts.parse(stored)
    table = as_table(X := gathered.values)
    sampler.set_params(columns=row_counters(table, n_rows) | roles | dict(parts.roles))
    if not sampler.reads_every_row:
        codes, labels = class_codes(table, target)
        held = dict(zip(labels, np.bincount(codes).tolist(), strict=True))
        to_add = rows_to_add(sampler.sampling_strategy, counts)
        sampler.set_params(sampling_strategy={c: held[c] + n for c, n in to_add.items()})
    is_whole = table.n_rows == n_rows
    if not is_whole and sampler.bounds is not None:
        given = sampler.bounds if isinstance(sampler.bounds, Mapping) else {}
        signal = Signal.find(table, [np.arange(table.n_rows)], sampler.columns)
        if signal is not None and signal.is_clear:  # a warp needs the range of the whole channel
            steps = {table.names[j] for j in signal.positions.ravel().tolist()}
            ranges = {name: ends for name, ends in ranges.items() if name not in steps}
        sampler.set_params(bounds=ranges | dict(given))
    has_groups = groups is not None and isinstance(sampler, Oversampler)
    sampler.fit(X, X[target], *([X[groups]] if has_groups else []))
    return Plan(sampler, gathered, parts.concat, target, counts, is_whole)


def _carried(target: Hashable, groups: Hashable) -> list[Hashable]:
    return [target] if groups is None else [target, groups]
