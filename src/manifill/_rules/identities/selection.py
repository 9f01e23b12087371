"""Learn the identities of a table, and put them in an order in which they can be solved."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from manifill._rules.base import Rule
from manifill._rules.evidence import Evidence
from manifill._rules.identities.equation import Equation, Fit, Form
from manifill._rules.identities.fitting import fit_equation
from manifill._rules.identities.identity import Identity
from manifill._rules.identities.search import search, steadiest_sum
from manifill._utils.types import Mask

_WIDE = 64


@np.errstate(all="ignore")
def learn(evidence: Evidence, found: Sequence[Rule]) -> list[Identity]:
    equations: list[Equation] = []
    is_time = evidence.microseconds[:, None] > 0
    for form in Form:
        values = np.where(is_time & (form is not Form.SUM), np.nan, evidence.common)
        equations += search(
            form.apply(values), evidence.place >= 0, partial(fit_equation, evidence, form)
        )
    equations.sort(key=lambda equation: (equation.fit, len(equation.columns), equation.doubt))
    solvable = _in_solving_order([*_independent(equations, evidence)], evidence.place >= 0)
    rules = [Identity.of(equation, own, evidence) for equation, own in solvable]
    if len(evidence.sample.numbers.positions) > _WIDE:
        taken = {column for rule in rules for column in rule.columns}
        rules += [r for r in _normalised(evidence.widened()) if taken.isdisjoint(r.columns)][:1]
    return rules


def _normalised(evidence: Evidence) -> Iterator[Identity]:
    """Find a constant length or sum of nearly all the columns, however few the rows are."""
    for form in (Form.SQUARES, Form.SUM):
        columns = evidence.drawn[steadiest_sum(form.apply(evidence.common[evidence.drawn]))]
        equation = fit_equation(evidence, form, columns, np.ones(len(columns)))
        if equation is not None and equation.fit is not Fit.SCATTER:
            yield Identity.of(equation, np.ones(len(columns), bool), evidence)


def _independent(equations: list[Equation], evidence: Evidence) -> Iterator[Equation]:
    """Leave out those whose slope, at a real row, is a combination of earlier ones' slopes."""
    if not equations:
        return
    values = evidence.common
    usable = np.abs(values) > 0
    row = values[:, usable[np.concatenate([e.columns for e in equations])].sum(axis=0).argmax()]
    row = np.where(np.abs(row) > 0, row, np.fmax.reduce(np.abs(values), axis=1))
    slopes = np.empty((0, len(row)))
    for equation in equations:
        at, slope = equation.columns, np.zeros(len(row))
        slope[at] = equation.weights * equation.form.slope(row[at]) * np.nanstd(values[at], axis=1)
        slope *= evidence.place >= 0
        slope /= np.linalg.norm(slope)
        slope -= slopes.T @ (slopes @ slope)
        if (new := np.linalg.norm(slope)) > 0.02:
            slopes = np.vstack([slopes, slope / new])
            yield equation


def _in_solving_order(equations: list[Equation], is_drawn: Mask) -> list[tuple[Equation, Mask]]:
    """Give each equation the drawn columns that no earlier one names.

    The last is chosen first. Where none has a column to itself, the worst is given up.
    """
    ordered: list[tuple[Equation, Mask]] = []
    while equations:
        uses = np.bincount(np.concatenate([equation.columns for equation in equations]))
        own = [(uses[e.columns] == 1) & is_drawn[e.columns] for e in equations]
        merit = [
            int(mine.any()) + int(equation.result is not None and mine[equation.result])
            for equation, mine in zip(equations, own, strict=True)
        ]
        last = len(merit) - 1 - int(np.argmax(merit[::-1]))
        equation = equations.pop(last)
        if merit[last]:
            ordered.insert(0, (equation, own[last]))
    return ordered
