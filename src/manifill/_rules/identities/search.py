"""Find small sets of columns of which one is nearly a weighted sum of the others."""

from collections.abc import Callable, Iterator

import numpy as np

from manifill._rules.evidence import GLIMPSE
from manifill._rules.identities.equation import Equation, Fit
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

    A row that breaks an identity has high leverage, so such rows are trimmed between tries. An
    equation with scatter waits for the last try, in case those rows hid one of its terms.
    """
    is_open = np.ones(len(values), bool)
    for columns, rows in _complete_views(np.isfinite(values)):
        view = values[columns].take(rows[: max(2 * GLIMPSE, 4 * len(columns))], axis=1)
        for trims_left in range(_TRIMS, -1, -1):
            unit, n = _standardised(view), view.shape[1]
            gram = unit @ unit.T + _RIDGE * np.eye(len(unit))
            precision = np.linalg.inv(gram)
            targets, n_found, n_refused = is_drawn.copy(), 0, 0
            while n_found < _MOST_FOUND and n_refused < _MOST_REFUSED:
                at = np.flatnonzero(is_open[columns])
                part = gram[at][:, at]
                inverse = precision if len(at) == len(gram) else np.linalg.inv(part)
                chosen = columns[at[_closest_set(part, inverse, n, targets[columns[at]])]]
                if not len(chosen):
                    break
                equation = fit(np.sort(chosen))
                if equation is None or (equation.fit is Fit.SCATTER and trims_left):
                    targets[chosen], n_refused = False, n_refused + 1
                    continue
                yield equation
                # Without one of its columns, the same identity cannot be found again.
                result = chosen[0] if equation.result is None else equation.columns[equation.result]
                is_open[result], n_found = False, n_found + 1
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


def _standardised(values: Floats) -> Floats:
    unit = values - values[:, :1]
    unit /= np.maximum(np.abs(unit).max(axis=1, keepdims=True), 1e-300)  # or squares could overflow
    unit -= unit.mean(axis=1, keepdims=True)
    unit /= np.maximum(np.linalg.norm(unit, axis=1, keepdims=True), 1e-300)
    return unit


def _closest_set(gram: Floats, precision: Floats, n: int, targets: Mask) -> list[np.intp]:
    """The target that the other columns explain best, then the fewest that do nearly as well."""
    scatter = (n - 1) / (n - len(gram)) / precision.diagonal()
    scatter[~targets | (gram.diagonal() < 0.5) | (scatter < 0)] = np.inf
    if not (scatter < _MOST_SCATTER).any():
        return []
    target = scatter.argmin()
    left, chosen, enough = gram.copy(), [target], max(2 * scatter[target], 100 * _RIDGE)
    while left[target, target] > enough and len(chosen) < len(gram):
        gains = left[target] ** 2 / np.maximum(left.diagonal(), _RIDGE)
        gains[chosen] = -1
        chosen.append(best := gains.argmax())
        left -= np.outer(left[best], left[best] / max(left[best, best], _RIDGE))
    while len(chosen) > 2:
        precision = np.linalg.inv(gram[chosen][:, chosen])
        without = precision[0, 0] - precision[0, 1:] ** 2 / precision.diagonal()[1:]
        if without.max() < 1 / enough:
            break
        del chosen[1 + without.argmax()]
    return chosen
