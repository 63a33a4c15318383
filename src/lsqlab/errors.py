"""The one exception that stands for a user's mistake."""

from collections.abc import Iterable
from difflib import get_close_matches

NO_QUARTO = (
    "Quarto, which renders the page, was not found. Install it from https://quarto.org or with "
    "`pip install quarto-cli`, or activate the conda environment that has it. For the tables alone, "
    "add --no-report (in Snakemake, ask for the target `numbers`)."
)


class InputError(ValueError):
    """A mistake in a config, a file or an argument. The message names the cause and the fix."""


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name closest to `name`, or lists the known ones."""
    by_folded = {other.casefold(): other for other in known}
    if close := get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5):
        return f"Did you mean {by_folded[close[0]]!r}?"
    names = [repr(other) for other in by_folded.values()]
    return f"Choose from {', '.join(names[:30])}{', …' if len(names) > 30 else ''}."
