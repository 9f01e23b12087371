"""Two columns that fill patches of their plane, as towns do a map, stay in the seed's patch."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from manifill._rules.base import Rule
from manifill._rules.evidence import GLIMPSE, Evidence
from manifill._rules.identities import Identity
from manifill._rules.intervals import Interval
from manifill._utils.linalg import standardised
from manifill._utils.types import Floats, Indices, Mask

_MOST_PAIRS = 4
_FEWEST_ROWS = 48
_NEIGHBORS = 16
_LEAST_EMPTY = 0.08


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
        if len(points) >= _FEWEST_ROWS and (scale := np.ptp(points, axis=0)).all():
            reach = _reach_of_patches(points[: 2 * GLIMPSE], scale, evidence.step[pair])
            if reach is not None:
                rules.append(_near_seed(evidence, pair, points, scale, reach))
    return rules


def _likely_pairs(evidence: Evidence) -> Indices:
    """Pairs whose columns both have several modes, or depend more than their correlation says."""
    values, at = evidence.values, evidence.drawn[np.isnan(evidence.dominant[evidence.drawn])]
    if len(at) < 2 or values.shape[1] < _FEWEST_ROWS:
        return np.empty((0, 2), int)
    dependence = np.maximum(evidence.dependence, evidence.dependence.T)[at][:, at]
    medians = evidence.sample.numbers.median[evidence.place[at], None]
    unit = standardised(np.nan_to_num(values[at, :GLIMPSE] - medians))
    of_bell_curve = 3 / np.pi * np.arcsin(((1 + (unit @ unit.T) ** 2) / 2).clip(0, 1)) - 0.5
    noise = 3 / unit.shape[1] ** 0.5
    modes = _has_several_modes(evidence.ordered[at], evidence.step[at])
    is_likely = (dependence > np.maximum(of_bell_curve, noise) + noise) | np.outer(modes, modes)
    pairs = np.argwhere(np.triu(is_likely, 1))
    return at[pairs[np.argsort(-dependence[*pairs.T], kind="stable")[: 16 * _MOST_PAIRS]]]


def _has_several_modes(ordered: Floats, step: Floats) -> Mask:
    """Whether values lie far more thinly somewhere than they do on both sides of it."""
    places = np.linspace(0, (~np.isnan(ordered)).sum(axis=1) - 1, 33, axis=1).astype(int)
    spans = np.diff(np.take_along_axis(ordered, places, axis=1)) + step[:, None]
    left, right = (np.minimum.accumulate(spans[:, ::way], axis=1)[:, ::way] for way in (1, -1))
    return np.any(spans > 8 * np.maximum(left, right), axis=1)


def _reach_of_patches(points: Floats, scale: Floats, step: Floats) -> float | None:
    """How far a point may lie from the real ones, if much of their plane lies further.

    Points halfway between two rows show that the shape is not convex, and points that mix two
    rows show that one column's holes are not the cause.
    """
    tree, others = KDTree(points / scale), np.roll(points, 1, axis=0)
    apart = np.sort(tree.query(tree.data, [2])[0].ravel())
    reach = 3 * apart[9 * len(apart) // 10] + 1e-6
    half, unit = (others - points) / 2, np.where(step > 0, step, 1)
    halfway = points + np.where(step > 0, np.trunc(half / unit) * unit, half)
    for probes in (halfway, np.c_[points[:, 0], others[:, 1]]):
        is_far = np.isinf(tree.query(probes / scale, distance_upper_bound=reach)[0])
        if is_far.mean() < _LEAST_EMPTY + 2 * (apart > reach).mean():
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
