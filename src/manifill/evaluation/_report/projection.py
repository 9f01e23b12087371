"""Real and new rows of the rarest class, as plain data to plot."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse

from manifill._frames import Target, as_table
from manifill._schema import Overrides, Signal
from manifill._utils.estimators import seeded
from manifill._utils.linalg import principal_axes
from manifill._utils.randomness import at_most
from manifill._utils.types import Floats
from manifill.models import TableEncoder

_MOST_POINTS = 400
_MOST_CURVES = 12


def dense(features: Any) -> Floats:
    return features.toarray() if sparse.issparse(features) else features


def draw_rarest(
    X: Any, y: Any, sampler: Any, columns: Overrides, groups: Any, n_rows: int
) -> tuple[Any, Any]:
    """Fit a copy of ``sampler`` to the rarest class. Returns its label, and rows from its seeds."""
    counts = Target.read(y, as_table(X).n_rows).counts
    label = min(counts, key=counts.__getitem__)
    sampler = seeded(sampler, 0).set_params(
        sampling_strategy={label: counts[label] + n_rows}, columns=sampler.columns or columns
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        blocks = sampler.fit(X, y, groups).blocks()
    return label, sampler.draw([block for block in blocks if not block.lookalikes])[0]


def project(X: Any, y: Any, sampler: Any, columns: Overrides, groups: Any) -> dict[str, Any]:
    """Give ``others``, ``real`` and ``new`` rows as curves, or on two principal components."""
    table, rng = as_table(X), np.random.default_rng(0)
    target = Target.read(y, table.n_rows)
    label, new = draw_rarest(X, y, sampler, columns, groups, _MOST_POINTS // 2)
    is_rare = target.codes == target.code_of(label)
    others, real = (np.flatnonzero(side) for side in (~is_rare, is_rare))
    parts = {
        "others": table.take(others[at_most(len(others), _MOST_POINTS, rng)]),
        "real": table.take(real[at_most(len(real), _MOST_POINTS // 2, rng)]),
        "new": as_table(new),
    }
    if (signal := Signal.find(table, [real], columns)) is not None and signal.is_clear:
        curves = {name: signal.read(part)[:_MOST_CURVES] for name, part in parts.items()}
        return {"kind": "curves", "label": str(label), **curves}
    encoder = TableEncoder(columns).fit(table.native, groups=groups)
    encoded = {name: dense(encoder.transform(part.native)) for name, part in parts.items()}
    _, axes = principal_axes(np.vstack([encoded["others"], encoded["real"]]), 2)
    axes = np.pad(axes, ((0, 2 - len(axes)), (0, 0)))
    return {"kind": "points", "label": str(label), **{k: v @ axes.T for k, v in encoded.items()}}
