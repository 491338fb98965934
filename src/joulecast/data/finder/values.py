"""Numbers from cells: separators, flags, units and the marks for missing."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from math import inf, nan
from numbers import Real
from typing import NamedTuple

import numpy as np

from joulecast.data.finder.bulk import FLAG_LETTERS, usual_numbers
from joulecast.data.finder.grid import Grid, sample, text
from joulecast.data.finder.periods import period
from joulecast.data.finder.vocabulary import is_unit
from joulecast.data.spec import Reading

_NUMERIC = (float, int, Real, Decimal)  # the first two are quick to check
_MISSING = re.compile(
    r"|[-–—−_.…·*?/^x]+|: ?[a-z]{0,3}([@|][a-z])?|n[./ ]? ?[adp]\.?|nan|null|none|missing|no data( reported)?"
    r"|k\.? ?a\.?|s\.o\.|[cfwz]|ie|ne|no|not (available|applicable|reported|meaningful)|withheld"
    r"|[(\[]([a-z]|na)[)\]]|<na>|#[a-z/0]+[!?]?|无|缺失"
)
_FLAG = (
    r"\s*(?:[*†‡#]+|[(\[]\w{1,4}[)\]])|[eprEPR]"
    rf"|\s+(?:[{FLAG_LETTERS}]{{1,3}}(?<!bn)|[a-z]{{0,3}}[@|][A-Z]|[BEFPR]|\d\))"
)
_NUMBER = re.compile(
    r"'?(?:[EPR]{1,2} |[~≈] ?)?(?P<sign>[-+]?) ?(?P<currency>[$€£¥]?) ?"
    r"(?P<digits>-?(?:\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|[\d.,]*\d\.?))(?P<exponent>[eE][-+]?\d+)?"
    rf"(?:{_FLAG})*(?: ?(?P<unit>[^\d\s.,].*?))??(?:{_FLAG})*"
)
# A number that can be read in one way only, where {0} is the thousands separator and {1} the decimal mark.
_CLUE = (
    r"(?m)^[^\w\n]*(?:"
    r"\d{{1,3}}(?:{0}\d{{2,3}})+(?:{0}\d{{3}}|{1}\d+)"  # 1,234,567 or 1,234.5
    r"|(?:0?|\d{{4,}}|\d+[^\w\n.,]\d{{3}}){1}\d+"  # 0.125, 1234.567 or 1 234.567
    r"|\d+{1}(?:\d\d?|\d{{4,}})"  # 1.5 or 1.2345
    r")(?![\d.,])"
)
_CLUES = {".": re.compile(_CLUE.format(",", r"\.")), ",": re.compile(_CLUE.format(r"\.", ","))}
_HUNDREDS = re.compile(r"(?m)^\d{3}$")
_GROUPED = {
    ".": re.compile(r"-?(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d*)?"),
    ",": re.compile(r"-?(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?"),
}
_MEANS_ZERO = re.compile(
    r"(?:^|[;,:] )['\"“]?([-–—^]|\(s\))['\"”]? ?(?:[=:]|means|denotes|indicates)? ?"
    r"(?:nil|zero|null or zero|rounded to zero|less than|nichts vorhanden|genau null|néant)",
    re.IGNORECASE,
)
_MEANS_DOUBT = re.compile(
    r"^(?!.*(negativ|minus|loss|deficit|decrease)).*(\( ?\)|brackets|parenthes)", re.IGNORECASE
)


class Written(NamedTuple):
    """A number taken apart, before its decimal mark is known."""

    digits: str
    exponent: str
    unit: str
    bracketed: bool = False  # an accountant's minus

    def value(self, decimal: str) -> float | None:
        if not _GROUPED[decimal].fullmatch(self.digits):
            return None
        return float(
            self.digits.replace("," if decimal == "." else ".", "").replace(",", ".") + self.exponent
        )


@dataclass(eq=False)
class Values:
    """A block of cells as numbers. The dictionaries are keyed by position in the flattened block."""

    numbers: np.ndarray
    decimal: str | None
    problems: dict[int, str] = field(default_factory=dict)
    units: dict[int, str] = field(default_factory=dict)
    either: dict[int, tuple[float, float]] = field(default_factory=dict)  # with a point, with a comma
    accounting: bool = True  # whether brackets mean a minus
    bracketed: str = ""  # the first number in brackets
    marks: dict[str, str] = field(default_factory=dict)  # a mark -> what it was taken for


def is_missing(cell: object) -> bool:
    return isinstance(cell, str) and bool(_MISSING.fullmatch(cell.strip().casefold()))


def is_number(cell: object) -> bool:
    if not isinstance(cell, str):
        return isinstance(cell, _NUMERIC)
    return cell.replace(".", "", 1).isdecimal() or _take_apart(cell) is not None


def is_mistyped_number(cell: object) -> bool:
    """`2O41.5` or `<0.1`, as opposed to a word, a code such as `C0350`, or a date."""
    written = text(cell)
    digits = sum(map(str.isdigit, written))
    return digits > len(written) / 3 and not written[0].isalpha() and not period(written).year


def is_measured(cells: list) -> bool:
    """Whether there are numbers that could not be codes."""
    return any(is_number(cell) and not text(cell).isdecimal() for cell in cells)


def is_word(cell: object) -> bool:
    return not is_number(cell) and not is_missing(cell)


def read_values(block: np.ndarray, grid: Grid, reading: Reading) -> Values:
    cells = block.ravel()
    legend = _legend(grid)
    zeros = {*reading.zero, *(mark for line in legend for mark in _MEANS_ZERO.findall(line))} - set(
        reading.missing
    )
    marks: dict[str, str] = {}
    present = cells != ""
    # Setting the common marks aside in bulk spares an exception for each.
    for mark, _ in Counter(sample(cells, 200)).most_common(3):
        if mark != "" and is_missing(mark) and text(mark) not in zeros:
            present &= cells != mark
            marks[text(mark)] = "missing"
    at = np.flatnonzero(present)
    written = cells[present]
    values = Values(np.full(len(cells), nan), reading.decimal or _decimal_mark(written, grid), marks=marks)
    # Continental offices, and those whose legend explains brackets, put uncertain figures in them.
    values.accounting = values.decimal != "," and not any(map(_MEANS_DOUBT.search, legend))
    plain = usual_numbers(written, values.decimal, all_text=bool(grid.delimiter))
    values.numbers[at] = plain
    for index in np.flatnonzero(~np.isfinite(plain)).tolist():
        _read_odd_cell(values, int(at[index]), written[index], reading.missing, zeros)
    for mark in reading.missing:
        if (number := _take_apart(mark)) and (meant := number.value(".")) is not None:
            values.numbers[values.numbers == meant] = nan
    values.numbers = values.numbers.reshape(block.shape)
    return values


def _read_odd_cell(values: Values, at: int, cell: object, missing: Collection[str], zeros: set[str]) -> None:
    written = text(cell)
    values.numbers[at] = nan
    if written in zeros:
        values.numbers[at], values.marks[written] = 0.0, "0"
    elif written in missing or is_missing(written):
        values.marks[written] = "missing"
    elif (number := _take_apart(written)) is None:
        values.problems[at] = (
            f"'{written:.60}' is not a number. Correct it, or pass it to --missing if it stands for no value."
        )
    else:
        readings = [v for mark in values.decimal or ".," if (v := number.value(mark)) is not None]
        if not readings:
            values.problems[at] = (
                f"'{written}' is not a number with '{values.decimal or '.'}' as its decimal mark. "
                "Correct it, or set --decimal."
            )
        elif number.bracketed and not values.accounting:
            values.problems[at] = (
                f"'{written}' could be negative, or only uncertain. Use a minus sign, or no brackets."
            )
        elif abs(readings[0]) == inf:
            values.problems[at] = f"'{written}' is too large a number. Correct it."
        elif readings[0] != readings[-1]:
            values.either[at] = (readings[0], readings[-1])
            values.problems[at] = (
                f"'{written}' could be {readings[0]:g} or {readings[-1]:g}. Give the decimal mark: "
                "--decimal . for the first, or --decimal , for the second."
            )
        else:
            values.numbers[at] = readings[0]
        if number.bracketed:
            values.bracketed = values.bracketed or written
        if number.unit:
            values.units[at] = number.unit


@lru_cache(maxsize=4096)
def _take_apart(cell: str) -> Written | None:
    written = unicodedata.normalize("NFKC", re.sub("(?<=\\d)[¹²³⁴⁵⁶⁷⁸⁹]", "*", text(cell)))
    signed, bracketed = re.subn(r"^([$€£¥]?) ?\( ?([$€£¥]?[\d.][^()]*)\)", r"-\1\2", written)
    match = _NUMBER.fullmatch(re.sub("^[−–]", "-", signed)) if len(written) < 60 else None
    if not match or (match["unit"] and (match["unit"][0] in "([" or not is_unit(match["unit"]))):
        return None
    digits = match["sign"].strip("+") + re.sub("[ '’]", "", match["digits"])
    return Written(digits, match["exponent"] or "", match["unit"] or match["currency"], bool(bracketed))


def _decimal_mark(cells: np.ndarray, grid: Grid) -> str | None:
    """The mark that most clues point to; None if the cells leave it open."""
    for part in (cells[:1000], cells):
        joined = "\n".join(part if grid.delimiter else [cell for cell in part if isinstance(cell, str)])
        # 1.234 is in doubt only where commas, semicolons, or a 987 between tabs hint at a continental sheet.
        continental = grid.delimiter == ";" or (grid.delimiter == "\t" and _HUNDREDS.search(joined))
        in_doubt = "," in joined or (bool(continental) and "." in joined)
        if in_doubt or "." in joined:
            points, commas = (len(_CLUES[mark].findall(joined)) for mark in ".,")
            if points or commas or not in_doubt:
                return "." if points >= commas else ","
    return None if in_doubt else "."


def _legend(grid: Grid) -> list[str]:
    """The lines where a sheet may explain its marks."""
    edges = np.concatenate([grid.cells[:15, :4], grid.cells[-40:, :4]])
    return [" ".join(filter(None, map(text, row))) for row in edges]
