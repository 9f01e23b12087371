"""How ``compare`` and the classifier split a user's table, and which columns they hide."""

import warnings
from collections.abc import Hashable
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv

from manifill._frames import Table, read_column, read_groups
from manifill._schema import Overrides, Role, infer_schema
from manifill._splits import Splitter, find_splitter
from manifill._utils.types import Indices
from manifill.models._encoder import spaced_rows

Split = tuple[Indices, Indices]


def examine(
    table: Table, codes: Indices, columns: Overrides, groups: Any, time: Any, cv: Any
) -> tuple[Splitter, dict[Hashable, str]]:
    """Return the splitter and the carried columns, and warn of any groups or time found.

    With a splitter of the user's for ``cv``, neither is looked for.
    """
    values = None
    if groups is not None and groups is not False:
        groups = values = read_groups(read_column(table, groups, "groups"), table.n_rows)[1]
    if not isinstance(cv, Integral):
        groups, time = (False if given is None else given for given in (groups, time))
    schema = infer_schema(table, spaced_rows(table), columns, groups=values)
    splitter = find_splitter(table, codes, schema, groups=groups, time=time, columns=columns)
    found = [(groups, splitter.groups), (time, splitter.times)]
    if any(given is None and result is not None for given, result in found):
        warnings.warn(splitter.note, UserWarning, stacklevel=3)
    carried = [table.names[j] for j in np.flatnonzero(schema.roles == Role.carry).tolist()]
    return splitter, dict.fromkeys(carried, "carry") | splitter.hidden


def splits(cv: Any, table: Table, splitter: Splitter, rng: np.random.Generator) -> list[Split]:
    """List training and test rows: up to ``cv`` of the splitter's folds, or ``cv``'s own."""
    if isinstance(cv, Integral):
        folds = splitter.folds(int(cv), rng)
        tests = [] if folds is None else [folds == fold for fold in range(folds.max() + 1)]
        return [(np.flatnonzero(~is_test), np.flatnonzero(is_test)) for is_test in tests]
    rows = np.arange(table.n_rows)
    given = check_cv(cv).split(table.given, splitter.codes, splitter.groups)
    if not (pairs := [(rows[train], rows[test]) for train, test in given]):
        raise ValueError("cv gave no splits. If it is a generator, it may be used up.")
    return pairs


def check_classes(codes: Indices, classes: list[Any], rows: Indices, what: str) -> None:
    if not (counts := np.bincount(codes[rows], minlength=len(classes))).all():
        raise ValueError(
            f"cv leaves no row of class {classes[counts.argmin()]!r} in {what}. Use fewer or "
            "stratified splits, or leave out cv and pass groups or time."
        )
