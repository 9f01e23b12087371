"""Models that are fitted in folds, and weighted by how they do on the rows that they never saw."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit
from scipy.stats import rankdata
from sklearn import config_context

from manifill._guide.members import Member, Scorer
from manifill._utils.parallel import thread_map, threads_worth, warning_filters_restored
from manifill._utils.types import Floats, Indices, Mask

_PULL = 1.0
_WORTHWHILE = 0.05


def _log_loss(log_odds: Floats, is_rare: Mask) -> float:
    return np.logaddexp(0, log_odds).sum() - log_odds @ is_rare


def stacking_weights(scores: Floats, is_rare: Mask) -> tuple[Floats, float]:
    """Fit a logistic regression whose weights are not negative, and are pulled towards equal."""
    centre, scale = scores.mean(axis=0), scores.std(axis=0) + 1e-9
    unit = (scores - centre) / scale

    def loss(parameters: Floats) -> tuple[float, Floats]:
        weights, log_odds = parameters[1:], unit @ parameters[1:] + parameters[0]
        errors = expit(log_odds) - is_rare
        penalty = _PULL * (weights - weights.mean()) + 0.1 * weights
        value = _log_loss(log_odds, is_rare) + penalty @ weights
        return value, np.append(errors.sum(), errors @ unit + 2 * penalty)

    start = np.append(logit(is_rare.mean()), np.full(len(scale), 0.3))
    best = minimize(loss, start, jac=True, bounds=[(None, None)] + [(0, None)] * len(scale)).x
    return best[1:] / scale, float(best[0] - best[1:] / scale @ centre)


class Stack:
    """Every member, fitted without each fold in turn.

    The ``costly`` ones get a weight only if they lower the held-out loss by a twentieth.

    Attributes
    ----------
    by_fold : the log-odds of each row, a row for each fold's models.
    held_out : those of the models that never saw the row.
    """

    def __init__(
        self,
        members: Sequence[Member],
        costly: Sequence[Member],
        X: Floats,
        is_rare: Mask,
        folds: Indices,
        seed: int,
        n_jobs: int | None,
    ) -> None:
        self.n_folds = int(folds.max()) + 1

        def fit(job: tuple[Member, int]) -> tuple[Scorer, Floats]:
            member, fold = job
            with threads_worth(0), config_context(skip_parameter_validation=True):
                scorer = member(X[folds != fold], is_rare[folds != fold], seed + fold)
                return scorer, scorer(X)

        with warning_filters_restored():
            fitted = thread_map(fit, list(product(members, range(self.n_folds))), n_jobs)
        scores = np.array([s for _, s in fitted], float).reshape(len(members), self.n_folds, -1)
        unseen = scores[:, folds, np.arange(len(X))].T
        self.weights, self._offset = stacking_weights(unseen, is_rare)
        if not (is_cheap := np.array([member not in costly for member in members])).all():
            weights, offset = stacking_weights(unseen[:, is_cheap], is_rare)
            without = _log_loss(unseen[:, is_cheap] @ weights + offset, is_rare)
            if (
                _log_loss(unseen @ self.weights + self._offset, is_rare)
                > (1 - _WORTHWHILE) * without
            ):
                self.weights[is_cheap], self.weights[~is_cheap], self._offset = weights, 0, offset
        used = np.flatnonzero(self.weights)
        self._scorers = [
            [(self.weights[m], fitted[m * self.n_folds + fold][0]) for m in used]
            for fold in range(self.n_folds)
        ]
        self.by_fold = np.tensordot(self.weights, scores, 1) + self._offset
        self.held_out = self.by_fold[folds, np.arange(len(X))]

    def log_odds(self, X: Floats, folds: Indices) -> Floats:
        """Score each row by the models that were fitted without its fold."""
        total = np.full(len(X), self._offset)
        with threads_worth(0):
            for fold in np.unique(folds):
                rows = X[folds == fold]
                for weight, scorer in self._scorers[fold]:
                    total[folds == fold] += weight * scorer(rows)
        return total


def skill(scores: Floats, is_rare: Mask, units: Indices) -> float:
    """How many standard errors the ROC AUC lies above chance (Mann and Whitney).

    The rows of one unit, such as a specimen's replicates, count once.
    """
    keys, key_of, sizes = np.unique(2 * units + is_rare, return_inverse=True, return_counts=True)
    scores, is_rare = np.bincount(key_of, scores) / sizes, keys % 2 == 1
    n, n_rare = len(scores), int(is_rare.sum())
    excess = rankdata(scores)[is_rare].mean() - (n + 1) / 2
    return float(excess / np.sqrt((n - n_rare) * (n + 1) / (12 * n_rare)))
