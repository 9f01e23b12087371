"""``inspect``: what a table holds, and how real its new rows would look."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from manifill._frames import Table, Target, as_table, read_groups
from manifill._methods import make_sampler
from manifill._schema import Overrides, Signal
from manifill._utils.estimators import seeded
from manifill._utils.randomness import as_seed, at_most, stream
from manifill._utils.types import Mask, Seed
from manifill.evaluation._inspect import fidelity, realism
from manifill.evaluation._inspect.conformance import Conformance, conformance
from manifill.evaluation._inspect.new_rows import NewRows, rule_shares
from manifill.evaluation._inspect.problems import problems
from manifill.evaluation._report.projection import dense, project
from manifill.models import TableEncoder
from manifill.samplers import Oversampler

_MOST_ROWS = 2000


@dataclass(frozen=True)
class Inspection:
    """What ``inspect`` found, for the rarest class.

    Attributes
    ----------
    classes, roles : dict
        Each class's rows, and each column's role.
    conformance : Conformance or None
        None when the class has under three rows, or no number column that varies.
    choice : str or None
        Whether the method took tangent steps or warps, and why, if it had the choice.
    realism : dict
        ``lookalikes``, their share of the new rows. Of the other new rows: ``spread``,
        ``noise_floor``, ``sharpness`` and ``shift``, each new over real; ``copies``, the share that
        equal a real row; ``extra_peaks``, the share with more peaks than real curves have;
        ``among_majority``, the share whose five nearest rows are all held-out rows of other
        classes; and ``real_among_majority``, the same for the real rare rows. A measure that does
        not apply is None.
    rules : list of dict
        Each ``rule``, with the share of ``real`` rare rows and of ``new`` ones that keep it.
    problems : list of str
        What is wrong with the new rows: a blurred or shifted class, extra peaks, a broken rule.
    """

    classes: dict[str, int]
    rarest: str
    roles: dict[str, str]
    conformance: Conformance | None
    method: str
    choice: str | None
    realism: dict[str, float | None]
    rules: list[dict[str, Any]]
    problems: list[str]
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
    method: str | Oversampler = "auto",
    columns: Overrides = None,
    random_state: Seed = None,
) -> Inspection:
    """Count the classes, infer the roles, measure M(D), and try out one oversampler.

    ``method`` is a name, or a sampler with settings of your own.
    """
    table, seed = as_table(X), as_seed(random_state)
    target = Target.read(y, table.n_rows)
    groups = read_groups(groups, table.n_rows)[1]
    sampler = seeded(make_sampler(method) if isinstance(method, str) else method, seed)
    if not isinstance(sampler, Oversampler):
        raise ValueError(f"Method {method!r} makes no new rows to inspect.")
    columns = sampler.set_params(columns=sampler.columns or columns).columns
    encoder = TableEncoder(columns).fit(table.native, groups=groups)
    labels, rare = np.array(target.classes)[target.codes], min(target.rows, key=len)
    is_rare = target.codes == target.codes[rare[0]]

    rules = rule_shares(sampler, table, is_rare, groups)
    measures, leading, shift_error, choice = _measure(
        sampler, table, is_rare, groups, encoder, stream(seed)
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
        method=str(method),
        choice=choice,
        realism=measures,
        rules=rules,
        problems=list(problems(measures, rules, leading, shift_error)),
        _projection=project(table.native, labels, sampler, columns, groups)
        | {"method": str(method)},
    )


def _measure(
    sampler: Oversampler,
    table: Table,
    is_rare: Mask,
    groups: Any,
    encoder: TableEncoder,
    rng: np.random.Generator,
) -> tuple[dict[str, float | None], list[str], float, str | None]:
    """Set new rows beside real ones, and beside other classes' rows that the sampler never saw.

    Also returns the columns that mark the class, the shift's standard error, and the choice made.
    """
    rare, others = np.flatnonzero(is_rare), rng.permutation(np.flatnonzero(~is_rare))
    held = others[: min((len(others) - len(rare)) // 2, _MOST_ROWS)]
    shown = rare[at_most(len(rare), _MOST_ROWS, rng)]
    seen = np.union1d(shown, others[len(held) :])
    made = NewRows.of(
        sampler, table.take(seen), is_rare[seen], None if groups is None else groups.take(seen)
    )
    # Classes of one size leave no rows to spare.
    unseen = held if len(held) >= 10 else others[:_MOST_ROWS]
    parts = table.take(shown), table.take(unseen), made.rows
    real, majority, new = (dense(encoder.transform(part.native)) for part in parts)
    seeds = shown.searchsorted(seen[made.seeds])
    sharpness, leading = fidelity.sharpness(new, seeds, real, majority)
    shift, shift_error = fidelity.shift(new, real, majority)
    signal, extra_peaks = Signal.find(table, [rare], sampler.columns), None
    if signal is not None and signal.is_clear:
        extra_peaks = fidelity.extra_peaks(signal.read(made.rows), signal.read(parts[0]))
    measures = {
        "lookalikes": made.lookalikes,
        "spread": realism.spread(new, real),
        "noise_floor": realism.noise_floor(new, real, majority),
        "copies": realism.copies(new, real),
        "among_majority": realism.among_others(new, seeds, real, majority),
        "real_among_majority": realism.among_others(real, np.arange(len(real)), real, majority),
        "sharpness": sharpness,
        "shift": shift,
        "extra_peaks": extra_peaks,
    }
    return (
        measures,
        encoder.get_feature_names_out()[leading].tolist(),
        shift_error,
        made.sampler.choice_,
    )
