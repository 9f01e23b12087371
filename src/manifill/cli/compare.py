"""manifill compare"""

from textwrap import indent
from typing import Annotated, Any

from typer import Option

from manifill.cli import analysis, console, options


def compare(
    given: options.Input,
    method: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help=f"{options.METHOD_HELP} Repeat to try several.  "
            "[default: tangent, pca; warp too, for signals]",
        ),
    ] = None,
    metric: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="average_precision, roc_auc, balanced_accuracy, recall, precision, brier, or a "
            "scorer of scikit-learn's.  [default: average_precision, or by --budget or --cost]",
        ),
    ] = None,
    budget: options.Budget = None,
    cost: options.Cost = None,
    cv: Annotated[int, Option(min=2, metavar="N", help="The number of folds.")] = 5,
    repeats: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Of the folds.  [default: 1 to 3, by the rows]"),
    ] = None,
    time: options.Time = None,
    no_time: options.NoTime = False,
    no_groups: options.NoGroups = False,
    report: options.Report = None,
    as_json: options.Json = False,
) -> None:
    """Find out, by cross-validation, whether oversampling helps and which model is best."""
    options.check_split(given, time, no_time, no_groups)

    from manifill import evaluation

    chosen: dict[str, Any] = {"methods": ",".join(method).split(",")} if method else {}
    chosen |= {"budget": budget, "cost": options.read_cost(cost), "cv": cv, "n_repeats": repeats}

    def analyse(X: Any, y: Any, groups: Any, **settings: Any) -> Any:
        groups, clock = False if no_groups else groups, False if no_time else time
        return evaluation.compare(
            X, y, groups=groups, time=clock, metric=metric, **chosen, **settings
        )

    analysis.run(given, analyse, _describe, report, as_json)


def _describe(result: Any) -> str:
    found, metric = result.to_dict(), result.metric
    titles = found["metrics"] | {"average_precision": "avg prec", "balanced_accuracy": "bal acc"}
    titles["brier"] = "Brier"

    def scores(row: dict[str, Any]) -> list[str]:
        return ["-" if row[name] is None else f"{row[name]:.3f}" for name in titles]

    def lift(row: dict[str, Any]) -> str:
        ends = [row[f"{metric}_{end}"] for end in ("lift", "low", "high")]
        has_lift = row["method"] != "none" and None not in ends
        return "{:+.3f} ({:+.3f} to {:+.3f})".format(*ends) if has_lift else ""

    models = [["best models", *titles.values()]]
    models += [[row["model"], *scores(row)] for row in found["pairs"][:5]]
    methods = [["method", *titles.values(), f"lift in {titles[metric]} (95%)"]]
    methods += [[row["method"], *scores(row), lift(row)] for row in found["table"]]
    return "\n\n".join(
        [
            result.decision,
            f"{result.verdict}\n{result.note}".strip(),
            console.grid(models),
            console.grid(methods),
            *result.failures,
            "The best model in Python, with the columns as X and the labels as y:",
            indent(result.code, "    "),
        ]
    )
