"""The one repair for every relation: move the columns that it names towards the seed."""

from collections.abc import Sequence

import numpy as np

from manifill._rules.base import Domain, Relation
from manifill._rules.identities import Identity
from manifill._utils.arrays import as_run
from manifill._utils.types import Floats, Indices, Mask

_CUTS = 5


class Repair:
    """Restores ``relations``, touching only their columns. ``real`` has every seed's values."""

    def __init__(
        self, relations: Sequence[Relation], domain: Domain, real: Floats, bounds: Floats
    ) -> None:
        # An identity is solved from final values, so it comes last.
        relations = sorted(relations, key=lambda rule: isinstance(rule, Identity))
        self._columns = columns = np.unique(np.concatenate([r.columns for r in relations]))
        self._relations = [
            (rule, columns.searchsorted(rule.columns), domain.within(rule.columns))
            for rule in relations
        ]
        self._domain = domain.within(columns)
        self._real = real.take(columns, axis=1).clip(*bounds[:, columns])
        self._moves = np.array([np.isin(columns, rule.movable) for rule in relations])
        # An identity would undo a move in only some of its columns.
        solved = self._moves[[isinstance(rule, Identity) for rule in relations]]
        for _ in solved:
            self._moves |= self._moves @ solved.T @ solved

    def restore(self, rows: Floats, seeds: Indices) -> None:
        """Cut the step to a third until the row keeps every relation."""
        done = values = rows.take(self._columns, axis=1)
        at = np.arange(len(rows))
        for cuts_left in range(_CUTS, -1, -1):
            for rule, columns, domain in self._relations:
                rule.restore(cells := values.take(columns, axis=1), seeds, domain)
                values[:, columns] = cells
            done[at] = values
            broken, moves = self._to_move(values, seeds)
            at, seeds, values = at[broken], seeds[broken], values[broken]
            if not (cuts_left and len(at)):
                break
            values += moves * (self._real[seeds] - values) * (2 / 3)
            self._domain.restore(values, seeds)
        done[at] = self._back_to_seed(values, seeds, moves)
        rows[:, as_run(self._columns)] = done

    def _to_move(self, values: Floats, seeds: Indices) -> tuple[Indices, Mask]:
        """The rows that stray, and their cells to move."""
        strays = np.array(
            [r.strays(values.take(at, axis=1), seeds) for r, at, _ in self._relations]
        )
        broken = np.flatnonzero(strays.any(axis=0))
        return broken, strays[:, broken].T.astype(np.float32) @ self._moves > 0

    def _back_to_seed(self, values: Floats, seeds: Indices, moves: Mask) -> Floats:
        """Undo the step in the cells that ``moves`` marks, and in more until nothing strays."""
        real, at = self._real[seeds], np.arange(len(seeds))
        while len(at):
            changes = (moves & (np.abs(values[at] - real[at]) > 0)).any(axis=1)
            values[at] = np.where(moves | ~changes[:, None], real[at], values[at])
            if not len(at := at[changes]):
                break
            broken, moves = self._to_move(values[at], seeds[at])
            at = at[broken]
        return values
