"""Decide what each column is for: drawn as a number, copied as a category, or carried."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from manifill._typing import Floats, Indices, Mask
from manifill.limits import check_columns
from manifill.messages import listed, unknown
from manifill.tables import cells
from manifill.tables.base import Table
from manifill.tables.cells import Kind

Overrides = Mapping[Hashable, str] | None

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|zip|zipcode|postcode|mrn|ssn)$)|^(?i:id)[\W_]|[a-z](Id|ID)$"
    r"|^(?i:index|unnamed: 0|phone|row_?(no|num|number)|__index_level_\d+__)$"
)
_LARGEST_FLOAT = 1e300  # beyond it, differences overflow
_LABEL_ROWS = 50_000
_FREE_TEXT_LENGTH = 50


class Role(IntEnum):
    numeric = 0
    category = 1
    carry = 2


@dataclass(frozen=True)
class Survey:
    """Every column's role, and the numbers that were read to find it.

    ``sample``, ``extremes`` and ``two_valued`` follow the positions in ``numbers``.
    """

    roles: Indices
    numbers: Indices
    sample: Floats
    extremes: Floats
    two_valued: Mask

    def named(self, table: Table) -> dict[Hashable, str]:
        names = np.array([role.name for role in Role], object)
        return dict(zip(table.names, names[self.roles].tolist(), strict=True))


def position_of(table: Table, name: Hashable) -> int:
    if name in table.names:
        return table.names.index(name)
    if isinstance(name, int | np.integer) and 0 <= name < table.n_columns:
        return int(name)
    raise unknown("column", name, table.names)


def survey(
    table: Table,
    rows: Indices,
    overrides: Overrides = None,
    *,
    groups: pa.Array | None = None,
    wanted: Mask | None = None,
    flags_are_categories: bool = True,
    n_jobs: int | None = 1,
) -> Survey:
    """Infer roles from ``rows``. Number columns outside ``wanted`` are not read."""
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
    if flags_are_categories:
        roles[numbers[two_valued]] = Role.category
    largest = np.where(kinds[numbers] == Kind.WHOLE, cells.LARGEST_EXACT, _LARGEST_FLOAT)
    too_long = ((np.abs(extremes) >= largest) & np.isfinite(extremes)).any(axis=0)
    roles[numbers[too_long]] = Role.carry
    label_rows = np.arange(0, table.n_rows, table.n_rows // _LABEL_ROWS + 1)
    named_ids, counters = _id_columns(table, numbers, sample, label_rows)
    for position in [*np.flatnonzero(kinds == Kind.TEXT), *named_ids]:
        roles[position] = _label_role(table, position, label_rows)
    roles[counters] = Role.carry
    if groups is not None:
        roles[_group_columns(table, groups, rows, numbers, sample)] = Role.carry

    can_draw = is_number.copy()
    can_draw[numbers[too_long]] = False
    for name, role in (overrides or {}).items():
        position = position_of(table, name)
        roles[position] = _checked_role(table, position, role, can_draw[position])
    _check_finite(table, numbers[np.isinf(extremes).any(axis=0) & (roles[numbers] != Role.carry)])
    return Survey(roles, numbers, sample, extremes, two_valued)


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


def _id_columns(
    table: Table, numbers: Indices, sample: Floats, rows: Indices
) -> tuple[list[int], Indices]:
    """Find the whole-number columns that are named like ids, and those that count rows."""
    is_whole = table.kinds[numbers] <= Kind.WHOLE
    for seen in (sample[:8], sample):
        is_whole[is_whole] = ~(np.abs(np.modf(seen[:, is_whole])[0]) > 0).any(axis=0)
    named = [int(j) for j in numbers[is_whole] if _ID_NAME.search(str(table.names[j]))]
    ordered = np.sort(sample[:, is_whole], axis=0)
    unique = numbers[is_whole][(ordered[1:] > ordered[:-1]).all(axis=0)]
    # An id comes alone or in twos; a run of such columns is a spectrum.
    if not 0 < len(unique) < min(len(numbers), 20) or len(rows) < 20:
        return named, unique[:0]
    values = table.numbers(unique, rows)
    rises = np.diff(np.sort(values, axis=0), axis=0)
    # Were they measurements, this many pairs of rows would share a value.
    expected_ties = len(values) ** 2 / (2 * rises.sum(axis=0)) * rows[1]
    counts_up = (np.diff(values, axis=0) > 0).all(axis=0) & (rises.min(axis=0) <= rows[1])
    return named, unique[(rises > 0).all(axis=0) & ((expected_ties >= 8) | counts_up)]


def _label_role(table: Table, position: int, rows: Indices) -> Role:
    """Labels that recur are categories; the rest are ids, names or free text."""
    column = table.column(position)
    column = column.take(rows) if len(rows) < len(column) else column
    codes, levels = cells.factorize(column)
    if cells.is_text(levels.type):
        is_prose = (pc.mean(pc.utf8_length(levels)).as_py() or 0) > _FREE_TEXT_LENGTH
        if is_prose and len(levels) > 12:
            return Role.carry
    if len(levels) > 12 and _ID_NAME.search(str(table.names[position])):
        return Role.carry
    return Role.carry if len(levels) > max((codes >= 0).sum() / 2, 2) else Role.category


def _group_columns(
    table: Table, groups: pa.Array, rows: Indices, numbers: Indices, sample: Floats
) -> list[int]:
    """Find the columns that repeat the groups."""
    given = groups.take(rows)
    if cells.kind_of(given) <= Kind.DECIMAL:
        same = numbers[(sample == cells.to_floats(given)[:, None]).all(axis=0)].tolist()
    else:
        same = []
    labels = np.flatnonzero(np.isin(table.kinds, [Kind.CATEGORY, Kind.TEXT]))
    values = given.to_pylist()
    return same + [j for j in labels if table.column(j).take(rows).to_pylist() == values]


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
    if role == "category" and pa.types.is_nested(table.column(position).type):
        raise ValueError(f"Column {name!r} holds lists or records, so it can only be carried.")
    return Role[role]


def _check_finite(table: Table, infinite: Indices) -> None:
    if len(infinite):
        rows = np.flatnonzero(np.isinf(table.numbers(infinite[:1])))
        raise ValueError(
            f"Column {table.names[infinite[0]]!r} holds infinity in {len(rows):,} row(s): "
            f"{listed(rows.tolist())}. Replace it with a number or with NaN."
        )
