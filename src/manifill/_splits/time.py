"""Labels that come in bursts along a date or the order of the rows, and splits along it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from manifill._schema import Role
from manifill._splits.stratified import rare_classes, strata, units_per_class
from manifill._splits.survey import Survey, distances
from manifill._utils.types import Floats, Indices, Mask

ROW_ORDER = -1

_FAINT_AGREEMENT, _CLEAR_AGREEMENT = 0.2, 0.5
_SEVERAL_BURSTS, _MANY_BURSTS = 2.5, 4.5
_LEAST_DRIFT = 0.3
_FEWEST_TICKS = 100
_MOST_SERIES_KEYS = 12


class Timeline(NamedTuple):
    """The survey's rows in the ``order`` of an ``axis``, within each of some ``series``."""

    axis: int
    order: Indices
    series: Indices

    def pairs(self, lag: int) -> tuple[Indices, Indices]:
        within = self.series[lag:] == self.series[:-lag]
        return self.order[:-lag][within], self.order[lag:][within]

    @property
    def length(self) -> int:
        """The mean length of a series."""
        return len(self.order) // (1 + int(np.count_nonzero(np.diff(self.series))))


def find_time(survey: Survey) -> Timeline | None:
    """Find the axis along which labels come in bursts: a place in the survey, or ``ROW_ORDER``.

    Along a clock, faint bursts will do if they are many, and a few if the features drift too.
    Along anything else they must be clear and many, and the features must drift.
    """
    is_clock = _clocks(survey)
    for line in _timelines(survey, is_clock):
        if line.axis != ROW_ORDER and is_clock[line.axis]:
            n_bursts = _bursts(survey.is_rare, line, _FAINT_AGREEMENT)
            if n_bursts > _MANY_BURSTS or (n_bursts > _SEVERAL_BURSTS and drifts(survey, line)):
                return line
        elif _bursts(survey.is_rare, line, _CLEAR_AGREEMENT) > _MANY_BURSTS:
            ticks = None if line.axis == ROW_ORDER else survey.levels[line.axis]
            if drifts(survey, line, ticks):
                return line
    return None


def _clocks(survey: Survey) -> Mask:
    """Dates, seconds or milliseconds since 1970, and numbers that rise with every row."""
    least, greatest = np.fmin.reduce(survey.values, axis=1), np.fmax.reduce(survey.values, axis=1)
    is_epoch = [(least > 6e8 * unit) & (greatest < 3e9 * unit) for unit in (1, 1000)]
    rises = (np.diff(survey.levels[:, np.argsort(survey.rows)]) > 0).all(axis=1)
    return survey.is_date | np.any(is_epoch, axis=0) | (rises & (survey.roles == Role.numeric))


def _timelines(survey: Survey, is_clock: Mask) -> Iterator[Timeline]:
    """Clocks and the order of the rows, then other numbers, then one series a machine."""
    n_levels = survey.levels.max(axis=1) + 1
    is_number = (survey.roles != Role.category) & ~np.isnan(survey.values).all(axis=1)
    is_number &= ~is_clock & (n_levels >= _FEWEST_TICKS)

    def along(axis: int) -> Timeline:
        values = survey.rows if axis == ROW_ORDER else survey.values[axis]
        order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
        return Timeline(axis, order, np.zeros(len(order), np.int8))

    yield from (plain := [*map(along, np.flatnonzero(is_clock).tolist()), along(ROW_ORDER)])
    yield from (numbers := [*map(along, np.flatnonzero(is_number).tolist())])
    plain += [line for line in numbers if _is_even(survey.values[line.axis, line.order])][:2]
    keys = np.flatnonzero((n_levels > 1) & (n_levels <= len(survey.rows) / 20))
    for key in keys[np.argsort(-survey.roles[keys], kind="stable")][:_MOST_SERIES_KEYS]:
        for axis, order, _ in plain:
            order = order[np.argsort(survey.levels[key, order].astype(np.int16), kind="stable")]
            yield Timeline(axis, order, survey.levels[key, order])


def _is_even(ordered: Floats) -> bool:
    """Whether values are spread evenly over their range, as the times of readings are."""
    with np.errstate(all="ignore"):
        shares = (ordered - ordered[0]) / (ordered[-1] - ordered[0])
    return bool(np.abs(shares - np.linspace(0, 1, len(ordered))).max() < 0.1)


def _bursts(is_rare: Mask, line: Timeline, least_agreement: float) -> float:
    """Estimate the number of bursts, from how fast the labels of nearby rows cease to agree.

    A file that is sorted by its label, or by a feature that predicts, has about one.
    """
    is_rare = is_rare if is_rare.mean() <= 0.5 else ~is_rare
    first, second = line.pairs(1)
    n_rare, rate = is_rare[first].sum(), is_rare.mean()
    adjacent = (is_rare[first] & is_rare[second]).sum() - n_rare * rate
    if adjacent <= least_agreement * n_rare * (1 - rate):
        return 0
    lag = max(min(n_rare // 16, line.length // 4), 4)
    # Two lags, so that neither matters alone if it is the period of the bursts.
    lost = gained = 0
    for steps in (lag, lag + lag // 2):
        later = np.flatnonzero(line.series[steps + 1 :] == line.series[: -steps - 1])
        later = later[is_rare[line.order[later]]]
        near, far = is_rare[line.order[later + 1]], is_rare[line.order[later + steps + 1]]
        lost, gained = lost + (near & ~far).sum() / 2, gained + (far & ~near).sum() / 2
    if lost - gained <= 3 * (lost + gained) ** 0.5:
        return 0
    return float((lost - gained) / adjacent * n_rare / (1.25 * lag))


def drifts(survey: Survey, line: Timeline, groups: Indices | None = None) -> bool:
    """Whether some features are much closer in adjacent rows, of different ``groups``, than afar.

    Columns by which the rows are sorted do not count.
    """
    first, second = line.pairs(1)
    steps = survey.levels[:, second] - survey.levels[:, first]
    n_changes, n_levels = np.count_nonzero(steps, axis=1), survey.levels.max(axis=1) + 1
    in_blocks = (n_changes <= n_levels) & (n_levels < len(first) / 2)
    is_sorted = in_blocks | (steps >= 0).all(axis=1) | (steps <= 0).all(axis=1)
    if groups is not None:
        apart = groups[first] != groups[second]
        first, second = first[apart], second[apart]
    features = survey.features()
    far = distances(features, *line.pairs(max(line.length // 8, 2)))
    counted = ~is_sorted & (far > 0.05)
    if not (counted.any() and len(first)):
        return False
    drift = np.sort(1 - distances(features, first, second)[counted] / far[counted])[-3:]
    return bool(drift.mean() > max(_LEAST_DRIFT, 3 / len(first) ** 0.5))


def folds_in_time(codes: Indices, moments: Indices, n_folds: int) -> Indices | None:
    """Cut time into stretches with about as many rows of the rarest class each.

    If some class is then missing from a stretch, each class is cut at moments of its own.
    """
    rare = np.sort(moments[codes == rare_classes(codes)[0]])
    most = min(n_folds, units_per_class(codes, moments).min())
    for k in range(most, 1, -1):
        windows = _at_shares(rare, (np.arange(1, k)[:, None] + [-1 / 3, 1 / 3]) / k)
        cuts = [_quietest(rare, start - 1, stop) for start, stop in windows]
        folds = np.searchsorted(cuts, moments, side="right")
        if (units_per_class(codes, folds) == k).all():
            return folds
    places, counts = _places_within_classes(codes, moments)
    for k in range(most, 1, -1):
        folds = places * k // counts
        if (units_per_class(codes, folds) == k).all():
            return folds
    return None


def latest_rows(codes: Indices, moments: Indices, share: float) -> Mask:
    """Choose about the last ``share`` of the rows, with rows of the rarest class on both sides.

    If some class is then missing from a side, each class is cut at a moment of its own.
    """
    rare = np.sort(moments[codes == rare_classes(codes)[0]])
    slack = min(share, 1 - share) / 8
    window = _at_shares(np.sort(moments), 1 - share + np.array([-slack, slack]))
    earliest, latest = _at_shares(rare, np.array([(1 - share) / 4, 1 - share / 4]))
    start, stop = window.clip(min(max(earliest, rare[0] + 1), latest), latest)
    held = moments >= _quietest(rare, start - 1, stop)
    if all(np.bincount(codes[side], minlength=codes.max() + 1).all() for side in (held, ~held)):
        return held
    places, counts = _places_within_classes(codes, moments)
    return places >= np.rint((1 - share) * counts).clip(1, counts - 1)


def _at_shares(ordered: Indices, shares: Floats) -> Indices:
    return ordered[(shares * len(ordered)).astype(np.intp).clip(0, len(ordered) - 1)]


def _quietest(rare: Indices, after: int, until: int) -> int:
    """Find the cut that is farthest from any rare row, so that it parts no burst."""
    cuts = np.arange(after + 1, until + 1)
    following = np.searchsorted(rare, cuts).clip(1, len(rare) - 1)
    return int(cuts[np.minimum(cuts - rare[following - 1], rare[following] + 1 - cuts).argmax()])


def _places_within_classes(codes: Indices, moments: Indices) -> tuple[Indices, Indices]:
    """Rank each row's moment among those with the same rarest class, and count those."""
    stratum = strata(codes, moments)[0]
    places, counts = np.empty(len(stratum), np.intp), np.bincount(stratum)
    for value, count in enumerate(counts):
        places[stratum == value] = np.arange(count)
    return places[moments], counts[stratum][moments]
