"""``inspect``: what a table holds, and how real its new rows would look."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from manifill._frames import Target, as_table, read_groups
from manifill._methods import make_sampler
from manifill._schema import Overrides
from manifill._utils.estimators import seeded
from manifill._utils.randomness import as_seed, at_most, stream
from manifill._utils.types import Seed
from manifill.evaluation._inspect import realism
from manifill.evaluation._inspect.conformance import Conformance, conformance
from manifill.evaluation._report.projection import dense, draw_rarest, project
from manifill.models import TableEncoder
from manifill.samplers import Oversampler

_MOST_ROWS = 2000
_NEW_ROWS = 500


@dataclass(frozen=True)
class Inspection:
    """What ``inspect`` found, for the rarest class.

    Attributes
    ----------
    classes, roles : dict
        Each class's rows, and each column's role.
    conformance : Conformance or None
        None when the class has under three rows, or no number column that varies.
    realism : dict
        ``spread`` and ``noise_floor``, new over real; ``copies``, the share of new rows that
        equal a real one; ``among_majority``, the share whose five nearest rows are all held-out
        rows of other classes; and ``real_among_majority``, the same for the real rare rows.
    """

    classes: dict[str, int]
    rarest: str
    roles: dict[str, str]
    conformance: Conformance | None
    method: str
    realism: dict[str, float | None]
    _projection: dict[str, Any] = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data, ready for JSON."""
        plain = {name: value for name, value in vars(self).items() if name != "_projection"}
        if self.conformance is not None:
            found = asdict(self.conformance).items()
            plain["conformance"] = {name: np.asarray(value).tolist() for name, value in found}
        return plain

    def to_html(self, path: str | Path | None = None) -> str:
        """Return one self-contained page, and write it to ``path`` if given."""
        from manifill.evaluation._report.pages import inspection_page

        page = inspection_page(self.to_dict(), self._projection)
        if path is not None:
            Path(path).write_text(page, encoding="utf-8")
        return page

    def _repr_html_(self) -> str:
        from manifill.evaluation._report.pages import render

        return render("inspection_summary", **self.to_dict())


def inspect(
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    method: str = "tangent",
    columns: Overrides = None,
    random_state: Seed = None,
) -> Inspection:
    """Count the classes, infer the roles, measure M(D), and try out one oversampler."""
    table, rng = as_table(X), stream(as_seed(random_state))
    target = Target.read(y, table.n_rows)
    groups = read_groups(groups, table.n_rows)[1]
    sampler = seeded(make_sampler(method), as_seed(rng))
    if not isinstance(sampler, Oversampler):
        raise ValueError(f"Method {method!r} makes no new rows to inspect.")
    encoder = TableEncoder(columns).fit(table.native, groups=groups)
    labels = np.array(target.classes)[target.codes]

    rare = min(target.rows, key=len)
    others = rng.permutation(np.setdiff1d(np.arange(table.n_rows), rare))
    held = others[: min((len(others) - len(rare)) // 2, _MOST_ROWS)]
    seen = np.setdiff1d(np.arange(table.n_rows), held)
    seen_groups = None if groups is None else groups.take(seen)
    own = np.where(np.isin(seen, rare), "a", "b")  # so the rarest class wins any tie
    _, made, seeds = draw_rarest(
        table.take(seen).native, own, sampler, columns, seen_groups, _NEW_ROWS
    )
    # Classes of one size leave no rows to spare.
    unseen = held if len(held) >= 10 else others[:_MOST_ROWS]
    shown = rare[at_most(len(rare), _MOST_ROWS, rng)]
    places = np.full(table.n_rows, -1)
    places[shown] = np.arange(len(shown))
    real, majority, new = (
        dense(encoder.transform(rows))
        for rows in (
            table.take(shown).native,
            table.take(unseen).native,
            made,
        )
    )
    try:
        factors = conformance(table.take(rare).native, columns=encoder.carried_)
    except ValueError:
        factors = None
    return Inspection(
        classes={str(label): count for label, count in target.counts.items()},
        rarest=str(labels[rare[0]]),
        roles={str(name): role for name, role in encoder.roles_.items()},
        conformance=factors,
        method=method,
        realism={
            "spread": realism.spread(new, real),
            "noise_floor": realism.noise_floor(new, real, majority),
            "copies": realism.copies(new, real),
            "among_majority": realism.among_others(new, places[seen[seeds]], real, majority),
            "real_among_majority": realism.among_others(real, places[shown], real, majority),
        },
        _projection=project(table.native, labels, sampler, columns, groups) | {"method": method},
    )
