"""A number stays in the range of its level: a flag is set past a limit, or a name gives a band."""

from collections.abc import Sequence

import numpy as np

from manifill._rules.base import Rule
from manifill._rules.evidence import FALSE_ALARMS, GLIMPSE, Evidence
from manifill._rules.identities import Identity
from manifill._rules.intervals import Interval, stretch_around
from manifill._utils.messages import named
from manifill._utils.types import Floats, Indices

_MOST_LEVELS = 64
_MOST_PAIRS = 32
_DECIDED = 0.7
# Rows that exchanged their levels at random would break a rule at least this often.
_LEAST_STRENGTH = 0.2


def learn(evidence: Evidence, found: Sequence[Rule]) -> list[Interval]:
    labels = _labels(evidence)
    solved = [rule for rule in found if isinstance(rule, Identity)]
    ends: dict[int, Floats] = {}
    reasons: dict[int, list[int]] = {}
    n_tests = len(labels) * len(evidence.drawn)
    for position, column in _likely_pairs(evidence, labels):
        pair = {position, evidence.positions[column]}
        if any(
            pair <= {*rule.copied, *evidence.sample.numbers.positions[rule.columns]}
            for rule in solved
        ):
            continue
        if (cuts := _cuts(evidence, column, labels[position], n_tests)) is not None:
            new, old = _ends(evidence, column, position, cuts), ends.get(column)
            ends[column] = new if old is None else new.clip(*old)
            reasons.setdefault(column, []).append(position)
    rules = []
    for column, positions in sorted(reasons.items()):
        alike = named(evidence.name(j) for j in sorted(reasons) if {*reasons[j]} == {*positions})
        text = f"the range of {alike} depends on {named(map(evidence.name_at, sorted(positions)))}"
        rules.append(_rule(evidence, column, ends[column], positions, text))
    return rules


def _labels(evidence: Evidence) -> dict[int, Indices]:
    """The categories, and the numbers that another column decides, as it does a numbered band."""
    at, most = evidence.drawn, min(_MOST_LEVELS, len(evidence.rows) / 5)
    decided = at[evidence.dependence[at][:, at].max(axis=0) > _DECIDED]
    n_rises = (np.diff(np.sort(evidence.values[decided, :GLIMPSE])) > 0).sum(axis=1)
    decided = evidence.positions[decided[n_rises < most]]
    labels = evidence.categories | {j: evidence.levels(j) for j in decided.tolist()}
    return {
        j: codes.astype(np.int8) for j, codes in labels.items() if codes.min() < codes.max() <= most
    }


def _likely_pairs(evidence: Evidence, labels: dict[int, Indices]) -> list[tuple[int, int]]:
    """Find where rows that are neighbours in a number seldom differ in their level."""
    if not labels:
        return []
    order, n = evidence.values[evidence.drawn].argsort(), len(evidence.rows)
    scores = np.empty((len(labels), len(order)))
    for score, (position, codes) in zip(scores, labels.items(), strict=True):
        along = codes.take(order)
        by_chance = n - (np.bincount(codes) ** 2).sum() / n
        score[:] = 1 - (along[:, 1:] != along[:, :-1]).sum(axis=1) / by_chance
        score[evidence.positions[evidence.drawn] == position] = 0
        if position in evidence.positions[evidence.drawn]:
            score[score < _DECIDED] = 0
    best = np.argsort(-scores, axis=None, kind="stable")[:_MOST_PAIRS]
    best = best[scores.take(best) > max(_LEAST_STRENGTH, 3 / n**0.5)]
    return [([*labels][i // len(order)], int(evidence.drawn[i % len(order)])) for i in best]


def _cuts(
    evidence: Evidence, column: int, codes: Indices, n_tests: int
) -> dict[int, Floats] | None:
    """The holes of each level, which only other levels' rows fill, if they make a rule."""
    values = evidence.values[column]
    rows = np.flatnonzero(~np.isnan(values) & (values != evidence.dominant[column]))
    rows = rows[values[rows].argsort()]
    values, codes, n = values[rows], codes[rows], len(rows)
    first, past = values.searchsorted(values), values.searchsorted(values, side="right")
    cuts, broken, differing = {}, 0.0, 0.0
    for level in np.unique(codes).tolist():
        own = np.flatnonzero(codes == level)
        share = len(own) / n
        strangers = (np.r_[first[own], n] - np.r_[0, past[own]]).clip(0)
        chance = np.minimum((1 - share) ** strangers, (1 - strangers / n) ** len(own))
        is_hole = chance < FALSE_ALARMS / (n * n_tests)
        broken += share * strangers[is_hole].sum() / n
        differing += share * (1 - share)
        is_hole[[0, -1]] = strangers[[0, -1]] > 0
        holes = np.flatnonzero(is_hole)[:, None] + [0, 1]
        cuts[level] = np.r_[-np.inf, values[own], np.inf][holes].ravel()
    return cuts if broken > _LEAST_STRENGTH * differing else None


def _ends(evidence: Evidence, column: int, position: int, cuts: dict[int, Floats]) -> Floats:
    seeds = evidence.seeds(column)
    codes = evidence.levels_of_seeds(position)
    ends = np.array([seeds, seeds])
    for level, holes in cuts.items():
        own = np.flatnonzero(codes == level)
        ends[:, own] = stretch_around(seeds[own], holes)
    return ends


def _rule(evidence: Evidence, column: int, ends: Floats, labels: list[int], text: str) -> Interval:
    """Copied labels stay with their seed, and drawn ones keep its value."""
    drawn = [j for j in evidence.drawn.tolist() if evidence.positions[j] in labels]
    columns = np.array(sorted([column, *drawn]))
    both = np.where(columns == column, ends[..., None], evidence.seeds(columns))
    return Interval.of(evidence, columns, both, text=text, copied=tuple(labels))
