"""What a comparison found, in words."""

import pandas as pd
from scipy.stats import binomtest

from manifill._splits import units_per_class
from manifill.evaluation._compare.cross_validation import CrossValidation, Line
from manifill.evaluation._compare.pair import NONE
from manifill.evaluation._compare.winner import Winner
from manifill.evaluation._metrics import LOSSES, METRICS

_WORTHWHILE = 0.05  # a gain that anyone would want
_TOO_FEW = 15


def on_resampling(table: pd.DataFrame, chosen: str, validation: CrossValidation) -> str:
    metric = validation.goal.metric
    name, row = validation.goal.titles[metric], table.set_index("method").loc[chosen]
    counts = units_per_class(validation.codes, validation.splitter.units)
    has_copies = counts.sum() < len(validation.codes)
    has_groups = validation.splitter.groups is not None
    unit = "groups" if has_groups else "different rows" if has_copies else "rows"
    rarest = f"{counts.min():,} {unit} of class {validation.classes.tolist()[counts.argmin()]!r}"
    if chosen != NONE:
        lift, low, high = (row[f"{metric}_{end}"] for end in ("lift", "low", "high"))
        caution = f", though {rarest} are too few to be sure" if counts.min() < _TOO_FEW else ""
        return (
            f"Use {chosen}: it changes {name} by {lift:+.3f} ({low:+.3f} to {high:+.3f}) against "
            f"no resampling, and no other method clearly beats it{caution}."
        )
    n_plain = sum(method == NONE for method, _ in validation.models)
    plain = "the plain model's" if n_plain == 1 else "the plain models' mean"
    hope = -table[f"{metric}_low"].min() if metric in LOSSES else table[f"{metric}_high"].max()
    if counts.min() < _TOO_FEW or (hope > _WORTHWHILE and metric != "cost"):
        return (
            f"Whether resampling helps is open: {rarest} are too few to tell if any method "
            f"improves on {plain} {name} of {row[metric]:.3f}."
        )
    return f"Do not resample: no method clearly improves on {plain} {name} of {row[metric]:.3f}."


def on_the_best_model(winner: Winner, validation: CrossValidation) -> str:
    goal, n_models = validation.goal, len(validation.models)
    if not winner.has_skill:
        return f"None of the {n_models} models tried is clearly better than chance."
    name, (mean, low, high) = goal.titles[goal.metric], winner.expected
    if goal.scorer is None:
        low, high = max(low, 0), min(high, 1) if goal.metric in METRICS else high
    rival = f", though not clearly ahead of {name_of(winner.plain)}" if winner.plain else ""
    return (
        f"The best of {n_models} models is {name_of(winner.line)}{rival}. Allowing for the luck of "
        f"that pick, expect its {name} to be {mean:.3f} ({low:.3f} to {high:.3f})."
    )


def in_cases(catch: dict[str, float], winner: Winner, validation: CrossValidation) -> str:
    """Say what the best model does for the user."""
    goal = validation.goal
    rare = " or ".join(map(repr, validation.classes[validation.rare].tolist()))
    if not winner.has_skill:
        return f"These rows show no reliable way to tell which cases are of class {rare}."
    n_rare = int(winner.counts[validation.rare].sum())
    low, high = binomtest(round(n_rare * catch["caught"] / 100), n_rare).proportion_ci(
        0.95, "wilson"
    )
    if not goal.cost:  # no more can be caught than are reviewed
        high = min(high, (catch["caught"] + catch["false_alarms"]) / 100)
    share = f"{100 * catch['reviewed']:.3g}%"
    how = (
        f"Where a false alarm costs {goal.cost[0]:g} and a miss {goal.cost[1]:g}, review the "
        f"{share} of cases that the best model flags."
        if goal.cost
        else f"Review the {share} of cases that the best model scores highest."
    )
    return (
        f"{how} Of 100 cases of class {rare}, {catch['caught']:.0f} are then caught, at "
        f"{catch['false_alarms']:,.0f} false alarms. The true catch may be {100 * low:.0f} to "
        f"{100 * high:.0f}."
    )


def name_of(line: Line) -> str:
    method, classifier = line
    if method == classifier:
        return classifier
    return f"plain {classifier}" if method == NONE else f"{classifier} with {method}"
