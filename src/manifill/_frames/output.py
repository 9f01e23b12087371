"""New rows on their way into the user's container."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pyarrow as pa

from manifill._utils.types import Floats, Indices, Mask

if TYPE_CHECKING:
    from manifill._frames.table import Table


@dataclass(frozen=True)
class Sources:
    """The real rows that new rows copy: ``seeds``, but ``donors`` in a few columns.

    ``gaps`` marks, in some of those columns, the cells to leave empty if the dtype can.
    """

    seeds: Indices
    donors: Mapping[int, Indices] = field(default_factory=dict)
    gaps: Mapping[int, Mask] = field(default_factory=dict)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        columns = sorted({position for part in parts for position in part.donors})
        gapped = {position for part in parts for position in part.gaps}
        return cls(
            np.concatenate([np.empty(0, np.int32), *(part.seeds for part in parts)]),
            {at: np.concatenate([part.of_column(at) for part in parts]) for at in columns},
            {at: np.concatenate([part.gaps_in(at) for part in parts]) for at in gapped},
        )

    def of_column(self, position: int) -> Indices:
        return self.donors.get(position, self.seeds)

    def gaps_in(self, position: int) -> Mask:
        return self.gaps[position] if position in self.gaps else np.zeros(len(self.seeds), bool)

    def picker(self, position: int) -> pa.Array:
        """A column's sources for Arrow's ``take``, where a null makes a gap."""
        return pa.array(self.of_column(position), mask=self.gaps.get(position))

    def renumbered(self, number: Callable[[Indices], Indices]) -> Self:
        donors = {position: number(rows) for position, rows in self.donors.items()}
        return replace(self, seeds=number(self.seeds), donors=donors)


class Output(ABC):
    """Collects blocks of new rows, from any thread and in any order.

    A new row is a copy of its sources, with other numbers in ``columns``. A NaN among those
    stands for the seed's own gap.
    """

    def __init__(
        self, table: "Table", n_new: int, columns: Indices, after_real: bool, n_jobs: int | None
    ) -> None:
        self.table, self.n_new, self.columns, self.n_jobs = table, n_new, columns, n_jobs
        self.n_real = table.n_rows * after_real
        self._sources: dict[int, Sources] = {}
        self._allocate()

    def write(self, rows: slice, numbers: Floats, sources: Sources) -> None:
        self._sources[rows.start] = sources
        self._store(rows, numbers)

    @cached_property
    def sources(self) -> Sources:
        """The sources of every row, once all are written."""
        return Sources.joined([self._sources[start] for start in sorted(self._sources)])

    def _allocate(self) -> None:
        self._numbers = np.empty((self.n_new, len(self.columns)), order="F")

    def _store(self, rows: slice, numbers: Floats) -> None:
        self._numbers[rows] = numbers

    @abstractmethod
    def finish(self) -> Any:
        """Return the container."""
