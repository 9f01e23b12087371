"""Which columns a model relies on, found by shuffling them in rows that it never saw."""

import numpy as np

from manifill._frames import Sources, as_table
from manifill._utils.estimators import class_scores
from manifill._utils.randomness import at_most, stream
from manifill.evaluation._compare.cross_validation import CrossValidation, Line
from manifill.models._splitting import Split

_MOST_PARTS, _ENOUGH_RARE, _MOST_ROWS, _MOST_FOLDS = 64, 30, 200, 3


def importances(validation: CrossValidation, line: Line, folds: list[Split]) -> dict[str, float]:
    """The share of the rare rows' lead in mean score that is lost without each column.

    The columns of a wide table are shuffled in runs.
    """
    table, rare, rng = as_table(validation.X), validation.rare, stream(validation.seed)
    is_rare = np.isin(validation.codes, rare)
    parts = np.array_split(np.arange(table.n_columns), min(table.n_columns, _MOST_PARTS))
    leads, n_rare = np.zeros(len(parts) + 1), 0
    for train, test in folds[:_MOST_FOLDS]:
        sides = test[is_rare[test]], test[~is_rare[test]]
        sampled = [side[at_most(len(side), _MOST_ROWS, rng)] for side in sides]
        rows = np.concatenate([np.resize(side, _MOST_ROWS) for side in sampled])
        donors = rng.choice(test, len(rows))
        with validation.fitting(train) as fit:
            model = fit(line)
            for place, part in enumerate([*parts, parts[0][:0]]):
                shuffled = table.copy(Sources(rows, dict.fromkeys(part.tolist(), donors)))
                scores = class_scores(model, shuffled)[:, rare].sum(axis=1)
                leads[place] += scores[:_MOST_ROWS].mean() - scores[_MOST_ROWS:].mean()
        if (n_rare := n_rare + len(sides[0])) >= _ENOUGH_RARE:
            break
    if leads[-1] <= 0:
        return {}
    names = [" to ".join(dict.fromkeys(str(table.names[j]) for j in p[[0, -1]])) for p in parts]
    lost = 1 - leads[:-1] / leads[-1]
    return {names[place]: float(lost[place]) for place in np.argsort(-lost, kind="stable")}
