"""MDOTE (Yang, Guo and Cheng 2019)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import Tags

from manifill._frames import Table, Target
from manifill._schema import coordinates
from manifill._utils.neighbors import border
from manifill._utils.types import Indices
from manifill._utils.validation import check_counts
from manifill.manifolds import Manifold
from manifill.manifolds._embedding import MOST_EMBEDDED
from manifill.manifolds._lle_neighbors import Grid, LLENeighbors
from manifill.samplers._oversampler import Oversampler

DEFAULT_GRID = {"lle_neighbors": (5, 10, 20), "n_components": (2, 5, 10)}


@dataclass(eq=False, repr=False, kw_only=True)
class MDOTE(Oversampler):
    """Interpolate between rare rows that are neighbours in a locally linear embedding.

    The other parameters, and the attributes, are those of every `Oversampler`.

    Parameters
    ----------
    undersample : bool, default=False
        Drop the rows of the largest class whose neighbours are all of that class: the paper's
        first step. It never leaves that class smaller than another, and keeps the nearest of
        the rows that it would drop.
    border_neighbors : int, default=5
        The paper's k1: the neighbours that undersampling looks at.
    lle_neighbors : int, default=10
        The paper's k2: LLE's neighbourhood.
    n_partners : int, default=5
        The paper's k3: the nearest rare rows, in the embedding, that a seed may pair with.
    n_components : int, default=5
        The embedding's dimension.
    grid : bool or dict, default=False
        Cross-validate ``lle_neighbors`` and ``n_components`` inside the training rows. True
        tries 5, 10 and 20 with 2, 5 and 10. The choice is ``manifolds_[label].best_params_``.

    Attributes
    ----------
    sample_indices_ : ndarray
        With ``undersample=True``, the real rows that were kept.
    """

    undersample: bool = False
    border_neighbors: int = 5
    lle_neighbors: int = 10
    n_partners: int = 5
    n_components: int = 5
    grid: Grid | bool = False

    @property
    def reads_every_row(self) -> bool:
        return self.undersample

    def _manifold(self) -> Manifold:
        grid: Any = DEFAULT_GRID if self.grid is True else self.grid or None
        return LLENeighbors(self.lle_neighbors, self.n_components, self.n_partners, grid)

    def _background_size(self, table: Table) -> int:
        return MOST_EMBEDDED

    def _real_rows(self, table: Table, target: Target) -> Indices | None:
        self.__dict__.pop("sample_indices_", None)
        if not self.undersample:
            return None
        check_counts(border_neighbors=self.border_neighbors)
        sizes = np.array([len(rows) for rows in target.rows])
        majority = target.rows[sizes.argmax()]
        others = np.flatnonzero(target.codes != sizes.argmax())
        points = coordinates(table, others, self.columns, scale=self.scale, snap=self.snap)
        stays, reach = border(points[majority], points[others], self.border_neighbors, self.n_jobs)
        n_kept = max(stays.sum(), np.sort(sizes)[-2])
        kept = majority[np.lexsort((reach, ~stays))[:n_kept]]
        self.sample_indices_ = np.sort(np.concatenate([kept, others]))
        return self.sample_indices_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.sampler_tags.sample_indices = self.undersample
        return tags
