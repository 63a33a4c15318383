"""Rows that are not data: empty ones, units under the header, comments, footers and repeated headers."""

import re

import numpy as np
import pyarrow.compute as pc

from lsqlab.errors import InputError
from lsqlab.reading.columns import NO_NUMBER
from lsqlab.reading.grid import ROWS_SAMPLED, Grid, starts_as_a_number
from lsqlab.reading.names import counted, tidy

MAX_FOOTER_ROWS = 200
MAX_SHORT_SHARE = 0.05
NOTE = re.compile(
    r"(#|\*|//|```|©|\(c\)|\(\d+ rows?"
    r"|(sources?|notes?|quelle|exported|generated|created|copyright|end of)\b)",
    re.IGNORECASE,
)


def find_remarks(grid: Grid, marks: list[str]) -> tuple[np.ndarray, dict[int, str]]:
    """The indices of the data rows, and by index why each other row that is not empty is none of them."""
    if grid.only_data:
        return np.arange(len(grid.lines)), {}
    rows = np.flatnonzero(grid.filled())
    below = [grid.row(index) for index in rows[:ROWS_SAMPLED]]
    numeric = [_mostly_numbers([row[at] for row in below[1:]]) for at in range(len(grid.header))]
    found = _footers(grid, rows, numeric)
    for index, row in zip(rows[:2], below, strict=False):
        if not _describes_columns(row, below[2:] or below[1:], numeric, {*NO_NUMBER, *marks, ""}):
            break
        found[index] = "units or a second header"
    found |= dict.fromkeys(_repeated_headers(grid), "the header again")
    for index in _ragged(grid):
        if index not in found and _is_a_note(grid.row(index), grid.ragged[grid.lines[index]]):
            found[index] = "a note"
    reasons = {
        int(at): f"not data, but {what}: {_quoted(grid.row(at))}" for at, what in sorted(found.items())
    }
    return rows[~np.isin(rows, list(reasons))], reasons


def find_short_rows(grid: Grid, rows: np.ndarray) -> dict[int, str]:
    """Nothing tells which cell a short row lacks, so it is left out. A long one, or many, are an error."""
    short = {int(index): misfit(grid, index) for index in np.intersect1d(_ragged(grid), rows)}
    for index, reason in short.items():
        if grid.ragged[grid.lines[index]] > len(grid.header):
            fix = f"Put quotes around a cell that holds {grid.separator!r}, or name every column."
        elif len(short) > max(1, MAX_SHORT_SHARE * len(rows)):
            fix = f"{counted(len(short), 'row')} do not fit. Give every row a cell for each name."
            fix += " Put quotes around a name that holds a space." * (grid.separator == " ")
        else:
            continue
        raise InputError(f"line {grid.lines[index]:,} {reason}: {_quoted(grid.row(index))}. {fix}")
    return short


def misfit(grid: Grid, index: int) -> str:
    return f"has {counted(grid.ragged[grid.lines[index]], 'cell')}, where the header has {len(grid.header)}"


def _ragged(grid: Grid) -> np.ndarray:
    return np.searchsorted(grid.lines, list(grid.ragged))


def _quoted(row: list[str]) -> str:
    text = tidy(" ".join(row))
    return repr(text if len(text) <= 60 else text[:59] + "…")


def _mostly_numbers(cells: list[str]) -> bool:
    return 2 * sum(map(starts_as_a_number, cells)) >= max(1, sum(map(bool, cells)))


def _is_a_note(row: list[str], cells: int) -> bool:
    first = next(filter(None, row), "")
    return bool(NOTE.match(first)) or (cells == 1 and not starts_as_a_number(first))


def _describes_columns(row: list[str], below: list[list[str]], numeric: list[bool], marks: set[str]) -> bool:
    """Words above numbers, with no number among them and no label that the rows below have too."""
    return any(numeric[at] and cell not in marks for at, cell in enumerate(row)) and not any(
        starts_as_a_number(cell) or any(other[at] == cell for other in below)
        for at, cell in enumerate(row)
        if cell not in marks
    )


def _footers(grid: Grid, rows: np.ndarray, numeric: list[bool]) -> dict[int, str]:
    """Last rows that open as a note does, or that do not fill the table and stand apart from it."""
    found: dict[int, str] = {}
    doubtful: list[int] = []
    for above, index in zip(rows[-2::-1][:MAX_FOOTER_ROWS], rows[::-1], strict=False):
        row = grid.row(index)
        first = next(filter(None, row))
        alone, ragged = sum(map(bool, row)) == 1 < len(row), grid.lines[index] in grid.ragged
        wordy = any(
            wanted and cell and not starts_as_a_number(cell) and cell not in NO_NUMBER
            for cell, wanted in zip(row, numeric, strict=True)
        )
        if not (alone or ragged or wordy):
            break
        doubtful.append(index)
        apart = grid.lines[index] > grid.lines[above] + 1 and not starts_as_a_number(first)
        if NOTE.match(first) or (alone and wordy) or (apart and (alone or ragged)):
            found |= dict.fromkeys(doubtful, "a footer")
    return found


def _repeated_headers(grid: Grid) -> list[int]:
    """As where files were joined end to end."""
    same = np.ones(len(grid.lines), bool)
    for name, cells in zip(grid.header, grid.cells, strict=True):
        if name and same.any():
            same &= pc.equal(cells, name).fill_null(False).to_numpy()
    return np.flatnonzero(same).tolist() if any(grid.header) else []
