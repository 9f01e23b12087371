"""The space in which distances are measured: numbers, and categories as coordinates."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from manifill._frames import Table
from manifill._rules import Bounds
from manifill._schema import Categories, Overrides, infer_schema
from manifill._schema.categories import sets_a_number
from manifill._utils.limits import check_memory
from manifill._utils.types import Floats, Indices
from manifill.samplers._codec import Codec
from manifill.samplers._crossover import Crossover
from manifill.samplers._crossover.plan import has_room_for_new


@dataclass(frozen=True)
class Treatment:
    """The settings that say how a table's columns are handled; see `Oversampler`."""

    columns: Overrides = None
    bounds: Bounds = "observed"
    scale: bool = True
    snap: bool = True
    n_jobs: int | None = 1


class Space:
    """Some ``rows`` of a table, with the ``survey`` and the ``codec`` that they give.

    ``numbers`` holds their numeric columns. Those that are zero in all of a sparse table's
    ``rare`` rows are left out, since new rows keep them at zero. The methods count within ``rows``.
    """

    def __init__(
        self,
        table: Table,
        rows: Indices,
        rare: Indices,
        treatment: Treatment,
        groups: pa.Array | None = None,
    ) -> None:
        wanted = table.occupied(rare)
        check_memory(24 * len(rows) * int(wanted.sum()), f"Fitting on {len(rows):,} rows")
        self.survey = found = infer_schema(
            table,
            rows,
            treatment.columns,
            groups=groups,
            wanted=wanted,
            flags_are_categories=treatment.snap,
            n_jobs=treatment.n_jobs,
        )
        self.codec = Codec(
            table,
            found,
            treatment.bounds,
            scale=treatment.scale,
            snap=treatment.snap,
            n_rare=len(rare),
        )
        self.numbers = found.sample[:, self.codec.places]
        self._sentinels = self.codec.at_sentinel(self.numbers)
        self._categories, self._snap = Categories(table, rows, found), treatment.snap

    def marks(self, rare: Indices, rows: Indices) -> Floats:
        """The coordinates of ``rows`` beyond their numbers: categories, and sentinels."""
        return np.hstack([self._categories.marks(rare, rows), self._sentinels[rows]])

    def crossover(
        self, rare: Indices, rows: Indices, groups: Indices | None, n_wanted: int, seed: int
    ) -> Crossover | None:
        """Plan how the ``rare`` rows, which begin ``rows``, trade categories, if they should."""
        categories, n = self._categories, len(rare)
        if not self._snap or not len(categories.positions):
            return None
        codes, numbers = categories.codes(rows), self.numbers[rows]
        pins = self.codec.pins(numbers)
        varies, pin_varies = ((cells[:n] != cells[0]).any(axis=0) for cells in (codes, pins))
        codes, pins = codes[:, varies], pins[:, pin_varies]
        if not has_room_for_new(codes, pins.shape[1]):
            return None
        stays = categories.like_labels[varies] | sets_a_number(codes, self.codec.encode(numbers))
        codes = np.hstack([codes[:, ~stays], codes[:, stays], pins])
        traded = categories.positions[varies][~stays]
        return Crossover.of(traded, codes, n, groups, n_wanted, seed) if len(traded) else None
