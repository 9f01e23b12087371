"""manifill resample"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from manifill.cli import console, options

if TYPE_CHECKING:
    from manifill._io import Summary


def resample(
    given: options.Input,
    output: options.Output,
    method: Annotated[str, Option(metavar="NAME", help=options.METHOD_HELP)] = "auto",
    ratio: Annotated[
        float, Option(metavar="SHARE", help="Each rare class's size, as a share of the largest.")
    ] = 1.0,
    flag_column: Annotated[
        str | None,
        Option(metavar="NAME", help="Add a column that is 1 in new rows. Never train on it."),
    ] = None,
    lookalike_column: Annotated[
        str | None, Option(metavar="NAME", help="Add one that is 1 in look-alikes alone.")
    ] = None,
    no_guide: Annotated[
        bool, Option("--no-guide", help="Make every new row from a rare one: no look-alikes.")
    ] = False,
    test_output: Annotated[
        Path | None, Option(metavar="FILE", help="First set real test rows aside, in this file.")
    ] = None,
    test_size: Annotated[
        float | None, Option(metavar="SHARE", help="The share to set aside.  [default: 0.25]")
    ] = None,
    no_rules: options.NoRules = False,
    time: options.Time = None,
    no_time: options.NoTime = False,
    no_groups: options.NoGroups = False,
) -> None:
    """Write the real rows, followed by new rows of the rare classes."""
    if not 0 < ratio <= 1:
        raise ValueError(f"--ratio must be above 0 and at most 1; got {ratio:g}.")
    if test_size is not None and (test_output is None or not 0 < test_size < 1):
        raise ValueError("--test-size must lie between 0 and 1, and needs --test-output.")
    if time is not None and test_output is None:
        raise ValueError("--time says how to set test rows aside, so it needs --test-output.")
    options.check_split(given, time, no_time, no_groups)

    from manifill._io import TestSplit, destinations, open_dataset, resample_file
    from manifill._io.formats.registry import format_of
    from manifill._methods import make_sampler

    sampler = make_sampler(method, sampling_strategy=ratio)
    if no_rules and hasattr(sampler, "rules"):
        sampler.set_params(rules=None)
    if no_guide and hasattr(sampler, "guide"):
        sampler.set_params(guide=None)
    parts = [_files(path, given.labels) for path in (output, test_output) if path is not None]
    paths = [path for files in parts for path in files]
    for path in paths:
        format_of(path)
        if given.labels and path.exists() and path.samefile(given.labels):
            raise ValueError(f"{path} holds the labels. Write to another file.")
    with (
        destinations(paths, given.file, given.force) as drafts,
        console.progress_bar() as progress,
        open_dataset(given.reading(), progress) as dataset,
    ):
        summary = resample_file(
            dataset,
            sampler,
            [[(path, drafts[paths.index(path)]) for path in files] for files in parts],
            seed=given.seed,
            split=TestSplit(test_size or 0.25, False if no_time else time, not no_groups),
            flag_column=flag_column,
            lookalike_column=lookalike_column,
        )
    lines = [
        *(f"Note: {note}" for note in [*dataset.notes, summary.note] if note),
        *_report(summary, output, test_output),
        *(f"The labels of {files[0]} are in {files[1]}." for files in parts if files[1:]),
    ]
    print(*lines, sep="\n", file=sys.stderr if Path("-") in paths else sys.stdout)


def _files(path: Path, labels: Path | None) -> list[Path]:
    """An array whose labels came in a second file gets one too."""
    if path.name.lower().endswith(".labels.npy"):
        raise ValueError(f"{path} is the name of a file of labels. Name the rows' own file.")
    is_array = path.suffix.lower() == ".npy"
    return [path, path.with_suffix(".labels.npy")] if labels and is_array else [path]


def _report(summary: "Summary", output: Path, test_output: Path | None) -> list[str]:
    n_real, n_new = sum(summary.kept.values()), sum(summary.new.values())
    n_dropped = sum(summary.before.values()) - n_real
    columns = {
        "before": summary.before,
        "dropped": {c: n - summary.kept[c] for c, n in summary.before.items() if n_dropped},
        "new": summary.new,
        "after": {c: n + summary.new[c] for c, n in summary.kept.items()},
        "test": summary.test if test_output else {},
    }
    shown = {title: counts for title, counts in columns.items() if counts}
    rows = [[str(label), *(counts[label] for counts in shown.values())] for label in summary.before]
    lines = [console.grid([["class", *shown], *rows]), "", *console.role_lines(summary.roles), ""]
    lines.append(f"Wrote {n_real + n_new:,} rows to {output}.")
    if n_dropped:
        lines.append(f"Undersampling dropped {n_dropped:,} real rows.")
    if n_new:
        lines.append(
            f"The new rows are {n_real + 1:,} to {n_real + n_new:,}, not counting the header. "
            "They are for training only."
        )
        if summary.choice:
            lines.append(f"Method {summary.choice}.")
        if summary.rules:
            lines.append(console.rule_line(summary.rules))
        if summary.n_lookalikes:
            lines.append(
                f"{summary.n_lookalikes:,} of them are look-alikes: real rows of other classes, "
                "repeated under the rare label."
            )
        if "numeric" not in summary.roles.values():
            lines.append("No column is numeric, so their cells are all copied from real rows.")
    elif not n_dropped:
        lines.append("The classes already meet the ratio, so no rows are new.")
    if test_output:
        lines.append(f"Wrote {sum(summary.test.values()):,} real test rows to {test_output}.")
    elif n_new:
        lines.append(
            "Splitting this file would leak. Use --test-output to set test rows aside first."
        )
    return lines
