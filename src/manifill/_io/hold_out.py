"""Set test rows aside from a file, keeping its groups and its duplicate rows whole."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from manifill._io.dataset import Dataset
from manifill._schema.identifiers import is_named_like_an_id
from manifill._splits import hold_out, units
from manifill._utils.randomness import stream
from manifill._utils.types import Indices, Mask


def choose_test_rows(dataset: Dataset, share: float, seed: int) -> Mask:
    labels = dataset.labels
    is_test = hold_out(labels.codes, _units(dataset), share, stream(seed, 4))
    for side in (is_test, ~is_test):
        for label, count in labels.counts(side).items():
            if not count:
                unit = "different rows" if dataset.groups is None else "groups"
                raise ValueError(
                    f"Class {label!r} has too few {unit} to be in both the training and the test "
                    "file. Collect more, or leave out --test-output."
                )
    return is_test


def _units(dataset: Dataset) -> Indices | None:
    """Number the rows that must stay together in order of appearance, or give None if none must."""
    roles = dataset.roles
    names = [n for n in dataset.reader.names if roles.get(n) != "carry"]
    names = [name for name in names if not is_named_like_an_id(name)]
    prints = [_fingerprints(raw, names) for _, raw in dataset.batches("Finding duplicates")]
    found = units(np.concatenate(prints)[:, None], dataset.groups)
    return None if found.max() + 1 == len(found) else pd.factorize(found)[0]


def _fingerprints(batch: pa.RecordBatch, names: list[str]) -> Indices:
    """Hash each row's cells as text, leaving out any column that has no text."""
    texts = [pa.repeat("", batch.num_rows)]
    for name in names:
        with suppress(pa.ArrowException):
            texts.append(pc.utf8_trim_whitespace(batch[name].cast(pa.string())).fill_null(""))
    rows = pc.binary_join_element_wise(*texts, "\x1f").to_numpy(zero_copy_only=False)
    return pd.util.hash_array(rows, categorize=False)
