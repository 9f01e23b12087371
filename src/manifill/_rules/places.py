"""Two columns that fill patches of their plane, as towns do a map, stay in the seed's patch."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from manifill._rules.base import Rule
from manifill._rules.evidence import GLIMPSE, Evidence
from manifill._rules.identities import Identity
from manifill._rules.intervals import Interval
from manifill._utils.types import Floats, Indices

_MOST_PAIRS = 4
_FEWEST_ROWS = 48
_NEIGHBORS = 16
_LEAST_EMPTY = 0.15


def learn(evidence: Evidence, found: Sequence[Rule]) -> list[Interval]:
    solved = {j for rule in found if isinstance(rule, Identity) for j in rule.columns}
    explained = [solved, *({*rule.columns} for rule in found if isinstance(rule, Interval))]
    pairs = [
        pair
        for pair in _likely_pairs(evidence)
        if not any({*evidence.place[pair]} <= columns for columns in explained)
    ]
    rules = []
    for pair in pairs[:_MOST_PAIRS]:
        points = evidence.values[pair].T
        points = points[~np.isnan(points).any(axis=1)]
        if len(points) >= _FEWEST_ROWS and (scale := points.std(axis=0)).all():
            reach = _reach_of_patches(points[: 2 * GLIMPSE], scale, evidence.step[pair])
            if reach is not None:
                rules.append(_near_seed(evidence, pair, points, scale, reach))
    return rules


def _likely_pairs(evidence: Evidence) -> Indices:
    """The pairs whose dependence is unlike that of a bell curve with their correlation."""
    values = evidence.values[:, :GLIMPSE]
    at = evidence.drawn[np.isnan(evidence.dominant[evidence.drawn])]
    if len(at) < 2 or values.shape[1] < _FEWEST_ROWS:
        return np.empty((0, 2), int)
    numbers, place = evidence.sample.numbers, evidence.place[at]
    unit = (values[at].T - numbers.median[place]) / np.maximum(numbers.spread[place], 1e-300)
    unit = np.nan_to_num(unit).clip(-1e6, 1e6)
    unit -= unit.mean(axis=0)
    unit /= np.maximum(np.linalg.norm(unit, axis=0), 1e-300)
    expected = 3 / np.pi * np.arcsin(((1 + (unit.T @ unit) ** 2) / 2).clip(0, 1)) - 0.5
    dependence = evidence.dependence[at][:, at]
    dependence = np.maximum(dependence, dependence.T)
    least = 3 / values.shape[1] ** 0.5
    surprise = np.triu(np.abs(dependence - expected) * (dependence > least), 1)
    pairs = np.argwhere(surprise > least / 2)
    return at[pairs[np.argsort(-surprise[*pairs.T], kind="stable")[: 16 * _MOST_PAIRS]]]


def _reach_of_patches(points: Floats, scale: Floats, step: Floats) -> float | None:
    """How far a point may lie from the real ones, if much of their plane lies further.

    Points halfway between two rows show that the shape is not convex, and points that mix two
    rows show that one column's holes are not the cause.
    """
    tree, others = KDTree(points / scale), np.roll(points, 1, axis=0)
    reach = 3 * np.quantile(tree.query(tree.data, [2])[0], 0.9) + 1e-6
    half, unit = (others - points) / 2, np.where(step > 0, step, 1)
    halfway = points + np.where(step > 0, np.trunc(half / unit) * unit, half)
    for probes in (halfway, np.c_[points[:, 0], others[:, 1]]):
        if (
            np.isinf(tree.query(probes / scale, distance_upper_bound=reach)[0]).mean()
            < _LEAST_EMPTY
        ):
            return None
    return reach


def _near_seed(
    evidence: Evidence, pair: Indices, points: Floats, scale: Floats, reach: float
) -> Interval:
    """Keep each row in the box around its seed's nearest real points."""
    seeds = evidence.seeds(pair)
    ends = np.where(np.isnan(seeds).any(axis=1, keepdims=True), [[[-np.inf]], [[np.inf]]], seeds)
    whole = np.flatnonzero(np.isfinite(ends[0, :, 0]))
    near = KDTree(points / scale).query(
        seeds[whole] / scale, _NEIGHBORS, distance_upper_bound=reach
    )
    box = np.concatenate([np.r_[points, [[np.nan] * 2]][near[1].T], seeds[None, whole]])
    ends[:, whole] = np.fmin.reduce(box), np.fmax.reduce(box)
    text = f"{' and '.join(map(evidence.name, pair))} lie together only in some places"
    return Interval.of(evidence, pair, ends, text=text)
