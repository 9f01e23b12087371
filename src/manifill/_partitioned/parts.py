"""What an engine must offer: a pass over the parts of its table."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple, Protocol, TypeVar

from manifill._frames import Table, cells, position_of
from manifill._utils.types import Indices

Result = TypeVar("Result")


class Part(NamedTuple):
    """Some rows of a table, as the engine ``stored`` them and as ``values`` for a sampler."""

    number: int
    stored: Any
    values: Any
    place: str = "in some rows"


class Parts(Protocol):
    names: list[Any]

    @property
    def roles(self) -> Mapping[Any, str]:
        """The roles that the engine has found some columns to need, after a pass."""

    def map(self, work: Callable[[Part], Result]) -> list[Result]:
        """Apply ``work`` to every part that has rows. The parts are the same in every pass."""

    @staticmethod
    def concat(stored: list[Any]) -> Any:
        """Put rows that were taken from several parts together. It runs on workers too."""

    def parse(self, stored: Any) -> Part:
        """Give the gathered rows their values."""


def class_codes(table: Table, target: Hashable) -> tuple[Indices, list[Hashable]]:
    """Each row's class, as a position among the labels that these rows have."""
    codes, labels = cells.factorize(table.column(position_of(table, target)))
    return codes, labels.to_pylist()
