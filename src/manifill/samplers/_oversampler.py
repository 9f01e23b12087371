"""The base class of every oversampler."""

import sys
from abc import abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from manifill._frames import Sources, Table, Target, read_groups
from manifill._rules import Bounds, Rules, RuleSet
from manifill._schema import Overrides, Sample, Signal
from manifill._utils.estimators import NO_WEIGHTS_PAST_A_SAMPLER
from manifill._utils.limits import check_memory, pool_size
from manifill._utils.messages import listed
from manifill._utils.parallel import single_threaded_blas
from manifill._utils.randomness import as_seed, stream
from manifill._utils.types import Indices, Seed
from manifill.manifolds import Auto, Manifold, Tangent
from manifill.samplers._choice import choose_axis
from manifill.samplers._fitting import ClassFitter
from manifill.samplers._generator import Block, RowGenerator
from manifill.samplers._strategy import Strategy, rows_to_add
from manifill.samplers._table_sampler import BaseOverSampler, TableSampler
from manifill.samplers._training_rows import TrainingRows, default_background

_GUIDE = 5


@dataclass(eq=False, repr=False, kw_only=True)
class Oversampler(TableSampler, BaseOverSampler):
    """Tables, counts, seeds and provenance. A subclass supplies the manifold.

    Parameters
    ----------
    sampling_strategy : str, float, dict or callable, default="auto"
        As in imbalanced-learn. "auto" raises every class to the largest; a ratio raises
        every class to that share of the largest; a dict gives each class's final count.
    columns : dict, optional
        Roles that replace the inferred ones: column to "numeric", "category" or "carry".
    bounds : "observed", None or dict, default="observed"
        The range of new values: that seen in any class, none, or ``(low, high)`` for the
        columns named. Either end may be None.
    guide : "auto", True, None or classifier, default="auto"
        Models that are checked on held-out rows choose look-alikes, which are rows of other
        classes repeated under the rare label, and shorten steps that would leave the class.
        "auto" guides tangent steps alone, unless the columns are a signal. A classifier replaces
        the models, and gets a matrix of scaled numbers and one-hot categories. With None, every
        new row comes from a rare seed.
    scale : bool, default=True
        Standardise the columns for the manifold.
    snap : bool, default=True
        Keep each column's habits: its step, its repeated value, or its two values. False also
        keeps every category with its seed, and learns no rules.
    rules : "auto", None or list of functions, default="auto"
        Learn the totals, orders and holes of the real rows, and keep them in new rows whose seeds
        do. None learns none. Functions, from a table to one bool a row, are kept as well.
    random_state : int, RandomState, Generator or None
        One seed fixes the result, whatever ``n_jobs`` is.
    n_jobs : int or None, default=-1
        Threads; -1 is every core.
    verbose : bool, default=False
        Report each class on standard error.

    Attributes
    ----------
    parents_ : ndarray of shape (n_new, width)
        After ``fit_resample``, the rows of X behind each new row: seed first, padded with -1.
    lookalikes_ : ndarray of shape (n_new,)
        After ``fit_resample``, which new rows are look-alikes. Their seed is the row repeated.
    roles_ : dict
        Each column's role.
    rules_ : list of str
        The rules that new rows keep, such as "net = gross - refund".
    sampling_strategy_ : dict
        The number of new rows of each class.
    manifolds_ : dict
        Each class's fitted manifold.
    choice_ : str or None
        With "auto" or "warp", whether the rows are tangent steps or warps, and why.
    """

    __metadata_request__fit = {"groups": True}  # noqa: RUF012
    __metadata_request__fit_resample = {"groups": True, "sample_weight": True}  # noqa: RUF012

    sampling_strategy: Strategy = "auto"
    columns: Overrides = None
    bounds: Bounds = "observed"
    guide: Any = "auto"
    scale: bool = True
    snap: bool = True
    rules: Rules = "auto"
    random_state: Seed = None
    n_jobs: int | None = -1
    verbose: bool = False

    @abstractmethod
    def _manifold(self) -> Manifold:
        """Return a new, unfitted manifold."""

    def _background_size(self, table: Table) -> int:
        return default_background(table.n_columns)

    def _real_rows(self, table: Table, target: Target) -> Indices | None:
        """Choose the real rows to keep; None keeps them all."""
        return None

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn each rare class. With ``groups``, a seed's partners come from other groups."""
        self._fit(X, y, groups)
        return self

    def fit_resample(
        self, X: Any, y: Any, groups: Any = None, sample_weight: None = None
    ) -> tuple[Any, Any]:
        """Return the real rows, untouched and in order, and then the new ones.

        Both come back in the containers, columns and dtypes that they were given in.
        ``sample_weight`` is taken only to say what to use instead.
        """
        if sample_weight is not None:
            raise ValueError(NO_WEIGHTS_PAST_A_SAMPLER)
        table, target, generator = self._fit(X, y, groups)
        n_rows = table.n_rows + sum(self._counts.values())
        check_memory(n_rows * table.row_bytes, f"A result of {n_rows:,} rows")
        blocks = self.blocks()
        output, parents = generator.make(blocks, self._seed, table, True, self.n_jobs)
        self.parents_ = self._in_given_rows(parents)
        self.lookalikes_ = np.array([b.lookalikes for b in blocks], bool).repeat(
            [b.size for b in blocks]
        )
        labels = target.copy(output.sources.seeds, generator.label_rows(blocks), after_real=True)
        return output.finish(), labels

    def sample(
        self, n_rows: int, *, label: Hashable = None, random_state: Seed = None
    ) -> tuple[Any, Any]:
        """Return ``n_rows`` new rows and their labels, leaving the sampler as it is.

        Without ``label`` the rows are shared among the classes as ``fit_resample`` would
        share them. Without ``random_state`` the sampler's own is used.
        """
        check_is_fitted(self)
        if not isinstance(n_rows, int | np.integer) or n_rows < 0:
            raise ValueError(f"n_rows must be a whole number from 0; got {n_rows!r}.")
        check_memory(n_rows * self._seed_table.row_bytes, f"A sample of {n_rows:,} rows")
        seed = as_seed(self.random_state if random_state is None else random_state)
        return self.draw(self._generator.blocks(self._shares(int(n_rows), label)), seed)[:2]

    def blocks(self) -> list[Block]:
        """List the planned new rows as blocks, for ``draw``."""
        return self._generator.blocks(self._counts)

    def draw(self, blocks: Sequence[Block], seed: int | None = None) -> tuple[Any, Any, Sources]:
        """Make some blocks of new rows, their labels, and the fitted rows that they copy.

        Drawn in pieces, on any machines, they equal the new rows of ``fit_resample``. Past 50,000
        rows or two million cells, look-alikes differ: they come from a pool of that size.
        """
        seed, table = self._seed if seed is None else seed, self._seed_table
        output, _ = self._generator.make(blocks, seed, table, False, self.n_jobs)
        labels = self._seed_target.copy(output.sources.seeds, self._generator.label_rows(blocks))
        return output.finish(), labels, output.sources.renumbered(self._seed_rows.take)

    def _in_given_rows(self, rows: Indices) -> Indices:
        return rows if self._kept is None else np.append(self._kept, -1)[rows]

    def _shares(self, n_rows: int, label: Hashable) -> dict[int, int]:
        if label is not None:
            if (code := self._seed_target.code_of(label)) not in self._counts:
                raise ValueError(
                    f"Class {label!r} was not fitted; only {listed(self.sampling_strategy_)} "
                    "were. Fit with sampling_strategy='all'."
                )
            return {code: n_rows}
        planned = np.array(list(self._counts.values()), float)
        if not len(planned):
            raise ValueError("sampling_strategy names no class to sample.")
        weights = planned.cumsum() if planned.any() else np.arange(1, len(planned) + 1)
        edges = np.rint(weights / weights[-1] * n_rows).astype(int)
        return dict(zip(self._counts, np.diff(edges, prepend=0).tolist(), strict=True))

    def _fit(self, X: Any, y: Any, groups: Any) -> tuple[Table, Target, RowGenerator]:
        for name in ("parents_", "lookalikes_"):
            self.__dict__.pop(name, None)
        self._is_guided(self._manifold())  # a bad setting should fail before any work
        table, target = self._read(X, y)
        groups = read_groups(groups, table.n_rows)[1]
        self._seed = as_seed(self.random_state)
        with single_threaded_blas():
            self._kept = kept = self._real_rows(table, target)
            if kept is not None:
                table, target = table.take(kept), target.take(kept)
                groups = None if groups is None else groups.take(kept)
            self.sampling_strategy_ = rows_to_add(self.sampling_strategy, target.counts, y)
            self._counts = {target.code_of(c): n for c, n in self.sampling_strategy_.items()}
            generator = self._fit_classes(table, target, groups)
        self._generator, self._seed_table, self._seed_target = generator, table, target
        self._seed_rows = np.arange(table.n_rows) if kept is None else kept
        self._keep_pool(pool_size(table.n_columns))
        return table, target, generator

    def _fit_classes(self, table: Table, target: Target, groups: Any) -> RowGenerator:
        rng = stream(self._seed, 0)
        read = TrainingRows(target, list(self._counts), self._background_size(table), rng)
        codes = read_groups(groups, table.n_rows)[0]
        signal = Signal.find(table, [target.rows[c] for c in self._counts], self.columns, codes)
        axis, self.choice_ = choose_axis(self._manifold(), signal)
        settings: Any = {
            "axis": axis,
            "scale": self.scale,
            "snap": self.snap,
            "n_jobs": self.n_jobs,
        }
        sample = Sample(table, read.rows, read.rare, self.columns, groups=groups, **settings)
        rules = RuleSet(sample, target.codes, self.bounds, self.rules, self._seed)
        fitter = ClassFitter(sample, rules, target, codes, self.n_jobs)
        own_guide, classes = self.guide if hasattr(self.guide, "fit") else None, {}
        for code, count in self._counts.items():
            if self.verbose:
                sizes = f"{len(target.rows[code]):,} real rows, {count:,} to make"
                print(f"Class {target.classes[code]!r}: {sizes}.", file=sys.stderr)
            if isinstance(manifold := self._manifold(), Auto):
                manifold = manifold.chosen(axis is not None)
            rare = fitter.fit(code, *read.of_class(code), manifold, count, rng)
            if count and self._is_guided(manifold, signal):
                guiding = stream(self._seed, _GUIDE, code)
                rare = fitter.guided(code, rare, own_guide, self.bounds, count, guiding)
            classes[code] = rare
        self.roles_, self.rules_ = sample.schema.named(table), rules.lines
        self.manifolds_ = {target.classes[code]: rare.manifold for code, rare in classes.items()}
        return fitter.generator(classes)

    def _keep_pool(self, n_rows: int) -> None:
        """Forget all but the rare rows, and at most ``n_rows`` look-alikes of each class."""
        self._generator, rows = self._generator.pooled(n_rows)
        self._seed_table = self._seed_table.take(rows)
        self._seed_target = self._seed_target.take(rows)
        self._seed_rows = self._seed_rows[rows]

    def _is_guided(self, manifold: Manifold, signal: Signal | None = None) -> bool:
        if isinstance(self.guide, str) and self.guide == "auto":
            return isinstance(manifold, Tangent) and not (signal and signal.is_clear)
        if not (self.guide is None or isinstance(self.guide, bool) or hasattr(self.guide, "fit")):
            raise ValueError(
                f"guide must be 'auto', True, None or a classifier; got {self.guide!r}."
            )
        return self.guide is not None and self.guide is not False
