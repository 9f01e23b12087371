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
            help=f"{options.METHOD_HELP} Repeat to try several.  [default: tangent, pca]",
        ),
    ] = None,
    metric: Annotated[
        str,
        Option(
            metavar="NAME",
            help="average_precision, roc_auc, balanced_accuracy, recall, precision or brier.",
        ),
    ] = "average_precision",
    time: options.Time = None,
    no_time: options.NoTime = False,
    no_groups: options.NoGroups = False,
    report: options.Report = None,
    as_json: options.Json = False,
) -> None:
    """Find out, by cross-validation, whether oversampling helps."""
    options.check_split(given, time, no_time, no_groups)

    from manifill import evaluation

    chosen: dict[str, Any] = {"methods": ",".join(method).split(",")} if method else {}

    def analyse(X: Any, y: Any, groups: Any, **settings: Any) -> Any:
        groups, clock = False if no_groups else groups, False if no_time else time
        return evaluation.compare(
            X, y, groups=groups, time=clock, metric=metric, **chosen, **settings
        )

    analysis.run(given, analyse, _describe, report, as_json)


def _describe(result: Any) -> str:
    metric, table = result.metric, result.to_dict()["table"]
    titles = {"roc_auc": "ROC AUC", "average_precision": "avg prec", "balanced_accuracy": "bal acc"}
    titles |= {"recall": "recall", "precision": "precision", "brier": "Brier"}
    rows = [["method", *titles.values(), f"lift in {titles[metric]} (95%)"]]
    for row in table:
        lift = [row[f"{metric}_{end}"] for end in ("lift", "low", "high")]
        has_lift = row["method"] != "none" and None not in lift
        rows.append(
            [
                row["method"],
                *("-" if row[name] is None else f"{row[name]:.3f}" for name in titles),
                "{:+.3f} ({:+.3f} to {:+.3f})".format(*lift) if has_lift else "",
            ]
        )
    failures = [f"{row['method']} failed {row['error']}" for row in table if row["error"]]
    code = ["In Python, with the columns as X and the labels as y:", indent(result.code, "    ")]
    return "\n\n".join(
        [f"{result.verdict}\n{result.note}".strip(), console.grid(rows), *failures, *code]
    )
