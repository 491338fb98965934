"""Numbers and lists as they are written for people."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import groupby

LARGE = ((1e12, "trillion"), (1e9, "billion"), (1e6, "million"))
_PLURALS = {"series": "series", "entity": "entities", "country": "countries"}
_SCALED = re.compile(r"^[\d%]|thousand|illion|\b(bn|mn|mio)\b|[万亿]", re.IGNORECASE)
_POWER_OF_TEN = re.compile(r"10\^(\d{1,2}) +")


def number(value: float, digits: int = 4) -> str:
    """Writes `digits` significant digits, with thousands separators, and an exponent only for extremes."""
    if not math.isfinite(value):
        return "n/a"
    if value == 0:
        return "0"
    rounded = float(f"{value:.{digits}g}")
    magnitude = math.floor(math.log10(abs(rounded)))
    if not -5 < magnitude < 12:
        return f"{value:.{digits - 1}e}"
    return f"{rounded:,.{max(digits - 1 - magnitude, 0)}f}"


def amount(value: float, unit: str = "", digits: int = 4) -> str:
    """Writes a number with its unit as it is said: 707,300 in `10^4 tce` is `7.07 billion tce`."""
    return amounts([value], unit, digits)


def amounts(values: Sequence[float], unit: str = "", digits: int = 4) -> str:
    """Writes several numbers on one scale, with the unit said once: `6.50 to 7.60 billion tce`."""
    size = max((abs(value) for value in values if math.isfinite(value)), default=0)
    times, shown_unit, digits = spoken(unit, size, digits)
    text = " to ".join(number(value * times, digits) for value in values)
    if shown_unit[:1].isdigit():  # its digits must stand apart
        return f"{text} ({shown_unit})"
    return f"{text}{shown_unit}" if shown_unit.startswith("%") else f"{text} {shown_unit}".rstrip()


def spoken(unit: str, size: float, digits: int = 4) -> tuple[float, str, int]:
    """Returns the factor and unit of `spoken_unit`, with millions named in any unit, and digits to suit."""
    if 1e7 <= size < 1e15 and not _SCALED.search(unit):
        unit = f"10^0 {unit}"
    return *spoken_unit(unit, size), min(digits, 3) if _POWER_OF_TEN.match(unit) else digits


def is_in_percent(unit: str) -> bool:
    return unit.startswith("%") or unit.casefold() in ("pc", "percent", "per cent", "pct")


def difference_unit(unit: str) -> str:
    """Returns the unit of a difference between two amounts in `unit`."""
    return "percentage points" if is_in_percent(unit) else unit


def difference(value: float, unit: str, digits: int = 4) -> str:
    return amount(value, difference_unit(unit), digits)


def spoken_unit(unit: str, size: float) -> tuple[float, str]:
    """Returns what to multiply amounts of about `size` by, and the unit that they are then in."""
    power = _POWER_OF_TEN.match(unit)
    if not power:
        return 1.0, "%" if unit == "PC" else unit  # Eurostat's code
    times = 10.0 ** int(power[1])
    scale, word = next(((s, w) for s, w in LARGE if float(f"{size * times:.3g}") >= s), (1, ""))
    return times / scale, f"{word} {unit[power.end() :]}".strip()


def odds(share: float) -> float:
    """Rounds a probability for a table: to a whole percent, and never to 0 or 1."""
    return 0.005 if share < 0.01 else 0.995 if share > 0.99 else round(float(share), 2)


def chance(probability: float) -> str:
    """Writes a probability in whole percents, which is all that the paths support, and never as certain."""
    if probability < 0.01:
        return "under 1%"
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def count(how_many: int, noun: str) -> str:
    return f"{how_many:,} {noun if how_many == 1 else _PLURALS.get(noun, noun + 's')}"


def runs(years: Iterable[int]) -> list[str]:
    """Writes rising years as `2001` and `2005-2007`."""
    groups = (list(group) for _, group in groupby(enumerate(years), lambda each: each[1] - each[0]))
    return [span(group[0][1], group[-1][1]) for group in groups]


def span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"


def listing(items: Iterable[object], most: int = 6, last: str = " and ") -> str:
    """Writes `a, b and c`, cut short after `most` items."""
    names = [str(item) for item in items]
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    return last.join([", ".join(names[:-1]), names[-1]]) if len(names) > 1 else "".join(names)
