"""The HTML pages. Every value is escaped, and a page loads nothing."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from manifill.evaluation._report import plots

_templates = Environment(
    loader=PackageLoader("manifill.evaluation._report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: Any) -> str:
    return _templates.get_template(f"{template}.html").render(**values)


def comparison_page(
    result: dict[str, Any], metrics: dict[str, str], curves: dict[str, Any], rows: dict[str, Any]
) -> str:
    methods = [row["method"] for row in result["table"]]
    shown = dict.fromkeys([result["metric"], "roc_auc", "balanced_accuracy", "brier"])
    return render(
        "comparison",
        metrics=metrics,
        rows=rows,
        lift_plot=plots.lift(result["table"], {name: metrics[name] for name in shown}),
        recall_plot=plots.curves(curves, methods, "recall", "precision"),
        calibration_plot=plots.curves(curves, methods, "predicted", "observed"),
        rows_plot=plots.rows(rows),
        **result,
    )


def inspection_page(result: dict[str, Any], rows: dict[str, Any]) -> str:
    factors = result["conformance"]
    return render(
        "inspection",
        rows=rows,
        scree_plot=factors and plots.scree(factors),
        rows_plot=plots.rows(rows),
        **result,
    )
