"""Score a file a batch at a time, reading each column as it was read for the fit."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from manifill._io.formats.layout import NO_HEADER, plain
from manifill._io.output import open_output
from manifill._io.table_file import TableFile
from manifill._schema.dates import is_typed_date
from manifill._utils.messages import listed

if TYPE_CHECKING:
    from manifill.models import OversampledClassifier
    from manifill.models._columns import Inputs

_ROLES = {"unused": "carry", "text": "category", "number": "numeric", "date": "numeric"}


def predict_file(
    model: "OversampledClassifier", table: TableFile, path: Path, draft: Path
) -> dict[str, int]:
    """Write the rows with their predictions, and count the rows predicted for each class."""
    inputs, labels = model.inputs_, [str(label) for label in model.classes_]
    added = ["prediction", *(f"probability_{label}" for label in labels)]
    if taken := [name for name in added if name in table.reader.names]:
        raise ValueError(f"The file already has a column named {taken[0]!r}. Rename or remove it.")
    found = _find_columns(inputs, table)
    kinds = {name: inputs.kinds[position] for position, name in found.items()}
    table.assign_roles({name: _ROLES[kinds.get(name, "unused")] for name in table.reader.names})
    table.columns.expect({name: inputs.spellings.get(inputs.names[j]) for j, name in found.items()})

    for rows, _, values in table.parsed("Checking"):
        n_rows = rows.stop
        if table.reader.layout:
            _check_dates(values, [name for name in kinds if kinds[name] == "date"])
    table.n_rows, counts = n_rows, Counter(dict.fromkeys(labels, 0))
    with open_output(table, path, draft, n_rows) as output:
        for _, raw, values in table.parsed("Predicting"):
            positions = range(len(inputs.names))
            columns = [values[found[j]] if j in found else pa.nulls(len(raw)) for j in positions]
            probabilities = model.predict_proba(pa.table(columns, list(map(str, inputs.names))))
            predicted = model.decide(probabilities)
            counts.update(map(str, predicted))
            new = map(pa.array, [predicted, *probabilities.T])
            output.write(raw, dict(zip(added, new, strict=True)))
    return counts


def _find_columns(inputs: "Inputs", table: TableFile) -> dict[int, str]:
    """Give the file's name for each fitted column that is needed, by its position."""
    names, needed = table.reader.names, inputs.by_name
    if not needed and table.reader.layout and table.reader.layout.header_could_be_data:
        raise ValueError(NO_HEADER)
    is_numbered = names == [str(j + 1) for j in range(len(names))]
    if len(names) == len(inputs.names) and (is_numbered or not needed):
        return dict(enumerate(names))
    if not needed:
        raise ValueError(
            f"The model was fitted on {len(inputs.names):,} columns without names, and the file "
            f"has {len(names):,}."
        )
    spelt = {plain(name) for name in names}
    if missing := [name for name in needed if plain(name) not in spelt]:
        raise ValueError(f"The file lacks the column(s) {listed(missing)}, which the model needs.")
    return {position: table.match(name) for name, position in needed.items()}


def _check_dates(values: pa.RecordBatch, names: list[str]) -> None:
    for name in names:
        if values[name].null_count < len(values) and not is_typed_date(values[name].type):
            raise ValueError(
                f"Column {name!r} should hold dates in one spelling, with the day and the month "
                "clear. Write them as 2024-01-31."
            )
