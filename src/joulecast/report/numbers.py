"""The one rounding of an amount, in sentences, tables and figures alike."""

import re
from collections.abc import Sequence

from joulecast.core.words import amounts, difference_unit, is_in_percent, spoken_unit
from joulecast.index.forecaster import INDEX_UNIT

INDEX_DECIMALS = 3
CHANGE_DIGITS = 3  # a difference between two forecasts is less sure than either


def digits(unit: str) -> int:
    """Significant digits: no finer than is worth reading aloud."""
    return 3 if is_in_percent(unit) or spoken_unit(unit, 0)[0] != 1 else 4


def figure(value: float, unit: str) -> str:
    return figures([value], unit)


def figures(values: Sequence[float], unit: str) -> str:
    """A range, on one scale and with the unit said once."""
    if unit == INDEX_UNIT:
        return " to ".join(f"{value:z.{INDEX_DECIMALS}f}" for value in values)
    return trimmed(amounts(values, unit, digits(unit)), len(values))


def change(value: float, unit: str) -> str:
    """A difference between two amounts in `unit`."""
    if unit == INDEX_UNIT:
        return figure(value, unit)
    return trimmed(amounts([value], difference_unit(unit), CHANGE_DIGITS))


def trimmed(text: str, numbers: int = 1) -> str:
    """`80` for `80.0`, in the first numbers of a text."""
    return re.sub(r"(?<=\d)\.0+(?![\d])", "", text, count=numbers)
