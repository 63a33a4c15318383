"""The cells of a table before they have types, and how its header is found."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lsqlab.errors import InputError
from lsqlab.reading import limits
from lsqlab.reading.names import fold, tidy

PADDING = " \t\r\n\0\u00a0\u202f\u2009\u3000\u200b\ufeff"
ROWS_SAMPLED = 30


@dataclass(frozen=True)
class Grid:
    header: list[str]
    """The names as the file has them. An unnamed column has an empty one."""
    cells: list[pa.ChunkedArray]
    """One array per column: text without its padding and null where empty, or Parquet's own numbers."""
    lines: np.ndarray
    form: str
    """The format in words, for the terminal."""
    ragged: dict[int, int] = field(default_factory=dict)
    """By line, the number of cells of each row that does not fit the header."""
    separator: str | None = None

    def __post_init__(self) -> None:
        for name, count in Counter(filter(None, self.header)).items():
            if count > 1:
                raise InputError(f"{count} columns are named {name!r}. Give each its own name.")

    def row(self, index: int) -> list[str]:
        return ["" if cell is None else str(cell) for cell in (each[index].as_py() for each in self.cells)]

    def filled(self) -> np.ndarray:
        """The number of cells in each row that are not empty."""
        counts = np.zeros(len(self.lines), np.int32)
        for column in self.cells:
            counts += column.is_valid().to_numpy() if column.null_count else 1
        return counts


@dataclass(frozen=True)
class Header:
    index: int
    names: list[str]
    matches: int
    """How many of the names that the user gave it holds."""
    above_numbers: bool


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> Header:
    """The row with most of the wanted names. A title may hold one too, but is shorter or tops no numbers."""
    folded = {fold(name) for name in wanted}
    scores = []
    for index, row in enumerate(rows[: limits.MAX_ROWS_ABOVE_HEADER + 1]):
        found = {key: at for at, cell in enumerate(row) if (key := fold(cell)) in folded}
        wordy = sum(bool(cell.strip()) and not starts_as_a_number(cell) for cell in row)
        below = [other for other in rows[index + 1 : index + 6] if any(other)]
        above_numbers = any(
            starts_as_a_number(other[at]) for other in below for at in found.values() if at < len(other)
        )
        width = sum(bool(cell.strip()) for cell in row) if found or 2 * wordy >= len(row) else 0
        next_is_data = bool(found and below) and any(map(starts_as_a_number, below[0]))
        repeated_soon = any(folded.intersection(map(fold, other)) for other in below[:2] if found)
        scores.append((len(found), width, not repeated_soon, next_is_data, -index, above_numbers))
        if scores[-1][:4] == (len(folded), max(map(len, rows)), True, True):
            break
    matches, *_, minus_index, above_numbers = max(scores)
    return Header(-minus_index, [tidy(cell) for cell in rows[-minus_index]], matches, above_numbers)


def starts_as_a_number(cell: str) -> bool:
    return bool(re.match(r"[\s(+\-−$€£¥]*[.,]?\d", cell))


def trimmed(text: pa.Array) -> pa.Array:
    """Without padding, and null where nothing else is left."""
    text = pc.utf8_trim(text, PADDING)
    filled = pc.cast(pc.binary_length(text), pa.bool_())
    return text if filled.false_count == 0 else pc.if_else(filled, text, pa.nulls(len(text), text.type))


def transposed(rows: Sequence[Sequence[str]], width: int) -> list[pa.Array]:
    """Rows that all have `width` cells, as columns."""
    columns = zip(*rows, strict=True) if rows else [()] * width
    return [trimmed(pa.array(column, pa.string())) for column in columns]


def refuse_past_limits(rows: int, columns: int) -> None:
    for size, limit, what in (
        (columns, limits.MAX_COLUMNS, "columns"),
        (rows, limits.MAX_ROWS, "rows"),
        (rows * columns, limits.MAX_CELLS, "cells"),
    ):
        if size > limit:
            raise InputError(f"the table has more than the limit of {limit:,} {what}. Use a part of it.")
