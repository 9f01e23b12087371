"""Dates that avoid some weekdays move by whole weeks, and those that avoid some hours by days."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import bdtr

from manifill._frames import cells
from manifill._rules.base import Domain, Relation, Rule
from manifill._rules.date_gaps import date_types, microseconds_per_unit
from manifill._rules.evidence import FALSE_ALARMS, Evidence, most_exceptions
from manifill._utils.types import Floats, Indices, Mask

_HOUR = 3600e6
_WEEKDAYS = np.array(["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"])


def _hour_of_week(values: Floats, dtype: pa.DataType) -> Floats:
    """Count the local hours since Monday began."""
    if getattr(dtype, "tz", None) is not None:
        values = cells.to_floats(pc.local_timestamp(cells.from_floats(values, dtype)))
    return (values * microseconds_per_unit(dtype) // _HOUR + 3 * 24) % (7 * 24)


@dataclass(frozen=True, eq=False)
class OpeningTimes(Relation):
    """Dates lie a whole ``period`` from the ``real`` ones. ``closed`` marks hours of the week."""

    dtype: pa.DataType
    closed: Mask
    period: float
    real: Floats

    def check(self, values: Floats, seeds: Indices) -> Mask:
        return ~np.isin(_hour_of_week(values[:, 0], self.dtype), np.flatnonzero(self.closed))

    def strays(self, values: Floats, seeds: Indices) -> Mask:
        return self.check(values, seeds) != self.check(self.real[seeds], seeds)

    def restore(self, values: Floats, seeds: Indices, domain: Domain) -> None:
        rows = np.flatnonzero(self.strays(values, seeds))
        real = self.real[seeds[rows]]
        moved = real + np.rint((values[rows] - real) / self.period) * self.period
        domain.restore(moved, seeds[rows])
        values[rows] = moved


def learn(evidence: Evidence, found: Sequence[Rule]) -> list[OpeningTimes]:
    types, rules = date_types(evidence.sample), []
    for column in np.flatnonzero(np.isin(evidence.place, [*types])):
        dtype, values = types[evidence.place[column]], evidence.common[column]
        hours = _hour_of_week(values[~np.isnan(values)], dtype).astype(int)
        days_off, hours_off = _unused(hours // 24, 7), _unused(hours % 24, 24)
        day = 24 * _HOUR / evidence.microseconds[column]
        span = np.fmax.reduce(values) - np.fmin.reduce(values)
        days_off &= span > 14 * day and evidence.step[column] < 7 * day
        hours_off &= span > 2 * day and evidence.step[column] < day
        if days_off.any() or hours_off.any():
            avoided = [
                *_WEEKDAYS[days_off],
                *[f"{hours_off.sum()} hours of the day"] * int(hours_off.any()),
            ]
            rules.append(
                OpeningTimes(
                    evidence.place[[column]],
                    dtype,
                    (days_off[:, None] | hours_off).ravel(),
                    day * (7 if days_off.any() else 1),
                    evidence.seeds([column]),
                    text=f"{evidence.name(column)} avoids {', '.join(avoided)}",
                )
            )
    return rules


def _unused(slots: Indices, n_slots: int) -> Mask:
    """The weekdays or hours that have next to no rows, if chance would not leave them so."""
    counts = np.bincount(slots, minlength=n_slots)
    order = counts.argsort(kind="stable")
    unused = np.zeros(n_slots, bool)
    unused[order] = counts[order].cumsum() <= most_exceptions(len(slots))
    chance = bdtr(counts[unused].sum(), len(slots), unused.mean()) * 2.0**n_slots
    return unused & (chance < FALSE_ALARMS)
