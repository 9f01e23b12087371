"""Undersampling by ant colony optimisation (Yu, Ni and Zhao 2013)."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import Tags

from manifill._frames import Sources, Table, Target
from manifill._schema import Overrides, coordinates
from manifill._utils.neighbors import Distances
from manifill._utils.parallel import single_threaded_blas, thread_map
from manifill._utils.randomness import as_seed, stream
from manifill._utils.types import Floats, Indices, Mask, Seed
from manifill._utils.validation import check_counts
from manifill.baselines._ant_colony import best_subset, fitness
from manifill.samplers._strategy import Strategy, rows_to_keep
from manifill.samplers._table_sampler import BaseUnderSampler, TableSampler

MAX_ROWS = 20_000
_MOST_VALIDATION_ROWS = 500


def check_row_limit(n_rows: int) -> None:
    if n_rows > MAX_ROWS:
        raise ValueError(
            f"ACOSampling's limit is {MAX_ROWS:,} rows, and the table has {n_rows:,}. "
            "Sample the majority first, or choose an oversampler."
        )


@dataclass(eq=False, repr=False)
class ACOSampling(TableSampler, BaseUnderSampler):
    """Keep the majority rows that ant colonies choose most often. Makes no new rows.

    On each random split a colony looks for the subset that gives a classifier the best mean
    of AUC, G-mean and F-measure on the validation rows. The defaults are this project's own.

    Parameters
    ----------
    estimator : classifier, optional
        Fitted once for every ant, which is slow. By default a Parzen window scores all ants
        in one matrix product.
    n_splits, n_ants, n_rounds : int
        The number of colonies, their size, and how long each searches.
    sampling_strategy : str, float, dict or callable, default="auto"
        As for imbalanced-learn's undersamplers.
    columns, random_state, n_jobs
        As for every `Oversampler`.

    Attributes
    ----------
    sample_indices_ : ndarray
        The rows kept, in their order.
    """

    estimator: Any = None
    _: KW_ONLY
    n_splits: int = 10
    n_ants: int = 20
    n_rounds: int = 15
    sampling_strategy: Strategy = "auto"
    columns: Overrides = None
    random_state: Seed = None
    n_jobs: int | None = -1

    @property
    def reads_every_row(self) -> bool:
        return True

    def fit(self, X: Any, y: Any) -> Self:
        """Choose the rows to keep."""
        self._fit(X, y)
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """Return the kept rows, untouched and in order."""
        table, target = self._fit(X, y)
        nothing = Sources(self.sample_indices_[:0])
        return (
            table.take(self.sample_indices_).copy(nothing, after_real=True),
            target.take(self.sample_indices_).copy(nothing.seeds, nothing.seeds, after_real=True),
        )

    def _fit(self, X: Any, y: Any) -> tuple[Table, Target]:
        check_counts(n_splits=self.n_splits, n_ants=self.n_ants, n_rounds=self.n_rounds)
        table, target = self._read(X, y)
        check_row_limit(table.n_rows)
        self.sampling_strategy_ = rows_to_keep(self.sampling_strategy, target.counts, y)
        seed, rare = as_seed(self.random_state), min(target.rows, key=len)
        kept = list(target.rows)
        with single_threaded_blas():
            points = coordinates(table, rare, self.columns)
            for label, n_kept in self.sampling_strategy_.items():
                code = target.code_of(label)
                if n_kept < len(rows := target.rows[code]):
                    votes = self._votes(points[rows], points[rare], seed, code)
                    kept[code] = rows[np.argsort(-votes)[:n_kept]]
        self.sample_indices_ = np.sort(np.concatenate(kept))
        return table, target

    def _votes(self, majority: Floats, rare: Floats, seed: int, code: int) -> Floats:
        """How often each majority row is chosen when it is on offer; chance breaks ties."""

        def search(split: int) -> Floats:
            rng = stream(seed, code, split)
            (offered, checked), (taught, asked) = _split(majority, rng), _split(rare, rng)
            validation = np.vstack([majority[checked], rare[asked]])
            is_rare = np.arange(len(validation)) >= len(checked)
            score = self._scorer(majority[offered], rare[taught], validation)
            share = min(len(taught) / len(offered), 0.5)
            chosen = best_subset(
                lambda paths: fitness(score(paths), is_rare),
                len(offered),
                share,
                self.n_ants,
                self.n_rounds,
                rng,
            )
            tally = np.zeros((2, len(majority)))
            tally[0, offered], tally[1, offered] = chosen, 1
            return tally

        chosen, offered = np.sum(thread_map(search, range(self.n_splits), self.n_jobs), axis=0)
        return chosen / (offered + 1) + 1e-6 * stream(seed, code).random(len(majority))

    def _scorer(
        self, majority: Floats, rare: Floats, validation: Floats
    ) -> Callable[[Mask], Floats]:
        """Make the function that scores the validation rows once for each subset."""
        if self.estimator is not None:

            def fit_and_score(path: Mask) -> Floats:
                labels = np.repeat([0, 1], [path.sum(), len(rare)])
                model = clone(self.estimator).fit(np.vstack([majority[path], rare]), labels)
                if hasattr(model, "decision_function"):
                    return model.decision_function(validation)
                return model.predict_proba(validation)[:, 1] - 0.5

            return lambda paths: np.array([fit_and_score(path) for path in paths])

        squared = Distances(validation).squared(np.vstack([majority, rare]))
        width = np.median(squared[len(majority) :]) / 4 + 1e-12
        kernel = np.exp(np.maximum((squared.min(axis=0) - squared) / width, -60))
        for_rare = kernel[len(majority) :].sum(axis=0)

        def parzen(paths: Mask) -> Floats:
            return np.log(for_rare / (paths.astype(np.float32) @ kernel[: len(majority)]))

        return parzen

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.sampler_tags.sample_indices = True
        return tags


def _split(rows: Floats, rng: np.random.Generator) -> tuple[Indices, Indices]:
    """Two thirds for training and a third for validation; a lone row serves as both."""
    order = rng.permutation(len(rows))
    n_validation = int(np.clip(len(rows) // 3, 1, _MOST_VALIDATION_ROWS))
    return order[min(n_validation, len(rows) - 1) :], order[:n_validation]
