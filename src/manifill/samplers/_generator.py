"""How a new row is made."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np

from manifill._frames import Output, Table
from manifill._rules import RuleSet
from manifill._schema import Scaler
from manifill._utils.parallel import BLOCK_CELLS, blocks, single_threaded_blas, thread_map
from manifill._utils.randomness import stream
from manifill._utils.types import Indices
from manifill.samplers._rare_class import RareClass

_SEED_ORDER, _BLOCK = 1, 2
# A draw is many small steps, so it needs larger blocks to keep threads from waiting on each other.
_DRAWN_CELLS = 2 * BLOCK_CELLS


class Block(NamedTuple):
    """The new rows ``start`` to ``stop`` of the class numbered ``code``."""

    code: int
    start: int
    stop: int

    @property
    def size(self) -> int:
        return self.stop - self.start


@dataclass(frozen=True)
class RowGenerator:
    """Each block has its own random generator, so blocks can be made anywhere, in any order."""

    columns: Indices
    scaler: Scaler
    rules: RuleSet
    classes: dict[int, RareClass]

    def make_block(self, block: Block, seed: int, output: Output, place: slice) -> Indices:
        """Make a block of new rows, and return their parents."""
        rare, rng = self.classes[block.code], stream(seed, _BLOCK, block.code, block.start)
        turns = np.arange(block.start, block.stop)

        seeds = rare.choose_seeds(turns, stream(seed, _SEED_ORDER, block.code))
        points, parents = rare.step(seeds, len(self.columns), rng)
        numbers = self.scaler.inverse_transform(points)
        self.rules.restore(numbers, rare.in_sample[seeds])
        sources, donors = rare.sources(seeds, turns)
        output.write(place, numbers, sources)
        return rare.in_table(np.hstack([parents, donors]))

    def blocks(self, counts: dict[int, int]) -> list[Block]:
        return [
            Block(code, rows.start, rows.stop)
            for code, count in counts.items()
            for rows in blocks(count, max(len(self.columns), 8), _DRAWN_CELLS)
        ]

    def make(
        self, wanted: Sequence[Block], seed: int, table: Table, after_real: bool, n_jobs: int | None
    ) -> tuple[Output, Indices]:
        """Write the blocks into a container like ``table``. Also returns the rows' parents."""
        ends = [0, *accumulate(block.size for block in wanted)]
        output = table.output_type(table, ends[-1], self.columns, after_real, n_jobs)
        jobs = list(zip(wanted, map(slice, ends, ends[1:]), strict=True))
        with single_threaded_blas():
            made = thread_map(lambda j: self.make_block(j[0], seed, output, j[1]), jobs, n_jobs)
        parents = np.full((ends[-1], max((p.shape[1] for p in made), default=1)), -1, np.int32)
        for (_, place), block in zip(jobs, made, strict=True):
            parents[place, : block.shape[1]] = block
        return output, parents

    def renumbered(self, rows: Indices) -> Self:
        """The same generator, for a table that holds only ``rows`` of the fitted one."""
        classes = {c: replace(r, rows=rows.searchsorted(r.rows)) for c, r in self.classes.items()}
        return replace(self, classes=classes)
