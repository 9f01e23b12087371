"""The user's own rules: functions from a table to one bool a row."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pyarrow as pa

from manifill._frames import Sources, Table, cells
from manifill._rules.base import Domain, Relation
from manifill._rules.evidence import GLIMPSE, MOST_COLUMNS
from manifill._schema import Role, Sample
from manifill._utils.randomness import at_most
from manifill._utils.types import Floats, Indices, Mask

Function = Callable[[Any], Any]
Rules = Literal["auto"] | Sequence[Function] | None


def given_functions(rules: Rules) -> Sequence[Function]:
    if rules is None or (isinstance(rules, str) and rules == "auto"):
        return []
    if not isinstance(rules, list | tuple) or not all(map(callable, rules)):
        raise ValueError(f"rules must be 'auto', None or a list of functions; got {rules!r}.")
    return rules


def _answers(function: Function, name: str, rows: Any, n_rows: int) -> Mask:
    """A missing answer, as where a comparison meets a gap, is no."""
    given = function(rows)
    if np.shape(given) in [(n_rows,), (n_rows, 1)]:
        answers = cells.from_values(np.asarray(given).ravel())
        if pa.types.is_boolean(answers.type) or pa.types.is_null(answers.type):
            return answers.cast(pa.bool_()).fill_null(False).to_numpy(zero_copy_only=False)
    raise ValueError(f"Rule {name!r} must return one True or False for each row of the table.")


@dataclass(frozen=True, eq=False)
class UserRule(Relation):
    """A ``function`` of whole rows, which ``binds`` where a seed in ``table`` keeps it."""

    function: Function
    table: Table
    positions: Indices
    binds: Mask
    reads: Indices

    @classmethod
    def learn(
        cls,
        function: Function,
        number: int,
        sample: Sample,
        domain: Domain,
        rng: np.random.Generator,
    ) -> Self:
        name = getattr(function, "__name__", "<lambda>").replace("<lambda>", f"rules[{number}]")
        table, positions = sample.table, sample.numbers.positions
        kept = _answers(function, name, table.given, table.n_rows)
        if not kept.all():
            warnings.warn(
                f"{(~kept).sum():,} of the {len(kept):,} real rows read break rule {name!r}. "
                "It binds only the new rows whose seeds keep it.",
                UserWarning,
                stacklevel=2,
            )
        columns = np.arange(len(positions))
        categories = tuple(np.flatnonzero(sample.schema.roles == Role.category).tolist())
        parts = function, table.take(sample.rows), positions, kept[sample.rows], columns
        rule = cls(columns, *parts, text=name, copied=categories)
        if len(columns) > MOST_COLUMNS:
            return rule
        return replace(rule, reads=rule._columns_read(sample, domain, rng))

    def _columns_read(self, sample: Sample, domain: Domain, rng: np.random.Generator) -> Indices:
        """Find the columns in which a large step can break the rule."""
        seeds = np.resize(at_most(len(sample.rows), GLIMPSE, rng), GLIMPSE)
        real = sample.numbers.values[seeds]
        moved = real + rng.normal(size=real.shape) * 2 * sample.numbers.spread
        domain.restore(moved, seeds)
        tries = (np.where(self.columns == column, moved, real) for column in self.columns)
        return np.flatnonzero([self.strays(values, seeds).any() for values in tries])

    def check(self, values: Floats, seeds: Indices) -> Mask:
        output = self.table.output_type(self.table, len(seeds), self.positions, False, 1)
        output.write(slice(0, len(seeds)), values, Sources(seeds))
        return _answers(self.function, self.text, output.finish(), len(seeds))

    def strays(self, values: Floats, seeds: Indices) -> Mask:
        return self.binds[seeds] & ~self.check(values, seeds)

    @property
    def movable(self) -> Indices:
        return self.reads
