"""The rows that each class's manifold is fitted on."""

import numpy as np

from manifill._frames import Target
from manifill._utils.randomness import at_most
from manifill._utils.types import Indices


def default_background(n_columns: int) -> int:
    """How many rows of the other classes a fit reads."""
    return int(np.clip(2**16 // max(n_columns, 1), 256, 1024))


def sample_of_classes(target: Target, size: int, rng: np.random.Generator) -> list[Indices]:
    """Sample every class, so that the other classes of any one have about ``size`` rows."""
    counts = np.array([len(rows) for rows in target.rows])
    others = counts.sum() - counts
    # A class is background to the rest; the largest of those has the fewest others.
    largest = counts.argmax()
    fewest = np.full(len(counts), others[largest])
    fewest[largest] = np.delete(others, largest).min()
    quotas = np.ceil(size * counts / fewest).astype(int)
    return [
        rows[at_most(len(rows), quota, rng)]
        for rows, quota in zip(target.rows, quotas, strict=True)
    ]


class TrainingRows:
    """All that a fit reads: every row of the classes in ``codes``, and a sample of the rest."""

    def __init__(
        self, target: Target, codes: list[int], background_size: int, rng: np.random.Generator
    ) -> None:
        self._target, self._size, self._rng = target, background_size, rng
        sampled = sample_of_classes(target, background_size, rng)
        self.rare = np.sort(np.concatenate([sampled[0][:0], *(target.rows[c] for c in codes)]))
        others = [rows for code, rows in enumerate(sampled) if code not in codes]
        self.rows = np.sort(np.concatenate([self.rare, *others]))
        self._sampled = np.searchsorted(self.rows, np.sort(np.concatenate(sampled)))

    def of_class(self, code: int) -> tuple[Indices, Indices]:
        """A class and its background, as positions in ``rows``."""
        others = self._sampled[self._target.codes[self.rows[self._sampled]] != code]
        background = others[at_most(len(others), self._size, self._rng)]
        return np.searchsorted(self.rows, self._target.rows[code]), background
