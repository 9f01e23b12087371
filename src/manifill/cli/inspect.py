"""manifill inspect"""

from functools import partial
from typing import Annotated, Any

from typer import Option

from manifill.cli import analysis, console, options


def inspect(
    given: options.Input,
    method: Annotated[
        str, Option(metavar="NAME", help="The oversampler whose rows are judged.")
    ] = "tangent",
    report: options.Report = None,
    as_json: options.Json = False,
) -> None:
    """Show the classes, the column roles, M(D), and how real new rows look."""
    from manifill import evaluation

    analysis.run(given, partial(evaluation.inspect, method=method), _describe, report, as_json)


def _describe(result: Any) -> str:
    factors, realism = result.conformance, result.realism
    shape = "too few rows or number columns to measure"
    if factors is not None:
        leading = ", ".join(f"{value:.1f}" for value in factors.eigenvalues[:8])
        shape = f"{factors.score:.3f}, from {factors.n_factors} factor(s); eigenvalues {leading}"
    ratios = {
        name: "-" if realism[name] is None else f"{realism[name]:.2f}"
        for name in ("spread", "noise_floor")
    }
    measures = [
        [f"new rows from {result.method}", ""],
        ["spread (1 is as real)", ratios["spread"]],
        ["noise floor (1 is as real)", ratios["noise_floor"]],
        ["copies of real rows", f"{realism['copies']:.1%}"],
        ["among held-out majority rows", f"{realism['among_majority']:.1%}"],
        ["  real rare rows there (aim for no more)", f"{realism['real_among_majority']:.1%}"],
    ]
    return "\n\n".join(
        [
            console.grid([["class", "rows"], *result.classes.items()]),
            "\n".join(console.role_lines(result.roles)),
            f"M(D) of class {result.rarest!r}: {shape}\n"
            "Below about 0.2, a class lies on a thin manifold.",
            console.grid(measures),
        ]
    )
