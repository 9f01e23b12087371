"""Fit each rare class: its manifold, its categories and its guide."""

import warnings
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from manifill._frames import Target, as_table
from manifill._guide import Candidates, Guide
from manifill._rules import Bounds, RuleSet
from manifill._schema import Sample
from manifill._utils.randomness import as_seed
from manifill._utils.types import Floats, Indices
from manifill.manifolds import Manifold, ManifoldData
from manifill.samplers._crossover import plan_crossover
from manifill.samplers._generator import Block, RowGenerator
from manifill.samplers._rare_class import RareClass

_TRIAL_STEPS = 256
_ENOUGH_RARE_ROWS, _MANY_A_SEED = 50, 100
_LEAST_REACH, _NARROW_REACH = 0.2, 0.02


def _warn_if_tiny(label: Hashable, rows: Floats) -> None:
    """Warn when a class has fewer than three distinct rows."""
    distinct = set()
    for row in rows:
        distinct.add(row.tobytes())
        if len(distinct) >= 3:
            return
    warnings.warn(
        f"Class {label!r} has only {len(distinct)} distinct row(s), so its new rows can show "
        "little of how it varies. Collect more if you can.",
        UserWarning,
        stacklevel=6,
    )


@dataclass(frozen=True)
class ClassFitter:
    """What the classes of one table share while they are fitted."""

    sample: Sample
    rules: RuleSet
    target: Target
    groups: Indices | None
    n_jobs: int | None

    def generator(self, classes: dict[int, RareClass]) -> RowGenerator:
        return RowGenerator(self.sample.numbers.positions, self.sample.scaler, self.rules, classes)

    def fit(
        self,
        code: int,
        rare: Indices,
        background: Indices,
        manifold: Manifold,
        n_wanted: int,
        rng: np.random.Generator,
    ) -> RareClass:
        """``rare`` and ``background`` are positions in the sample."""
        sample, rows, both = self.sample, self.target.rows[code], np.append(rare, background)
        indicators = sample.indicators(rare, both)
        data = ManifoldData(
            rare=sample.matrix(rare),
            background=sample.matrix(background),
            context=indicators if indicators.size else None,
            groups=None if self.groups is None else self.groups[rows],
            n_wanted=n_wanted,
            seed=as_seed(rng),
            n_classes=len(self.target.classes),
            n_jobs=self.n_jobs,
            axis=sample.axis,
        )
        if n_wanted and (data.rare.size or len(rare) < 3):
            _warn_if_tiny(self.target.classes[code], data.with_context(data.rare, slice(len(rare))))
        if data.rare.size:
            manifold.fit(data)
        crossover = plan_crossover(sample, both, data, self.rules.copied) if sample.snap else None
        order = rng.permutation(len(rare))
        return RareClass(rows, rare, order, manifold if data.rare.size else None, crossover)

    def guided(
        self,
        code: int,
        rare: RareClass,
        classifier: Any,
        bounds: Bounds,
        n_wanted: int,
        rng: np.random.Generator,
    ) -> RareClass:
        """Add look-alikes and short steps to a fitted class, if a guide shows skill on it."""
        sample, is_rare = self.sample, self.target.codes == code
        roles = sample.schema.roles
        guide = Guide.fit(sample.table, is_rare, roles, self.groups, classifier, rng, self.n_jobs)
        if guide is None:
            return rare
        candidates = Candidates.of(guide, sample, bounds)
        reach = self._reach(rare, guide, n_wanted, rng)
        return replace(
            rare,
            reach=reach,
            starts=sample.matrix(rare.in_sample) if (reach < 1).any() else None,
            candidates=candidates,
            lookalikes=candidates.lookalikes(sample, is_rare, n_wanted, rng, self.n_jobs),
        )

    def _reach(
        self, rare: RareClass, guide: Guide, n_wanted: int, rng: np.random.Generator
    ) -> Floats:
        """Cut steps in the columns where trial steps leave the class.

        Many rare rows outline their class themselves, so that a long step in any column blurs it,
        unless each must give so many new rows that short steps would make mere copies.
        """
        generator, rows = self.generator({0: rare}).pooled(0)
        seeds = as_table(self.sample.table.take(rows).native)
        trial, _ = generator.make([Block(0, 0, _TRIAL_STEPS)], as_seed(rng), seeds, False, 1)
        stepped = as_table(trial.finish())
        found = guide.narrow_columns(self.sample.table, rows[trial.sources.seeds], stepped)
        rises = np.diff(np.sort(self.sample.matrix(rare.in_sample[:_TRIAL_STEPS]), axis=0), axis=0)
        # In a column of few values, rounding would undo a short step.
        least, n = 3 * rises.min(axis=0, where=rises > 0, initial=1), len(rare.rows)
        usual = max((_ENOUGH_RARE_ROWS / n) ** 2, n_wanted / n / _MANY_A_SEED, _LEAST_REACH)
        usual = np.maximum(usual, least).clip(max=1)
        return np.where(np.isin(generator.columns, found), _NARROW_REACH, usual)
