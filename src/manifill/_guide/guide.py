"""Each row's chance of being rare, from models that are checked on held-out rows."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.special import expit, logit

from manifill._frames import Table, position_of
from manifill._guide.features import Features
from manifill._guide.members import MEMBERS, SLOW_TO_SCORE, any_classifier, most_relevant
from manifill._guide.stack import Stack, skill
from manifill._schema import Role, infer_schema
from manifill._splits import find_splitter
from manifill._utils.parallel import (
    blocks,
    single_threaded_blas,
    thread_map,
    warning_filters_restored,
)
from manifill._utils.randomness import as_seed, at_most
from manifill._utils.types import Floats, Indices, Mask

FEWEST_RARE = 5
_N_FOLDS = 3
_MOST_RARE, _MOST_OTHERS, _MOST_CELLS, _MOST_SPARSE_COLUMNS = 2000, 10_000, 2**20, 1024
_LEAST_SKILL = 2.33  # which chance reaches once in a hundred
_SHARPENING_ROWS = 12
_MOST_LOOKALIKES = 0.85
_MOST_LOSS, _SURE = 0.02, 2


@dataclass(frozen=True)
class Guide:
    """A model of one class against the rest, fitted on some ``rows`` of a table.

    Attributes
    ----------
    folds, fitted : the fold and the chance of each of those rows.
    share : how many of the class's new rows should be look-alikes.
    groups : the columns that were found to hold groups.
    relevant : the features in which the class differs most from the rest.
    """

    features: Features
    stack: Stack
    offset: float
    rows: Indices
    folds: Indices
    fitted: Floats
    share: float
    groups: list[int]
    relevant: Indices

    @classmethod
    def fit(
        cls,
        table: Table,
        is_rare: Mask,
        roles: Indices,
        groups: Indices | None,
        classifier: Any,
        rng: np.random.Generator,
        n_jobs: int | None,
    ) -> Self | None:
        """Give None if the class is too small for folds, or the models show no skill."""
        sides = np.flatnonzero(~is_rare), np.flatnonzero(is_rare)
        if min(map(len, sides)) < FEWEST_RARE:
            return None
        room = _MOST_CELLS // np.clip((roles != Role.carry).sum(), 1, _MOST_SPARSE_COLUMNS)
        limits = min(_MOST_OTHERS, room), min(_MOST_RARE, room)
        sampled = [s[at_most(len(s), most, rng)] for s, most in zip(sides, limits, strict=True)]
        rows = np.sort(np.concatenate(sampled))
        sample, is_rare, every = table.take(rows), is_rare[rows], np.arange(len(rows))
        copied = np.flatnonzero(roles != Role.numeric).tolist()
        known = {table.names[j]: Role(roles[j]).name for j in copied}
        wanted = sample.occupied(every, _MOST_SPARSE_COLUMNS)
        schema = infer_schema(sample, every, known, wanted=wanted)
        sizes = np.array([len(side) for side in sides])
        splitter = find_splitter(
            sample,
            is_rare * 1,
            schema,
            groups=None if groups is None else groups[rows],
            counts=sizes,
        )
        found = [position_of(sample, name) for name in splitter.hidden]
        schema.roles[~wanted] = schema.roles[found] = Role.carry
        if (schema.roles == Role.carry).all() or (folds := splitter.folds(_N_FOLDS, rng)) is None:
            return None

        features = Features(sample, schema)
        members = MEMBERS if classifier is None else [partial(any_classifier, classifier)]
        costly = SLOW_TO_SCORE if len(sides[0]) > _MOST_OTHERS else []
        X = features.transform(sample)
        stack = Stack(members, costly, X, is_rare, folds, as_seed(rng), n_jobs)
        if skill(stack.held_out, is_rare, splitter.units) < _LEAST_SKILL:
            return None
        offset = float(np.diff(np.log(sizes / np.bincount(is_rare)))[0])  # undoes the sampling
        # A row's own label is evidence too, so models that saw it count. Their mean knows more
        # than the single models that the weights were fitted to, the more so the fewer the rows.
        prior, sharpness = logit(is_rare.mean()), 1 + min(_SHARPENING_ROWS / is_rare.sum(), 0.6)
        fitted = expit(prior + sharpness * (stack.by_fold.mean(axis=0) - prior) + offset)
        mass = np.bincount(is_rare, fitted) / np.bincount(is_rare) * sizes
        share = min(float(mass[0] / mass.sum()), _MOST_LOOKALIKES)
        return cls(
            features,
            stack,
            offset,
            rows,
            folds,
            fitted,
            share,
            found,
            most_relevant(X, is_rare, 12),
        )

    def chances(self, table: Table, rows: Indices, n_jobs: int | None = 1) -> Floats:
        """Score rows that were not fitted on. The folds' models take turns, to save time."""

        def score(job: tuple[int, slice]) -> Floats:
            X = self.features.transform(table.take(rows[job[1]]))
            return self.stack.log_odds(X, np.full(len(X), job[0] % self.stack.n_folds))

        pieces = list(enumerate(blocks(len(rows), max(len(self.features.positions), 32))))
        with single_threaded_blas(), warning_filters_restored():
            return expit(np.concatenate([[], *thread_map(score, pieces, n_jobs)]) + self.offset)

    def narrow_columns(self, table: Table, seeds: Indices, stepped: Table) -> Indices:
        """Find the columns in which a step clearly leaves the class.

        ``stepped`` holds a trial step from each of ``seeds``. Each column is moved alone, and
        scored by the models that never saw the seed.
        """
        before, after = (self.features.transform(t) for t in (table.take(seeds), stepped))
        tried = self.relevant[self.relevant < len(self.features.positions)]
        moved = np.repeat(before[None], len(tried) + 1, axis=0)
        moved[np.arange(len(tried)), :, tried] = after.T[tried]
        folds = self.folds[np.minimum(self.rows.searchsorted(seeds), len(self.rows) - 1)]
        scores = self.stack.log_odds(np.concatenate(moved), np.tile(folds, len(moved)))
        chances = expit(scores).reshape(len(moved), -1)
        losses = chances[-1] - chances[:-1]
        errors = losses.std(axis=1) / len(np.unique(seeds)) ** 0.5
        is_narrow = losses.mean(axis=1) - _SURE * errors > _MOST_LOSS * chances[-1].mean()
        return self.features.positions[tried[is_narrow]]
