"""The new parts of a table, once a sampler is fitted."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from manifill._frames import as_table
from manifill._guide import Candidates, Lookalikes
from manifill._partitioned.parts import Part, class_codes
from manifill._partitioned.sizes import row_bytes
from manifill._utils.types import Floats
from manifill.samplers import Oversampler
from manifill.samplers._generator import Block
from manifill.samplers._strategy import Counts

PART_BYTES = 2**26


@dataclass(frozen=True)
class Repeater:
    """Lets each part score and repeat its own rows. It is small enough to send to workers.

    Every dict is by class code. One row in ``strides`` is weighed, ``rates`` turn weights into
    repeats, and ``donors`` are rare rows as they are stored.
    """

    target: Hashable
    concat: Callable[[list[Any]], Any]
    labels: dict[int, Hashable]
    classes: dict[int, tuple[Candidates, Lookalikes]]
    strides: dict[int, int]
    rates: dict[int, float]
    donors: dict[int, Any]

    def weights(self, part: Part) -> dict[int, Floats]:
        """How often each row should be repeated for each class, on average."""
        table, found = as_table(part.values), {}
        codes, labels = class_codes(table, self.target)
        for code, (candidates, _) in self.classes.items():
            is_other = np.array([label != self.labels[code] for label in labels])[codes]
            rows = np.flatnonzero(is_other)[:: self.strides[code]]
            found[code] = np.zeros(table.n_rows)
            found[code][rows] = self.rates[code] * candidates.weights(table, rows)
        return found

    def totals(self, part: Part) -> tuple[int, dict[int, float]]:
        return part.number, {code: float(w.sum()) for code, w in self.weights(part).items()}

    def repeat(
        self, part: Part, blocks: list[Block], weights: dict[int, Floats] | None = None
    ) -> Any:
        """Make some of the part's look-alikes, as they would be stored."""
        weights, made = weights or self.weights(part), []
        for code, start, stop, _ in blocks:
            lookalikes = self.classes[code][1]
            rows, n_donors = np.flatnonzero(weights[code]), len(lookalikes.donors)
            both = as_table(self.concat([self.donors[code], part.stored]))
            own = replace(
                lookalikes,
                rows=n_donors + rows,
                edges=weights[code][rows].cumsum(),
                donors=np.arange(n_donors),
            )
            made.append(both.copy(own.choose(np.arange(start, stop))))
        return self.concat(made)


class Plan:
    """A ``sampler`` that was fitted on the ``gathered`` rows, for the whole table's counts.

    If those are not the whole table, there may be a ``repeater``. Pass each part's totals to
    ``allot`` first: rows from rare seeds make up the rest of the count.
    """

    def __init__(
        self,
        sampler: Any,
        gathered: Part,
        concat: Callable[[list[Any]], Any],
        target: Hashable,
        counts: Counts,
        is_whole: bool,
    ) -> None:
        self.sampler, self.gathered, self._is_whole = sampler, gathered, is_whole
        self._target = target
        self.repeater: Repeater | None = None
        self._allotted: dict[int, float] = defaultdict(float)
        if is_whole or not isinstance(sampler, Oversampler):
            return
        sampler._keep_pool(1)  # each part brings its own
        labels = dict(zip(sampler._counts, sampler.sampling_strategy_, strict=True))
        classes, strides, rates, donors = {}, {}, {}, {}
        for code, rare in sampler._generator.classes.items():
            if rare.candidates is not None and (pool := rare.lookalikes) is not None:
                classes[code], n_new = (rare.candidates, pool), sampler._counts[code]
                n_others = sum(counts.values()) - counts[labels[code]]
                most = rare.candidates.most_scored(n_new, sampler.n_features_in_)
                strides[code] = max(n_others // most, 1)
                rates[code] = strides[code] * pool.share * n_new / (pool.mean_weight * n_others)
                donors[code] = (
                    as_table(gathered.stored).take(sampler._seed_rows[pool.donors]).native
                )
        if classes:
            self.repeater = Repeater(target, concat, labels, classes, strides, rates, donors)

    def allot(self, totals: dict[int, float]) -> list[list[Block]]:
        """Round a part's expected look-alikes, carrying the fractions over to the next part."""
        blocks = []
        for code, total in totals.items():
            before = self._allotted[code]
            self._allotted[code] = min(before + total, self.sampler._counts[code])
            blocks.append(Block(code, int(before), int(self._allotted[code]), lookalikes=True))
        return self._bundled(blocks)

    def batches(self, n_bytes: int | None = None) -> list[list[Block]]:
        """Bundle the rows left to make into parts of about ``n_bytes``, each of one kind."""
        if not isinstance(self.sampler, Oversampler):
            return []
        left = {c: n - int(self._allotted[c]) for c, n in self.sampler._counts.items()}
        return self._bundled(self.sampler._generator.blocks(left, self._is_whole), n_bytes)

    def _bundled(self, blocks: list[Block], n_bytes: int | None = None) -> list[list[Block]]:
        """A block that is cut draws other rows than in memory, so only a heavy one is."""
        most = max(int(PART_BYTES / self._row_bytes), 1)
        blocks = [
            block._replace(start=start, stop=min(start + most, block.stop))
            for block in blocks
            for start in range(block.start, block.stop, most)
        ]
        largest = self._row_bytes * max((block.size for block in blocks), default=1)
        size = max(int((n_bytes or PART_BYTES) / largest), 1)
        kinds = [list(same) for _, same in groupby(blocks, lambda block: block.lookalikes)]
        return [kind[start : start + size] for kind in kinds for start in range(0, len(kind), size)]

    @cached_property
    def _row_bytes(self) -> float:
        """The size of a mean row of the heaviest class, since new rows may copy any class."""
        codes, _ = class_codes(as_table(self.gathered.values), self._target)
        sizes = np.bincount(codes, row_bytes(as_table(self.gathered.stored)))
        return float(np.max(sizes / np.bincount(codes)))
