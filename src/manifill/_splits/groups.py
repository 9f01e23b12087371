"""Groups that nobody named: several rows for each patient, specimen or customer.

A shop that predicts shifts the chance of a label. A patient all but fixes it, and his rows
are alike in other columns too, or are too few to be a kind of case that will come again.
"""

import numpy as np

from manifill._schema import Role
from manifill._splits.survey import Survey, distances
from manifill._utils.types import Floats, Indices, Mask

_FEWEST_GROUPS = 8
_LARGEST_SHARE = 0.25
_LEAST_AGREEMENT = 0.3
_LEAST_LEAK = 0.04
_LARGEST_PLAIN_GROUP = 10


def find_groups(survey: Survey, allowed: Mask) -> int | None:
    """Return the place in the survey of the column that names groups, if an ``allowed`` one does.

    Of several, it is the one under which rows are most alike, and an id before a measurement.
    """
    found, features = [], None
    for j in np.flatnonzero(allowed & ~survey.is_date).tolist():
        if (labels := _label_agreement(survey, j)) is None:
            continue
        agreement, beyond_neighbours, size = labels
        features = survey.features() if features is None else features
        likeness = _likeness(features, survey.levels[j], j)
        leak = agreement * ((agreement + beyond_neighbours) / 2) ** 2 * likeness
        is_small_and_pure = size <= _LARGEST_PLAIN_GROUP and beyond_neighbours > size / (size + 2.5)
        if leak > _LEAST_LEAK or is_small_and_pure:
            is_id = survey.roles[j] != Role.numeric or _is_whole(survey.values[j])
            found.append((agreement * likeness, is_id, _density(survey, j), j))
    best = max((score for score, *_ in found), default=0)
    equals = [(is_id, density, j) for score, is_id, density, j in found if score > best - 0.15]
    return max(equals)[-1] if equals else None


def is_measurement(survey: Survey, j: int) -> bool:
    """Whether a column that tells groups apart also predicts between them, as a dose would."""
    if survey.roles[j] != Role.numeric or _is_whole(survey.values[j]):
        return False
    groups = survey.one_of_each(survey.levels[j])
    if groups.is_rare.all() or not groups.is_rare.any():
        return False
    correlation = np.corrcoef(groups.levels[j], groups.is_rare)[0, 1]
    return bool(abs(correlation) * len(groups.rows) ** 0.5 > 2)


def _is_whole(values: Floats) -> bool:
    values = values[np.isfinite(values)]
    return not ((values - values[:1]) % 1).any()


def _density(survey: Survey, j: int) -> float:
    """The share of its range that a column fills: 1 for labels and for counted ids."""
    if survey.roles[j] != Role.numeric:
        return 1.0
    values = survey.values[j]
    return float(survey.levels[j].max() / max(np.nanmax(values) - np.nanmin(values), 1))


def _label_agreement(survey: Survey, j: int) -> tuple[float, float, float] | None:
    """How much likelier a row is to be rare for sharing a rare row's level, from 0 to 1.

    Returns that against any row, that against the next level's rows, and the size of a rare row's
    level; or None if the levels cannot be groups.
    """
    levels = survey.levels[j]
    n_levels = levels.max() + 1
    if not _FEWEST_GROUPS <= n_levels < len(levels) - _FEWEST_GROUPS:
        return None
    counts = np.bincount(2 * (levels + 1) + survey.is_rare, minlength=2 * n_levels + 2)[2:]
    sizes = counts[::2] + counts[1::2]
    counts, sizes = counts.reshape(-1, 2)[sizes > 0], sizes[sizes > 0]
    rare = counts[:, 1]
    # Measurements repeat now and then; the rows of groups do so as a rule, in every class.
    usual = (0.7 if survey.roles[j] == Role.numeric else 0.2) / survey.weights
    repeats = (counts[sizes > 1].sum(axis=0) > usual * counts.sum(axis=0)).all()
    if not repeats or (rare > 1).sum() < 2 or sizes.max() > _LARGEST_SHARE * len(levels):
        return None
    weighted = counts * survey.weights
    mates = rare @ (weighted - [0, survey.weights[1]])
    neighbours = rare[:-1] @ weighted[1:] + rare[1:] @ weighted[:-1]
    rate, among_mates, among_neighbours = (
        pair[1] / pair.sum() for pair in (weighted.sum(axis=0), mates, neighbours)
    )
    agreement = (among_mates - rate) / (1 - rate)
    if agreement < max(_LEAST_AGREEMENT, 4 / (sizes - 1).sum() ** 0.5):
        return None
    size = 1 + mates.sum() / rare.sum()
    return agreement, (among_mates - among_neighbours) / (1 - rate), size


def _likeness(features: Floats, levels: Indices, own: int) -> float:
    """How much closer a row is to its own level's rows than to the next level's, from 0 to 1.

    The next level is the yardstick, since rows that share a measurement are alike anyway.
    """
    order = np.argsort(levels, kind="stable")[(levels < 0).sum() :]
    ordered = levels[order]
    places = np.flatnonzero(ordered[1:] == ordered[:-1])
    beyond = (places + np.bincount(ordered)[ordered[places]]) % len(order)
    gains = distances(features, order[places], order[beyond])
    gains -= distances(features, order[places], order[places + 1])
    gains = np.sort(gains[features.any(axis=1) & (np.arange(len(gains)) != own)])
    # Any category may fix one other column, as a shop does its town.
    gains = gains[:-1] if len(gains) > 2 else gains
    return float(gains.mean() - 2 / (len(places) * len(gains)) ** 0.5) if len(gains) else 0.0
