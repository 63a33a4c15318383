"""A sheet of an Excel or OpenDocument workbook. Its cells become text, to be read as a CSV file's are."""

import re
import zipfile
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError

from lsqlab.errors import InputError, nearest
from lsqlab.reading import limits
from lsqlab.reading.grid import ROWS_SAMPLED, Grid, Header, find_header, refuse_past_limits, transposed
from lsqlab.reading.names import fold, listed
from lsqlab.reading.numbers import AMBIGUOUS

ROWS_PER_BLOCK = 20_000


def read_workbook(path: Path, wanted: Sequence[str], chosen: str | None) -> Grid:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(part.file_size for part in archive.infolist()) > limits.MAX_BYTES:
                    raise InputError(
                        f"the workbook unpacks to over {limits.MAX_BYTES:,} bytes. Save it as CSV."
                    )
        with path.open("rb") as file:
            sheet, header = _choose(CalamineWorkbook.from_filelike(file), wanted, chosen)
    except PasswordError:
        raise InputError("the workbook is locked by a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile):
        raise InputError(
            "the file is a damaged workbook or an archive. Unpack it, or save it again."
        ) from None
    width = len(header.names)
    rows, blocks = islice(sheet.iter_rows(), header.index + 1, None), [transposed([], width)]
    while block := [[_text(cell) for cell in row] for row in islice(rows, ROWS_PER_BLOCK)]:
        blocks.append(transposed(block, width))
    cells = [pa.chunked_array(chunks) for chunks in zip(*blocks, strict=True)]
    form = f"sheet {sheet.name!r} of a workbook, with the header in row {header.index + 1}"
    return Grid(header.names, cells, np.arange(len(cells[0])) + header.index + 2, form)


def _choose(
    book: CalamineWorkbook, wanted: Sequence[str], chosen: str | None
) -> tuple[CalamineSheet, Header]:
    """The sheet that was asked for, or else the only one that has the wanted columns."""
    names = book.sheet_names
    if chosen is not None:
        known = {str(at): name for at, name in enumerate(names, 1)} | {fold(name): name for name in names}
        if fold(chosen) not in known:
            raise InputError(f"the workbook has no sheet {chosen!r}. {nearest(chosen, names)}")
        names = [known[fold(chosen)]]
    found = []
    for sheet in map(book.get_sheet_by_name, names):
        if sheet.end is not None:
            refuse_past_limits(sheet.height, sheet.width)
            head = islice(sheet.iter_rows(), limits.MAX_ROWS_ABOVE_HEADER + ROWS_SAMPLED)
            found.append((sheet, find_header([[_text(cell) for cell in row] for row in head], wanted)))
    if not found:
        raise InputError(f"the workbook is empty in {listed(map(repr, names))}.")
    sheet, header = max(found, key=lambda each: (each[1].matches, each[1].above_numbers, each[0].height))
    score = header.matches, header.above_numbers
    rivals = [repr(other.name) for other, its in found if (its.matches, its.above_numbers) == score]
    if header.matches and len(rivals) > 1:
        raise InputError(
            f"the sheets {listed(rivals)} could each be the table. Set `sheet` to one of them, "
            "or, for rows to predict, save their sheet as a file of its own."
        )
    return sheet, header


def _text(cell: Any) -> str:
    """A number's text reads back as the same double, and can never be taken to have a thousands point."""
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." and re.fullmatch(AMBIGUOUS, text) else text
