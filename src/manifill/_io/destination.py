"""Outputs that appear whole or not at all."""

import secrets
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import gettempdir


def _check(path: Path, source: Path, force: bool) -> None:
    if not path.exists():
        if not path.parent.is_dir():
            raise ValueError(f"The folder {path.parent} does not exist.")
    elif source.exists() and path.samefile(source):
        raise ValueError(f"{path} is the input. Write to another file.")
    elif not path.is_file():
        raise ValueError(f"{path} is not a regular file. Name a file, or - for standard output.")
    elif not force:
        raise ValueError(f"{path} already exists. Pass --force to replace it.")


@contextmanager
def destinations(paths: Sequence[Path], source: Path, force: bool) -> Iterator[list[Path]]:
    """Yield a draft for each path, and move them all into place only if the block succeeds.

    The path ``-`` is standard output.
    """
    finals = [None if str(path) == "-" else path.resolve() for path in paths]
    if len(set(finals)) < len(finals):
        raise ValueError(f"Two outputs are both {paths[0]}. Give each its own name.")
    named = [path for path, final in zip(paths, finals, strict=True) if final]
    for path in named:
        _check(path, source, force)
    drafts = [
        (final.parent if final else Path(gettempdir())) / f".manifill-{secrets.token_hex(6)}.part"
        for final in finals
    ]
    try:
        for draft, final in zip(drafts, finals, strict=True):
            # A draft is never more readable than the file that it replaces.
            draft.touch(
                final.stat().st_mode if final and final.exists() else 0o666 if final else 0o600
            )
        yield drafts
        for path in named:
            _check(path, source, force)
        for draft, final in sorted(
            zip(drafts, finals, strict=True), key=lambda pair: bool(pair[1])
        ):
            if final:
                draft.replace(final)
            else:
                with draft.open("rb") as file:
                    shutil.copyfileobj(file, sys.stdout.buffer)
                sys.stdout.flush()
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)
