"""Balance a file: survey it, fit on a few rows, then write real and new rows in batches."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from manifill._frames import as_table
from manifill._io.dataset import Dataset
from manifill._io.formats.base import BATCH_CELLS
from manifill._io.formats.registry import is_text_format, open_writer
from manifill._io.hold_out import choose_test_rows
from manifill._partitioned.driver import (
    Ranges,
    batches_of,
    fit_gathered,
    gather_shares,
    ranges_of,
    widen,
)
from manifill._splits import warn_of_unnamed_groups
from manifill._utils.parallel import read_ahead
from manifill._utils.randomness import stream
from manifill._utils.types import Indices, Mask
from manifill.baselines import ACOSampling
from manifill.baselines._aco import check_row_limit
from manifill.samplers import Oversampler


@dataclass(frozen=True)
class Summary:
    """Rows of each class: real training rows, those ``kept``, ``new`` ones and ``test`` rows."""

    before: dict[Hashable, int]
    kept: dict[Hashable, int]
    new: dict[Hashable, int]
    test: dict[Hashable, int]
    roles: dict[Hashable, str]


def resample_file(
    dataset: Dataset,
    sampler: Any,
    outputs: Sequence[tuple[Path, Path]],
    *,
    seed: int,
    test_size: float = 0.25,
    flag_column: str | None = None,
) -> Summary:
    """Write to each (name, draft) of ``outputs``: the training rows, then any test rows."""
    if flag_column in dataset.reader.names:
        raise ValueError(
            f"There is already a column {flag_column!r}. Choose another --flag-column."
        )
    labels = dataset.labels
    is_test = np.zeros(dataset.n_rows, bool)
    if len(outputs) > 1:
        is_test = choose_test_rows(dataset, test_size, seed)
    keep = ~is_test
    before = labels.counts(keep)
    fitted, gathered, rows = _fit(dataset, sampler, keep, seed)
    if hasattr(fitted, "sample_indices_"):
        keep[np.delete(rows, fitted.sample_indices_)] = False
    added = fitted.sampling_strategy_ if isinstance(fitted, Oversampler) else {}
    new = {label: added.get(str(label), 0) for label in labels.classes}

    def prepared(raw: pa.RecordBatch, path: Path, is_new: bool = False) -> pa.RecordBatch:
        batch = dataset.columns.for_output(raw, is_text_format(path))
        if flag_column is None:
            return batch
        return batch.append_column(flag_column, pa.array(np.full(batch.num_rows, is_new, np.int8)))

    layout = dataset.reader.layout
    sizes = [keep.sum() + sum(new.values()), is_test.sum()]
    with ExitStack() as stack:
        writers = [
            stack.enter_context(
                open_writer(
                    path,
                    draft,
                    prepared(gathered[:1], path).schema,
                    size,
                    layout.separator if layout else ",",
                )
            )
            for (path, draft), size in zip(outputs, sizes, strict=False)
        ]
        for span, raw in dataset.batches("Writing real rows"):
            for (path, _), writer, wanted in zip(outputs, writers, (keep, is_test), strict=False):
                if wanted[span].any():
                    writer.write(prepared(_only(raw, wanted[span]), path))
        for raw in read_ahead(_new_rows(dataset, fitted, gathered)) if added else ():
            writers[0].write(prepared(raw, outputs[0][0], is_new=True))
    roles = {k: v for k, v in getattr(fitted, "roles_", {}).items() if k != dataset.target}
    if is_test.any() and dataset.groups is None:
        warn_of_unnamed_groups(as_table(gathered), roles, labels.codes[rows])
    return Summary(before, labels.counts(keep), new, labels.counts(is_test), roles)


def _only(batch: pa.RecordBatch, wanted: Mask) -> pa.RecordBatch:
    return batch if wanted.all() else as_table(batch).take(np.flatnonzero(wanted)).native


def _fit(dataset: Dataset, sampler: Any, is_train: Mask, seed: int) -> tuple[Any, Any, Indices]:
    """Fit on training rows alone. Returns the sampler, the rows as stored, and their positions."""
    codes, names = dataset.labels.codes, dataset.class_names
    counts: dict[Hashable, int] = {str(c): n for c, n in dataset.labels.counts(is_train).items()}
    if isinstance(sampler, ACOSampling):
        check_row_limit(sum(counts.values()))
    shares = np.array(list(gather_shares(sampler, counts, len(dataset.reader.names)).values()))
    rng, parts, positions = stream(seed, 3), [], []
    ranges: Ranges = {}
    for span, raw, values in dataset.parsed():
        if shares.min() < 1 and is_train[span].any():
            widen(ranges, ranges_of(as_table(_only(values, is_train[span]))))
        wanted = is_train[span] & (rng.random(raw.num_rows) < shares[codes[span]])
        parts.append(_only(raw, wanted))
        positions.append(span.start + np.flatnonzero(wanted))
    gathered, rows = pa.concat_batches(parts), np.concatenate(positions)
    dataset.columns.learn_decimals(gathered)
    sampler.set_params(columns=dataset.roles, random_state=seed)
    groups = None if dataset.groups is None else dataset.groups[rows]
    values = dataset.columns.values(gathered, str)
    return fit_gathered(sampler, values, names[codes[rows]], groups, counts, ranges), gathered, rows


def _new_rows(dataset: Dataset, fitted: Oversampler, gathered: Any) -> Iterator[pa.RecordBatch]:
    drawn = {str(name) for name, role in fitted.roles_.items() if role == "numeric"}
    total, done, real = sum(fitted.sampling_strategy_.values()), 0, as_table(gathered)
    for blocks in batches_of(fitted.blocks(), max(BATCH_CELLS // gathered.num_columns, 512)):
        new, _, copies = fitted.draw(blocks)
        yield dataset.columns.spell(new, real.assemble(copies, after_real=False), drawn)
        dataset.progress("Writing new rows", done := done + len(copies.seeds), total)
