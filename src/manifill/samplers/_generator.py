"""A fitted source of new rows: one manifold a class, drawn from in fixed blocks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from manifill._frames import NewRows
from manifill._frames.table import Sink
from manifill._rules.date_gaps import Pins
from manifill._utils.parallel import BLOCK_CELLS, blocks, single_threaded_blas, thread_map
from manifill._utils.randomness import stream
from manifill._utils.types import Floats, Indices
from manifill.manifolds import Manifold
from manifill.samplers._codec import Codec
from manifill.samplers._crossover import Crossover

_GOLDEN = (5**0.5 - 1) / 2
_SEED_ORDER, _BLOCK = 1, 2
# A draw is many small steps, so it needs larger blocks to keep threads from waiting on each other.
_DRAWN_CELLS = 2 * BLOCK_CELLS


class Block(NamedTuple):
    """The new rows ``start`` to ``stop`` of the class numbered ``code``."""

    code: int
    start: int
    stop: int


@dataclass(frozen=True)
class RareClass:
    """``rows`` ends in an extra -1, so that looking up a parent of -1 gives -1.

    ``manifold`` is None when the table has no numeric column to draw.
    """

    rows: Indices
    pins: Pins | None
    crossover: Crossover | None
    manifold: Manifold | None = None


@dataclass(frozen=True)
class RowGenerator:
    """Each block has its own generator, so blocks can be drawn anywhere, in any order."""

    codec: Codec
    classes: dict[int, RareClass]

    def blocks(self, counts: dict[int, int]) -> list[Block]:
        width = max(len(self.codec.columns), 8)
        return [
            Block(code, rows.start, rows.stop)
            for code, count in counts.items()
            for rows in blocks(count, width, _DRAWN_CELLS)
        ]

    def new_rows(
        self, wanted: Sequence[Block], seed: int, n_jobs: int | None
    ) -> tuple[NewRows, list[Indices]]:
        """Plan the blocks. The list holds each one's parents once they are drawn.

        Seeds and parents are positions in the table that was fitted.
        """
        turns = {code: self._turns(code, seed) for code in {block.code for block in wanted}}
        seeds = [self._seeds(block, turns[block.code]) for block in wanted]
        classes = [self.classes[block.code] for block in wanted]
        parents = [rare.rows.take(own)[:, None] for rare, own in zip(classes, seeds, strict=True)]
        all_seeds = stacked(parents)[:, 0]
        ends = [0, *accumulate(map(len, seeds))]
        spans = list(map(slice, ends, ends[1:]))
        donors: dict[int, Indices] = defaultdict(all_seeds.copy)
        mates: dict[int, Indices] = {}
        for i, rare in enumerate(classes):
            if rare.crossover is not None:
                traded = rare.crossover.of_rows(wanted[i].start, seeds[i])
                rows, mates[i] = map(rare.rows.take, traded)
                for position, column in zip(rare.crossover.columns.tolist(), rows.T, strict=True):
                    donors[position][spans[i]] = column
                parents[i] = np.hstack([parents[i], mates[i]])

        def draw(sink: Sink) -> list[Any]:
            def draw_block(i: int) -> Any:
                values, drawn_from = self._draw(wanted[i], seeds[i], seed)
                parents[i] = np.hstack([drawn_from, mates[i]]) if i in mates else drawn_from
                return sink(spans[i], values)

            with single_threaded_blas():
                return thread_map(draw_block, range(len(wanted)), n_jobs)

        if not len(self.codec.columns):
            return NewRows.copies(all_seeds, dict(donors)), parents
        return NewRows(all_seeds, self.codec.columns, draw, dict(donors)), parents

    def _turns(self, code: int, seed: int) -> Indices:
        return stream(seed, _SEED_ORDER, code).permutation(len(self.classes[code].rows) - 1)

    def _seeds(self, block: Block, turns: Indices) -> Indices:
        weights = getattr(self.classes[block.code].manifold, "seed_weights_", None)
        if weights is None:
            return np.resize(np.roll(turns, -block.start), block.stop - block.start)
        # Multiples of the golden ratio cover [0, 1) evenly, however many are taken.
        edges, positions = np.cumsum(weights[turns]), np.arange(block.start, block.stop)
        return turns[np.searchsorted(edges, positions * _GOLDEN % 1 * edges[-1], side="right")]

    def _draw(self, block: Block, seeds: Indices, seed: int) -> tuple[Floats, Indices]:
        rare = self.classes[block.code]
        assert rare.manifold is not None
        rows, parents = rare.manifold.draw(seeds, stream(seed, _BLOCK, block.code, block.start))
        name, expected = type(rare.manifold).__name__, (len(seeds), len(self.codec.columns))
        if rows.shape != expected:
            raise ValueError(f"{name}.draw returned rows of shape {rows.shape}, not {expected}.")
        if not np.isfinite(rows).all():
            raise ValueError(f"{name}.draw returned NaN or infinity.")
        values = self.codec.decode(rows)
        if rare.pins is not None:
            rare.pins.apply(values, seeds)
        return values, rare.rows.take(parents.reshape(len(seeds), -1))


def stacked(parents: list[Indices]) -> Indices:
    """Join blocks of parents, padding the narrower ones with -1."""
    width = max((block.shape[1] for block in parents), default=1)
    padded = [
        block
        if block.shape[1] == width
        else np.pad(block, ((0, 0), (0, width - block.shape[1])), constant_values=-1)
        for block in parents
    ]
    return np.concatenate([np.empty((0, width), np.int32), *padded])
