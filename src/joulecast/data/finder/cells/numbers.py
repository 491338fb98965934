"""Numbers from cells: separators, flags, units and the marks for missing."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache
from math import inf, nan
from numbers import Real
from typing import NamedTuple

import numpy as np

from joulecast.core.errors import Question
from joulecast.data.finder.cells.grid import Grid, sample, text
from joulecast.data.finder.cells.periods import period
from joulecast.data.finder.cells.vocabulary import PROJECTION, is_unit
from joulecast.data.spec import ReadOptions

_DECIMAL = Question("decimal", (".", ","))
_NUMERIC = (float, int, Real, Decimal)  # the first two are quick to check
_LETTERS = "bcdeinprsuvz"  # flags, besides f for a forecast; not k, m or t, which could be a scale or a unit
_BATCH = 500  # cells converted in one call, which one odd cell spoils
_MANY = 10_000  # cells, from which pyarrow converts them
_USUAL = r"(\d+|[1-9]\d{{0,2}}({0}\d{{3}})+)({1}\d+)?"  # {0} groups thousands, and {1} is the decimal mark
_SEPARATORS = {".": (",", r"\."), ",": (r"\.", ",")}
_KEY = r"(?:ie|n[aeo]|c|fx)"  # the notation keys of emission inventories
_MISSING = re.compile(
    r"|[-–—−－_.…·•*?/^x×]+|: ?[a-z]{0,3}([@|][a-z])?|n[./ ]? ?[adp]\.?|nan|null|none|missing"
    rf"|k\.? ?a\.?|s\.o\.|[fwz]|n[ms]|{_KEY}( ?[,/;] ?{_KEY})*|withheld"
    r"|not (available|applicable|reported|meaningful)|no data( reported)?"
    r"|confidential|suppressed|[(\[]([a-z]|na|low)[)\]]|<na>|#[a-z/0]+[!?]?|无|缺失"
)
_FLAG = (
    r"\s*(?:[*†‡#]+|[(\[][\w ,]{1,8}[)\]](?<!\d{3}.)|\[[\d. ]+[-–][\d. ]+\])|[eprEPR]"
    rf"|\s+(?:[f{_LETTERS}]{{1,3}}(?<!bn)|[a-z]{{0,3}}[@|][A-Z]|[BEFPR]|\d\))"
)
_NUMBER = re.compile(
    r"'?(?:[EFPR]{1,2} |\[\w{1,2}\] ?|\([EPR]\) ?|[~≈] ?)?(?P<sign>[-+]?) ?(?P<currency>[$€£¥]?) ?"
    r"(?P<digits>-?(?:\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|[\d.,]*\d\.?))(?P<exponent>[eE][-+]?\d+)?"
    rf"(?:{_FLAG})*(?: ?(?P<unit>[^\d\s.,].*?))??(?:{_FLAG})*"
)
_CLUE = (  # a number that can be read in one way only
    r"(?m)^[^\w\n]*(?:"
    r"\d{{1,3}}(?:{0}\d{{2,3}})+(?:{0}\d{{3}}|{1}\d+)"  # 1,234,567 or 1,234.5
    r"|(?:0?|\d{{4,}}|\d+[^\w\n.,]\d{{3}}){1}\d+"  # 0.125, 1234.567 or 1 234.567
    r"|\d+{1}(?:\d\d?|\d{{4,}})"  # 1.5 or 1.2345
    r")(?![\d.,])"
)
_CLUES = {mark: re.compile(_CLUE.format(*both)) for mark, both in _SEPARATORS.items()}
_SUFFIXES = {"µ": -6, "k": 3, "M": 6, "B": 9, "TR": 12}
_SHORTENED = re.compile(rf"([-−]?\d+(?:\.\d\d?)?)({'|'.join(_SUFFIXES)})")
_HUNDREDS = re.compile(r"(?m)^\d{3}$")
_GROUPED = {
    ".": re.compile(r"-?(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d*)?"),
    ",": re.compile(r"-?(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?"),
}
_MEANS_ZERO = re.compile(
    r"(?i)(?:^|[;,:] )['\"“]?([-–—^+]|\(s\)|[A-Z](?= ?=))['\"”]? ?(?:[=:]|means|denotes|indicates)? ?"
    r"(?:nil|zero|null or zero|rounded to zero|(?:value )?less than|does not exceed"
    r"|nichts vorhanden|genau null|néant)"
)
_IN_KEY = re.compile(r"(?:^|[;,:.] )([A-Z]{1,2}) ?= ?[^\W\d]")  # `KEY: N = no such data; U = unavailable`
_MEANS_DOUBT = re.compile(r"(?i)^(?!.*(negativ|minus|loss|deficit|decrease)).*(\( ?\)|brackets|parenthes)")


class Written(NamedTuple):
    """A number taken apart, before its decimal mark is known."""

    digits: str
    exponent: str
    unit: str
    bracketed: bool = False  # an accountant's minus

    def value(self, decimal: str) -> float | None:
        plain = self.digits.replace("," if decimal == "." else ".", "").replace(",", ".")
        return float(plain + self.exponent) if _GROUPED[decimal].fullmatch(self.digits) else None


@dataclass(eq=False)
class Values:
    """A block of cells as numbers. The dictionaries are keyed by position in the flattened block."""

    numbers: np.ndarray
    decimal: str | None
    problems: dict[int, str] = field(default_factory=dict)
    questions: dict[int, Question] = field(default_factory=dict)  # for the problems that a choice cures
    units: dict[int, str] = field(default_factory=dict)
    ambiguous: dict[int, tuple[float, float]] = field(default_factory=dict)  # read with "." and with ","
    accounting: bool = True  # whether brackets mean a minus
    bracketed: str = ""  # the first number in brackets
    statuses: dict[int, int] = field(default_factory=dict)
    marked: dict[int, str] = field(default_factory=dict)  # numbers such as -999 that the user calls missing
    marks: dict[str, str] = field(default_factory=dict)  # a mark -> what it was taken for

    def of_rows(self, kept: np.ndarray) -> Values:
        if kept.all():
            return self
        kept_cells = kept.repeat(self.numbers.shape[1])
        moved = np.cumsum(kept_cells) - 1
        facts: dict = {
            name: {int(moved[at]): fact for at, fact in vars(self)[name].items() if kept_cells[at]}
            for name in ("problems", "questions", "units", "ambiguous", "statuses", "marked")
        }
        return replace(self, numbers=self.numbers[kept], **facts)


def is_missing(cell: object) -> bool:
    return isinstance(cell, str) and bool(_MISSING.fullmatch(cell.strip().casefold()))


def is_number(cell: object) -> bool:
    if not isinstance(cell, str):
        return isinstance(cell, _NUMERIC) and not isinstance(cell, bool)
    return cell.replace(".", "", 1).isdecimal() or _take_apart(cell) is not None


def has_numbers(cells: np.ndarray) -> bool:
    return any(map(is_number, cells.flat))


def is_mistyped_number(cell: object) -> bool:
    """Whether a cell is like `2O41.5` or `<0.1`, and no word, date or code such as `C0350`."""
    written = text(cell)
    digits = sum(map(str.isdigit, written))
    return digits > len(written) / 3 and not written[0].isalpha() and not period(written).year


def is_measured(cells: list) -> bool:
    """Whether there are numbers that could not be codes."""
    return any(is_number(cell) and not re.fullmatch(r"\d+((\.\d\d?){2,})?", text(cell)) for cell in cells)


def is_word(cell: object) -> bool:
    return not is_number(cell) and not is_missing(cell)


def read_values(block: np.ndarray, grid: Grid, options: ReadOptions) -> Values:
    cells = block.ravel()
    zeros = {*options.zero, *_MEANS_ZERO.findall(", ".join(grid.legend))} - set(options.missing)
    missing = {*options.missing, *_IN_KEY.findall(", ".join(grid.legend))}
    marks: dict[str, str] = {}
    present = cells != ""
    # Setting the common marks aside in bulk spares an exception for each.
    for mark, _ in Counter(sample(cells, 200)).most_common(3):
        if mark != "" and is_missing(mark) and text(mark) not in zeros:
            present &= cells != mark
            marks[text(mark)] = "missing"
    at = np.flatnonzero(present)
    written = cells[present]
    values = Values(np.full(len(cells), nan), options.decimal or _decimal_mark(written, grid), marks=marks)
    # Continental offices, and those whose legend explains brackets, put uncertain figures in them.
    values.accounting = values.decimal != "," and not any(map(_MEANS_DOUBT.search, grid.legend))
    plain = usual_numbers(written, values.decimal, all_text=bool(grid.delimiter))
    values.numbers[at] = plain
    for index in np.flatnonzero(~np.isfinite(plain)).tolist():
        _read_odd_cell(values, int(at[index]), written[index], missing, zeros)
    short = {at: match for at in values.problems if (match := _SHORTENED.fullmatch(text(cells[at])))}
    for index, match in short.items() if len(short) > 1 else ():  # a lone 12k may be a typo
        values.numbers[index] = float(f"{match[1].replace('−', '-')}e{_SUFFIXES[match[2]]}")
        del values.problems[index]
    for mark in options.missing:
        if (number := _take_apart(mark)) and (meant := number.value(".")) is not None:
            values.marked |= dict.fromkeys(np.flatnonzero(values.numbers == meant).tolist(), mark)
            values.numbers[values.numbers == meant] = nan
    values.numbers = values.numbers.reshape(block.shape)
    return values


def usual_numbers(cells: np.ndarray, decimal: str | None, all_text: bool) -> np.ndarray:
    """Converts the usual forms many at a time. The rest stay NaN, to be looked at one by one."""
    kinds = {str} if all_text else set(map(type, cells))
    if bool in kinds:  # Python would read FALSE as 0
        cells = np.array([str(cell).upper() if isinstance(cell, bool) else cell for cell in cells], object)
    is_text = np.full(len(cells), kinds == {str})
    if str in kinds and len(kinds) > 1:
        is_text = np.array([isinstance(cell, str) for cell in cells], bool)
    texts = cells if all_text else cells[is_text]
    mostly_plain = decimal == "." and np.isnan(_floats(sample(cells, 100))).sum() < 3
    if mostly_plain and all_text and len(cells) > _MANY and (plain := _all_floats(cells)) is not None:
        return plain
    if mostly_plain and "_" not in "".join(texts.tolist()):  # Python would read the typo 1_0 as 10
        return _floats(cells)
    numbers = np.empty(len(cells))
    numbers[is_text], numbers[~is_text] = _from_texts(texts, decimal), _floats(cells[~is_text])
    return numbers


def _all_floats(texts: np.ndarray) -> np.ndarray | None:
    """Converts texts several times faster than Python does, or returns None if any is no plain number."""
    import pyarrow as pa

    try:
        return pa.array(texts, pa.string()).cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def _floats(cells: np.ndarray) -> np.ndarray:
    numbers = np.full(len(cells), nan)
    for start in range(0, len(cells), _BATCH):
        try:
            numbers[start : start + _BATCH] = cells[start : start + _BATCH]
        except (ValueError, TypeError, OverflowError):
            for at, cell in enumerate(cells[start : start + _BATCH], start):
                try:
                    numbers[at] = float(cell)
                except (ValueError, TypeError, OverflowError):
                    numbers[at] = nan
    return numbers


def _from_texts(cells: np.ndarray, decimal: str | None) -> np.ndarray:
    import pyarrow as pa
    import pyarrow.compute as pc

    texts = pa.array(cells, pa.string())
    form = _USUAL.format(*_SEPARATORS[decimal]) if decimal else r"\d+"
    usual = pc.match_substring_regex(texts, rf"^-?{form}( [{_LETTERS}]{{0,3}}|\*)?$")
    usual = pc.and_not(usual, pc.ends_with(texts, "bn"))
    digits = pc.ascii_rtrim(texts.filter(usual), f" *{_LETTERS}")
    for old, new in ((".", ""), (",", ".")) if decimal == "," else ((",", ""),):
        if len(digits) and old.encode() in digits.buffers()[2].to_pybytes():  # looking is quicker
            digits = pc.replace_substring(digits, old, new)
    numbers = np.full(len(cells), nan)
    numbers[usual.to_numpy(zero_copy_only=False)] = digits.cast(pa.float64()).to_numpy()
    return numbers


def _read_odd_cell(values: Values, at: int, cell: object, missing: Collection[str], zeros: set[str]) -> None:
    written = text(cell)
    values.numbers[at] = nan
    if written in zeros:
        values.numbers[at], values.marks[written] = 0.0, "0"
    elif written in missing or is_missing(written):
        values.marks[written] = "missing"
        values.marked |= {at: written} if is_number(written) else {}
    elif (number := _take_apart(written)) is None:
        values.problems[at] = f"'{written:.60}' is not a number. Correct it, or name it with --missing."
        values.questions[at] = Question("missing", (written,))
    else:
        readings = [v for mark in values.decimal or ".," if (v := number.value(mark)) is not None]
        if problem := _problem(number, readings, values):
            values.problems[at] = f"'{written}' {problem}"
            values.questions |= {at: _DECIMAL} if len(set(readings)) != 1 else {}
        else:
            values.numbers[at] = readings[0]
        if len(set(readings)) > 1 and (values.accounting or not number.bracketed):
            values.ambiguous[at] = (readings[0], readings[1])
        values.bracketed = values.bracketed or written * number.bracketed
        if re.search(r"\d ?\(?f\)?$|^F ", written):
            values.statuses[at] = PROJECTION
        if number.unit:
            values.units[at] = number.unit


def _problem(number: Written, readings: list[float], values: Values) -> str:
    if not readings:
        return f"is not a number with '{values.decimal or '.'}' for decimals. Correct it, or set --decimal."
    if number.bracketed and not values.accounting:
        return "could be negative, or only uncertain. Use a minus sign, or no brackets."
    if readings[0] != readings[-1]:
        return f"could be {readings[0]:g} or {readings[-1]:g}. Pass --decimal . or else --decimal ,"
    return "is too large a number. Correct it." if abs(readings[0]) == inf else ""


@lru_cache(maxsize=4096)
def _take_apart(cell: str) -> Written | None:
    written = unicodedata.normalize("NFKC", re.sub("(?<=\\d)[⁰¹²³⁴-⁹]+", "*", text(cell)))
    written = re.sub(r"^([\d.,]*[.,]\d+)-$", r"-\1", re.sub(r"^\(([-+−▲].*)\)", r"\1", written))
    signed, bracketed = re.subn(r"^([$€£¥]?) ?\( ?([$€£¥]?[\d.][^()]*)\)", r"-\1\2", written)
    match = _NUMBER.fullmatch(re.sub("^[−–▲△]", "-", signed)) if len(written) < 60 else None
    if not match or (match["unit"] and (match["unit"][0] in "([" or not is_unit(match["unit"]))):
        return None
    digits = match["sign"].strip("+") + re.sub("[ '’]", "", match["digits"])
    return Written(digits, match["exponent"] or "", match["unit"] or match["currency"], bool(bracketed))


def _decimal_mark(cells: np.ndarray, grid: Grid) -> str | None:
    """Returns the decimal mark that most clues point to, or None if the cells leave it open."""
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
