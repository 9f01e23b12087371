"""Any table as the matrix that a classifier needs."""

from collections import Counter
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from manifill._frames import Kind, Table, as_table, cells, check_finite, read_groups, record_columns
from manifill._schema import Encoder, Overrides, infer_schema
from manifill._schema.encoder import MOST_LEVELS
from manifill._utils.randomness import stream
from manifill._utils.types import Indices, Mask
from manifill.models._columns import find_columns
from manifill.models._level_rates import EVERY_FOLD, N_FOLDS, LevelRates, ends_in_new_rows, outcomes

_MOST_CELLS_READ = 2**22
_MOST_UNLABELLED_LEVELS = 1000


class TableEncoder(TransformerMixin, BaseEstimator):
    """Standardise numbers and dates, fill and flag their gaps, and encode categories.

    Carried columns, such as ids and free text, are left out. Columns are matched by name. Sparse
    input stays sparse, and its numbers are only scaled.

    A category's 50 commonest levels are one-hot. If it has more, each class's rate at every level
    is added. As in scikit-learn's ``TargetEncoder``, ``fit_transform`` takes a row's rates from
    other folds, so it differs there from ``fit`` and then ``transform``. Without ``y``, up to 1,000
    levels are one-hot instead. Rows that come from an oversampler get no rates.

    Parameters
    ----------
    columns : dict, optional
        Roles that replace the inferred ones, as for the samplers.

    Attributes
    ----------
    roles_ : dict
        Each column's role.
    """

    __metadata_request__fit = {"groups": True}  # noqa: RUF012

    def __init__(self, columns: Overrides = None) -> None:
        self.columns = columns

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Learn the roles and the encoding. A column that holds the ``groups`` is left out."""
        return self._fit(X, y, groups, y is not None and not ends_in_new_rows(y))

    def fit_real(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit on rows that are known not to be resampled."""
        return self._fit(X, y, groups, True)

    def _fit(self, X: Any, y: Any, groups: Any, with_rates: bool) -> Self:
        table = as_table(X)
        record_columns(self, table)
        self._names = table.names
        group_codes, groups = read_groups(groups, table.n_rows)
        schema = infer_schema(table, spaced_rows(table), self.columns, groups=groups)
        self.roles_ = schema.named(table)
        affordable = np.clip(
            8 * _MOST_CELLS_READ // table.n_rows, MOST_LEVELS, _MOST_UNLABELLED_LEVELS
        )
        self._encoder = encoder = Encoder(table, schema, affordable if y is None else MOST_LEVELS)
        if not len(encoder.numbers) and not encoder.levels:
            raise ValueError("Every column is carried, so a classifier has nothing to learn from.")
        self._rates: dict[int, LevelRates] = {}
        many = [j for j, levels in encoder.levels.items() if len(levels.counts) > encoder.n_hot[j]]
        if many and with_rates:
            folds = (stream(0).permutation(table.n_rows) % N_FOLDS).astype(np.int8)
            self._folds, targets = folds if group_codes is None else folds[group_codes], outcomes(y)
            for position in many:
                levels = encoder.levels[position].codes(table.column(position))
                self._rates[position] = LevelRates(levels, targets, self._folds)
        return self

    def forget_rows(self) -> None:
        """Drop what only the fitted rows need. ``transform`` then takes no ``sources``."""
        self._folds = np.empty(0, np.int8)
        for rates in self._rates.values():
            rates.forget_folds()

    @property
    def carried_(self) -> dict[Any, str]:
        """The carried columns, as a value for ``columns``."""
        return {name: role for name, role in self.roles_.items() if role == "carry"}

    @property
    def is_seen(self) -> Mask:
        """Which columns are encoded."""
        return np.array([role != "carry" for role in self.roles_.values()])

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None) -> Any:
        """Fit, and encode the same rows so that no row's own label gives it away."""
        return self.fit(X, y, groups).transform(X, sources=slice(None))

    def transform(self, X: Any, *, sources: Indices | slice | None = None) -> Any:
        """Encode rows. Their columns may be in any order, and carried ones may be absent.

        For resampled training rows, ``sources`` has the fitted row that each is or was drawn from.
        """
        check_is_fitted(self)
        table, encoder = as_table(X), self._encoder
        places = find_columns(table, self._names, self.is_seen, type(self).__name__)
        _check_numbers(table, places[np.setdiff1d(encoder.numbers, encoder.parsed)])
        parts = [encoder.transform(table, places)]
        for position, rates in self._rates.items():
            levels = encoder.levels[position].codes(table.column(places[position]))
            parts.append(rates(levels, EVERY_FOLD if sources is None else self._folds[sources]))
        if len(parts) == 1:
            return parts[0]
        return sparse.hstack(parts, "csr") if sparse.issparse(parts[0]) else np.hstack(parts)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """Name the encoded columns, as in "age", "age_missing", "town_Leeds" and "zip_rate_0"."""
        check_is_fitted(self)
        known = getattr(self, "feature_names_in_", None)
        given = known if input_features is None else input_features
        columns = [f"x{j}" for j in range(self.n_features_in_)] if given is None else list(given)
        if known is not None and columns != list(known):
            raise ValueError("input_features is not equal to feature_names_in_.")
        if len(columns) != self.n_features_in_:
            raise ValueError(f"input_features should have length equal to {self.n_features_in_}.")
        names = self._encoder.names(columns)
        for position, rates in self._rates.items():
            names += [f"{columns[position]}_rate_{k}" for k in range(rates.width)]
        return np.array(_distinct(names), object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags


def spaced_rows(table: Table) -> Indices:
    """The rows from which a classifier's roles are inferred."""
    every = table.n_rows * table.n_columns // _MOST_CELLS_READ + 1
    return np.arange(0, table.n_rows, min(every, table.n_rows // 256 + 1))


def _check_numbers(table: Table, positions: Indices) -> None:
    for position in positions[table.kinds[positions] == Kind.TEXT]:
        if cells.is_text((column := table.column(position)).type) and column.drop_null():
            raise ValueError(f"Column {table.names[position]!r} held numbers but now has text.")
    floats = np.sort(positions[table.kinds[positions] == Kind.FLOAT])
    check_finite(table, floats[np.isinf(table.extremes(floats)).any(axis=0)])


def _distinct(names: list[str]) -> list[str]:
    """Number the repeats, since a column may itself be called "age_missing"."""
    seen: Counter[str] = Counter()
    for place, name in enumerate(names):
        seen[name] += 1
        names[place] = name if seen[name] == 1 else f"{name}_{seen[name]}"
    return names
