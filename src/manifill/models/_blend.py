"""The default classifier: several kinds of model, weighted by how they do on held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import log_expit
from sklearn import config_context
from sklearn.feature_selection import chi2

from manifill._frames import Table
from manifill._guide.features import SoftClip
from manifill._guide.stack import stacking_weights
from manifill._utils.parallel import blocks, threads_worth
from manifill._utils.randomness import stream
from manifill._utils.types import Floats, Indices
from manifill.models._encoder import TableEncoder
from manifill.models._members import ON_A_DRAW, ON_REAL_ROWS, Rows
from manifill.models._steps import Step, apply
from manifill.models._training_data import TrainingData

_MOST_CELLS, _FEWEST_COLUMNS = 2**24, 128
_LEAST_SPREAD = 0.01


@dataclass
class Blend:
    """Models of each of the classes ``targets`` against the rest. Of two, only the rarer has any.

    ``members`` and ``weights`` have a row for each target. A row's last weight is its offset.
    """

    encoder: TableEncoder
    columns: Indices
    clip: SoftClip
    targets: list[int]
    members: list[list[list[Step]]]
    weights: Floats

    @classmethod
    def fit(
        cls, real: TrainingData, encoder: TableEncoder, sampler: Any, largest: int, seed: int
    ) -> Self:
        rng = stream(seed)
        encoder.fit_real(real.table.given, real.codes, real.groups)
        X = encoder.transform(real.table.given, sources=slice(None))
        drawn, labels, sources, drawn_weights = real.draw(sampler, seed)
        drawn = encoder.transform(drawn, sources=sources)
        encoder.forget_rows()
        columns = _affordable_columns(X, real.codes)
        X, drawn = _dense(X, columns), _dense(drawn, columns)
        clip = SoftClip.fit(X)
        X, drawn = clip(X), clip(drawn)

        targets = [1 - largest] if len(real.classes) == 2 else list(range(len(real.classes)))
        members = []
        for code in targets:
            n_rare = int((real.codes == code).sum())
            own = Rows(X, real.codes == code, real.weights, n_rare)
            draw = Rows(drawn, np.asarray(labels) == real.classes[code], drawn_weights, n_rare)
            jobs = [*product(ON_REAL_ROWS, [own]), *product(ON_A_DRAW, [draw])]
            with threads_worth(X.size), config_context(skip_parameter_validation=True):
                members.append([member(rows, rng) for member, rows in jobs])
        n = len(members[0])
        equal = np.tile(np.append(np.full(n, 1 / n), 0), (len(targets), 1))
        return cls(encoder, columns, clip, targets, members, equal)

    def member_scores(self, table: Table) -> Floats:
        """Score by target, row and member. A member without weight is skipped."""
        encoded = self.encoder.transform(table.given)
        scores = np.zeros((len(self.targets), table.n_rows, self.weights.shape[1] - 1))
        for rows in blocks(table.n_rows, max(len(self.columns), 1024), 2**23):
            X = self.clip(_dense(encoded[rows], self.columns))
            for target, member in np.argwhere(self.weights[:, :-1]):
                scores[target, rows, member] = apply(self.members[target][member], X)
        return scores

    def logits(self, table: Table) -> Floats:
        """A column for each class."""
        weights, offsets = self.weights[:, :-1], self.weights[:, -1]
        log_odds = np.einsum("trm,tm->rt", self.member_scores(table), weights) + offsets
        if len(self.targets) == 1:
            log_odds = log_odds * np.where(np.arange(2) == self.targets[0], 1, -1)
        return log_expit(log_odds)

    def weigh(self, scores: Floats, codes: Indices) -> None:
        """Stack the members on held-out scores, and drop those that get no weight."""
        for target, code in enumerate(self.targets):
            is_rare, varies = codes == code, scores[target].std(axis=0) > _LEAST_SPREAD
            if 0 < is_rare.mean() < 1 and varies.any():
                weights, offset = stacking_weights(scores[target][:, varies], is_rare)
                self.weights[target] = 0
                self.weights[target, np.append(varies, True)] = [*weights, offset]
        for target, member in np.argwhere(self.weights[:, :-1] == 0):
            self.members[target][member] = []


def weigh_blends(blends: Sequence[Blend], real: TrainingData, tests: Sequence[Indices]) -> None:
    """The last blends never saw ``tests``. Nor do their weights, so that their scores stay fair."""
    checked = zip(blends[-len(tests) :], tests, strict=True)
    scores = np.hstack([blend.member_scores(real.table.take(test)) for blend, test in checked])
    rows = np.hstack(tests)
    for blend, test in zip(blends, [*[rows[:0]] * (len(blends) - len(tests)), *tests], strict=True):
        if (others := ~np.isin(rows, test)).any():
            blend.weigh(scores[:, others], real.codes[rows[others]])


def _dense(matrix: Any, columns: Indices) -> Floats:
    return matrix[:, columns].toarray() if sparse.issparse(matrix) else matrix[:, columns]


def _affordable_columns(X: Any, codes: Indices) -> Indices:
    """Of a sparse table too wide to be made dense, keep where the classes' means differ most."""
    most = max(_MOST_CELLS // X.shape[0], _FEWEST_COLUMNS)
    if not sparse.issparse(X) or X.shape[1] <= most:
        return np.arange(X.shape[1])
    return np.sort(np.argsort(-np.nan_to_num(chi2(abs(X), codes)[0]), kind="stable")[:most])
