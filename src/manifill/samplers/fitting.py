"""From a table to what each class's manifold is fitted on."""

import warnings
from collections.abc import Hashable

import numpy as np

from manifill._typing import Floats, Indices
from manifill.limits import check_memory
from manifill.manifolds.base import at_most
from manifill.tables import Codec, Overrides, Table, Target, survey
from manifill.tables.context import Context


def default_background(n_columns: int) -> int:
    """How many rows of the other classes a fit reads."""
    return int(np.clip(2**16 // max(n_columns, 1), 256, 2048))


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


def coordinates(
    table: Table, rare: Indices, columns: Overrides, *, scale: bool, snap: bool = True
) -> Floats:
    """Place every row in the space where distances are measured, for undersamplers."""
    wanted = table.occupied(rare)
    check_memory(24 * table.n_rows * int(wanted.sum()), "Undersampling, which reads every row,")
    rows = np.arange(table.n_rows)
    found = survey(table, rows, columns, wanted=wanted, flags_are_categories=snap)
    codec = Codec(table, found, scale=scale, snap=snap)
    numbers = found.sample[:, codec.places]
    context = Context(table, found, rows, codec.at_sentinel(numbers))
    return np.hstack([codec.encode(numbers), context.marks(rare, rows)])


def warn_if_tiny(label: Hashable, rows: Floats) -> None:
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
