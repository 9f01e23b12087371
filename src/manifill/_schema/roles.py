"""Decide what each column is for: drawn as a number, copied as a category, or carried.

Classifiers see all but the carried columns, so only what cannot generalise is carried.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa

from manifill._frames import Kind, Table, cells, check_finite, position_of
from manifill._schema import dates, identifiers, text_numbers
from manifill._utils.limits import check_columns
from manifill._utils.messages import listed, unknown
from manifill._utils.types import Floats, Indices, Mask

Overrides = Mapping[Hashable, str] | None

_LARGEST_FLOAT = 1e300  # beyond it, differences overflow
_LABEL_ROWS = 50_000
_FEWEST_IDS = 20


class Role(IntEnum):
    numeric = 0
    category = 1
    carry = 2


@dataclass(frozen=True)
class Schema:
    """Every column's role, and the numbers that were read to find it.

    ``sample``, of ``rows``, ``extremes`` and ``two_valued`` follow the positions in ``numbers``.
    ``groups`` are the columns that hold the given groups.
    """

    roles: Indices
    numbers: Indices
    rows: Indices
    sample: Floats
    extremes: Floats
    two_valued: Mask
    groups: list[int]

    def named(self, table: Table) -> dict[Hashable, str]:
        names = np.array([role.name for role in Role], object)
        return dict(zip(table.names, names[self.roles].tolist(), strict=True))


def infer_schema(
    table: Table,
    rows: Indices,
    overrides: Overrides = None,
    *,
    groups: pa.Array | None = None,
    wanted: Mask | None = None,
    find_codes: bool = True,
    n_jobs: int | None = 1,
) -> Schema:
    """Infer roles from ``rows``. Number columns outside ``wanted`` are not read."""
    if not isinstance(overrides, Mapping | None):
        raise ValueError(
            f"columns must give each column a role, as {{'city': 'category'}}; got {overrides!r}."
        )
    kinds = table.kinds
    is_number = kinds <= Kind.DECIMAL
    numbers = np.flatnonzero(is_number if wanted is None else is_number & wanted)
    check_columns(len(numbers) + (~is_number).sum())
    _check_names(table)
    sample, extremes = table.numbers(numbers, rows), table.extremes(numbers, n_jobs)

    roles = np.select(
        [is_number, kinds == Kind.CATEGORY], [Role.numeric, Role.category], Role.carry
    )
    two_valued = _is_flag(sample, extremes)
    if find_codes:
        roles[numbers[two_valued]] = Role.category
    largest = np.where(kinds[numbers] == Kind.WHOLE, cells.LARGEST_EXACT, _LARGEST_FLOAT)
    too_long = ((np.abs(extremes) >= largest) & np.isfinite(extremes)).any(axis=0)
    roles[numbers[too_long]] = Role.carry
    _infer_labels(table, roles, numbers, sample, find_codes)
    if find_codes:
        categories = np.flatnonzero((roles == Role.category) & ~is_number)
        fixed = numbers[identifiers.category_numbers(table, categories, rows, sample)]
        roles[fixed] = np.maximum(roles[fixed], Role.category)
    grouping = (
        [] if groups is None else identifiers.group_columns(table, groups, rows, numbers, sample)
    )
    roles[grouping] = Role.carry

    can_draw = is_number.copy()
    can_draw[numbers[too_long]] = False
    for name, role in (overrides or {}).items():
        position = position_of(table, name)
        roles[position] = _checked_role(table, position, role, can_draw[position])
    check_finite(table, numbers[np.isinf(extremes).any(axis=0) & (roles[numbers] != Role.carry)])
    return Schema(roles, numbers, rows, sample, extremes, two_valued, grouping)


def row_counters(table: Table, n_rows: int) -> dict[Hashable, str]:
    """Carry the columns that count the rows of a table of ``n_rows``, given a sample of it."""
    rows = np.arange(table.n_rows)
    numbers = np.flatnonzero(table.kinds <= Kind.WHOLE)
    first = table.numbers(numbers, rows[:1000])
    is_whole = identifiers.whole_columns(first)
    ordered = np.sort(first[:, is_whole], axis=0)
    is_plain = ~dates.packed_dates(ordered)
    found = identifiers.counters(
        table, numbers[is_whole][is_plain], ordered[:, is_plain], rows, n_rows / table.n_rows
    )
    return {table.names[position]: "carry" for position in found.tolist()}


def _check_names(table: Table) -> None:
    if not isinstance(table.names, range) and len(set(table.names)) < table.n_columns:
        twice = next(name for i, name in enumerate(table.names) if name in table.names[:i])
        raise ValueError(f"More than one column is named {twice!r}. Give each its own name.")


def _is_flag(sample: Floats, extremes: Floats) -> Mask:
    def two_valued(values: Floats, ends: Floats) -> Mask:
        return ((values == ends[0]) | (values == ends[1]) | np.isnan(values)).all(axis=0)

    is_flag = two_valued(sample[:8], extremes) & (extremes[0] < extremes[1])
    is_flag[is_flag] = two_valued(sample[:, is_flag], extremes[:, is_flag])
    return is_flag


def _infer_labels(
    table: Table, roles: Indices, numbers: Indices, sample: Floats, find_codes: bool
) -> None:
    """Set the roles of all that is no number, and of whole numbers that are really labels."""
    stride = table.n_rows // _LABEL_ROWS + 1
    rows = np.arange(0, table.n_rows, stride)
    is_whole = (table.kinds[numbers] <= Kind.WHOLE) & identifiers.whole_columns(sample)
    whole, ordered = numbers[is_whole], np.sort(sample[:, is_whole], axis=0)
    is_code = identifiers.is_named_like_a_code
    is_too_long = (roles == Role.carry) & (table.kinds == Kind.WHOLE)
    coded = [j for j in whole if is_too_long[j] or is_code(table.names[j])]
    if find_codes:
        scattered = whole[identifiers.scattered_codes(sample, is_whole, ordered)]
        roles[scattered] = np.maximum(roles[scattered], Role.category)
    for position in [*coded, *np.flatnonzero(table.kinds > Kind.DECIMAL)]:
        column = table.column(position)
        roles[position] = _label_role(column.take(rows) if stride > 1 else column, stride)
    roles[identifiers.counters(table, whole, ordered, rows, stride)] = Role.carry
    roles[whole[dates.packed_dates(ordered)]] = Role.category


def _label_role(column: pa.Array, stride: int) -> Role:
    """Labels that recur, dates and measurements are categories. The rest are ids or free text."""
    if pa.types.is_nested(column.type):
        return Role.carry
    is_declared = cells.kind_of(column) == Kind.CATEGORY and len(column) < _FEWEST_IDS
    recurs = is_declared or identifiers.recurs(cells.factorize(column)[0], stride)
    generalises = recurs or dates.holds_dates(column) or text_numbers.holds_numbers(column)
    return Role.category if generalises else Role.carry


def _checked_role(table: Table, position: int, role: str, can_draw: bool) -> Role:
    name = table.names[position]
    if role not in Role.__members__:
        raise unknown(f"role for column {name!r} called", role, Role.__members__)
    if role == "numeric" and not can_draw:
        raise ValueError(
            f"Column {name!r} cannot be numeric: floats cannot hold its values "
            f"({listed(table.column(position).drop_null()[:3].to_pylist())}). "
            "Convert it to numbers first, or leave it a category or carried."
        )
    return Role[role]
