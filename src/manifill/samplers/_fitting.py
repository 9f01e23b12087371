"""From a table to what each class's manifold is fitted on."""

import warnings
from collections.abc import Hashable
from typing import Any

import numpy as np
import pyarrow as pa

from manifill._frames import Table, Target, read_groups
from manifill._utils.randomness import as_seed, at_most
from manifill._utils.types import Floats, Indices
from manifill.manifolds import ManifoldData
from manifill.samplers._generator import RareClass
from manifill.samplers._space import Space, Treatment


def default_background(n_columns: int) -> int:
    """How many rows of the other classes a fit reads."""
    return int(np.clip(2**16 // max(n_columns, 1), 256, 1024))


def sample_of_classes(target: Target, size: int, rng: np.random.Generator) -> list[Indices]:
    """Sample every class, so that the other classes of any one have about ``size`` rows."""
    counts = np.array([len(rows) for rows in target.rows])
    others = counts.sum() - counts
    # A class is background to the rest; the largest of those has the fewest others.
    largest = counts.argmax()
    fewest = np.full(len(counts), others[largest])
    fewest[largest] = np.delete(others, largest).min()
    quotas = np.ceil(size * counts / fewest).astype(int)
    return [
        rows[at_most(len(rows), quota, rng)]
        for rows, quota in zip(target.rows, quotas, strict=True)
    ]


class FitRows:
    """All that a fit reads: every row of the classes in ``codes``, and a sample of the rest."""

    def __init__(
        self,
        table: Table,
        target: Target,
        codes: list[int],
        groups: pa.Array | None,
        background_size: int,
        rng: np.random.Generator,
        treatment: Treatment,
    ) -> None:
        self._target, self._size, self._rng = target, background_size, rng
        self._groups, self._n_jobs = read_groups(groups, table.n_rows)[0], treatment.n_jobs
        sampled = sample_of_classes(target, background_size, rng)
        self.rare_rows = np.sort(np.concatenate([sampled[0][:0], *(target.rows[c] for c in codes)]))
        others = [rows for code, rows in enumerate(sampled) if code not in codes]
        self._rows = np.sort(np.concatenate([self.rare_rows, *others]))
        self._sampled = np.searchsorted(self._rows, np.sort(np.concatenate(sampled)))
        self.space = Space(table, self._rows, self.rare_rows, treatment, groups)

    def of_class(self, code: int, n_wanted: int) -> tuple[ManifoldData, RareClass]:
        """What the class's manifold is fitted on, and the class as yet without one."""
        space, own = self.space, self._target.rows[code]
        rare = np.searchsorted(self._rows, own)
        background = self._sampled[self._target.codes[self._rows[self._sampled]] != code]
        background = background[at_most(len(background), self._size, self._rng)]
        numbers, rows = space.numbers[rare], np.append(rare, background)
        marks = space.marks(rare, rows)
        data = ManifoldData(
            rare=space.codec.encode(numbers),
            background=space.codec.encode(space.numbers[background]),
            context=marks if marks.size else None,
            groups=None if self._groups is None else self._groups[own],
            n_wanted=n_wanted,
            seed=as_seed(self._rng),
            n_classes=len(self._target.classes),
            n_jobs=self._n_jobs,
        )
        crossover = space.crossover(rare, rows, data.groups, n_wanted, data.seed)
        compact: Any = np.int32 if own[-1] < 2**31 else np.int64
        padded = np.append(own, -1).astype(compact)
        return data, RareClass(padded, space.codec.pinned(numbers), crossover)


def coordinates(table: Table, rare: Indices, treatment: Treatment) -> Floats:
    """Place every row in the space where distances are measured, for undersamplers."""
    rows = np.arange(table.n_rows)
    space = Space(table, rows, rare, treatment)
    return np.hstack([space.codec.encode(space.numbers), space.marks(rare, rows)])


def warn_if_tiny(label: Hashable, rows: Floats) -> None:
    """Warn when a class has fewer than three distinct rows."""
    distinct = set()
    for row in rows:
        distinct.add(row.tobytes())
        if len(distinct) >= 3:
            return
    warnings.warn(
        f"Class {label!r} has only {len(distinct)} distinct row(s), so its new rows can show "
        "little of how it varies. Collect more if you can.",
        UserWarning,
        stacklevel=5,
    )
