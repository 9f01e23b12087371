"""The default manifold's settings, which follow the size of the rare class."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from manifill.manifolds._base import ManifoldData

FEW_ROWS = 25
MANY_ROWS = 150


@dataclass(frozen=True)
class Settings:
    """How candidates are mixed and when they are accepted.

    A small class borrows its directions from the background and is drawn together. A large one
    shows its own shape, so it borrows less and varies more among its own rows.

    Attributes
    ----------
    n_rare_neighbors : how many rare rows count as near a seed.
    pull : the share of the way from a seed to the midpoint of two of those.
    rare, borrowed : the sizes of the differences between rare rows and between background rows.
    enough : the score at which the judge accepts a row.
    seeks_border : whether gaps near the other classes are filled first.
    """

    n_rare_neighbors: int
    pull: float
    rare: float
    borrowed: float
    enough: float
    seeks_border: bool

    @classmethod
    def of(cls, data: ManifoldData, spread: float) -> Self:
        n, p = data.rare.shape
        growth = float(np.log(n / FEW_ROWS))
        large = float(np.clip(growth / np.log(MANY_ROWS / FEW_ROWS), 0, 1))
        spread *= min(FEW_ROWS / n, 1) ** 0.1
        # Rows near the border help a small class. They hurt a large one, and a table whose
        # categories outnumber its numbers.
        caution = 0.4 if data.context is not None and data.context.shape[1] > p else 0
        # Other rare classes are spreading too, so each leaves room for the rest.
        alone = data.n_classes == 2
        return cls(
            n_rare_neighbors=int(18 * (1 + large)),
            pull=0.15 * (1 - large),
            rare=0.55 * spread * (1 + 0.7 * large) * (1 if alone else 0.7),
            borrowed=0.6 * spread * (1 - 0.4 * large),
            enough=min(0.1 + 0.2 * growth, 0.55) + 0.25 * large + caution,
            seeks_border=alone,
        )
