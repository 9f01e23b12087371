"""An identity is restored by solving for one of its columns, keeping the seed's residual."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from manifill._rules.base import Domain, Relation
from manifill._rules.evidence import Evidence
from manifill._rules.identities.equation import Equation, Fit, Form
from manifill._rules.identities.rounding import Rounding
from manifill._utils.types import Floats, Indices, Mask

_MOST_UNKNOWNS = 3
_PRECISION = 1e-13
_MICROSECONDS_A_DAY = 86_400e6


@dataclass(frozen=True, eq=False)
class Identity(Relation):
    """An ``equation``, as it bears on its drawn columns.

    Attributes
    ----------
    exact, wanted : for each seed, what the drawn terms must add up to for the equation to hold,
        and to leave the seed's own residual. They differ only by more than rounding.
    negative : for each seed, whether an odd number of its factors are below zero.
    solvable : the columns that no earlier identity names.
    unknowns : the best few of those to solve for, for each seed.
    leeway : the share of each column's rounding that a new residual may show.
    """

    equation: Equation
    weights: Floats
    rounding: Rounding
    exact: Floats
    wanted: Floats
    negative: Mask
    solvable: Mask
    unknowns: Indices
    leeway: Floats

    @classmethod
    def of(cls, equation: Equation, solvable: Mask, evidence: Evidence) -> Self:
        form, at, weights = equation.form, equation.columns, equation.weights
        real, step, drawn = evidence.seeds(at), evidence.step[at], evidence.place[at] >= 0
        is_result = np.arange(len(at)) == equation.result
        is_rounded = step == step[drawn].min() if equation.result is None else is_result
        terms, errors = form.apply(real) * weights, Rounding.of(step).of_terms(form, real, weights)
        residuals = terms.sum(axis=1) - equation.constant
        exact = equation.constant - terms[:, ~drawn].sum(axis=1)
        is_breach = np.abs(residuals) > (1.1 + equation.doubt) * errors[:, is_rounded].max(axis=1)
        merit = np.where(solvable, np.where(is_result, np.inf, np.nan_to_num(np.abs(terms))), -1)
        ranked = np.argsort(-merit[:, drawn], axis=1, kind="stable")
        unit = evidence.microseconds[at]
        return cls(
            evidence.place[at[drawn]],
            equation,
            weights[drawn],
            Rounding.of(step[drawn]),
            exact,
            np.where(is_breach, terms[:, drawn].sum(axis=1), exact),
            (_odd_negatives(real[:, drawn], weights[drawn]) & real.all(axis=1)),
            solvable[drawn],
            ranked[:, : min(solvable.sum(), _MOST_UNKNOWNS)].T.copy(),
            # Fitted weights are slightly off, so a value that only just rounds right may not.
            is_rounded[drawn] * max(1 - equation.doubt, 0.5),
            text=equation.text(
                [*map(evidence.name, at)], np.where(unit, _MICROSECONDS_A_DAY / unit, 1)
            ),
            copied=tuple(evidence.positions[at[~drawn]].tolist()),
        )

    @property
    def form(self) -> Form:
        return self.equation.form

    def _terms(self, values: Floats) -> Floats:
        return self.form.apply(values) * self.weights

    @np.errstate(all="ignore")
    def check(self, values: Floats, seeds: Indices) -> Mask:
        rounding = self.rounding.of_terms(self.form, values, self.weights).sum(axis=1)
        scatter = self.equation.scatter if self.equation.fit is Fit.SCATTER else 0
        residuals = self._terms(values).sum(axis=1) - self.exact[seeds]
        return ~(np.abs(residuals) > (1.1 + self.equation.doubt) * rounding + scatter)

    @np.errstate(all="ignore")
    def strays(self, values: Floats, seeds: Indices) -> Mask:
        half_step = np.broadcast_to(self.rounding.half_step, values.shape)
        rounding = self.form.change(values, half_step) * np.abs(self.weights) * self.leeway
        floats = self.form.change(values, _PRECISION * np.abs(values)) @ np.abs(self.weights)
        floats += self.equation.scatter if self.equation.fit is Fit.EXACT else 0
        residuals = self._terms(values).sum(axis=1) - self.wanted[seeds]
        return np.abs(residuals) > rounding.max(axis=1) + floats

    @np.errstate(all="ignore")
    def restore(self, values: Floats, seeds: Indices, domain: Domain) -> None:
        """Try the next unknown where one cannot take the value that it needs."""
        if self.equation.result is None:
            self._rescale(values, seeds)
            domain.restore(values, seeds)
        at = np.arange(len(values))
        for unknowns in self.unknowns:
            cells, own = values[at], seeds[at]
            self._solve(cells, own, unknowns[own])
            domain.restore(cells, own)
            strays = self.strays(cells, own)
            values[at[~strays]] = cells[~strays]
            if not len(at := at[strays]):
                break

    def _rescale(self, values: Floats, seeds: Indices) -> None:
        """Share the error among the terms by their size, as normalising would."""
        terms = self._terms(values)
        sizes = np.abs(terms) * self.solvable
        terms -= sizes * ((terms.sum(axis=1) - self.wanted[seeds]) / sizes.sum(axis=1))[:, None]
        solved = np.copysign(self.form.invert(terms / self.weights), values)
        np.copyto(values, solved, where=np.isfinite(solved) & self.solvable)

    def _solve(self, values: Floats, seeds: Indices, unknown: Indices) -> None:
        cell, terms = (np.arange(len(values)), unknown), self._terms(values)
        terms[cell] = 0
        solved = self.form.invert((self.wanted[seeds] - terms.sum(axis=1)) / self.weights[unknown])
        if self.form is not Form.SUM:
            solved = np.copysign(solved, values[cell])
        if self.form is Form.PRODUCT:
            is_wrong = _odd_negatives(values, self.weights) != self.negative[seeds]
            solved[is_wrong & (self.weights[unknown] % 2 == 1)] *= -1
        values[cell] = np.where(np.isfinite(solved), solved, values[cell])


def _odd_negatives(values: Floats, powers: Floats) -> Mask:
    """Where a product is negative."""
    return (np.signbit(values) & (powers % 2 == 1)).sum(axis=1) % 2 == 1
