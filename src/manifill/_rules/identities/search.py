"""Find small sets of columns of which one is nearly a weighted sum of the others."""

from collections.abc import Callable, Iterator

import numpy as np

from manifill._rules.evidence import GLIMPSE
from manifill._rules.identities.equation import Equation, Fit
from manifill._utils.linalg import standardised
from manifill._utils.types import Floats, Indices, Mask

_SPARE_ROWS = 16
_MOST_VIEWS = 3
_TRIMS, _TRIMMED = 2, 0.03
_MOST_FOUND, _MOST_REFUSED = 32, 4
# The share of a column's variance that an identity may leave unexplained.
_MOST_SCATTER = 0.03
_RIDGE = 1e-12


def search(
    values: Floats, is_drawn: Mask, fit: Callable[[Indices], Equation | None]
) -> Iterator[Equation]:
    """Try to ``fit`` sets of the columns that are the rows of ``values``, the closest first.

    An equation with scatter waits for the last try, in case stray rows hid one of its terms.
    """
    is_open = np.ones(len(values), bool)
    for columns, rows in _complete_views(np.isfinite(values)):
        view = values[columns].take(rows[: max(2 * GLIMPSE, 4 * len(columns))], axis=1)
        most, refused = _MOST_SCATTER, set()
        for gram, precision, n, is_last in _trimmed_grams(view):
            targets, n_refused = is_drawn.copy(), 0
            while len(values) - is_open.sum() < _MOST_FOUND:
                at = np.flatnonzero(is_open[columns])
                part = gram[at][:, at]
                inverse = precision if len(at) == len(gram) else np.linalg.inv(part)
                scatter = _unexplained(part, inverse, n, targets[columns[at]])
                if not (scatter < most).any():
                    break
                places, is_clear = _fewest_columns(part, scatter.argmin(), 2 * scatter.min())
                chosen = columns[at[places]]
                is_worth_a_try = is_clear and frozenset(chosen) not in refused
                if (equation := fit(np.sort(chosen)) if is_worth_a_try else None) is None:
                    refused |= {frozenset(chosen)} if is_clear else set()
                    if (n_refused := n_refused + 1) == _MOST_REFUSED:
                        most = scatter.min() / 3  # the columns are merely correlated
                elif equation.fit is not Fit.SCATTER or is_last:
                    yield equation
                    # Without one of its columns, the same identity cannot be found again.
                    result = equation.result
                    is_open[chosen[0] if result is None else equation.columns[result]] = False
                    continue
                targets[chosen] = False


def _trimmed_grams(view: Floats) -> Iterator[tuple[Floats, Floats, int, bool]]:
    """Yield the correlations, their inverse, the row count, and whether they are the last.

    A row that breaks an identity has high leverage, so such rows are trimmed in between.
    """
    n_trims = _TRIMS if view.shape[1] >= 2 * len(view) + _SPARE_ROWS else 0
    for trims_left in range(n_trims, -1, -1):
        unit, n = standardised(view), view.shape[1]
        gram = unit @ unit.T + _RIDGE * np.eye(len(unit))
        yield gram, (precision := np.linalg.inv(gram)), n, not trims_left
        if trims_left:
            leverage = np.einsum("ij,ij->j", precision @ unit, unit)
            view = view.take(leverage.argsort()[: n - int(_TRIMMED * n + 0.5)], axis=1)


def steadiest_sum(values: Floats) -> Indices:
    """Leave out a few rows of ``values``, so that the rest have a constant sum, or else all."""
    centred = values - values.mean(axis=1, keepdims=True)
    kept = np.flatnonzero(np.isfinite(centred).all(axis=1))
    centred = centred[kept]
    squares, is_in = np.einsum("ij,ij->i", centred, centred), np.ones(len(kept), bool)
    for _ in range(_MOST_FOUND):
        total = is_in @ centred
        if total @ total < 1e-3 * squares[is_in].sum():
            return kept[is_in]
        gains = (2 * centred @ total - squares) * is_in
        if not gains.max(initial=0) > total @ total / _MOST_FOUND:
            break
        is_in[gains.argmax()] = False
    return kept[:0]


def _complete_views(present: Mask) -> Iterator[tuple[Indices, Indices]]:
    """Cover the columns with a few sets, each with enough rows in which none has a gap."""
    counts = present.sum(axis=1)
    waiting = counts >= _SPARE_ROWS + 2
    for _ in range(_MOST_VIEWS):
        if not waiting.any():
            return
        first = (counts * waiting).argmax()
        shared = (present & present[first]).sum(axis=1) + waiting / 2
        shared[first] = np.inf
        order = np.argsort(-shared, kind="stable")
        complete = np.logical_and.accumulate(present[order])
        size = (complete.sum(axis=1) >= 1.2 * np.arange(len(order)) + _SPARE_ROWS).sum()
        waiting[order[:size]] = False
        if size > 1:
            yield np.sort(order[:size]), np.flatnonzero(complete[size - 1])


def _unexplained(gram: Floats, precision: Floats, n: int, targets: Mask) -> Floats:
    """The share of each target's variance that all the other columns leave."""
    scatter = (n - 1) / (n - len(gram)) / precision.diagonal()
    return np.where(targets & (gram.diagonal() > 0.5) & (scatter > 0), scatter, np.inf)


def _fewest_columns(gram: Floats, target: np.intp, enough: float) -> tuple[list[np.intp], bool]:
    """Add columns until they leave only ``enough`` of the target, then drop the needless ones.

    Also says whether each of the rest is clearly needed, which among correlated columns none is.
    """
    left, chosen, enough = gram.copy(), [target], max(enough, 100 * _RIDGE)
    while left[target, target] > enough and len(chosen) < len(gram):
        gains = left[target] ** 2 / np.maximum(left.diagonal(), _RIDGE)
        gains[chosen] = -1
        chosen.append(best := gains.argmax())
        left -= np.outer(left[best], left[best] / max(left[best, best], _RIDGE))
    while len(chosen) > 1:
        precision = np.linalg.inv(gram[chosen][:, chosen])
        without = precision[0, 0] - precision[0, 1:] ** 2 / precision.diagonal()[1:]
        if without.max() < 1 / enough:
            return chosen, precision[0, 0] > 5 * without.max()
        del chosen[1 + without.argmax()]
    return chosen, False
