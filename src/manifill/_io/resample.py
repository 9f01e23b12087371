"""Balance a file: survey it, fit on a few rows, then write real and new rows in batches."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from manifill._frames import as_table
from manifill._io.dataset import Dataset
from manifill._io.hold_out import HeldOut, TestSplit, choose_test_rows
from manifill._io.output import open_output
from manifill._io.table_file import with_large_types
from manifill._partitioned import Part, Plan, fit_in_parts
from manifill._utils.parallel import read_ahead
from manifill._utils.types import Mask
from manifill.samplers import Oversampler

_WRITTEN_BYTES = 2**24


@dataclass(frozen=True)
class Summary:
    """Rows of each class: real training rows, those ``kept``, ``new`` ones and ``test`` rows."""

    before: dict[Hashable, int]
    kept: dict[Hashable, int]
    new: dict[Hashable, int]
    test: dict[Hashable, int]
    roles: dict[Hashable, str]
    rules: list[str]
    note: str
    n_lookalikes: int
    choice: str | None


def resample_file(
    dataset: Dataset,
    sampler: Any,
    outputs: Sequence[Sequence[tuple[Path, Path]]],
    *,
    seed: int,
    split: TestSplit,
    flag_column: str | None = None,
    lookalike_column: str | None = None,
) -> Summary:
    """``outputs`` lists each (name, draft) for the training rows, then for any test rows."""
    for option, name in {
        "--flag-column": flag_column,
        "--lookalike-column": lookalike_column,
    }.items():
        if name in dataset.reader.names or (name is not None and flag_column == lookalike_column):
            raise ValueError(f"There is already a column {name!r}. Choose another {option}.")
    labels = dataset.labels
    held_out = HeldOut(np.zeros(dataset.n_rows, bool), {}, "")
    is_test, hidden, note = choose_test_rows(dataset, split, seed) if len(outputs) > 1 else held_out
    keep = ~is_test
    before = labels.counts(keep)
    sampler.set_params(columns=dataset.roles | hidden, random_state=seed)
    parts = _TrainingBatches(dataset, keep)
    plan = fit_in_parts(parts, sampler, before, dataset.target, dataset.group)
    fitted = plan.sampler
    if hasattr(fitted, "sample_indices_"):
        keep[np.delete(np.flatnonzero(keep), fitted.sample_indices_)] = False
    added = fitted.sampling_strategy_ if isinstance(fitted, Oversampler) else {}
    new = {label: added.get(label, 0) for label in labels.classes}

    def flags(
        raw: pa.RecordBatch, is_new: bool = False, is_lookalike: bool = False
    ) -> dict[str, pa.Array]:
        values = {flag_column: is_new, lookalike_column: is_lookalike}
        return {c: pa.array(np.full(len(raw), v, np.int8)) for c, v in values.items() if c}

    n_lookalikes = 0
    sizes = [keep.sum() + sum(new.values()), is_test.sum()]
    with ExitStack() as stack:
        writers = [
            [stack.enter_context(open_output(dataset, *file, size)) for file in files]
            for files, size in zip(outputs, sizes, strict=False)
        ]
        for span, raw in dataset.batches("Writing real rows"):
            for part, wanted in zip(writers, (keep, is_test), strict=False):
                for writer in part if wanted[span].any() else ():
                    writer.write(rows := _only(raw, wanted[span]), flags(rows))
        for raw, are_lookalikes in read_ahead(_new_rows(dataset, parts, plan)):
            for writer in writers[0]:
                writer.write(raw, flags(raw, True, are_lookalikes))
            n_lookalikes += are_lookalikes * len(raw)
    roles = {k: v for k, v in getattr(fitted, "roles_", {}).items() if k != dataset.target}
    rules = getattr(fitted, "rules_", [])
    counts = before, labels.counts(keep), new, labels.counts(is_test)
    return Summary(*counts, roles, rules, note, n_lookalikes, getattr(fitted, "choice_", None))


def _only(batch: pa.RecordBatch, wanted: Mask) -> pa.RecordBatch:
    return batch if wanted.all() else as_table(batch).take(np.flatnonzero(wanted)).native


class _TrainingBatches:
    """A file's training rows, as the parts of a table."""

    def __init__(self, dataset: Dataset, is_train: Mask) -> None:
        self.names, self._dataset, self._is_train = dataset.reader.names, dataset, is_train

    @property
    def roles(self) -> dict[Any, str]:
        return self._dataset.roles

    def each(self, job: str) -> Iterator[Part]:
        for number, (span, raw, values) in enumerate(self._dataset.parsed(job)):
            if (wanted := self._is_train[span]).any():
                yield Part(number, _only(raw, wanted), _only(values, wanted))

    def map(self, work: Callable[[Part], Any]) -> list[Any]:
        return [work(part) for part in self.each("Reading")]

    @staticmethod
    def concat(stored: list[Any]) -> Any:
        return pa.concat_batches(map(with_large_types, stored))

    def parse(self, stored: Any) -> Part:
        self._dataset.columns.learn_decimals(stored)
        return Part(0, stored, self._dataset.columns.values(stored, str))


def _new_rows(
    dataset: Dataset, parts: _TrainingBatches, plan: Plan
) -> Iterator[tuple[pa.RecordBatch, bool]]:
    """Yield batches as they would be stored, and whether they hold look-alikes."""
    if (repeater := plan.repeater) is not None:
        for part in read_ahead(parts.each("Writing look-alikes")):
            weights = repeater.weights(part)
            for blocks in plan.allot({code: float(w.sum()) for code, w in weights.items()}):
                yield repeater.repeat(part, blocks, weights), True
    fitted, real = plan.sampler, as_table(plan.gathered.stored)
    batches = plan.batches(_WRITTEN_BYTES)
    for done, blocks in enumerate(batches, 1):
        new, _, sources = fitted.draw(blocks)
        rows, drawn = (
            real.copy(sources),
            {str(c) for c, role in fitted.roles_.items() if role == "numeric"},
        )
        are_lookalikes = blocks[0].lookalikes
        yield rows if are_lookalikes else dataset.columns.spell(new, rows, drawn), are_lookalikes
        dataset.progress("Writing new rows", done, len(batches))
