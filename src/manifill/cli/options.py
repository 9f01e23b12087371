"""The options that the commands share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from manifill.cli import console

if TYPE_CHECKING:
    from manifill._io import Reading, Source

METHOD_HELP = (
    "auto (tangent or warp), tangent, warp, pca, autoencoder, kernel-pca, lle, isomap, mdote, "
    "mdote-undersample, mwmote, kernel-density or aco."
)


class LabelCase(StrEnum):
    merge = "merge"
    keep = "keep"


class DecimalMark(StrEnum):
    point = "."
    comma = ","


Names = list[str] | None


def _named(metavar: str, purpose: str) -> Any:
    return Option(metavar=metavar, help=purpose)


def _column_list(purpose: str) -> Any:
    return Option(metavar="COLUMNS", help=f"{purpose} Separate with commas, or repeat.")


File = Annotated[
    Path,
    Argument(
        help="CSV, Parquet or a folder of it, xlsx, ARFF, KEEL or .npy; - for standard input.",
        metavar="FILE",
    ),
]
Output = Annotated[
    Path,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help=".csv, .tsv, .csv.gz, .parquet, .xlsx or .npy; - for standard output.",
    ),
]
Report = Annotated[Path | None, Option(metavar="FILE", help="Write a self-contained HTML page.")]
Time = Annotated[
    str | None,
    _named("COLUMN", "Split by this date or number. By default, if labels come in bursts."),
]
NoTime = Annotated[bool, Option("--no-time", help="Never split by time.")]
NoGroups = Annotated[
    bool, Option("--no-groups", help="Split as if no rows were twins or of one group.")
]
NoRules = Annotated[
    bool, Option("--no-rules", help="Learn no totals, orders or holes from the real rows.")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Budget = Annotated[float | None, _named("SHARE", "The share of cases you can review, as in 0.02.")]
Cost = Annotated[str | None, _named("A:B", "The cost of a false alarm and of a miss, as in 1:20.")]


@dataclass(kw_only=True)
class FileInput:
    """A file of rows, and how to read it."""

    file: File
    no_header: Annotated[
        bool, Option("--no-header", help="The first row is data. Columns are named 1, 2 and so on.")
    ] = False
    encoding: Annotated[str | None, _named("NAME", "If not UTF-8, UTF-16 or Windows-1252.")] = None
    decimal: Annotated[DecimalMark | None, Option(help="The mark, where 1,234 is unclear.")] = None
    sheet: Annotated[str | None, _named("NAME", "The sheet of a workbook.")] = None
    force: Annotated[bool, Option("--force", help="Replace an output that exists.")] = False

    def source(self, expected: Sequence[str] = ()) -> "Source":
        from manifill._io import Source

        has_header = not self.no_header
        return Source(self.file, expected, has_header, self.encoding, self.decimal, self.sheet)


@dataclass(kw_only=True)
class Input(FileInput):
    """A file of labelled rows, and what its columns mean."""

    target: Annotated[
        str | None, Option("--target", "-t", metavar="COLUMN", help="The class labels.")
    ] = None
    labels: Annotated[Path | None, _named("FILE", "Or, for a .npy, a second .npy of labels.")] = (
        None
    )
    groups: Annotated[str | None, _named("COLUMN", "Each row's patient, specimen or site.")] = None
    categorical: Annotated[Names, _column_list("Copy these, and count them in distances.")] = None
    numeric: Annotated[Names, _column_list("Draw these as numbers.")] = None
    carry: Annotated[Names, _column_list("Copy these, and otherwise ignore them.")] = None
    label_case: Annotated[LabelCase | None, Option(help="For labels such as Yes and yes.")] = None
    seed: Annotated[int, Option(min=0, metavar="N", help="One seed, one result.")] = 0

    def reading(self) -> "Reading":
        from manifill._io import Reading

        roles = {"category": self.categorical, "numeric": self.numeric, "carry": self.carry}
        if self.target is None and self.labels is None:
            raise ValueError("Name the column of class labels with --target.")
        target = "label" if self.target is None else self.target
        named = {role: names or [] for role, names in roles.items()}
        return Reading(
            replace(self.source(), labels=self.labels), target, self.groups, named, self.label_case
        )


def check_split(given: Input, time: str | None, no_time: bool, no_groups: bool) -> None:
    for name, column, is_off in (("time", time, no_time), ("groups", given.groups, no_groups)):
        if column is not None and is_off:
            raise ValueError(f"Pass --{name} or --no-{name}, not both.")


def read_cost(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        false_alarm, miss = map(float, text.split(":"))
    except ValueError:
        raise ValueError(f"--cost is two numbers, as in 1:20; got {text!r}.") from None
    return false_alarm, miss


def command(run: Callable[..., None]) -> Callable[..., None]:
    """Offer the fields of ``run``'s first parameter as options, and report errors plainly."""
    first, *own = signature(run).parameters.values()
    shared = signature(first.annotation).parameters

    @wraps(run)
    def with_options(**given: Any) -> None:
        with console.plain_errors():
            run(first.annotation(**{name: given.pop(name) for name in shared}), **given)

    options = [p.replace(kind=Parameter.KEYWORD_ONLY) for p in (*own, *shared.values())]
    options.sort(key=lambda option: option.default is not Parameter.empty)
    with_options.__signature__ = Signature(options)  # type: ignore[attr-defined]
    with_options.__annotations__ = {option.name: option.annotation for option in options}
    return with_options
