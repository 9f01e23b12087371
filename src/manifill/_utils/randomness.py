"""One seed, the independent streams that are spawned from it, and bounded samples."""

import numpy as np

from manifill._utils.types import Indices, Seed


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
