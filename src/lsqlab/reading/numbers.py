"""Numbers as people write them: either decimal mark, thousands, a currency, a unit, any minus sign."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# The patterns are read by both Python and Arrow.
AMBIGUOUS = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"
FULL_WIDTH = ord("０") - ord("0")
GAPS = " '’\u00a0\u202f\u2009"
CURRENCY = "(?:US|R|A|C)?[$€£¥₹₩₽₺]|USD|EUR|GBP|CHF"
# A word counts as a unit after a space. These also count without one, where 3A or 2nd would be a label.
UNITS = "%|°[CF]?|[kmµ]?g|[kcmµn]?m[²³23]?|[km]?W|kWh|ml|lbs?|oz|ft|mi|mph|km/h|ms|min|[KMGT]B"
AFFIXED = re.compile(
    rf"[-+−(]*(?:({CURRENCY}) ?)?[-+−(]*[0-9.,{GAPS}]*[0-9]\.?\)?"
    rf"(?:\s?({CURRENCY}|{UNITS})|\s([^\W\d][^\s\d]*[23]?))?\)?"
)
RESPELLINGS = (
    ("[−–]", "-"),
    (r"^\((.*)\)$", r"-\1"),
    ("^(.*[0-9])-$", r"-\1"),
)


@dataclass(frozen=True)
class Spelling:
    mark: str = "."
    unit: str = ""


def pattern(mark: str) -> str:
    """A number with this decimal mark. The other mark or gaps group its digits, also as in India."""
    gap = f"[{',' if mark == '.' else '.'}{GAPS}]"
    grouped = f"[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}"
    digits = f"(?:[0-9]+|{grouped})(?:[{mark}][0-9]*)?|[{mark}][0-9]+"
    return f"^[+-]?(?:(?:{digits})(?:[eE][+-]?[0-9]+)?|(?i:inf|infinity))$"


def find_unit(sample: Sequence[str]) -> str:
    """The commonest currency or unit among the cells, if a currency or on half of them."""
    found = (AFFIXED.fullmatch(cell) for cell in sample if not cell[-1].isdigit() or not cell[0].isdigit())
    units = Counter(match[1] or match[2] or match[3] for match in found if match and match.lastindex)
    for unit, count in units.most_common(1):
        if 2 * count >= len(sample) or re.fullmatch(CURRENCY, unit):
            return unit
    return ""


def bare(text: pa.Array, unit: str) -> pa.Array:
    """Without the unit, and with a minus sign as a computer writes it."""
    if pc.match_substring_regex(text, "[０-９]").true_count:
        for sign in "0123456789.,+-":
            text = pc.replace_substring(text, chr(ord(sign) + FULL_WIDTH), sign)
    if unit:
        text = pc.replace_substring_regex(text, f"[{GAPS}]?\\Q{unit}\\E[{GAPS}]?", "", max_replacements=1)
    if pc.match_substring_regex(text, r"[−–(]|-$").true_count:
        for old, new in RESPELLINGS:
            text = pc.replace_substring_regex(text, old, new)
    return text


def readable(text: pa.Array, mark: str) -> np.ndarray:
    return pc.match_substring_regex(text, pattern(mark)).fill_null(False).to_numpy(zero_copy_only=False)


def count_numbers(text: pa.Array) -> int:
    return int(np.count_nonzero(readable(text, ".") | readable(text, ",")))


def marks_shown(text: pa.Array) -> tuple[str | None, str | None]:
    """The decimal mark that most cells prove or, if none does, a cell whose value depends on the mark."""
    point, comma = readable(text, "."), readable(text, ",")
    lead = int(point.sum()) - int(comma.sum())
    if (point != comma).any():
        return "." if lead >= 0 else ",", None
    open_cells = text.filter(pc.match_substring_regex(text, f"^{AMBIGUOUS}$"))
    return None, open_cells[0].as_py() if len(open_cells) else None


def to_floats(text: pa.Array, spelling: Spelling) -> np.ndarray:
    """Correctly rounded doubles, NaN where a cell is null or not a number."""
    thousands = "," if spelling.mark == "." else "."
    if not spelling.unit and (thousands == "," or not pc.match_substring(text, ".").true_count):
        plain = text if thousands == "," else pc.replace_substring(text, ",", ".")
        with suppress(pa.ArrowInvalid):
            return plain.cast(pa.float64()).to_numpy(zero_copy_only=False)
    digits = bare(text, spelling.unit)
    good = readable(digits, spelling.mark)
    if spelling.unit == "%":  # Beside 12%, a bare 0.5 could be half a percent or fifty.
        good = good & pc.match_substring_regex(text, "%|^0$").fill_null(False).to_numpy(zero_copy_only=False)
    digits = pc.replace_substring_regex(digits.filter(good), f"[{thousands}{GAPS}]", "")
    values = np.full(len(text), np.nan)
    values[good] = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()
    return values


def plain(value: float) -> int | float:
    """A whole number without its point, as results and messages show it."""
    return int(value) if value.is_integer() and abs(value) < 2**53 else float(value)
