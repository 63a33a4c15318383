"""Numbers as a reader wants to see them."""

import math

SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float | None, digits: int = 3) -> str:
    """`digits` significant digits, but every digit before the point up to a billion."""
    if value is None or value != value:
        return "–"
    if isinstance(value, int):
        text = f"{value:,}"
    elif value == 0 or math.isinf(value):
        text = f"{abs(value) if value == 0 else value:g}".replace("inf", "∞")
    else:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        if -4 <= int(exponent) < 9:
            text = f"{value:,.{max(digits - 1 - int(exponent), 0)}f}"
        else:
            text = f"{mantissa}×10{str(int(exponent)).translate(SUPERSCRIPT)}"
    return text.replace("-", "−")


def rough(value: float) -> str:
    return number(value, 2)


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def decimals(value: float | None, places: int) -> str:
    return "–" if value is None else f"{value:z,.{places}f}".replace("-", "−")


def percent(share: float | None) -> str:
    """Whole percentages, with more digits where rounding would claim none or all."""
    if share is None:
        return "–"
    places = next((n for n in range(4) if round(100 * abs(share), n) not in (0, 100)), 0)
    return f"{number(100 * share) if abs(share) > 1e6 else decimals(100 * share, places)}%"


def setting(value: object) -> str:
    """A value from the config, about as it was typed."""
    return f"{value:.6g}".replace("-", "−", value < 0) if isinstance(value, float) else str(value)
