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
    only_data: bool = False
    """Whether the format has no place for units, notes or empty rows."""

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
    fits: bool
    """Whether it has several cells, and most rows below it have as many."""
    above_numbers: bool


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> Header:
    """The row with most of the wanted names.

    A title may hold one too. It differs in shape from the rows below, has fewer words, or is followed at
    once by another such row.
    """
    folded = {fold(name) for name in wanted}
    extents = [extent(row) for row in rows]
    found = [[at for at, cell in enumerate(row) if fold(cell) in folded] for row in rows]
    matches = [len({fold(row[at]) for at in places}) for row, places in zip(rows, found, strict=True)]
    filled = [index for index in range(len(rows)) if extents[index]]

    def below(index: int) -> list[int]:
        return [other for other in filled if other > index][:ROWS_SAMPLED]

    def fits(index: int) -> bool:
        width, others = len(rows[index]), below(index)
        alike = sum(extents[index] <= len(rows[other]) and extents[other] <= width + 1 for other in others)
        return width > 1 and 2 * alike >= len(others)

    def score(index: int) -> tuple[bool, int, bool]:
        words = sum(bool(cell.strip()) and not starts_as_a_number(cell) for cell in rows[index])
        return fits(index) and bool(below(index)), words, not any(found[other] for other in below(index)[:2])

    near_the_top = [index for index in filled if index <= limits.MAX_ROWS_ABOVE_HEADER] or [0]
    most = max(matches[index] for index in near_the_top)
    best = max((index for index in near_the_top if matches[index] == most), key=score)
    names = [tidy(cell) for cell in rows[best]]
    best = next(
        index for index in near_the_top if found[index] == found[best] and [*map(tidy, rows[index])] == names
    )
    under = (rows[other][at] for other in below(best)[:5] for at in found[best] if at < len(rows[other]))
    return Header(best, names, most, fits(best), any(map(starts_as_a_number, under)))


def extent(row: Sequence[str]) -> int:
    """The number of cells up to the last that is not empty."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)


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
