"""Resample a Spark DataFrame: fit on a few gathered rows, and draw lazily on the executors."""

import pickle
from collections.abc import Callable, Iterator
from functools import partial
from math import ceil
from typing import Any

import pandas as pd
import pyarrow as pa

from manifill._frames import check_class_count
from manifill._partitioned import Part, check_named, cluster_sampler, fit_in_parts, missing_target
from manifill._utils.limits import MAX_CLASSES
from manifill._utils.messages import missing_extra
from manifill._utils.types import Seed
from manifill.samplers import Oversampler

try:
    from pyspark.sql import DataFrame, functions, types
except ImportError as error:
    raise missing_extra("manifill.spark", "spark") from error

_PART_BYTES = 2**25

Batches = Iterator[pa.RecordBatch]


def resample(
    df: Any,
    target: str,
    *,
    sampler: Oversampler | None = None,
    groups: str | None = None,
    random_state: Seed = None,
    **settings: Any,
) -> Any:
    """Return the rows of ``df``, followed by lazy partitions of new rows, in the same schema.

    The table is read now for counts, for the rows to fit on and, if it is large, for each part's
    share of the look-alikes. One seed gives the same rows however ``df`` is partitioned or
    ordered, and so does a retried task.

    Parameters
    ----------
    df : pyspark.sql.DataFrame
    target, groups : column names
    sampler : Oversampler, optional
        ``ManifoldSampler()`` by default. It must not be one that reads every row.
    random_state : int, RandomState, Generator or None
        Replaces the sampler's own.
    **settings
        Parameters to set on the sampler, such as ``sampling_strategy=0.5``.
    """
    sampler = cluster_sampler(sampler, random_state, settings)
    if not isinstance(df, DataFrame) or df.isStreaming or len(set(df.columns)) < len(df.columns):
        raise ValueError("df must be a batch Spark DataFrame whose columns have different names.")
    check_named(df.columns, target, groups)
    parts = _HashedParts(df, target)
    if callable(sampler.sampling_strategy):
        labels = pd.Series(list(parts.counts), name=target).repeat(list(parts.counts.values()))
        sampler.set_params(sampling_strategy=sampler.sampling_strategy(labels))
    plan = fit_in_parts(parts, sampler, parts.counts, target, groups)

    if (repeater := plan.repeater) is not None:
        allotted = {number: plan.allot(totals) for number, totals in parts.map(repeater.totals)}
        df = df.union(parts.flat_map(partial(_repeat, repeater, allotted), df.schema))
    if batches := plan.batches():
        numbers = df.sparkSession.range(len(batches), numPartitions=len(batches))
        draw = partial(_draw, plan.sampler.set_params(n_jobs=1), batches)
        df = df.union(numbers.mapInArrow(draw, df.schema))
    return df


class _HashedParts:
    """Spark may cut and order a table anew in each pass, so a row's values decide its place."""

    def __init__(self, df: Any, target: str) -> None:
        self.names, self.roles = df.columns, dict[Any, str]()
        self._nullable = [field.nullable for field in df.schema]
        df = df.toDF(*(f"c{j}" for j in range(len(self.names))))  # Spark parses dots in names
        numbers = [f.name for f in df.schema if isinstance(f.dataType, types.NumericType)]
        texts = [df[name].cast("string") for name in df.drop(*numbers).columns]
        size = functions.octet_length(functions.concat_ws("", *texts)) + 8 * len(self.names)
        self.counts, n_bytes = _count(df, df[self.names.index(target)], size, target)
        # The hash skips nulls, so they are marked.
        key = functions.xxhash64(*numbers, *texts, *(df[name].isNull() for name in df.columns))
        shuffled = df.withColumn("key", key).repartition(ceil(n_bytes / _PART_BYTES) or 1, "key")
        self._rows = shuffled.withColumn("part", functions.spark_partition_id())

    def flat_map(self, work: Callable[[Part], Batches], schema: Any) -> Any:
        return self._rows.mapInArrow(partial(_on_part, work, self.names, self._nullable), schema)

    def map(self, work: Callable[[Part], Any]) -> list[Any]:
        pickled = self.flat_map(partial(_pickled, work), "result binary").collect()
        results = [pickle.loads(row.result) for row in pickled]
        if errors := [result for result in results if isinstance(result, ValueError)]:
            raise errors[0]
        return results

    @staticmethod
    def concat(stored: list[Any]) -> Any:
        return pa.concat_batches(stored)

    def parse(self, stored: Any) -> Part:
        return Part(0, stored, stored)


def _count(df: Any, labels: Any, size: Any, target: str) -> tuple[dict[Any, int], int]:
    """Each class's rows, and the table's bytes."""
    totals = df.groupBy(labels).agg(functions.count("*"), functions.sum(size))
    found = totals.sort(labels).limit(MAX_CLASSES + 1).toArrow()
    classes, counts, sizes = (column.to_pylist() for column in found.columns)
    if len(classes) > MAX_CLASSES:
        check_class_count(classes, totals.count(), f"The target {target!r}")
    if n_missing := sum(n for label, n in zip(classes, counts, strict=True) if pd.isna(label)):
        raise missing_target(target, n_missing, "the table")
    return dict(zip(classes, counts, strict=True)), sum(sizes)


def _on_part(work: Any, names: list[str], nullable: list[bool], batches: Batches) -> Batches:
    if arrived := [batch for batch in batches if len(batch)]:
        rows = pa.concat_batches(arrived).sort_by("key")
        schema = pa.schema(map(pa.field, names, rows.schema.types, nullable))
        stored = pa.RecordBatch.from_arrays(rows.columns[: len(names)], schema=schema)
        yield from work(Part(rows["part"][0].as_py(), stored, stored))


def _pickled(work: Callable[[Part], Any], part: Part) -> Batches:
    try:
        result = work(part)
    except ValueError as error:  # bad input, which Spark would retry and bury in a Java trace
        result = error
    yield pa.record_batch({"result": [pickle.dumps(result)]})


def _repeat(repeater: Any, allotted: Any, part: Part) -> Batches:
    weights = repeater.weights(part)
    for blocks in allotted[part.number]:
        yield repeater.repeat(part, blocks, weights)


def _draw(sampler: Any, batches: Any, numbers: Batches) -> Batches:
    for chunk in numbers:
        for number in chunk["id"].to_pylist():
            yield sampler.draw(batches[number])[0]
