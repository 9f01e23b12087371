"""Outputs that appear whole or not at all."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir


def _check(path: Path, source: Path, force: bool) -> None:
    if source.is_dir() and path.resolve().is_relative_to(source.resolve()):
        raise ValueError(f"{path} is inside the input folder. Write it elsewhere.")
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
            draft.touch(0o666 if final and not final.exists() else 0o600)
        yield drafts
        for path in named:
            _check(path, source, force)
        # Standard output cannot be taken back, so it goes last.
        _move_all(sorted(zip(drafts, finals, strict=True), key=lambda move: move[1] is None))
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)


def _move_all(moves: Sequence[tuple[Path, Path | None]]) -> None:
    """Move every draft, or put back the files that the first ones replaced."""
    if not moves:
        return
    (draft, final), *rest = moves
    if final is None:
        with draft.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
        sys.stdout.flush()
        draft.unlink()
        return
    old = draft.with_suffix(".old")
    try:
        if final.exists():
            _copy_access(final, draft)
            if rest:
                final.replace(old)
        draft.replace(final)
        _move_all(rest)
    finally:
        is_last_moved = not moves[-1][0].exists()
        if is_last_moved:
            old.unlink(missing_ok=True)
        elif old.exists():
            old.replace(final)
        elif not draft.exists():
            final.unlink()


def _copy_access(old: Path, new: Path) -> None:
    with suppress(OSError, AttributeError):  # not every user or system can set a group
        os.chown(new, -1, old.stat().st_gid)
    shutil.copymode(old, new)
