"""manifill inspect"""

from functools import partial
from typing import Annotated, Any

from typer import Option

from manifill.cli import analysis, console, options

_MEASURES = [
    ("lookalikes", "look-alikes, which the rest leaves out", ".1%"),
    ("spread", "spread (1 is as real)", ".2f"),
    ("noise_floor", "noise floor (1 is as real)", ".2f"),
    ("sharpness", "sharpness (1 is as real)", ".2f"),
    ("shift", "shift of the mean (1 is as real)", ".2f"),
    ("extra_peaks", "curves with extra peaks", ".1%"),
    ("copies", "copies of real rows", ".1%"),
    ("among_majority", "among held-out majority rows", ".1%"),
    ("real_among_majority", "  real rare rows there (aim for no more)", ".1%"),
]


def inspect(
    given: options.Input,
    method: Annotated[
        str, Option(metavar="NAME", help="The oversampler whose rows are judged.")
    ] = "auto",
    no_rules: options.NoRules = False,
    report: options.Report = None,
    as_json: options.Json = False,
) -> None:
    """Show the classes, the column roles, the rules, M(D), and how real new rows look."""
    from manifill import evaluation
    from manifill._methods import make_sampler

    sampler = make_sampler(method)
    tried = sampler.set_params(rules=None) if no_rules and hasattr(sampler, "rules") else method
    analysis.run(given, partial(evaluation.inspect, method=tried), _describe, report, as_json)


def _describe(result: Any) -> str:
    factors, realism = result.conformance, result.realism
    shape = "too few rows or number columns to measure"
    if factors is not None:
        leading = ", ".join(f"{value:.1f}" for value in factors.eigenvalues[:8])
        shape = f"{factors.score:.3f}, from {factors.n_factors} factor(s); eigenvalues {leading}"
    measures = [[f"new rows from {result.method}", ""]] + [
        [title, "-" if realism[name] is None else format(realism[name], spec)]
        for name, title, spec in _MEASURES
    ]
    rules = [[rule["rule"], f"{rule['real']:.1%}", f"{rule['new']:.1%}"] for rule in result.rules]
    return "\n\n".join(
        [
            console.grid([["class", "rows"], *result.classes.items()]),
            "\n".join(console.role_lines(result.roles)),
            f"M(D) of class {result.rarest!r}: {shape}\n"
            "Below about 0.2, a class lies on a thin manifold.",
            console.grid([["rule, and the rare rows that keep it", "real", "new"], *rules])
            if rules
            else "No rule was found.",
            (f"Method {result.choice}.\n" if result.choice else "") + console.grid(measures),
            "\n".join(f"Problem: {console.printable(line)}" for line in result.problems)
            or "No blur, shift or broken rule was found in the new rows.",
        ]
    )
