"""A file of rows to predict, read by the training table's types and encoded by its basis."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from lsqlab.config.table import TableStudy
from lsqlab.errors import InputError
from lsqlab.reading.columns import (
    NO_LABEL,
    TRUTH,
    Column,
    glance,
    read_dates,
    read_labels,
    read_numbers,
    recoded,
)
from lsqlab.reading.dates import to_days
from lsqlab.reading.design import Design, refuse_past_limits
from lsqlab.reading.grid import Grid
from lsqlab.reading.model import Model
from lsqlab.reading.names import finder, fold
from lsqlab.reading.numbers import Spelling
from lsqlab.reading.remarks import find_remarks, misfit
from lsqlab.reading.table import Table, column_names, decimal_mark, read_grid, refuse_undecided


def encode(
    path: Path, study: TableStudy, table: Table, model: Model, design: Design, identifier: str | None
) -> tuple[np.ndarray, list[str | None], list[str] | None]:
    """The design matrix with NaN in each row that has a reason, those reasons, and the rows' names."""
    grid = read_grid(path, model.inputs, None, study.encoding)
    names = column_names(grid)
    find = finder(list(names))
    cells = {name: grid.cells[names[find(name)]] for name in model.inputs}
    rows = _rows(grid, study, table)
    refuse_past_limits(len(rows), len(design.names))
    reasons: dict[int, str] = {
        int(at): misfit(grid, at) for at in rows[np.isin(grid.lines[rows], [*grid.ragged])]
    }
    values = {}
    for name, column in cells.items():
        trained = table.columns[name]
        values[name], missing = _read(trained, column, grid, rows, study, model.dayfirst[name])
        for at in rows[~np.isfinite(values[name][rows])].tolist():
            unknown = {"number": "a finite number", "date": "a date"}.get(
                trained.kind, "a label seen in training"
            )
            cause = "missing" if missing[at] else f"{str(column[at].as_py())[:60]!r}, not {unknown}"
            reasons.setdefault(at, f"{name} is {cause}")
    for factor, basis in design.bases.items():
        x, (low, high) = basis.argument(values), basis.bounds
        unseen = np.zeros(len(x), bool) if basis.levels is None else ~np.isin(x, basis.levels)
        for at in rows[(~np.isfinite(x) | (x < low) | (x > high) | unseen)[rows]].tolist():
            name = factor.columns[0]
            if not np.isfinite(x[at]):
                reasons.setdefault(at, f"{factor.text} is not a finite number")
            elif unseen[at]:
                reasons.setdefault(
                    at, f"{name} is {str(cells[name][at].as_py())[:60]!r}, not a label seen in training"
                )
            else:
                reasons.setdefault(
                    at, f"{x[at]:g} is outside the range of {factor.text}, {low:g} to {high:g}"
                )
    good = ~np.isin(rows, list(reasons))
    X = np.full((len(rows), len(design.names)), np.nan)
    X[good] = design.matrix({name: column[rows[good]] for name, column in values.items()}, int(good.sum()))
    for at in np.flatnonzero(good & ~np.isfinite(X).all(axis=1)):
        X[at], reasons[int(rows[at])] = np.nan, "a term is too large to compute"
    known = next((at for name, at in names.items() if identifier and fold(name) == fold(identifier)), None)
    row_names = None if known is None else grid.cells[known].take(rows).cast(pa.string()).fill_null("")
    return X, [reasons.get(at) for at in rows.tolist()], None if row_names is None else row_names.to_pylist()


def _rows(grid: Grid, study: TableStudy, table: Table) -> np.ndarray:
    """Every row up to the last that is not empty, so that predictions line up with the file.

    Only a row that the training table has too, such as its units or its footer, is passed over.
    """
    filled = np.flatnonzero(grid.filled())
    if not len(filled):
        raise InputError("it has a header, but no rows below it.")
    rows = np.arange(filled[0], filled[-1] + 1)
    remarks = set(table.set_aside.values())
    if grid.form == "Parquet":
        return np.arange(len(grid.lines))
    return rows[
        ~np.isin(rows, [at for at, text in find_remarks(grid, study.missing)[1].items() if text in remarks])
    ]


def _read(
    trained: Column,
    cells: pa.ChunkedArray,
    grid: Grid,
    rows: np.ndarray,
    study: TableStudy,
    dayfirst: bool | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Values as the training column's are, NaN where a cell has none, and which of those are missing."""
    name, seen = trained.name, glance(cells, rows, study.missing)
    if trained.spelling is not None:
        usual = study.decimal or (trained.spelling.mark if grid.separator != ";" else None)
        if (mark := decimal_mark(seen, usual, grid)) is None:
            refuse_undecided(name, seen.open_cell)
        unit = seen.unit if seen.unit == trained.spelling.unit else ""
        column = read_numbers(name, cells, seen, Spelling(mark or ".", unit), study.missing)
        return column.values, column.missing
    if trained.kind == "date":
        column = read_dates(name, cells, seen.missing)
        return recoded(column.values, to_days(column.levels, name, dayfirst)[0]), column.missing
    exact = {level: float(code) for code, level in enumerate(trained.level_names())}
    loose = TRUTH if trained.kind == "boolean" else {fold(level): code for level, code in exact.items()}
    if len(loose) < len(exact):
        loose = {}
    marks = [mark for mark in (*NO_LABEL, *study.missing) if mark not in exact]
    column = read_labels(name, cells, rows, marks, as_typed=True)
    codes = [exact.get(level, loose.get(fold(level), np.nan)) for level in column.level_names()]
    return recoded(column.values, np.array(codes)), column.missing
