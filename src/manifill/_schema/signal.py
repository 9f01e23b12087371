"""Find the columns that are steps along one axis, as in a spectrum or a time series."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

from manifill._frames import Kind, Table, position_of
from manifill._schema.roles import Overrides
from manifill._utils.relevance import unit_columns
from manifill._utils.types import Floats, Indices, Mask
from manifill.manifolds._warp import gain_from_shifts

_FEWEST_STEPS, _FEWEST_IN_ALL = 8, 24
_MOST_ROWS, _MOST_ALIGNED = 64, 32
_LEAST_EVIDENCE = 4.5  # in standard errors
# The rougher the rows, the more of a gain may be chance.
_LEAST_CORRELATION, _LEAST_GAIN, _PER_ROUGHNESS = 0.25, 0.03, 0.35
_JUMP, _WINDOW = 3, 8
_NUMBER = re.compile(r"-?\d+([-.,:/ T]\d+)*(?=\D*$)")  # the last number, date or time in a name


@dataclass(frozen=True)
class Signal:
    """The longest run of number columns, with numbered names or none, that could be an axis.

    Attributes
    ----------
    positions : the columns, as (channels, steps).
    gain : how much nearer each other the rows of a class come when they are aligned.
    shifts : whether that is enough to warp them.
    is_clear : whether this is a table of signals: rows shift, or run smoothly in most columns.
    """

    positions: Indices
    gain: float
    shifts: bool
    is_clear: bool

    @classmethod
    def find(
        cls,
        table: Table,
        classes: Sequence[Indices],
        overrides: Overrides = None,
        groups: Indices | None = None,
    ) -> Self | None:
        """Judge by a few rows of each of ``classes``, in columns that were given no other role."""
        if not classes or table.n_columns < _FEWEST_IN_ALL or sparse.issparse(table.native):
            return None
        is_number = table.kinds <= Kind.WHOLE
        for name, role in overrides.items() if isinstance(overrides, Mapping) else ():
            is_number[position_of(table, name)] &= role == "numeric"
        numbers = np.flatnonzero(is_number & [bool(_NUMBER.search(str(n))) for n in table.names])
        if len(numbers) < _FEWEST_IN_ALL:
            return None
        rows = _few(np.concatenate(classes), _MOST_ROWS)
        positions = _channels(table.names, numbers)
        if positions.shape[1] < _FEWEST_STEPS:
            return None
        if len(positions) == 1:
            positions = positions[:, _unbroken(_read(table, positions, rows)[:, 0])]
        if positions.size < _FEWEST_IN_ALL:
            return None
        correlation, evidence = _smoothness(_read(table, positions, rows))
        gain = _gain(table, positions, classes, groups) if correlation > _LEAST_CORRELATION else 0
        shifts = gain > _LEAST_GAIN + _PER_ROUGHNESS * (1 - correlation)
        is_smooth = evidence > _LEAST_EVIDENCE and 2 * positions.size > table.n_columns
        return cls(positions, gain, shifts, shifts or is_smooth)

    def read(self, table: Table) -> Floats:
        """Give a table with the same columns as (rows, channels, steps)."""
        return _cells(table, self.positions, np.arange(table.n_rows))

    def __str__(self) -> str:
        n_channels, n_steps = self.positions.shape
        return f"{n_channels} channels of " * (n_channels > 1) + f"{n_steps:,} steps"


def _few(rows: Indices, most: int) -> Indices:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most), dtype=int)]


def _cells(table: Table, positions: Indices, rows: Indices) -> Floats:
    columns = np.sort(positions, axis=None)
    return table.numbers(columns, rows)[:, columns.searchsorted(positions)]


def _read(table: Table, positions: Indices, rows: Indices) -> Floats:
    """Read (rows, channels, steps), with every channel scaled to at most 1 and gaps bridged."""
    signals = _cells(table, positions, rows)
    steps, lines = np.arange(positions.shape[1]), signals.reshape(-1, positions.shape[1])
    for line in np.flatnonzero(~np.isfinite(lines).all(axis=1)):
        known = np.isfinite(lines[line])
        lines[line] = np.interp(steps, steps[known], lines[line, known]) if known.any() else 0
    signals = lines.reshape(signals.shape)
    signals -= signals[:1, :, :1]
    return signals / np.maximum(np.abs(signals).max(axis=(0, 2), keepdims=True), 1e-300)


def _channels(names: Sequence[Hashable], numbers: Indices) -> Indices:
    """A channel's columns have one name but for its last number, as x1, x2 and x3 do."""
    stems = {j: _NUMBER.sub("", str(names[j])) for j in numbers.tolist()}
    runs = [list(run) for _, run in groupby(sorted(stems, key=stems.__getitem__), stems.get)]
    longest = max(map(len, runs))
    return np.array(
        sorted(run for run in runs if len(run) == longest) if longest > 1 else [numbers]
    )


def _unbroken(rows: Floats) -> Mask:
    """The longest run in which no column both jumps from the last and is unrelated to it."""
    gaps, unit = np.abs(np.diff(rows)), unit_columns(rows)
    jumps, links = np.median(gaps, axis=0), np.arange(gaps.shape[1])
    nearby = sliding_window_view(np.pad(jumps, _WINDOW), _WINDOW).max(axis=1)
    before, after = nearby[links], nearby[links + _WINDOW + 1]
    # Near an end, the columns beyond a break may jump from each other too.
    end = min(2 * _WINDOW, len(links) // 3)
    before[:end] = after[-end:] = 0
    usual = np.maximum(np.maximum(before, after), np.median(gaps.mean(axis=0)))
    is_unrelated = (unit[:, 1:] * unit[:, :-1]).sum(axis=0) < 0.5
    # A flag or a code need not jump, but it has far fewer values.
    n_values = 1 + (np.diff(np.sort(rows, axis=0), axis=0) > 0).sum(axis=0)
    is_coarse = np.abs(np.diff(np.log(n_values))) > np.log(_JUMP)
    is_coarse[end:-end] = False
    runs = np.append(0, (((jumps > _JUMP * usual) | is_coarse) & is_unrelated).cumsum())
    return runs == np.bincount(runs).argmax()


def _smoothness(signals: Floats) -> tuple[float, float]:
    """The correlation of neighbouring steps, and its size in standard errors (Fisher's z)."""
    variances = np.square(signals - signals.mean(axis=2, keepdims=True)).mean(axis=0).ravel()
    if not variances.any():
        return 0.0, 0.0
    correlation = np.clip(1 - np.square(np.diff(signals)).mean() / 2 / variances.mean(), 0, 0.999)
    # A few large columns among small ones are little evidence.
    n_effective = variances.sum() ** 2 / (variances @ variances)
    return float(correlation), float(np.arctanh(correlation) * n_effective**0.5)


def _gain(table: Table, axis: Indices, classes: Sequence[Indices], groups: Indices | None) -> float:
    gains: list[float] = []
    for rows in classes:
        # Replicates of one specimen, and copies of one row, match without any shift.
        if groups is not None and len(first := np.unique(groups[rows], return_index=True)[1]) > 2:
            rows = rows[first]
        signals = _read(table, axis, _few(rows, _MOST_ALIGNED))
        signals = np.array(list({row.tobytes(): row for row in signals}.values()))
        gains.append(gain_from_shifts(signals, np.median(signals, axis=0))[0])
    return float(np.average(gains, weights=[min(len(rows), _MOST_ALIGNED) for rows in classes]))
