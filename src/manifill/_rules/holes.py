"""No new value falls in a hole of its column: between 12 and 24 months, or between two bands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from manifill._rules.base import ColumnRule, Rule
from manifill._rules.evidence import FALSE_ALARMS, Evidence, most_exceptions
from manifill._rules.intervals import Interval, stretch_around
from manifill._utils.messages import named
from manifill._utils.types import Floats, Indices, Mask

# The rows on either side of a hole, which show how many it should have held.
_SHORES = (12, 48)


@dataclass(frozen=True, eq=False)
class SeenValues(ColumnRule):
    """Values go to the nearest that real rows have. ``seen`` is padded with infinity."""

    seen: Floats

    def restore(self, values: Floats, seeds: Indices) -> None:
        for column, seen in zip(values.T, self.seen.T, strict=True):
            nearest = seen.take((seen[:-1] / 2 + seen[1:] / 2).searchsorted(column))
            np.copyto(column, nearest, where=~np.isnan(column))


def learn(evidence: Evidence, found: Sequence[Rule]) -> list[ColumnRule]:
    at = evidence.drawn
    ordered, step = evidence.ordered[at], evidence.step[at]
    rises = np.diff(ordered)
    skips = np.zeros(len(at), bool)
    for j in np.flatnonzero(_all_recur(ordered, rises)):
        skips[j] = _chance_of_skips(ordered[j], step[j]) < FALSE_ALARMS / len(at)
    holes = _wide_holes(ordered, rises, step[:, None])
    holes &= rises > evidence.sample.numbers.spread[evidence.place[at], None] / 10
    is_dominant = ordered == evidence.dominant[at, None]  # which new rows never leave or reach
    holes &= ~(is_dominant[:, 1:] | is_dominant[:, :-1])
    rules: list[ColumnRule] = [_seen_values(evidence, at[skips])] if skips.any() else []
    if len(wide := np.flatnonzero(holes.any(axis=1) & ~skips)):
        cuts = [np.c_[ordered[j, :-1], ordered[j, 1:]][holes[j]].ravel() for j in wide]
        rules.append(_between_holes(evidence, at[wide], cuts))
    return rules


def _all_recur(ordered: Floats, rises: Floats) -> Mask:
    """Few values are seen only once, so that few are unseen (Good and Turing's estimate)."""
    is_new = np.pad(rises != 0, ((0, 0), (1, 1)), constant_values=True)
    present = ~np.isnan(ordered)
    once = (is_new[:, 1:] & is_new[:, :-1] & present).sum(axis=1)
    return once <= most_exceptions(present.sum(axis=1))


def _chance_of_skips(column: Floats, step: float) -> float:
    """The chance that the steps between neighbouring values would all be left empty."""
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    repeats = np.minimum(counts[1:], counts[:-1]) - 1
    return float(np.prod(np.minimum(2 * step / (np.diff(values) + step), 1) ** (2 * repeats)))


def _wide_holes(ordered: Floats, rises: Floats, step: Floats) -> Mask:
    """Which rises are far longer than the rows on their sparser side would leave."""
    holes = np.zeros(rises.shape, bool)
    for n in (n for n in _SHORES if 2 * n < rises.shape[1]):
        spans = ordered[:, n:] - ordered[:, :-n]
        shore = np.maximum(spans[:, : -n - 1], spans[:, n + 1 :]) + step
        # The chance of a hole is (shore / (shore + hole)) ** n.
        least = (rises.size / FALSE_ALARMS) ** (1 / n) - 1
        holes[:, n:-n] |= rises[:, n:-n] - step > least * shore
    return holes


def _seen_values(evidence: Evidence, columns: Indices) -> SeenValues:
    real = np.vstack(
        [evidence.values[columns].T.clip(*evidence.bounds[:, columns]), evidence.seeds(columns)]
    )
    levels = [np.unique(column[~np.isnan(column)]) for column in real.T]
    seen = np.full((max(map(len, levels)), len(columns)), np.inf)
    for column, values in zip(seen.T, levels, strict=True):
        column[: len(values)] = values
    text = f"only the values seen occur in {named(map(evidence.name, columns))}"
    if len(columns) == 1 and len(seen) <= 8 and not evidence.microseconds[columns[0]]:
        text = f"{evidence.name(columns[0])} is one of {', '.join(f'{v:g}' for v in levels[0])}"
    return SeenValues(evidence.place[columns], seen, text=text)


def _between_holes(evidence: Evidence, columns: Indices, cuts: list[Floats]) -> Interval:
    text = f"the holes in {named(map(evidence.name, columns))} stay empty"
    if len(columns) == 1 and not evidence.microseconds[columns[0]]:
        holes = named(f"{low:g} to {high:g}" for low, high in cuts[0].reshape(-1, 2))
        text = f"{evidence.name(columns[0])} skips {holes}"
    ends = np.stack([*map(stretch_around, evidence.seeds(columns).T, cuts)], axis=2)
    return Interval.of(evidence, columns, ends, text=text)
