"""One seed, the independent streams that are spawned from it, and ways to sample."""

from collections.abc import Callable
from typing import Any

import numpy as np

from manifill._utils.types import Floats, Indices, Seed

_GOLDEN = (5**0.5 - 1) / 2


def as_seed(random_state: Seed) -> int:
    """Reduce any kind of ``random_state`` to one integer."""
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31))
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    if isinstance(random_state, int | np.integer) and random_state >= 0:
        return int(random_state)
    raise ValueError(
        "random_state must be None, a whole number from 0, a RandomState or a "
        f"Generator; got {random_state!r}."
    )


def stream(seed: int, *key: int) -> np.random.Generator:
    """Return the generator that ``seed`` spawns for the job named by ``key``."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def at_most(n: int, limit: int, rng: np.random.Generator) -> Indices:
    """Choose up to ``limit`` of ``n`` positions, in ascending order."""
    return np.arange(n) if n <= limit else np.sort(rng.choice(n, limit, replace=False))


def systematic(edges: Floats, turns: Indices) -> Indices:
    """Choose a position for each turn, in proportion to weights whose running sums are ``edges``.

    Multiples of the golden ratio cover [0, 1) evenly, however many are taken.

    >>> np.bincount(systematic(np.cumsum([1, 0, 3]), np.arange(1, 9))).tolist()
    [2, 0, 6]
    """
    return edges.searchsorted(np.sort(turns * _GOLDEN % 1) * edges[-1:].sum(), side="right")


def first_accepted(
    propose: Callable[[Indices], tuple[Any, Floats]], n: int, enough: float, tries: int
) -> Any:
    """Rejection sampling: fill each of ``n`` places with its first accepted proposal, or its best.

    ``propose(places)`` returns an array with a proposal for each place, and their scores.
    """
    chosen, scores = propose(np.arange(n))
    for _ in range(tries - 1):
        if not len(rejected := np.flatnonzero(scores < enough)):
            break
        others, other_scores = propose(rejected)
        better = other_scores > scores[rejected]
        chosen[rejected[better]], scores[rejected[better]] = others[better], other_scores[better]
    return chosen
