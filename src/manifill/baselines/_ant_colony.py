"""An ant colony's search for the majority rows that serve a classifier best."""

from collections.abc import Callable

import numpy as np
from scipy.stats import rankdata

from manifill._utils.types import Floats, Mask

_PHEROMONE_RANGE = (0.5, 2.0)
_EVAPORATION = 0.2


def fitness(scores: Floats, is_rare: Mask) -> Floats:
    """Average the AUC, G-mean and F-measure of each row of scores. Above 0 means rare."""
    n_rare, n_other = is_rare.sum(), (~is_rare).sum()
    auc = (rankdata(scores, axis=1)[:, is_rare].mean(axis=1) - (n_rare + 1) / 2) / n_other
    hits, alarms = ((scores[:, side] > 0).sum(axis=1) for side in (is_rare, ~is_rare))
    g_mean = np.sqrt(hits / n_rare * (1 - alarms / n_other))
    return (auc + g_mean + 2 * hits / (n_rare + hits + alarms)) / 3


def best_subset(
    evaluate: Callable[[Mask], Floats],
    n_rows: int,
    share: float,
    n_ants: int,
    n_rounds: int,
    rng: np.random.Generator,
) -> Mask:
    """Search for the subset that ``evaluate`` scores highest, starting near ``share`` of the rows.

    Each row has a drop and a keep pheromone. Both evaporate, and the best tenth of each
    round's ants lay more on the choices that they made.
    """
    pheromone = np.ones((2, n_rows))
    prior = np.array([[1 - share], [share]])
    best, best_fitness = np.ones(n_rows, bool), -np.inf
    for _ in range(n_rounds):
        pull = pheromone * prior
        paths = rng.random((n_ants, n_rows)) < pull[1] / pull.sum(axis=0)
        paths[~paths.any(axis=1), rng.integers(n_rows)] = True
        fitnesses = evaluate(paths)
        elite = np.argsort(-fitnesses, kind="stable")[: max(n_ants // 10, 1)]
        if fitnesses[elite[0]] > best_fitness:
            best, best_fitness = paths[elite[0]], fitnesses[elite[0]]
        laid = fitnesses[elite] @ np.array([~paths[elite], paths[elite]]) / len(elite)
        pheromone = ((1 - _EVAPORATION) * pheromone + 2 * _EVAPORATION * laid).clip(
            *_PHEROMONE_RANGE
        )
    return best
