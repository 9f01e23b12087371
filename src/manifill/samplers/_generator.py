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
    """The new rows ``start`` to ``stop`` of the class numbered ``code``, of one kind."""

    code: int
    start: int
    stop: int
    lookalikes: bool = False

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
        shuffled = turns + stream(seed, _SEED_ORDER, block.code).integers(2**20)
        if block.lookalikes and rare.lookalikes is not None:
            sources = rare.lookalikes.choose(shuffled)
            output.write(place, output.table.numbers(self.columns, sources.seeds), sources)
            return sources.seeds[:, None]

        seeds = rare.choose_seeds(shuffled)
        points, parents = rare.step(seeds, len(self.columns), rng)
        numbers = self.scaler.inverse_transform(points)
        self.rules.restore(numbers, rare.in_sample[seeds])
        sources, donors = rare.sources(seeds, turns)
        output.write(place, numbers, sources)
        return rare.in_table(np.hstack([parents, donors]))

    def blocks(self, counts: dict[int, int], with_lookalikes: bool = True) -> list[Block]:
        """Cut each class's new rows into blocks: those from rare seeds, then the look-alikes."""
        found, width = [], max(len(self.columns), 8)
        for code, count in counts.items():
            pool = self.classes[code].lookalikes
            n_lookalikes = int(count * pool.share) if pool and with_lookalikes else 0
            for n, kind in ((count - n_lookalikes, False), (n_lookalikes, True)):
                found += [
                    Block(code, b.start, b.stop, kind) for b in blocks(n, width, _DRAWN_CELLS)
                ]
        return found

    def label_rows(self, wanted: Sequence[Block]) -> Indices:
        """For each new row, a real row of its class."""
        examples = np.array([self.classes[block.code].rows[0] for block in wanted], np.intp)
        return examples.repeat([block.size for block in wanted])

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

    def pooled(self, n_lookalikes: int) -> tuple[Self, Indices]:
        """A generator for the rare rows and a bounded pool of others alone, and those rows."""
        classes = dict(self.classes)
        needed: list[Indices] = [np.empty(0, np.intp)]
        for code, rare in classes.items():
            needed.append(rare.rows)
            if rare.lookalikes is not None:
                pool = rare.lookalikes.at_most(n_lookalikes)
                classes[code] = replace(rare, lookalikes=pool)
                needed.append(pool.rows)
        rows = np.unique(np.concatenate(needed))
        return replace(self, classes={c: r.renumbered(rows) for c, r in classes.items()}), rows
