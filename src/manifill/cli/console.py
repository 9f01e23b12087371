"""Progress, notes and errors, all on standard error."""

import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import typer

from manifill._utils.messages import listed

_ROLE_WORDS = {
    "numeric": "drawn as numbers",
    "category": "copied from real rare rows",
    "carry": "carried from the seed row and otherwise ignored",
}


def note(text: object) -> None:
    print(f"Note: {text}", file=sys.stderr)


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """Treat a request to end, or a closed terminal, as Ctrl-C, so that drafts are removed."""
    is_main = threading.current_thread() is threading.main_thread()
    stops = [s for s in signal.Signals if is_main and s.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    before = {s: handler for s in stops if (handler := signal.getsignal(s)) != signal.SIG_IGN}

    def stop(*_: object) -> None:
        for number in before:
            signal.signal(number, signal.SIG_IGN)  # a second one must not cut the clean-up short
        raise KeyboardInterrupt

    try:
        for number in before:
            signal.signal(number, stop)
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn bad input into one line and a non-zero exit, and warnings into notes."""
    try:
        with _stopping_cleanly(), warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: note(message)
            yield
    except KeyboardInterrupt:
        print("Stopped. Nothing was written.", file=sys.stderr)
        raise typer.Exit(130) from None
    except BrokenPipeError:
        raise  # Typer ends quietly when a reader such as `head` leaves
    except (ValueError, OSError, ImportError, LookupError, MemoryError, EOFError) as error:
        print(f"Error: {_one_line(error)}", file=sys.stderr)
        raise typer.Exit(1) from None


def _one_line(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        is_ours = error.filename is None or ".manifill-" in str(error.filename)
        return (
            f"{error.strerror}. Nothing was written."
            if is_ours
            else f"{error.filename}: {error.strerror}."
        )
    return " ".join(str(error).splitlines()) or type(error).__name__


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int | None], None]]:
    """Yield ``report(job, done, total)``. The bar shows only in a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Opening", total=None)
        yield lambda job, done, total: bar.update(
            task, description=job, completed=done, total=total
        )


def grid(rows: Sequence[Sequence[Any]]) -> str:
    """Lay out a table, with its first column to the left and the rest to the right."""
    cells = [[f"{c:,}" if type(c) is int else printable(str(c)) for c in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells
    )


def printable(text: str) -> str:
    return text if text.isprintable() else repr(text)


def rule_line(rules: Sequence[str], most: int = 3) -> str:
    shown = "; ".join(map(printable, rules[:most]))
    more = f"; and {len(rules) - most} more, which inspect lists" if len(rules) > most else ""
    return f"They keep the real rows' rules: {shown}{more}."


def role_lines(roles: Mapping[Any, str]) -> list[str]:
    lines = []
    for role, words in _ROLE_WORDS.items():
        if names := [name for name in roles if roles[name] == role]:
            shown = listed(names, 8 if role == "numeric" and len(names) > 20 else 40)
            lines.append(f"{role} ({len(names):,}, {words}): {shown}")
    return lines
