"""Look at a table for twins, groups and time, and make its splitter."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from manifill._frames import Table, position_of, read_column, read_groups
from manifill._schema import Overrides, Role, Schema, dates
from manifill._splits import twins
from manifill._splits.groups import find_groups, is_measurement
from manifill._splits.splitter import Splitter
from manifill._splits.survey import Survey
from manifill._splits.time import ROW_ORDER, drifts, find_time
from manifill._utils.arrays import numbered
from manifill._utils.messages import listed
from manifill._utils.types import Floats, Indices


def find_splitter(
    table: Table,
    codes: Indices,
    schema: Schema,
    *,
    groups: Any = None,
    time: Any = None,
    columns: Overrides = None,
    counts: Indices | None = None,
) -> Splitter:
    """Make the splitter for a table whose rows, in their own order, have the classes ``codes``.

    ``groups`` and ``time`` are a value for each row, a column's name, None to look for them, or
    False for none. ``groups=False`` parts twins too. A column that ``columns`` makes a number or a
    category is no group. If the table is a sample, ``counts`` has the classes' true sizes.
    """
    if groups is not None and groups is not False:
        groups = read_groups(read_column(table, groups, "groups"), table.n_rows)[0]
    if time is not None and time is not False:
        column = read_column(table, time, "time")
        time = read_times(column, dates.is_day_first(column))
    return search(table, codes, schema, groups, time, columns, counts).splitter(
        [table], codes, *(None if given is False else given for given in (groups, time))
    )


def read_times(column: pa.Array, day_first: bool) -> Floats:
    times = dates.seconds(column, day_first)
    if len(wrong := np.flatnonzero(np.isnan(times))):
        raise ValueError(
            "The time must be a number or a date, such as 2024-01-31 09:30, in every row; got "
            f"{listed(column.take(wrong[:4]).to_pylist(), 3)}. Correct or drop those rows."
        )
    return times


@dataclass(frozen=True)
class Findings:
    """The positions of the columns that twins share, that name groups and that tell the time."""

    compared: Indices
    group: int | None
    hides_group: bool
    clock: int | None
    day_first: bool

    def splitter(
        self, parts: Iterable[Table], codes: Indices, groups: Indices | None, times: Floats | None
    ) -> Splitter:
        """Read the whole table, in ``parts``. ``groups`` and ``times`` are those given."""
        n, start = len(codes), 0
        prints = np.empty(n, np.uint64)
        keys = np.empty(0 if self.group is None else n, np.uint64)
        times = times if self.clock is None else np.arange(n, dtype=float)
        for part in parts:
            names, rows = part.names, slice(start, start := start + part.n_rows)
            prints[rows] = twins.fingerprints(part, self.compared)
            if self.group is not None:
                hashed = twins.hashes(part.column(self.group))
                keys[rows] = np.where(hashed, hashed, np.arange(rows.start, start, dtype=np.uint64))
            if times is not None and self.clock not in (None, ROW_ORDER):
                found = dates.seconds(part.column(self.clock), self.day_first)
                times[rows] = np.where(np.isnan(found), -np.inf, found)
        units = twins.twins(prints)
        n_twins = n - int(units.max()) - 1
        del prints
        groups = groups if self.group is None else twins.in_order_of_appearance(keys)
        del keys
        units = units if groups is None else twins.joined(units, groups)
        hidden = {names[self.group]: "carry"} if self.group is not None and self.hides_group else {}
        return Splitter(codes, units, groups, times, hidden, self._note(names, n_twins))

    def _note(self, names: Any, n_twins: int) -> str:
        together = [f"{n_twins:,} repeated rows stay with their twins"] * bool(n_twins)
        if self.group is not None:
            hidden = ", and classifiers do not see that column" * self.hides_group
            together.append(f"rows with the same {names[self.group]!r} stay in one group{hidden}")
        found = ["; ".join(together) + " (overrule with groups=False or --no-groups)"] * bool(
            together
        )
        if self.clock is not None:
            axis = "the rows' order" if self.clock == ROW_ORDER else repr(names[self.clock])
            found.append(
                f"labels come in bursts along {axis}, so the cut is by time (overrule with "
                "time=False or --no-time)"
            )
        return f"In every split, {'; '.join(found)}." if found else ""


def search(
    table: Table,
    codes: Indices,
    schema: Schema,
    groups: Any,
    times: Any,
    columns: Overrides,
    counts: Indices | None,
) -> Findings:
    """Search a table, or a sample of one. ``groups`` and ``times`` are arrays, None or False."""
    survey = Survey.of(table, codes, schema, counts)
    compared = twins.compared_columns(survey, schema.roles != Role.carry)
    survey = survey.one_of_each(twins.twins(twins.fingerprints(table, compared)[survey.rows]))
    group = None
    if groups is None:
        features = [position_of(table, n) for n, r in (columns or {}).items() if r != "carry"]
        group = find_groups(survey, ~np.isin(survey.columns, features))
    if group is not None and isinstance(times, np.ndarray):
        group = group if _are_brief(survey.levels[group], times[survey.rows]) else None
    line = find_time(survey) if times is None else None
    if line is not None and (group is not None or isinstance(groups, np.ndarray)):
        members = groups[survey.rows] if group is None else survey.levels[group]
        if drifts(survey, line, members):
            group = None  # its levels are mere stretches of time
        else:
            line = find_time(survey.one_of_each(members))
    clock = None if line is None else int(np.append(survey.columns, ROW_ORDER)[line.axis])
    return Findings(
        compared[:0] if groups is False else compared,
        None if group is None else int(survey.columns[group]),
        group is not None and not is_measurement(survey, group),
        clock,
        clock in (None, ROW_ORDER) or dates.is_day_first(table.column(clock)),
    )


def _are_brief(groups: Indices, times: Floats) -> bool:
    """Whether groups can stay whole in a cut by time, which otherwise comes first."""
    moments = numbered(times)
    starts = np.full(groups.max() + 2, moments.max())
    np.minimum.at(starts, groups, moments)
    return bool((moments - starts[groups]).mean() < moments.max() / 20)
