"""Shorter steps for a class that is narrow in some columns."""

from dataclasses import replace

import numpy as np

from manifill._frames import as_table
from manifill._guide import Guide
from manifill._schema import Sample
from manifill.samplers._generator import Block, RowGenerator
from manifill.samplers._rare_class import RareClass

_TRIAL_STEPS = 256


def shortened(
    generator: RowGenerator, code: int, guide: Guide, sample: Sample, seed: int
) -> RareClass:
    """Try some steps, and shorten them in the columns where they leave the class."""
    rare = generator.classes[code]
    alone, rows = replace(generator, classes={code: rare}).pooled(0)
    seeds = as_table(sample.table.take(rows).native)
    trial, _ = alone.make([Block(code, 0, _TRIAL_STEPS)], seed, seeds, False, 1)
    narrow = guide.narrow_columns(sample.table, rows[trial.sources.seeds], as_table(trial.finish()))
    columns = np.flatnonzero(np.isin(generator.columns, narrow))
    return replace(rare, narrow=columns, narrow_seeds=sample.matrix(rare.in_sample)[:, columns])
