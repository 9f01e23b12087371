"""The guide's models. Each is fitted to a float matrix, and gives a score like log-odds."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import ExtraTreeRegressor

from manifill._utils.estimators import seeded
from manifill._utils.kernel_ridge import KernelRidge
from manifill._utils.randomness import at_most, stream
from manifill._utils.types import Floats, Indices, Mask

Scorer = Callable[[Floats], Floats]
Member = Callable[[Floats, Mask, int], Scorer]

_MOST_TREE_COLUMNS = 64
_N_TREES, _OTHERS_PER_RARE_ROW = 30, 10

LINEAR = LogisticRegression(C=0.1, class_weight="balanced", tol=1e-3, max_iter=1000)
BOOSTING = HistGradientBoostingClassifier(
    max_iter=40,
    learning_rate=0.18,
    max_leaf_nodes=8,
    min_samples_leaf=5,
    l2_regularization=1,
    max_features=0.5,
    early_stopping=False,
)


def most_relevant(X: Floats, is_rare: Mask, most: int) -> Indices:
    """Choose up to ``most`` columns, by the widest gap between the classes' distributions."""
    if X.shape[1] <= most:
        return np.arange(X.shape[1])
    order = np.argsort(X.T, axis=1)
    gaps = np.cumsum((is_rare - is_rare.mean()).astype(np.float32)[order], axis=1)
    gaps[:, :-1][np.diff(np.take_along_axis(X.T, order, axis=1)) == 0] = 0  # inside a tie
    return np.sort(np.argsort(-np.ptp(gaps, axis=1), kind="stable")[:most])


def softened(probabilities: Floats, least: float = 0.01) -> Floats:
    """A forest's probability of 0 means "under one vote", not "impossible"."""
    return logit(least + (1 - 2 * least) * probabilities)


def _log_odds(model: Any, columns: Indices | slice, X: Floats) -> Floats:
    if hasattr(model, "decision_function"):
        return model.decision_function(X[:, columns])
    return softened(model.predict_proba(X[:, columns])[:, 1])


def any_classifier(model: Any, X: Floats, is_rare: Mask, seed: int) -> Scorer:
    return partial(_log_odds, seeded(model, seed).fit(X, is_rare.astype(int)), slice(None))


def linear(X: Floats, is_rare: Mask, seed: int) -> Scorer:
    return any_classifier(LINEAR, X, is_rare, seed)


def boosted_trees(X: Floats, is_rare: Mask, seed: int) -> Scorer:
    model, columns = seeded(BOOSTING, seed), most_relevant(X, is_rare, _MOST_TREE_COLUMNS)
    return partial(_log_odds, model.fit(X[:, columns], is_rare), columns)


def tree_rows(rare: Indices, others: Indices, rng: np.random.Generator) -> Indices:
    """Every rare row, and a sample of the others."""
    return np.append(rare, others[at_most(len(others), _OTHERS_PER_RARE_ROW * len(rare), rng)])


def _mean_vote(trees: list[Any], columns: Indices, X: Floats) -> Floats:
    X = np.ascontiguousarray(X[:, columns])
    return softened(np.mean([tree.predict(X, check_input=False) for tree in trees], axis=0))


def extra_trees(X: Floats, is_rare: Mask, seed: int) -> Scorer:
    """Each tree sees every rare row, and its own sample of the others."""
    columns, rng = most_relevant(X, is_rare, _MOST_TREE_COLUMNS), stream(seed)
    rare, others, X = np.flatnonzero(is_rare), np.flatnonzero(~is_rare), X[:, columns]
    trees, state = [], np.random.RandomState(seed)
    for _ in range(_N_TREES):
        rows = tree_rows(rare, others, rng)
        tree = ExtraTreeRegressor(min_samples_leaf=2, max_features=0.6, random_state=state)
        trees.append(tree.fit(X[rows], is_rare[rows], check_input=False))
    return partial(_mean_vote, trees, columns)


def kernel_ridge(X: Floats, is_rare: Mask, seed: int) -> Scorer:
    rare_first = X[np.argsort(~is_rare, kind="stable")]
    return KernelRidge.of_sample(rare_first, int(is_rare.sum()), stream(seed), (500, 1000))


# The slowest come first, so that threads finish together.
MEMBERS: list[Member] = [boosted_trees, extra_trees, kernel_ridge, linear]
SLOW_TO_SCORE: list[Member] = [extra_trees, kernel_ridge]
