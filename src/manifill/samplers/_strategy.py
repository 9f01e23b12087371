"""``sampling_strategy``, with imbalanced-learn's meanings, as row counts."""

from collections.abc import Callable, Hashable, Mapping
from numbers import Integral, Real
from typing import Any

from manifill._utils.messages import unknown

Counts = dict[Hashable, int]
Strategy = str | float | Mapping[Any, int] | Callable[[Any], Mapping[Any, int]]


def rows_to_add(strategy: Strategy, counts: Counts, y: Any = None) -> Counts:
    """Count the new rows of each class that ``strategy`` names.

    >>> rows_to_add(0.5, {"a": 100, "b": 10, "c": 60})
    {'b': 40, 'c': 0}
    """
    largest = max(counts.values())
    totals = _totals(strategy, counts, y, "not majority", lambda ratio: ratio * largest)
    for label, total in totals.items():
        if total < counts[label] and not isinstance(strategy, Real):
            raise ValueError(
                f"Class {label!r} already has {counts[label]:,} rows, so oversampling cannot "
                f"bring it to {total:,}. Ask for at least that many."
            )
    return {label: max(total - counts[label], 0) for label, total in totals.items()}


def rows_to_keep(strategy: Strategy, counts: Counts, y: Any = None) -> Counts:
    """Count the rows that stay in each class that ``strategy`` names."""
    smallest = min(counts.values())
    totals = _totals(strategy, counts, y, "not minority", lambda ratio: smallest / ratio)
    for label, total in totals.items():
        if total > counts[label] and not isinstance(strategy, Real):
            raise ValueError(
                f"Class {label!r} has only {counts[label]:,} rows, so undersampling cannot "
                f"leave {total:,}. Ask for at most that many."
            )
    return {label: min(total, counts[label]) for label, total in totals.items()}


def _totals(
    strategy: Any, counts: Counts, y: Any, auto: str, size_at: Callable[[float], float]
) -> Counts:
    strategy = strategy(y) if callable(strategy) else strategy
    if isinstance(strategy, Mapping):
        for label, total in strategy.items():
            if label not in counts:
                raise unknown("class", label, counts)
            if not isinstance(total, Integral) or total < 0:
                raise ValueError(f"Class {label!r} needs a whole number of rows; got {total!r}.")
        return {label: int(strategy[label]) for label in counts if label in strategy}

    minority, majority = (end(counts, key=counts.__getitem__) for end in (min, max))
    named = {
        "minority": [minority],
        "majority": [majority],
        "not minority": [label for label in counts if label != minority],
        "not majority": [label for label in counts if label != majority],
        "all": list(counts),
    }
    named["auto"] = named[auto]
    del named[auto.removeprefix("not ")]
    if isinstance(strategy, str):
        if strategy not in named:
            raise unknown("sampling_strategy", strategy, named)
        return dict.fromkeys(named[strategy], int(size_at(1)))
    if not isinstance(strategy, Real) or not 0 < float(strategy) <= 1:
        raise ValueError(
            "sampling_strategy must be a ratio above 0 and up to 1, a name, a dict or a "
            f"function; got {strategy!r}."
        )
    return dict.fromkeys(named[auto], int(size_at(float(strategy)) + 1e-9))
