"""The one exception that stands for a user's mistake."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A mistake in a config, a file or an argument. The message names the cause and the fix."""


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name closest to `name`, or lists the known ones."""
    by_folded = {other.casefold(): other for other in known}
    if close := get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5):
        return f"Did you mean {by_folded[close[0]]!r}?"
    names = [repr(other) for other in by_folded.values()]
    return f"Choose from {', '.join(names[:30])}{', …' if len(names) > 30 else ''}."
