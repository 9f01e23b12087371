"""One column never exceeds another, or does so exactly where a flag is set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import bdtr

from manifill._rules.base import Domain, Relation, Rule
from manifill._rules.evidence import FALSE_ALARMS, GLIMPSE, Evidence, most_exceptions
from manifill._rules.identities import Identity
from manifill._utils.messages import named
from manifill._utils.types import Floats, Indices, Mask

_MOST_TESTED, _MOST_ORDERS = 1024, 64
# Among more pairs than this, as along a spectrum, most are ordered only by their columns' sizes.
_MANY = 256


@dataclass(frozen=True, eq=False)
class Order(Relation):
    """A difference keeps its seed's sign, so that ties stay ties and breaches stay breaches.

    The difference is ``values @ weights + offset[seed]``, where the offset is a copied column.
    It should be above zero only where ``exceeds``.
    """

    weights: Floats
    offset: Floats
    sign: Floats
    exceeds: Mask

    @classmethod
    def of(cls, evidence: Evidence, lesser: int, greater: int, text: str) -> Self:
        pair = np.sort([lesser, greater])
        weights = np.maximum(evidence.microseconds[pair], 1) * np.where(pair == lesser, 1, -1)
        seeds, drawn = evidence.seeds(pair), evidence.place[pair] >= 0
        return cls(
            evidence.place[pair[drawn]],
            weights[drawn],
            seeds[:, ~drawn] @ weights[~drawn],
            np.sign(seeds @ weights),
            np.zeros(len(seeds), bool),
            text=text,
            copied=tuple(evidence.positions[pair[~drawn]].tolist()),
        )

    def _difference(self, values: Floats, seeds: Indices) -> Floats:
        return values @ self.weights + self.offset.take(seeds)

    def check(self, values: Floats, seeds: Indices) -> Mask:
        return (self._difference(values, seeds) > 0) == self.exceeds.take(seeds)

    def strays(self, values: Floats, seeds: Indices) -> Mask:
        return np.abs(np.sign(self._difference(values, seeds)) - self.sign.take(seeds)) > 0

    def restore(self, values: Floats, seeds: Indices, domain: Domain) -> None:
        if len(tied := np.flatnonzero(self.sign.take(seeds) == 0)):
            cells, lesser = values[tied], self.weights.argmax()
            cells[:, lesser] = 0
            cells[:, lesser] -= self._difference(cells, seeds[tied]) / self.weights[lesser]
            domain.restore(cells, seeds[tied])
            values[tied] = cells


def learn(evidence: Evidence, found: Sequence[Rule]) -> list[Order]:
    comparisons = _Comparisons(evidence)
    strengths = comparisons.strengths(np.zeros(evidence.common.shape[1], bool))
    holds = (strengths > 0) & (strengths.T == 0)
    implied = holds.astype(np.float32) @ holds > 0
    for pair in (
        pair for rule in found if isinstance(rule, Identity) for pair in rule.equation.parts()
    ):
        implied[pair] = True
    pairs = np.argwhere(holds & ~implied)
    pairs = pairs[np.argsort(-strengths[*pairs.T], kind="stable")[:_MOST_ORDERS]]
    # Greater columns first, since restoring a tie changes the lesser one.
    pairs = pairs[np.lexsort((*pairs.T, holds.sum(axis=1)[pairs[:, 1]]))]
    rules = []
    for lesser, greater in pairs:
        alike = map(evidence.name, pairs[pairs[:, 1] == greater, 0])
        is_one_of_many = (pairs[:, 1] == greater).sum() > 3
        left = named(alike) if is_one_of_many else evidence.name(lesser)
        rules.append(Order.of(evidence, lesser, greater, f"{left} <= {evidence.name(greater)}"))
    return [*rules, *_flags(evidence, comparisons)]


def _flags(evidence: Evidence, comparisons: "_Comparisons") -> Iterator[Order]:
    for position, codes in evidence.categories.items():
        if np.ptp(codes[evidence.is_common][:GLIMPSE]) != 1 or np.ptp(codes) != 1:
            continue
        for level in (codes.max(), codes.min()):
            strengths = comparisons.strengths(codes[evidence.is_common] == level)
            strengths[evidence.positions == position] = strengths[
                :, evidence.positions == position
            ] = 0
            if strengths.any():
                a, b = divmod(int(strengths.argmax()), len(strengths))
                comparison = f"{evidence.name(a)} > {evidence.name(b)}"
                text = f"{evidence.name_at(position)} tells whether {comparison}"
                rule = Order.of(evidence, a, b, text)
                exceeds = evidence.levels_of_seeds(position) == level
                yield replace(rule, exceeds=exceeds, copied=(*rule.copied, position))
                break


def _bits(marks: Mask) -> Indices:
    """Pack the glimpsed rows, which are the last axis, into words, which become the first."""
    padded = np.zeros((*marks.shape[:-1], GLIMPSE), bool)
    padded[..., : marks.shape[-1]] = marks[..., :GLIMPSE]
    return np.moveaxis(np.packbits(padded, axis=-1).view(np.uint64), -1, 0).copy()


class _Comparisons:
    """Every pair of columns, one of them drawn, whose ranges meet."""

    def __init__(self, evidence: Evidence) -> None:
        is_time, is_drawn = evidence.microseconds > 0, evidence.place >= 0
        self._values = values = evidence.common * np.maximum(evidence.microseconds, 1)[:, None]
        low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        meet = (high[:, None] > low) & (low < high) & ~np.eye(len(values), dtype=bool)
        self._pairs = meet & meet.T & (is_time[:, None] == is_time) & (is_drawn[:, None] | is_drawn)
        glimpse = values[:, :GLIMPSE]
        self._above = _bits(glimpse[:, None] > glimpse)

    def _likely(self, marked: Mask) -> Mask:
        """The pairs that pass in the glimpsed rows, or of very many, the most overlapping."""
        misses = np.bitwise_count(self._above ^ _bits(marked)[:, None, None]).sum(0, np.int16)
        share = marked[:GLIMPSE].mean()
        most = min(share, 1 - share) * len(marked[:GLIMPSE]) / 2 if marked.any() else np.inf
        likely = self._pairs & (misses <= min(most, 5 * most_exceptions(GLIMPSE)))
        if likely.sum() > _MOST_TESTED:
            glimpse = self._values[:, :GLIMPSE]
            shuffled = _bits(glimpse[:, None] > np.roll(glimpse, 1, axis=1))
            overlap = np.bitwise_count(shuffled).sum(axis=0, dtype=np.int16) - 10 * misses
            pairs = np.flatnonzero(likely)
            likely.put(pairs[np.argsort(-overlap.take(pairs), kind="stable")[_MOST_TESTED:]], False)
        return likely

    def strengths(self, marked: Mask) -> Floats:
        """Where one column exceeds another in just the ``marked`` rows, how often chance would not.

        It is 0 for the other pairs, and for those that chance could explain.
        """
        likely = self._likely(marked)
        strengths = np.zeros(likely.shape)
        for a in np.flatnonzero(likely.any(axis=1)):
            first, seconds = self._values[a], self._values[likely[a]]
            n, breaches = _misses(first, seconds, marked)
            n_shuffled, shuffled = _misses(first, np.roll(seconds, 1, axis=1), marked)
            by_chance = (shuffled - np.sqrt(shuffled)) / np.maximum(n_shuffled, 1)
            if marked.any():
                share = (marked & ~np.isnan(first + seconds)).sum(axis=1) / np.maximum(n, 1)
                by_chance = np.min([by_chance, share, 1 - share], axis=0)
            holds = breaches <= np.minimum(most_exceptions(n), n * by_chance / 10)
            if likely.sum() > _MANY and holds.any():
                holds &= _reach_zero(first - seconds, breaches)
            is_sure = bdtr(breaches, n, by_chance) < FALSE_ALARMS / self._pairs.sum()
            strengths[a, likely[a]] = by_chance * holds * is_sure
        return strengths


def _reach_zero(differences: Floats, breaches: Indices) -> Mask:
    """Which differences end sharply at zero: they have ties, or it is within 1.5 deviations."""
    unit = np.ma.masked_invalid(differences) / (np.nanmax(np.abs(differences), initial=0) + 1e-300)
    is_close = (np.abs(unit.mean(axis=1)) < 1.5 * unit.std(axis=1)).filled(False)
    return is_close | ((differences == 0).sum(axis=1) > 4 * (breaches + 1))


def _misses(first: Floats, seconds: Floats, marked: Mask) -> tuple[Indices, Indices]:
    """Count the rows that have both values, and those whose comparison is not as marked."""
    above = first > seconds
    present = above | (first <= seconds)
    return present.sum(axis=1), (present & (above != marked)).sum(axis=1)
