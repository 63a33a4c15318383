"""Rows that sum up other rows, and so are not observations."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lsqlab.reading.columns import Column

TOTAL = (
    r"(?i)\b((sub|grand)?tota(ls?|le|al)|sum|(zwischen)?summe|(ins)?gesamt|suma|somme)\b"
    "|^(all|Σ|合計|合计|итого)$"
)
STATISTIC = r"(?i)^(mean|average|avg|median|min|max|minimum|maximum|sd|std|stdev|mittelwert|moyenne)\W*$"
MAX_SUMMARY_ROWS = 8
MAX_SUBTOTALS = 10_000
# With this many values above it, a cell that equals their sum does not do so by chance.
BEYOND_CHANCE = 8


def find_totals(columns: Sequence[Column], rows: np.ndarray) -> dict[int, str]:
    """By index, why each row of `rows` that is a total was taken for one. A word alone never decides it."""
    numeric = [column.values for column in columns if column.kind == "number"]
    called_total = _called(columns, rows, TOTAL)
    found = _last_rows(columns, numeric, rows, called_total)
    rows = rows[: len(rows) - len(found)]
    named = np.flatnonzero(called_total[rows])
    if 0 < len(named) <= MAX_SUBTOTALS:
        for start, at in zip([0, *(named + 1)], named, strict=False):
            parts = rows[start:at] if at else rows[~called_total[rows]]
            sums, _ = _sums(numeric, rows[at], parts)
            if len(parts) > 1 and 2 * sum(sums) > len(sums):
                found[int(rows[at])] = "a total of other rows, not an observation"
    return found


def _last_rows(
    columns: Sequence[Column], numeric: list[np.ndarray], rows: np.ndarray, called_total: np.ndarray
) -> dict[int, str]:
    named = called_total | _called(columns, rows[-MAX_SUMMARY_ROWS:], STATISTIC)
    found: dict[int, str] = {}
    while len(rows) > 2 and len(found) < MAX_SUMMARY_ROWS:
        index, rows = int(rows[-1]), rows[:-1]
        above = rows[~named[rows]]
        if not len(above):
            break
        if named[index] and _sums_up(columns, numeric, index, rows, above):
            found[index] = "a total or other summary of the rows above, not an observation"
        elif _is_an_unnamed_total(columns, numeric, index, above):
            found[index] = "holds the sums of the rows above, so it is a total. If it is not, move it up"
        else:
            break
    return found


def _called(columns: Sequence[Column], rows: np.ndarray, pattern: str) -> np.ndarray:
    """Which of all rows are among `rows` and have a word that matches."""
    called = np.zeros(len(columns[0].values), bool)
    for column in columns:
        if column.levels is not None:
            codes = np.flatnonzero(_matches(column.levels, pattern))
            called[rows] |= np.isin(column.values[rows], codes) if len(codes) else False
        elif len(strays := rows[(np.isnan(column.values) & ~column.missing)[rows]]):
            called[strays] |= _matches(column.cells.take(strays).combine_chunks(), pattern)
    return called


def _matches(text: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(text, pattern).to_numpy(zero_copy_only=False)


def _close(value: float, statistic: float, parts: np.ndarray) -> bool:
    """Equal, but for the digits to which the cell and its parts were rounded."""
    slack = 1e-12 * np.abs(parts).sum()
    if not (statistic.is_integer() and np.array_equal(parts, parts.round())):
        step = 10.0 ** -len(np.format_float_positional(value, trim="-").partition(".")[2])
        slack += min(step * (0.5 + len(parts) ** 0.5 * (step < 1)), 0.002 * abs(statistic))
    return bool(abs(value - statistic) <= slack)


def _filled(numeric: list[np.ndarray], index: int, above: np.ndarray) -> Iterator[tuple[float, np.ndarray]]:
    """For each number in the row, the finite numbers of its column in the rows `above`."""
    pairs = ((float(values[index]), values[above]) for values in numeric if np.isfinite(values[index]))
    return ((value, parts[np.isfinite(parts)]) for value, parts in pairs)


def _sums(numeric: list[np.ndarray], index: int, above: np.ndarray) -> tuple[list[bool], list[int]]:
    """Whether each number in the row is its column's sum, and of how many values where it tops them all."""
    equal, sizes = [], []
    for value, parts in _filled(numeric, index, above):
        equal.append(_close(value, float(parts.sum()), parts))
        sizes.append(int(np.count_nonzero(parts)) * (equal[-1] and abs(value) > np.abs(parts).max(initial=0)))
    return equal, sizes


def _sums_up(
    columns: Sequence[Column], numeric: list[np.ndarray], index: int, rows: np.ndarray, above: np.ndarray
) -> bool:
    """A firm may be called Total, and a grade average: the numbers must bear the word out."""
    if any(np.isnan(column.values[index]) and not column.missing[index] for column in columns):
        return True
    labels = [column.values for column in columns if column.levels is not None and not column.missing[index]]
    if all(values[index] in values[rows] for values in labels):
        return False
    pairs = [(value, parts) for value, parts in _filled(numeric, index, above) if len(parts) > 1]
    if any(value and _close(value, float(parts.sum()), parts) for value, parts in pairs):
        return True
    if all(abs(value) > 2 * np.abs(parts).max() for value, parts in pairs):
        return True
    statistics = (np.mean, np.median, np.min, np.max, np.std, lambda parts: np.std(parts, ddof=1))
    return any(
        all(abs(value - each(parts)) <= 0.01 * abs(value) + 0.05 * np.std(parts) for value, parts in pairs)
        for each in statistics
    )


def _is_an_unnamed_total(
    columns: Sequence[Column], numeric: list[np.ndarray], index: int, above: np.ndarray
) -> bool:
    equal, sizes = _sums(numeric, index, above)
    unlabelled = all(
        column.missing[index] or column.values[index] not in column.values[above]
        for column in columns
        if column.levels is not None
    )
    sure = sum(size >= BEYOND_CHANCE for size in sizes)
    if sure > 1 or (sure and 2 * sum(equal) >= len(equal) + (not unlabelled)):
        return True
    has_gaps = any(column.missing[index] and not column.missing[above].any() for column in columns)
    two_sums = len(equal) > 1 and max(sizes) > 2
    return unlabelled and all(equal) and (two_sums or (has_gaps and max(sizes, default=0) > 1))
