"""Dates and times in their usual spellings, as days since 1970."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lsqlab.errors import InputError

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
NAMED = (
    "(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
DAY = "(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
YEAR = "(?P<year>[12][0-9]{3})"
ANY_YEAR = "(?P<year>[0-9]{4}|[0-9]{2})"
MONTH = "(?P<month>0?[1-9]|1[0-2])"
CLOCK = (
    "(?P<hour>[01]?[0-9]|2[0-4]):(?P<minute>[0-5][0-9])(?::(?P<second>[0-6][0-9](?:[.][0-9]+)?))?"
    " ?(?P<half>[ap]m)? ?(?:z|utc|gmt)?(?:(?P<sign>[+-])(?P<east>[0-9]{2}):?(?P<eastern>[0-9]{2})?)?"
)
DATES = (
    f"{YEAR}[-/.]{MONTH}[-/.]{DAY}",
    f"(?P<first>[0-9]{{1,2}})[-/](?P<other>[0-9]{{1,2}})[-/]{ANY_YEAR}",
    f"{DAY}[.] ?{MONTH}[.] ?{YEAR}",
    "(?P<day>[0-3][0-9])[.](?P<month>[01][0-9])[.](?P<year>[0-9]{2})",
    f"{WEEKDAY}{DAY}[.]?[-/ ]?{NAMED}[-/, ]*{ANY_YEAR}",
    f"{WEEKDAY}{NAMED}[-/ ]{DAY}[-/, ]+{ANY_YEAR}",
    f"{YEAR}[-/ ]{NAMED}(?:[-/ ]{DAY})?",
    f"{NAMED}[-/, ]+{ANY_YEAR}",
    f"{YEAR}[-/m]{MONTH}",
    f"{MONTH}[-/]{YEAR}",
    f"{YEAR}[- ]?q(?P<quarter>[1-4])",
    f"q(?P<quarter>[1-4])[-/ ]{YEAR}",
    f"{YEAR}-?w(?P<week>[0-5][0-9])",
)
SPELLINGS = (*(f"^{date}(?:(?:t|,? +){CLOCK})?$" for date in DATES), f"^{CLOCK}$")
ANY_SPELLING = "|".join(re.sub(r"\?P<\w+>", "?:", spelling) for spelling in SPELLINGS)


def count_dates(text: pa.Array) -> int:
    return int(pc.match_substring_regex(_plain(text), ANY_SPELLING).true_count)


def to_days(text: pa.Array, name: str, dayfirst: bool | None) -> tuple[np.ndarray, bool | None]:
    """Days since 1970 in UTC, NaN where a cell is no date, and whether the day was read first."""
    text, days = _plain(text), np.full(len(text), np.nan)
    waiting = np.flatnonzero(text.is_valid().to_numpy(zero_copy_only=False))
    for spelling in SPELLINGS:
        found = pc.extract_regex(text.take(waiting), spelling)
        matched = found.is_valid().to_numpy(zero_copy_only=False)
        if not matched.any():
            continue
        found, rows, waiting = found.filter(matched), waiting[matched], waiting[~matched]
        parts = {field.name: _part(found.field(field.name)) for field in found.type}
        if "first" in parts:
            if dayfirst is None:
                dayfirst = _day_comes_first(parts["first"], parts["other"], text.take(rows), name)
            parts["day"], parts["month"] = (parts["first"], parts["other"])[:: 1 if dayfirst else -1]
        if "year" in parts:
            short = pc.binary_length(found.field("year")).to_numpy() == 2
            parts["year"] += short * np.where(parts["year"] < 69, 2000, 1900)
        days[rows] = _calendar(parts, len(rows)) + _clock(parts)
    return days, dayfirst


def _plain(text: pa.Array) -> pa.Array:
    text = pc.utf8_lower(text)
    if pc.string_is_ascii(text).false_count:
        text = pc.replace_substring_regex(pc.utf8_normalize(text, "NFKC"), "[−–‐]", "-")
    return text


def _part(text: pa.Array) -> np.ndarray:
    """A field as numbers, NaN where it is absent."""
    known = {"": np.nan, "am": 0, "pm": 12, "+": 1, "-": -1} | {name: at for at, name in enumerate(MONTHS, 1)}
    coded = text.dictionary_encode()
    values = [known[word[:3]] if word[:3] in known else float(word) for word in coded.dictionary.to_pylist()]
    return np.array(values, float)[coded.indices.to_numpy()]


def _day_comes_first(first: np.ndarray, other: np.ndarray, text: pa.Array, name: str) -> bool:
    if max(first.max(), other.max()) <= 12 and (first != other).any():
        raise InputError(
            f"{text[int(np.argmax(first != other))].as_py()!r} in column {name!r} could have its day or its "
            "month first. Set `dayfirst` to true or false."
        )
    return bool((first > 12).sum() >= (other > 12).sum())


def _calendar(parts: dict[str, np.ndarray], count: int) -> np.ndarray:
    one = np.ones(count)
    month = 3 * parts["quarter"] - 2 if "quarter" in parts else parts.get("month", one)
    day = np.nan_to_num(parts.get("day", one), nan=1)
    months = (12 * (parts.get("year", 1970) - 1970) + month - 1).astype(np.int64)
    start, end = (each.astype("M8[M]").astype("M8[D]").astype(float) for each in (months, months + 1))
    if "week" in parts:  # Week 1 starts on the Monday of the week of 4 January; day 0 was a Thursday.
        return start + 3 - (start + 6) % 7 + 7 * (parts["week"] - 1)
    real = (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start)
    return np.where(real, start + day - 1, np.nan)


def _clock(parts: dict[str, np.ndarray]) -> np.ndarray:
    hour = np.where(np.isnan(parts["half"]), parts["hour"], parts["hour"] % 12 + parts["half"])
    hour, minute, second, sign, east, eastern = np.nan_to_num(
        [hour, *(parts[name] for name in ("minute", "second", "sign", "east", "eastern"))]
    )
    return (3600 * (hour - sign * east) + 60 * (minute - sign * eastern) + second) / 86400
