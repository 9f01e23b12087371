"""What ``compare`` and ``inspect`` share: load the file, analyse it, and present the result."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from manifill.cli import console, options


def run(
    given: options.Input,
    analyse: Callable[..., Any],
    describe: Callable[[Any], str],
    report: Path | None,
    as_json: bool,
) -> None:
    """Call ``analyse(X, y, groups=, columns=, random_state=)`` as the arguments ``given`` ask."""
    from manifill._io import destinations, open_dataset

    if report is not None and report.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"The report is a web page, so its name must end in .html; got {report}.")
    with destinations([report] if report else [], given.file, given.force) as drafts:
        with (
            console.progress_bar() as progress,
            open_dataset(given.reading(), progress) as dataset,
        ):
            X, y, roles = dataset.load()
        for note in dataset.notes:
            console.note(note)
        result = analyse(X, y, groups=dataset.groups, columns=roles, random_state=given.seed)
        for draft in drafts:
            result.to_html(draft)
    if as_json:
        print(json.dumps(result.to_dict(), indent=2))
    else:
        print(describe(result) + (f"\n\nWrote {report}." if report else ""))
