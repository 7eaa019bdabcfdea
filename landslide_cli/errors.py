"""The errors a user can cause."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Bad usage, config or data. The message gives the place, the cause and the remedy; the command exits 2."""


class OutputError(Exception):
    """The results could not be written. The command exits 1."""


def suggestion(name: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or lists the names when none is near.

    >>> suggestion("horizn", ["horizon", "step"])
    "Did you mean 'horizon'?"
    """
    names = list(choices)
    if near := get_close_matches(name, names, n=1):
        return f"Did you mean {near[0]!r}?"
    return f"Choose from: {', '.join(names[:30])}{', ...' if len(names) > 30 else ''}."
