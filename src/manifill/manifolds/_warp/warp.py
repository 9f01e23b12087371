"""Signals, blended with aligned neighbours and displaced along their axis."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.interpolate import CubicSpline
from sklearn.base import BaseEstimator, clone
from sklearn.metrics import euclidean_distances

from manifill._utils.randomness import at_most, stream
from manifill._utils.types import Floats, Indices
from manifill._utils.validation import check_sizes
from manifill.manifolds._base import Manifold, ManifoldData, two_of
from manifill.manifolds._tangent import Tangent
from manifill.manifolds._warp.alignment import N_NEAREST, best_lags, gain_from_shifts, read_at

_N_ALIGNED, _N_PARTNERS = 24, 6
_PULL, _OWN = 0.25, 0.45  # the three rows' squared weights add to 1, which keeps the noise floor
_N_KNOTS, _BEND = 4, 0.5
_SIZES = (0, 0.004, 0.008, 0.016, 0.032, 0.064, 0.128)
_TRIAL_ROWS, _TRIAL_COPIES = 32, 24
# The nearest of many copies has moved less than the others.
_SHRINKAGE = 0.7


def _displacements(n: int, n_steps: int, rng: np.random.Generator) -> Floats:
    """Draw curves of about unit size: a shift, plus a spline."""
    knots = rng.normal(size=(n, 1)) + _BEND * rng.normal(size=(n, _N_KNOTS))
    basis = CubicSpline(np.linspace(0, 1, _N_KNOTS), np.eye(_N_KNOTS), bc_type="natural")
    return knots @ basis(np.linspace(0, 1, n_steps)).T / np.hypot(1, _BEND)


def _best_size(signals: Floats, groups: Indices, rng: np.random.Generator) -> float:
    """The displacement, in steps, at which copies of other groups' rows come nearest each row."""
    n, _, n_steps = signals.shape
    flat, is_apart = signals.reshape(n, -1), groups[:, None] != groups
    if not (k := min(N_NEAREST, is_apart.sum(axis=1).min())):
        return 0.0
    curves = n_steps * _displacements(_TRIAL_COPIES, n_steps, rng)

    def loss(size: float) -> float:
        offsets = np.rint(size * curves).astype(np.intp)[:, None]
        copies = (read_at(signals, np.arange(n), offset).reshape(n, -1) for offset in offsets)
        distances = np.min([euclidean_distances(flat, copy) for copy in copies], axis=0)
        nearest = np.sort(np.where(is_apart, distances, np.inf))[:, :k]
        return float(np.log(nearest.mean(axis=1) + 1e-9).mean())

    return _SHRINKAGE * n_steps * min(_SIZES, key=loss)


@dataclass(eq=False, repr=False)
class Warp(BaseEstimator):
    """Shift and stretch signals along their axis, which no sum of rows can do.

    For a seed ``x``, with rare rows ``v, w`` that are near it once shifted to match it::

        z = x + 0.25 ((v + w) / 2 - x) + 0.45 spread (v - w)
        new[t] = z[round(t + spread d(t))]

    ``d`` is a random shift plus a spline, the same in every channel. Rounding keeps the noise,
    which interpolation would smooth.

    Parameters
    ----------
    spread : float, default=1.0
        Multiplies the difference and the displacement.
    rest : manifold, optional
        Draws the numeric columns that are no part of the axis. By default, ``Tangent(spread)``.

    Attributes
    ----------
    size_ : float
        The standard deviation of ``d``, in steps, as estimated from the rare rows.
    baseline_ : ndarray of shape (channels, steps)
        What stays in place, such as a continuum under a peak that moves. Often zero.
    """

    spread: float = 1.0
    rest: Manifold | None = None

    def fit(self, data: ManifoldData) -> Self:
        check_sizes(spread=self.spread)
        (n, p), rng = data.rare.shape, stream(data.seed, 1)
        self.axis_ = np.empty((0, 0), np.intp) if data.axis is None else data.axis
        self.beside_ = beside = np.setdiff1d(np.arange(p), self.axis_)
        if len(beside):
            rest = Tangent(self.spread) if self.rest is None else clone(self.rest, safe=False)
            rare, background = data.rare[:, beside], data.background[:, beside]
            rest.fit(replace(data, rare=rare, background=background, axis=None))
            self.rest_ = rest
        if not self.axis_.size:
            return self
        signals, tried = data.rare.take(self.axis_, axis=1), at_most(n, _TRIAL_ROWS, rng)
        typical = np.median(np.vstack([data.rare[tried], data.background]), axis=0)[self.axis_]
        self.baseline_ = gain_from_shifts(signals[tried], typical)[1]
        self.signals_ = signals = signals - self.baseline_
        near = data.rare_neighbors(_N_ALIGNED, signals.reshape(n, -1))
        lags, distances = best_lags(signals, near)
        nearest = np.arange(n)[:, None], distances.argsort(axis=1)[:, :_N_PARTNERS]
        self.partners_, self.lags_ = near[nearest], lags[nearest]
        has_groups = data.groups is not None and np.ptp(data.groups[tried]) > 0
        groups = data.groups[tried] if data.groups is not None and has_groups else tried
        self.size_ = _best_size(signals[tried], groups, rng)
        return self

    def draw(self, seeds: Indices, rng: np.random.Generator) -> tuple[Floats, Indices]:
        if not self.axis_.size:
            return self.rest_.draw(seeds, rng)
        places = np.arange(self.partners_.size).reshape(self.partners_.shape)
        pair = two_of(places, seeds, rng)
        partners, lags = self.partners_.take(pair), self.lags_.take(pair)
        curves = self.spread * self.size_ * _displacements(len(seeds), self.axis_.shape[1], rng)
        offsets, own = np.rint(curves).astype(np.intp), self.spread * _OWN
        warped = (1 - _PULL) * read_at(self.signals_, seeds, offsets)
        for rows, lag, weight in zip(partners.T, lags.T, (own, -own), strict=True):
            warped += (_PULL / 2 + weight) * read_at(self.signals_, rows, offsets + lag[:, None])
        new = np.empty((len(seeds), self.axis_.size + len(self.beside_)))
        new[:, self.axis_] = warped + self.baseline_
        parents = [seeds, np.where(partners == seeds[:, None], -1, partners)]
        if len(self.beside_):
            new[:, self.beside_], others = self.rest_.draw(seeds, rng)
            parents.append(others[:, 1:])
        return new, np.column_stack(parents)


@dataclass(eq=False, repr=False)
class Auto(Tangent):
    """Lets the sampler choose between `Tangent` and `Warp`. It has the parameters of the first."""

    def chosen(self, warps: bool) -> Manifold:
        tangent = Tangent(**self.get_params())
        return Warp(self.spread, tangent) if warps else tangent
