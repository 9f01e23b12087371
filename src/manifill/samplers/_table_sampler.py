"""imbalanced-learn's sampler contract. Its undocumented imports are all here."""

from typing import Any

from imblearn.base import BaseSampler
from imblearn.over_sampling.base import BaseOverSampler
from imblearn.under_sampling.base import BaseUnderSampler
from sklearn.utils import Tags

from manifill._frames import Table, Target, as_table, record_columns

__all__ = ["BaseOverSampler", "BaseUnderSampler", "TableSampler"]


class TableSampler(BaseSampler):
    """A sampler that reads its own input: imbalanced-learn's checks would cast it."""

    @property
    def reads_every_row(self) -> bool:
        """Whether fitting needs more than the rare rows and a sample of the rest."""
        return False

    def _read(self, X: Any, y: Any) -> tuple[Table, Target]:
        table = as_table(X)
        target = Target.read(y, table.n_rows)
        record_columns(self, table)
        return table, target

    def _fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        # Abstract in the base class, whose `fit_resample` every subclass replaces.
        return self.fit_resample(X, y)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
