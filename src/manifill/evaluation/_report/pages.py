"""The HTML pages. Every value is escaped, and a page loads nothing."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from manifill.evaluation._metrics import LOSSES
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
    result: dict[str, Any], columns: dict[str, float], curves: dict[str, Any], rows: dict[str, Any]
) -> str:
    methods, metric = [row["method"] for row in result["table"]], result["metric"]

    def panels(x: str, y: str) -> list[str]:
        drawn = {name: each for name, each in curves.items() if any(x in c for c in each.values())}
        return [plots.curves(name, each, methods, x, y) for name, each in drawn.items()]

    return render(
        "comparison",
        columns=columns,
        rows=rows,
        lift_plot=plots.lift(result["table"], metric, result["metrics"][metric], metric in LOSSES),
        recall_plots=panels("recall", "precision"),
        calibration_plots=panels("predicted", "observed"),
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
