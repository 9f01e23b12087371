"""A file's target column, with the spellings of each label reconciled."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa

from manifill._frames import cells, check_class_count, check_not_a_quantity
from manifill._utils.limits import MAX_CLASSES
from manifill._utils.messages import listed
from manifill._utils.types import Indices


class Levels:
    """Numbers the distinct values of a column, across batches."""

    def __init__(self, dtype: type[np.integer]) -> None:
        self.numbers: dict[Hashable, int] = {}
        self._dtype, self._parts = dtype, [np.empty(0, dtype)]

    def add(self, column: pa.Array) -> None:
        codes, values = cells.factorize(column)
        found = [*values.to_pylist(), *[None] * bool((codes < 0).any())]
        known = [self.numbers.setdefault(value, len(self.numbers)) for value in found]
        self._parts.append(np.array(known)[codes].astype(self._dtype))

    def codes(self, what: str, place: Callable[[int], str]) -> Indices:
        """Each row's number. No row may be missing its value."""
        codes = np.concatenate(self._parts)
        is_gap = np.array(
            [
                str("" if v is None else v).strip().lower() in cells.MISSING_WORDS
                for v in self.numbers
            ]
        )
        if is_gap.any():
            rows = np.flatnonzero(is_gap[codes])
            word = str(list(self.numbers)[codes[rows[0]]] or "").strip()
            raise ValueError(
                f"{what} is missing in {len(rows):,} row(s), first on {place(int(rows[0]))}. "
                "Fill it in, or remove the row if it holds units, totals or notes."
                + (f" If {word!r} is a real value, give it another name." if word else "")
            )
        return codes


def _meanings(spellings: list[Any], counts: Indices, merge_case: bool) -> list[Any]:
    """Map each spelling to its label: the commonest spelling that means the same."""
    if not all(isinstance(spelling, str) for spelling in spellings):
        return spellings
    keys: list[Any] = [" ".join(unicodedata.normalize("NFC", s).split()) for s in spellings]
    if all(re.fullmatch(r"-?\d+([.,]0+)?", key) for key in keys):
        keys = [re.sub(r"[.,]0+", "", key) for key in keys]  # "1.0" is "1"
    if merge_case:
        keys = [key.casefold() for key in keys]
    commonest = {keys[i]: spellings[i].strip() for i in np.argsort(counts, kind="stable")}
    return [commonest[key] for key in keys]


@dataclass(frozen=True)
class Labels:
    """Sorted ``classes``, each row's position among them, and what was respelt to get there."""

    classes: list[Any]
    codes: Indices
    respelt: dict[Any, Any]

    @classmethod
    def of(cls, levels: Levels, name: str, case: str | None, place: Callable[[int], str]) -> Self:
        what = f"The target {name!r}"
        raw, spellings = levels.codes(what, place), list(levels.numbers)
        meanings = _meanings(spellings, np.bincount(raw), case == "merge")
        classes = sorted(set(meanings))
        folded = Counter(str(label).casefold() for label in classes)
        alike = [label for label in classes if folded[str(label).casefold()] > 1]
        if alike and case != "keep":
            raise ValueError(
                f"{what} has labels that differ only in case: {listed(alike, 8)}. Pass "
                "--label-case merge if they are one class, or --label-case keep if they are not."
            )
        _check_not_measured(classes, what)
        check_class_count(classes[:3], len(classes), what)
        codes = np.array([classes.index(meaning) for meaning in meanings], np.int16)[raw]
        if all(re.fullmatch(r"-?\d+([.,]0+)?", str(label)) for label in classes):
            numbers = [float(str(label).replace(",", ".")) for label in classes]
            check_not_a_quantity(np.array(numbers), codes, what)
        respelt = {old: new for old, new in zip(spellings, meanings, strict=True) if old != new}
        return cls(classes, codes, respelt)

    def notes(self) -> list[str]:
        """Say what was respelt, with escapes, since two spellings of an accent print alike."""
        return [f"Label {old!a} is read as {new!r}." for old, new in self.respelt.items()]

    def counts(self, rows: Any = slice(None)) -> dict[Hashable, int]:
        codes = self.codes[rows]
        return {label: int((codes == code).sum()) for code, label in enumerate(self.classes)}


def check_level_count(levels: Levels, name: str) -> None:
    """Stop reading as soon as the target is clearly not a set of classes."""
    if len(levels.numbers) > 4 * MAX_CLASSES:
        check_class_count(list(levels.numbers)[:3], len(levels.numbers), f"The target {name!r}")


def _check_not_measured(classes: list[Any], what: str) -> None:
    try:
        fractions = [label for label in classes if float(str(label).replace(",", ".")) % 1]
    except ValueError:
        return
    if fractions and len(classes) > 10:
        raise ValueError(
            f"{what} is continuous: it holds {listed(fractions, 3)}. Bin it into classes first."
        )
