"""The one rounding of an amount, in sentences, tables and figures alike."""

import re
from collections.abc import Sequence

from joulecast.core.words import amounts, difference_unit, is_in_percent, number, spoken
from joulecast.index.forecaster import INDEX_UNIT

_LAST_ZEROS = re.compile(r"(?<=\d)(?:\.0+|(\.\d*[1-9])0+)(?!\d)")
INDEX_DECIMALS = 3
CHANGE_DIGITS = 3  # a difference between two forecasts is less sure than either


def scale(unit: str, size: float) -> tuple[float, str, int]:
    """Returns a factor for amounts of about `size`, the unit after it, and the digits worth reading aloud."""
    return spoken(unit, size, 3 if is_in_percent(unit) else 4)


def figure(value: float, unit: str) -> str:
    return figures([value], unit)


def figures(values: Sequence[float], unit: str) -> str:
    """Writes a range on one scale, with the unit said once."""
    if unit == INDEX_UNIT:
        return " to ".join(f"{value:z.{INDEX_DECIMALS}f}" for value in values)
    return trimmed(amounts(values, unit, scale(unit, 0)[2]))


def change(value: float, unit: str) -> str:
    """Writes a difference between two amounts in `unit`."""
    if unit == INDEX_UNIT:
        return figure(value, unit)
    return trimmed(amounts([value], difference_unit(unit), CHANGE_DIGITS))


def bare(value: float, digits: int) -> str:
    """Writes a number without a unit. A large table has many, so the usual sizes take a short cut."""
    return f"{value:.{digits}g}" if 0.001 <= abs(value) < 999 else trimmed(number(value, digits))


def trimmed(text: str) -> str:
    """Drops trailing zeros, so that `80.0` becomes `80` and `6.20` becomes `6.2`."""
    return _LAST_ZEROS.sub(r"\1", text) if "." in text else text
