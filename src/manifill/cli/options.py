"""The options that the commands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from manifill._io import Reading

METHOD_HELP = (
    "tangent, pca, autoencoder, kernel-pca, lle, isomap, mdote, mdote-undersample, mwmote, "
    "kernel-density or aco."
)


class LabelCase(StrEnum):
    merge = "merge"
    keep = "keep"


class DecimalMark(StrEnum):
    point = "."
    comma = ","


def _column_list(purpose: str) -> Any:
    return Option(metavar="COLUMNS", help=f"{purpose} Separate with commas, or repeat.")


File = Annotated[
    Path, Argument(help="CSV, gzipped CSV, Parquet or xlsx; - for standard input.", metavar="FILE")
]
Target = Annotated[str, Option("--target", "-t", metavar="COLUMN", help="The class labels.")]
Groups = Annotated[
    str | None, Option(metavar="COLUMN", help="The patient, specimen or site of each row.")
]
Categorical = Annotated[list[str] | None, _column_list("Copy these, and count them in distances.")]
Numeric = Annotated[list[str] | None, _column_list("Draw these as numbers.")]
Carry = Annotated[list[str] | None, _column_list("Copy these, and otherwise ignore them.")]
Case = Annotated[LabelCase | None, Option(help="What to do with labels such as Yes and yes.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="For text other than UTF-8, UTF-16 or Windows-1252.")
]
Decimal = Annotated[DecimalMark | None, Option(help="The decimal mark, where 1,234 is unclear.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")]
Seed = Annotated[int, Option(min=0, metavar="N", help="One seed, one result.")]
Force = Annotated[bool, Option("--force", help="Replace an output that exists.")]
Report = Annotated[Path | None, Option(metavar="FILE", help="Write a self-contained HTML page.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]


def reading(given: dict[str, Any]) -> "Reading":
    """Collect the options above from a command's arguments."""
    from manifill._io import Reading

    asked = {"category": "categorical", "numeric": "numeric", "carry": "carry"}
    roles = {role: given[option] or [] for role, option in asked.items()}
    same = ("target", "groups", "label_case", "encoding", "decimal", "sheet")
    return Reading(given["file"], roles=roles, **{name: given[name] for name in same})
