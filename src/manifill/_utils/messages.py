"""Phrases that error messages share."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice


def listed(items: Iterable[object], most: int = 5) -> str:
    """Quote the first few items.

    >>> listed(["a", 2, "c"], most=2)
    "'a', 2, ..."
    """
    first = [repr(item) for item in islice(items, most + 1)]
    return ", ".join(first if len(first) <= most else [*first[:most], "..."])


def named(names: Iterable[str], most: int = 4) -> str:
    """Join names, and count those past the first few.

    >>> named("abcd", most=2)
    'a, b and 2 more'
    """
    names = list(names)
    shown = names if len(names) <= most + 1 else [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def unknown(kind: str, name: object, known: Iterable[object]) -> ValueError:
    """Make the error for a name that does not exist, with the nearest that does."""
    by_text = {str(option).casefold(): option for option in known}
    close = get_close_matches(str(name).casefold(), by_text, n=1)
    if close:
        return ValueError(f"There is no {kind} {name!r}. Did you mean {by_text[close[0]]!r}?")
    return ValueError(
        f"There is no {kind} {name!r}. Choose from {listed(by_text.values(), most=12)}."
    )


def missing_extra(job: str, extra: str) -> ImportError:
    return ImportError(
        f"{job} needs the '{extra}' extra. In manifill's folder, run: pip install '.[{extra}]'"
    )
