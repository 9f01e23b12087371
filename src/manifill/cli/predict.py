"""manifill predict"""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument

from manifill.cli import console, options


@dataclass(kw_only=True)
class _Model:
    model: Annotated[Path, Argument(metavar="MODEL", help="The file that fit wrote.")]


@dataclass(kw_only=True)
class Input(options.FileInput, _Model):
    """A model, and then the rows to score."""


def predict(given: Input, output: options.Output) -> None:
    """Write each row, followed by its prediction and each class's probability."""
    from manifill._io import destinations, open_table, predict_file
    from manifill._io.formats.registry import format_of
    from manifill.models import load

    format_of(output)
    model = load(given.model)
    if output.exists() and output.samefile(given.model):
        raise ValueError(f"{output} is the model. Write to another file.")
    with (
        destinations([output], given.file, given.force) as [draft],
        console.progress_bar() as progress,
        open_table(given.source(list(model.inputs_.by_name)), progress) as table,
    ):
        counts = predict_file(model, table, output, draft)
    for note in table.notes:
        console.note(note)
    grid = console.grid([["prediction", "rows"], *sorted(counts.items())])
    said = f"{grid}\n\nWrote {sum(counts.values()):,} rows to {output}."
    print(said, file=sys.stderr if str(output) == "-" else sys.stdout)
