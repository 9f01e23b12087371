"""Fit an equation to a few columns, and decide whether the real rows bear it out."""

import numpy as np

from manifill._rules.evidence import Evidence, most_exceptions
from manifill._rules.identities.equation import Equation, Fit, Form
from manifill._rules.identities.rounding import Rounding
from manifill._utils.types import Floats, Indices, Mask

_MOST_FITTED_WEIGHTS = 6
_LARGEST_WHOLE = 256
_FEWEST_TELLING_ROWS = 12


def usual(residuals: Floats) -> Floats:
    """The size that 19 in 20 of each column's residuals stay within."""
    place = 19 * len(residuals) // 20
    return np.partition(np.abs(residuals), place, axis=0)[place]


def fit_equation(
    evidence: Evidence, form: Form, columns: Indices, weights: Floats | None = None
) -> Equation | None:
    """Fit the common rows' ``columns``. ``weights`` are fitted too, unless they are given."""
    values, rounding = evidence.common[columns].T, Rounding.of(evidence.step[columns])
    applied = form.apply(values)
    complete = np.isfinite(applied).all(axis=1)
    values, applied, n = values[complete], applied[complete], int(complete.sum())
    if len(columns) < 2 or n < _FEWEST_TELLING_ROWS + len(columns) * (weights is None):
        return None
    weights = _weights(applied) if weights is None else weights
    is_whole = (weights == np.rint(weights)).all() and np.abs(weights).max() <= _LARGEST_WHOLE
    if not np.isfinite(weights).all() or (not is_whole and len(columns) > _MOST_FITTED_WEIGHTS):
        return None

    terms, doubt = applied * weights, 0 if is_whole else 4 / n**0.5
    sums, floats = terms.sum(axis=1), rounding.of_floats(form, values, weights)[:, None]
    errors = rounding.of_terms(form, values, weights) * (1.01 + doubt)
    # What could explain the residuals: floating point, any one column's rounding, or all of them.
    low, high = _constants_within(sums, np.c_[floats, floats + errors, errors.sum(axis=1)])
    explains = (low <= high) & np.r_[True, evidence.place[columns] >= 0, True]
    fit = Fit([explains[0], explains[1:-1].any(), explains[-1], True].index(True))
    coarseness = np.median(errors, axis=0) * (rounding.half_step > 0)
    unit = np.abs(terms).max()  # or squares could overflow
    result = _result(form, weights, terms / unit, coarseness, explains[1:-1])
    if fit is Fit.ROUNDED_RESULT and result is not None:
        middle, error = (low + high)[1 + result] / 2, 6 / n + doubt / 4
    else:
        middle, error = np.median(sums), 3 / n**0.5
    constant = _shortest(form, middle, error * usual(sums - middle))

    residuals = sums - constant
    if fit is Fit.SCATTER:
        holds = _stands_out(form, weights, terms / unit, residuals / unit)
        scatter = np.sort(np.abs(residuals))[-1 - most_exceptions(n)]
    else:
        holds, scatter = _needs_every_term(terms, residuals), 0.0
    return (
        Equation(form, columns, weights, constant, result, fit, scatter, doubt) if holds else None
    )


def _weights(applied: Floats) -> Floats:
    """Least squares without the worst rows, or whole multiples of one weight if they do as well."""
    centred = applied - applied.mean(axis=0)
    scale = np.maximum(np.abs(centred).max(axis=0), 1e-300)
    unit = centred / scale
    # A row that is far out in any direction would pull the first fit to itself.
    leverage = (np.linalg.qr(unit)[0] ** 2).sum(axis=1)
    rows = unit[leverage <= usual(leverage)]
    rows = rows if np.ptp(rows, axis=0).all() else unit
    for _ in range(3):
        spread = np.maximum(rows.std(axis=0), 1e-12)
        standard = (rows - rows.mean(axis=0)) / spread
        weights = np.linalg.svd(standard, full_matrices=False)[2][-1] / spread
        scatter = usual(residuals := _centred(unit @ weights))
        rows = unit[np.abs(residuals) <= 3 * scatter + 1e-12 * np.abs(weights).sum()]
    weights /= scale
    least = weights[np.abs(weights).argmin()]
    whole = np.rint(weights / least)
    with_whole = usual(_centred(unit @ (whole * least * scale)))
    slack = scatter * (1.2 + 20 / len(unit)) * (np.abs(whole).max() <= _LARGEST_WHOLE)
    return whole if with_whole <= slack + 1e-9 else weights / least


def _centred(sums: Floats) -> Floats:
    return sums - np.partition(sums, len(sums) // 2)[len(sums) // 2]


def _constants_within(sums: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """The least and greatest constant that nearly all sums are within each column of errors of."""
    place = most_exceptions(len(sums))
    low = -np.partition(errors - sums[:, None], place, axis=0)[place]
    return low, np.partition(errors + sums[:, None], place, axis=0)[place]


def _shortest(form: Form, constant: float, slack: Floats) -> float:
    """The nearby constant that is written with the fewest digits, as a factor if it is one."""
    for digits in range(1, 15):
        shorter = [0.0, float(f"{constant:.{digits}g}")]
        if form is Form.PRODUCT:
            shorter[1:] = [s * np.log(float(f"{np.exp(s * constant):.{digits}g}")) for s in (1, -1)]
        for value in shorter:
            if abs(value - constant) <= slack + 1e-13:
                return float(value)
    return float(constant)


def _needs_every_term(terms: Floats, residuals: Floats) -> bool:
    """Whether shuffling any one column breaks the equation in more rows than chance would keep."""
    shuffled = np.abs(residuals[:, None] + np.roll(terms, 1, axis=0) - terms)
    close = usual(residuals) + 1e-12 * np.abs(terms).sum(axis=1, keepdims=True)
    own = (np.abs(residuals[:, None]) > 2 * close).sum()
    broken = np.sort((shuffled > 2 * close).sum(axis=0))
    is_close = usual(shuffled).max() >= 5 * usual(residuals)
    return bool(is_close and broken[0] > own + 1 and broken[-2] >= 2 * own + _FEWEST_TELLING_ROWS)


def _stands_out(form: Form, weights: Floats, terms: Floats, residuals: Floats) -> bool:
    """Whether an equation with scatter is far closer than any among fewer of its columns.

    One that is not a plain sum or product has to be closer still. So has one whose weights cancel,
    since that holds among any columns that are nearly equal.
    """
    is_plain = np.isin(np.abs(weights), [1, 2, 3] if form is Form.PRODUCT else [1]).all()
    margin = 1 if is_plain and weights.sum() != 0 else 30
    kept = np.abs(residuals) <= 3 * usual(residuals) + 1e-12 * np.abs(terms).sum(axis=1)
    centred = terms[kept] - terms[kept].mean(axis=0)
    gram, scatter = centred.T @ centred, residuals[kept].std() * (1 + 20 / len(terms))
    largest = gram.diagonal().argmax()
    precision = np.linalg.inv(gram + (1e-12 * gram.max() + 1e-300) * np.eye(len(gram)))
    without = precision[largest, largest] - precision[largest] ** 2 / precision.diagonal()
    closest = np.sqrt(1 / np.delete(without, largest).max() / kept.sum())
    shuffled = usual(terms[:, largest] - np.roll(terms[:, largest], 1))
    return bool(closest > 3 * margin * scatter and shuffled > 8 * margin * usual(residuals))


def _result(
    form: Form, weights: Floats, terms: Floats, coarseness: Floats, explains: Mask
) -> int | None:
    """The finest column whose rounding explains the residuals; of several, the whole."""
    if form is not Form.PRODUCT and (weights == weights[0]).all():
        return None
    likely = (
        explains & (coarseness <= 1.5 * coarseness[explains].min()) if explains.any() else ~explains
    )
    is_alone = (np.sign(weights)[:, None] == np.sign(weights)).sum(axis=1) == 1
    spread = terms.std(axis=0) * np.where(is_alone & (form is not Form.PRODUCT), 2, 1)
    return int(np.flatnonzero(likely & (spread >= 0.999 * spread[likely].max()))[-1])
