"""Fit an equation to a few columns, with weights and a constant as simple as the rows allow."""

from functools import partial

import numpy as np
from scipy.optimize import linprog

from manifill._rules.evidence import Evidence, most_exceptions
from manifill._rules.identities.equation import Equation, Fit, Form
from manifill._rules.identities.rounding import Rounding
from manifill._rules.identities.significance import (
    FEWEST_TELLING_ROWS,
    needs_every_term,
    stands_out,
    usual,
)
from manifill._utils.types import Floats, Indices, Mask

_MOST_FITTED_WEIGHTS = 6
_LARGEST_WHOLE = 256
_EDGE_ROWS = 512


def fit_equation(
    evidence: Evidence, form: Form, columns: Indices, weights: Floats | None = None
) -> Equation | None:
    """Fit the common rows' ``columns``. ``weights`` are fitted too, unless they are given."""
    values = evidence.common[columns].T
    values = values[np.isfinite(form.apply(values)).all(axis=1)]
    if len(columns) < 2 or len(values) < FEWEST_TELLING_ROWS + len(columns) * (weights is None):
        return None
    with_weights = partial(_equation, evidence, form, columns, values)
    if weights is not None:
        return with_weights(weights, doubt=0)
    weights = _weights(form.apply(values))
    if (weights == np.rint(weights)).all() and np.abs(weights).max() <= _LARGEST_WHOLE:
        return with_weights(weights, doubt=0)
    if len(columns) > _MOST_FITTED_WEIGHTS or not np.isfinite(weights).all():
        return None
    fitted = with_weights(weights, doubt=4 / len(values) ** 0.5)
    if fitted is None or fitted.fit is not Fit.ROUNDED_RESULT or fitted.result is None:
        return fitted
    half_step = evidence.step[columns[fitted.result]] / 2
    weights = _minimax(fitted, values, half_step)
    return with_weights(weights, doubt=4 * len(columns) / len(values)) or fitted


def _equation(
    evidence: Evidence, form: Form, columns: Indices, values: Floats, weights: Floats, doubt: float
) -> Equation | None:
    """Find the constant, the result and what explains the residuals, if the equation holds."""
    terms, rounding, n = (
        form.apply(values) * weights,
        Rounding.of(evidence.step[columns]),
        len(values),
    )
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
    scaled = terms / unit, residuals / unit
    if not (
        stands_out(form, weights, *scaled) if fit is Fit.SCATTER else needs_every_term(*scaled)
    ):
        return None
    scatter = np.sort(np.abs(residuals))[-1 - most_exceptions(n)]
    return Equation(form, columns, weights, constant, result, fit, scatter, doubt)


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


def _minimax(rough: Equation, values: Floats, half_step: float) -> Floats:
    """The weights with the least worst residual, which rounding pins down better than the mean."""
    applied, result = rough.form.apply(values), rough.result
    residuals = applied @ rough.weights - rough.constant
    error = rough.form.change(values[:, result], np.full(len(values), half_step))
    error = error * np.abs(rough.weights[result]) + 1e-300
    size = np.abs(residuals) / error
    rows = np.flatnonzero(size < 1.01 + rough.doubt)
    rows = rows[size[rows].argsort()[-_EDGE_ROWS:]]
    # The unknowns are a change to each weight and to the constant, and then the worst residual.
    scale = np.ptp(applied, axis=0) / np.median(error)
    slopes = np.c_[
        (applied[rows] - applied.mean(axis=0)) / scale, np.full(len(rows), np.median(error))
    ]
    slopes /= error[rows, None]
    ends = [(0, 0) if j == result else (None, None) for j in range(slopes.shape[1] + 1)]
    solved = linprog(
        np.r_[np.zeros(slopes.shape[1]), 1],
        np.c_[np.r_[slopes, -slopes], -np.ones(2 * len(rows))],
        np.r_[-residuals[rows], residuals[rows]] / np.tile(error[rows], 2),
        bounds=ends,
    )
    return rough.weights + solved.x[:-2] / scale if solved.success else rough.weights


def _centred(sums: Floats) -> Floats:
    return sums - np.partition(sums, len(sums) // 2)[len(sums) // 2]


def _constants_within(sums: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """The least and greatest constant that nearly all sums are within each column of errors of."""
    place = most_exceptions(len(sums))
    low = -np.partition(errors - sums[:, None], place, axis=0)[place]
    return low, np.partition(errors + sums[:, None], place, axis=0)[place]


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def _shortest(form: Form, constant: float, slack: Floats) -> float:
    """The nearby constant that is written with the fewest digits, as a factor if it is one."""
    for digits in range(1, 15):
        shorter = [0.0, _rounded(constant, digits)]
        if form is Form.PRODUCT:
            shorter[1:] = [s * np.log(_rounded(np.exp(s * constant), digits)) for s in (1, -1)]
        for value in shorter:
            if abs(value - constant) <= slack + 1e-13:
                return float(value)
    return float(constant)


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
