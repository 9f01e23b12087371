"""Choose the rows that the driver fits on: a bounded number of bytes, whatever the table's size."""

from collections import Counter
from collections.abc import Hashable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from manifill._frames import Kind, Table, as_table, check_finite
from manifill._partitioned.parts import Part, Parts, class_codes
from manifill._partitioned.sizes import fair_limit, row_bytes
from manifill._utils.limits import check_memory, pool_size
from manifill._utils.randomness import stream
from manifill._utils.types import Floats
from manifill.samplers._strategy import Counts, rows_to_add

GATHERED_BYTES = 2**27
_FEWEST_ROWS = 32
_GATHER = 3

Shares = dict[Hashable, float]
Ranges = dict[Hashable, tuple[float, float]]


class _Survey(NamedTuple):
    """A part's chosen ``rows``, or None if they are too heavy, and each class's bytes in them."""

    rows: Any
    sizes: dict[Hashable, float]
    extremes: dict[Hashable, Floats]


def gather(
    parts: Parts, sampler: Any, counts: Counts, target: Hashable, roles: Any
) -> tuple[Any, Ranges]:
    """Return the rows to fit on, as stored, and each number column's range in the whole table.

    Bytes are known only once the rows are read, so a table that proves heavy is read again.
    """
    survey = partial(_survey, target, roles, sampler.random_state)
    shares = _shares(sampler, counts, len(parts.names))
    n_rows = sum(shares[label] * n for label, n in counts.items())
    heaviest = np.inf if sampler.reads_every_row else GATHERED_BYTES / n_rows
    surveys = parts.map(partial(survey, shares, heaviest))
    if any(found.rows is None for found in surveys):
        shares = _thinned(shares, counts, [found.sizes for found in surveys])
        surveys = parts.map(partial(survey, shares, np.inf))
    return parts.concat([found.rows for found in surveys]), _widest(surveys)


def _shares(sampler: Any, counts: Counts, n_columns: int) -> Shares:
    """The share of each class to gather: every row of a rare one, a sample of the rest."""
    if sampler.reads_every_row:
        n_rows = sum(counts.values())
        check_memory(32 * n_rows * n_columns, f"Fitting on {n_rows:,} rows")
        return dict.fromkeys(counts, 1.0)
    rare = rows_to_add(sampler.sampling_strategy, counts)
    share = pool_size(n_columns) / max(sum(n for c, n in counts.items() if c not in rare), 1)
    return {c: 1.0 if c in rare else min(max(share, 256 / n), 1.0) for c, n in counts.items()}


def _thinned(shares: Shares, counts: Counts, sizes: list[dict[Hashable, float]]) -> Shares:
    """Lower the shares of the heaviest classes until all fit."""
    needs: Counter[Hashable] = Counter()
    for part in sizes:
        needs.update(part)
    limit = fair_limit(np.array(list(needs.values())), GATHERED_BYTES)
    return {
        label: max(share * limit / max(needs[label], limit), min(_FEWEST_ROWS / counts[label], 1))
        for label, share in shares.items()
    }


def _survey(
    target: Hashable, roles: Any, seed: int, shares: Shares, heaviest: float, part: Part
) -> _Survey:
    """Choose a part's rows. They are returned if the mean one has at most ``heaviest`` bytes."""
    table = as_table(part.values)
    extremes = _extremes(table, roles, part.place)
    codes, labels = class_codes(table, target)
    chances = np.array([shares[label] for label in labels])[codes]
    rows = np.flatnonzero(stream(seed, _GATHER, part.number).random(len(codes)) < chances)
    chosen = as_table(part.stored).take(rows)
    sizes = np.bincount(codes[rows], row_bytes(chosen), len(labels))
    is_light = not len(rows) or sizes.sum() / len(rows) <= heaviest
    by_label = dict(zip(labels, sizes.tolist(), strict=True))
    return _Survey(chosen.native if is_light else None, by_label, extremes)


def _extremes(table: Table, roles: Any, place: str) -> dict[Hashable, Floats]:
    columns = np.flatnonzero(table.kinds <= Kind.DECIMAL)
    extremes, names = table.extremes(columns), [table.names[j] for j in columns.tolist()]
    is_read = np.array([roles.get(name) != "carry" for name in names], bool)
    check_finite(table, columns[np.isinf(extremes).any(axis=0) & is_read], lambda _: place)
    return dict(zip(names, extremes.T, strict=True))


def _widest(surveys: list[_Survey]) -> Ranges:
    widest: Ranges = {}
    for name, (low, high) in (pair for found in surveys for pair in found.extremes.items()):
        seen = widest.get(name, (low, high))
        widest[name] = np.fmin(seen[0], low), np.fmax(seen[1], high)
    return {name: ends for name, ends in widest.items() if np.isfinite(ends).all()}
