"""Set test rows aside from a file: survey a sample of it, then stream it past the splitter."""

from collections.abc import Hashable, Iterator
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from manifill._frames import Table, as_table
from manifill._io.dataset import Dataset
from manifill._schema import dates, infer_schema, row_counters
from manifill._splits import Splitter, read_times, search, survey_rows
from manifill._utils.randomness import stream
from manifill._utils.types import Floats, Indices, Mask

_SURVEYED_CELLS = 2**20


class TestSplit(NamedTuple):
    """The ``share`` to set aside. ``time`` is a column, None to look for one, or False."""

    share: float = 0.25
    time: str | Literal[False] | None = None
    find_groups: bool = True


class HeldOut(NamedTuple):
    """The test rows, and the splitter's ``hidden`` column and ``note``."""

    rows: Mask
    hidden: dict[Hashable, str]
    note: str


def choose_test_rows(dataset: Dataset, split: TestSplit, seed: int) -> HeldOut:
    splitter = _find_splitter(dataset, split)
    is_test = splitter.hold_out(split.share, stream(seed, 4))
    for side in (is_test, ~is_test):
        for label, count in dataset.labels.counts(side).items():
            if not count:
                unit = "different rows" if splitter.groups is None else "groups"
                unit = unit if splitter.times is None else "rows at different times"
                raise ValueError(
                    f"Class {label!r} has too few {unit} to be in both the training and the test "
                    f"file. Collect more, or leave out --test-output. {splitter.note}".strip()
                )
    return HeldOut(is_test, splitter.hidden, splitter.note)


def _find_splitter(dataset: Dataset, split: TestSplit) -> Splitter:
    codes, groups = dataset.labels.codes, dataset.groups
    clock = dataset.match(split.time) if split.time else None
    rows = survey_rows(codes, np.clip(_SURVEYED_CELLS // len(dataset.reader.names), 512, 50_000))
    sample = _gather(dataset, rows)
    roles = dataset.feature_roles
    overrides = row_counters(sample, dataset.n_rows) | roles
    schema = infer_schema(sample, np.arange(len(rows)), overrides)
    times = None if clock is None else _times(dataset, clock, sample)
    findings = search(
        sample,
        codes[rows],
        schema,
        (None if split.find_groups else False) if groups is None else groups[rows],
        split.time if times is None else times[rows],
        roles,
        np.bincount(codes),
    )
    return findings.splitter(_parts(dataset), codes, groups, times)


def _parts(dataset: Dataset) -> Iterator[Table]:
    return (as_table(values.drop_columns(dataset.target)) for _, _, values in dataset.parsed())


def _gather(dataset: Dataset, rows: Indices) -> Table:
    taken, start = [], 0
    for part in _parts(dataset):
        first, last = rows.searchsorted([start, start + part.n_rows])
        taken.append(pa.table(part.take(rows[first:last] - start).native))
        start += part.n_rows
    return as_table(pa.concat_tables(taken, promote_options="permissive"))


def _times(dataset: Dataset, name: str, sample: Table) -> Floats:
    if name == dataset.target:
        raise ValueError(f"Column {name!r} cannot be both the target and the time.")
    position = sample.names.index(name)
    day_first = dates.is_day_first(sample.column(position))
    return np.hstack([read_times(part.column(position), day_first) for part in _parts(dataset)])
