"""Whether new rows still show what marks the class: its place, its mean and its shape."""

import numpy as np
from scipy.signal import find_peaks
from sklearn.ensemble import RandomForestClassifier

from manifill._utils.types import Floats, Indices

_TREES, _MOST_COLUMNS_TRIED = 60, 24
# Standard errors by which the classes must differ before anything is measured.
_CLEAR = 4


def sharpness(
    new: Floats, seeds: Indices, real: Floats, others: Floats
) -> tuple[float | None, Indices]:
    """How far a forest sets new rows apart from ``others``, over how far it does ``real`` ones.

    A row is scored by the trees that never saw its seed, a position in ``real``. Also returns
    the columns that the forest most relies on.
    """
    X, is_rare = np.vstack([real, others]), np.arange(len(real) + len(others)) < len(real)
    tried = min(X.shape[1], _MOST_COLUMNS_TRIED)
    forest = RandomForestClassifier(_TREES, max_features=tried, min_samples_leaf=2, random_state=0)
    rows = np.vstack([X, new]).clip(-1e30, 1e30).astype(np.float32)
    forest.fit(rows[: len(X)], is_rare)
    sources = np.r_[np.arange(len(X)), seeds]
    votes = np.array([tree.predict_proba(rows)[:, -1] for tree in forest.estimators_])
    unseen = np.array([~np.isin(sources, drawn) for drawn in forest.estimators_samples_])
    scores = (votes * unseen).sum(axis=0) / np.maximum(unseen.sum(axis=0), 1)
    of_real, of_others, of_new = np.split(scores, [len(real), len(X)])
    importance = forest.feature_importances_
    leading = np.argsort(-importance, kind="stable")[: (importance > importance.max() / 2).sum()]
    lead = of_real.mean() - of_others.mean()
    if lead <= _CLEAR * max(of_real.std(), of_others.std()) / len(real) ** 0.5:
        return None, leading
    return float((of_new.mean() - of_others.mean()) / lead), leading


def shift(new: Floats, real: Floats, others: Floats) -> tuple[float | None, float]:
    """How far the mean lies from that of ``others``, in new rows over real ones, and its error.

    Only the columns in which the classes' means clearly differ are used.
    """
    apart = real.mean(axis=0) - others.mean(axis=0)
    spread = np.maximum(real.std(axis=0), others.std(axis=0))
    direction = np.where(np.abs(apart) > _CLEAR * spread / len(real) ** 0.5, apart, 0)
    if not direction.any():
        return None, 0.0
    direction /= direction @ direction
    ratio = (new.mean(axis=0) - others.mean(axis=0)) @ direction
    return float(ratio), float((real @ direction).std() / len(real) ** 0.5)


def extra_peaks(new: Floats, real: Floats) -> float:
    """The share of new signals with more peaks, over all channels, than 19 in 20 real ones."""

    def count(curve: Floats) -> int:
        curve = curve[~np.isnan(curve)]
        return len(find_peaks(curve, prominence=0.3 * np.ptp(curve))[0]) if len(curve) else 0

    of_new, of_real = ([sum(map(count, row)) for row in rows] for rows in (new, real))
    return float((of_new > np.quantile(of_real, 0.95, method="higher")).mean())
