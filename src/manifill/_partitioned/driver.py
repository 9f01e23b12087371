"""Survey a table in parts, fit a sampler on a few gathered rows, and plan the new parts."""

from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from manifill._frames import Kind, as_table, cells, check_class_count, check_finite, position_of
from manifill._partitioned.parts import Part, Parts
from manifill._partitioned.plan import Plan
from manifill._schema import row_counters
from manifill._utils.limits import check_memory, pool_size
from manifill._utils.randomness import stream
from manifill._utils.types import Floats
from manifill.baselines import ACOSampling
from manifill.baselines._aco import check_row_limit
from manifill.samplers import Oversampler
from manifill.samplers._strategy import Counts, rows_to_add

_GATHER = 3

Ranges = dict[Hashable, Floats]


def fit_in_parts(
    parts: Parts, sampler: Any, counts: Counts, target: Hashable, groups: Hashable = None
) -> Plan:
    """Fit a copy of ``sampler``, whose seed is a number. ``counts`` has each class's rows."""
    check_class_count(list(counts), len(counts), f"The target {target!r}")
    if isinstance(sampler, ACOSampling):
        check_row_limit(sum(counts.values()))
    sampler, shares = clone(sampler), _shares(sampler, counts, len(parts.names))
    carried = [target] if groups is None else [target, groups]
    roles = {**(sampler.columns or {}), **dict.fromkeys(carried, "carry")}
    surveys = parts.map(partial(_survey, target, shares, roles, sampler.random_state))
    gathered = parts.parse(parts.concat([rows for rows, _ in surveys]))
    counters = row_counters(as_table(gathered.values), sum(counts.values()))
    sampler.set_params(columns=counters | roles | dict(parts.roles))
    if not sampler.reads_every_row:
        to_add = rows_to_add(sampler.sampling_strategy, counts)
        sampler.set_params(sampling_strategy={c: counts[c] + n for c, n in to_add.items()})
    is_whole = min(shares.values()) == 1
    if not is_whole and sampler.bounds is not None:
        given = sampler.bounds if isinstance(sampler.bounds, Mapping) else {}
        sampler.set_params(bounds=_widest([ranges for _, ranges in surveys]) | dict(given))
    X = gathered.values
    has_groups = groups is not None and isinstance(sampler, Oversampler)
    sampler.fit(X, X[target], *([X[groups]] if has_groups else []))
    return Plan(sampler, gathered, parts.concat, target, counts, is_whole)


def _shares(sampler: Any, counts: Counts, n_columns: int) -> dict[Hashable, float]:
    """The share of each class to gather: every row of a rare one, a sample of the rest."""
    whole = counts if sampler.reads_every_row else rows_to_add(sampler.sampling_strategy, counts)
    n_whole = sum(counts[label] for label in whole)
    check_memory(32 * n_whole * n_columns, f"Fitting on {n_whole:,} rows")
    share = pool_size(n_columns) / max(sum(counts.values()) - n_whole, 1)
    return {c: 1.0 if c in whole else min(max(share, 256 / n), 1.0) for c, n in counts.items()}


def _survey(
    target: Hashable, shares: dict[Hashable, float], roles: Any, seed: int, part: Part
) -> tuple[Any, Ranges]:
    """A part's gathered rows, and each number column's least and greatest value."""
    table = as_table(part.values)
    columns = np.flatnonzero(table.kinds <= Kind.DECIMAL)
    extremes, names = table.extremes(columns), [table.names[j] for j in columns.tolist()]
    is_wrong = np.isinf(extremes).any(axis=0) & np.array(
        [roles.get(n) != "carry" for n in names], bool
    )
    check_finite(table, columns[is_wrong], lambda _: f"in partition {part.number}")
    codes, labels = cells.factorize(table.column(position_of(table, target)))
    chances = np.array([shares[label] for label in labels.to_pylist()])[codes]
    rows = np.flatnonzero(stream(seed, _GATHER, part.number).random(len(codes)) < chances)
    return as_table(part.stored).take(rows).native, dict(zip(names, extremes.T, strict=True))


def _widest(ranges: list[Ranges]) -> dict[Hashable, tuple[float, float]]:
    widest: dict[Hashable, tuple[float, float]] = {}
    for name, (low, high) in (pair for part in ranges for pair in part.items()):
        seen = widest.get(name, (low, high))
        widest[name] = np.fmin(seen[0], low), np.fmax(seen[1], high)
    return {name: ends for name, ends in widest.items() if np.isfinite(ends).all()}
