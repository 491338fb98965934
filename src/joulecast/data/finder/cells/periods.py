"""Years, quarters, months and dates, as people and offices write them."""

from __future__ import annotations

import datetime
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from babel import Locale

from joulecast.data.finder.cells.grid import last_marked, text
from joulecast.data.finder.cells.vocabulary import (
    OBSERVED,
    PROJECTION,
    STATUS_WORD,
    is_target,
    status_of,
    status_of_caption,
)

FIRST_YEAR, LAST_YEAR = 1500, 2300
# A period's `part`: 0 for a whole year, 1-12 for a month, and these plus a number for the rest.
QUARTER, HALF, DATE = 20, 30, 100
Notes = Mapping[str, str] | None  # a sheet's footnotes, by their marks
FINER_THAN_MONTHS = (
    "these are weekly, daily or hourly figures. Add them up to months first, or average prices and rates: in "
    "pandas, frame.resample('MS', on='date').sum(); in a spreadsheet, a pivot table by year and month. Leave "
    "out a last month that is not whole."
)

_FIELDS = np.dtype([("year", "i2"), ("part", "i2"), ("fiscal", "?"), ("status", "i1")])
_RANGES: dict[tuple, int] = {(1, 12): 0} | {(3 * q - 2, 3 * q): QUARTER + q for q in (1, 2, 3, 4)}
_UNFINISHED = r".*(ytd|to date|months|half|\bh1|\bjan\w*\.? ?(-|–|to ))"  # 2024 (Jan-Jun) is not 2024
_MARK = rf"[*†‡#]+|\d?\)|\d/|[(\[][^()\[\]]{{1,20}}[)\]]|(?:{STATUS_WORD})\.?|[abpr]|total|annual"
_MARKS = rf"(?! ?(?:feb|apr)|{_UNFINISHED})(?P<marks>(?:\s*(?:{_MARK}))*)"
_TIME = r"(?:[ t]\d\d?:\d\d.*)?"
_WHOLE = re.compile(
    rf"(?:'|(?:fy|cy|yr?|year|x|f)[ _]?)?(\d[,. ]?\d{{3}})"
    rf"(?:[.,]0+|\.|\s*(?:年度?|년|г\.?)|-?a1?|jj00)?{_MARKS}"
)
_SPLIT = re.compile(rf"(?:fy ?)?(\d{{4}}) ?[-–—/] ?(\d\d|\d{{4}})(?:年度?)?{_MARKS}")
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.年](\d\d?)[-/.月](\d\d?)日?{_TIME}|(\d{{4}})([01]\d)([0-3]\d)")
_YEAR_LAST = re.compile(rf"(\w+)[-/. ]+(\w+)[-/., ]+(\d{{4}}){_TIME}")
_PART_LAST = re.compile(r"(?P<year>\d{4})(?:[-/:_ 年]+|(?=[a-z]|\d\d$)|\.(?=\d\d$))(?P<part>.+)")
_PART_FIRST = re.compile(r"(?P<part>.+?)[-/ ]+(?P<year>\d{4}|(?<=[a-z]{3}-)\d\d)")
_QUARTER = re.compile(
    r"(?:q|qtr|quarter|t|kw?) ?0?(\d)|第?(\d)(?:\.|st|nd|rd|th|er?)? ?(?:q|qtr|quart\w+|trim\w*|季度|/4)"
)
# As in `2012-01: January 2012` and `(R) 2019`.
_LABELLED = re.compile(r"^(?:\([rp]\) ?)?((\d{4})[\w-]*)(?:: .*\2.*)?$")
_INSIDE = re.compile(r"(\D*?|.*?\D)[(\[]?((?:19|20)\d\d)(?:[-/]\d\d)?年?[)\]]?(\D.*|)")


class Period(NamedTuple):
    year: int = 0  # 0 for a cell that is no period
    part: int = 0
    fiscal: bool = False
    status: int = OBSERVED


def periods(cells: np.ndarray, notes: Notes = None) -> np.ndarray:
    """Reads a row or column as a record array of Periods. Neighbours decide what a cell leaves open."""
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    found = [period(cell) for cell in distinct]
    if not any(p.year for p in found):
        return np.zeros(len(cells), _FIELDS)
    if sum(0 < p.part <= 12 for p in found) > sum(p.fiscal for p in found):  # 2011-12 is December
        found = [_with_part(text(c).lower()) if p.fiscal else p for c, p in zip(distinct, found, strict=True)]
    plain = {p.year for p in found if not p.fiscal and not p.part}
    if len(plain) > 2 * sum(p.fiscal for p in found):  # among whole years, 2023-24 is a change
        found = [Period() if p.fiscal and {p.year, p.year + 1} <= plain else p for p in found]
    table = np.array(found, _FIELDS)
    for at in np.flatnonzero(table["year"] == 0)[:100]:  # `February` under `2020 January`
        table["part"][at] = (not (written := text(distinct[at])).isdecimal() and part_of_year(written)) or 0
    for mark, note in (notes or {}).items():  # `2025*`, where `* Forecast`
        status = PROJECTION if is_target(note) else status_of(note.split()[0])
        if status and not mark.isdigit():
            table["status"][[text(cell).rstrip(")]").endswith(mark) for cell in distinct]] = status
    dates = table["part"] > DATE
    months, days = np.divmod(table["part"][dates] - DATE, 32)
    if dates.any() and (months.max() > 12 or (days.max() <= 12 and len(set(days)) > len(set(months)))):
        table["part"][dates] = DATE + days * 32 + months
    along = table[codes]
    if ((table["year"] == 0) & (table["part"] > 0)).any():
        years = along["year"]
        along["year"] = np.where(along["part"] > 0, years[last_marked(years > 0)], years)
    return along


def stamps_of(found: np.ndarray) -> np.ndarray:
    """Returns a number for each period, which is the same only for the same period."""
    return found["year"].astype(int) * 2000 + found["part"]


def header_periods(cells: np.ndarray, notes: Notes = None) -> tuple[np.ndarray, np.ndarray]:
    """Returns a header's periods, and the names that are left of `gdp_2020` and `gdp_2021`."""
    found, names = periods(cells, notes), np.full(len(cells), "", object)
    undated = np.flatnonzero(found["year"] == 0)
    inside = {c: split_year(cells[c]) for c in undated if isinstance(cells[c], str)}
    years_of = Counter(name for name, year in set(inside.values()) if year)
    plain, last = (found["year"] > 0).sum() > 1, found["year"].max(initial=0)
    for column, (name, year) in inside.items():
        if year and not plain and years_of[name] > 1:
            found["year"][column], names[column] = year, name
        elif year == last + 1 and (status_of(name) is not None or re.fullmatch("(?i)la.*year", name)):
            found["year"][column], found["status"][column] = year, status_of(name) or OBSERVED
    return found, names


def years_in(titles: list[str]) -> list[str]:
    """Returns the year of each title that differs from another by that alone, and else ""."""
    split = {title: split_year(title) for title in titles}
    alike = Counter(name for name, year in set(split.values()) if year)
    years = {t: t if period(t).year else str(y) for t, (name, y) in split.items() if y and alike[name] > 1}
    return [years.get(title, "") for title in titles]


def split_year(name: str) -> tuple[str, int]:
    """Splits `gdp_2020` into `gdp` and 2020. The year is 0 if the name holds none, or several."""
    match = _INSIDE.fullmatch(text(name)) if len(re.findall(r"\d{4}", name[:200])) == 1 else None
    if not match:
        return name, 0
    return " ".join(filter(None, (side.strip(" _.,:;-") for side in (match[1], match[3])))), int(match[2])


@lru_cache(maxsize=4096, typed=True)
def period(cell: object) -> Period:
    if isinstance(cell, datetime.date):
        found = Period(cell.year, DATE + cell.month * 32 + cell.day)
    elif 4 <= len(written := text(cell)) <= 40 and (isinstance(cell, str) or "." not in written):
        found = _parse(unicodedata.normalize("NFKC", re.sub("[⁰¹²³⁴-⁹]", "*", written)).lower())
    else:
        return Period()
    return found if FIRST_YEAR <= found.year <= LAST_YEAR else Period()


def _parse(written: str) -> Period:
    written = _LABELLED.sub(r"\1", written)
    if match := _WHOLE.fullmatch(written):
        return Period(int(re.sub(r"\D", "", match[1])), status=status_of_caption(match["marks"]) or OBSERVED)
    if (match := _SPLIT.fullmatch(written)) and str(int(match[1]) + 1).endswith(match[2]):
        return Period(int(match[1]), fiscal=True, status=status_of_caption(match["marks"]) or OBSERVED)
    if match := re.fullmatch(r"(\d{4})[- ]?w([0-4]\d|5[0-3])", written):  # near enough to refuse it as weekly
        date = datetime.date(2001, 1, 1) + datetime.timedelta(min(7 * int(match[2]), 364))
        return Period(int(match[1]), DATE + date.month * 32 + date.day)
    if match := _YEAR_FIRST.fullmatch(written):
        year, month, day = (int(group) for group in match.groups() if group)
        return Period(year, DATE + month * 32 + day) if 1 <= month <= 12 and 1 <= day <= 31 else Period()
    if (match := _YEAR_LAST.fullmatch(written)) and not (match[1] + match[2]).isalpha():
        first, second = (int(g) if g.isdecimal() else _month_names().get(g, 0) for g in match.groups()[:2])
        if 1 <= min(first, second) <= 12 and max(first, second) <= 31:
            return Period(int(match[3]), DATE + first * 32 + second)  # `periods` tells day from month
    return _with_part(written.removesuffix(".0"))


def _with_part(written: str) -> Period:
    written = re.sub(r"( ?(\*+|\[.*\]|\([a-z]\))| [pr])$", "", written)
    match = _PART_LAST.fullmatch(written) or _PART_FIRST.fullmatch(written)
    if not match or (part := part_of_year(match["part"])) is None or re.search(r"[-/.]13$|^13", written):
        return Period()
    year = int(match["year"])
    return Period(year if year > 99 else year + (2000 if year < 60 else 1900), part)


@lru_cache(maxsize=4096)
def part_of_year(written: str) -> int | None:
    """Reads `3`, `Mar` or `Q1` as a period's `part`, or returns None. Month 13 is the yearly total."""
    written = written.lower().removesuffix(".0").rstrip(".")
    if re.fullmatch(r"|(ann(ual)?|year(ly)?)?( ?(total|average|avg))?|j-d|jahr|insgesamt|全年", written):
        return 0
    if match := _QUARTER.fullmatch(written):
        return QUARTER + number if 1 <= (number := int(match[1] or match[2])) <= 4 else None
    if match := re.fullmatch(r"[hs]([12])|m{0,2}(0?[1-9]|1[0-3])[月월]?", written):
        return HALF + int(match[1]) if match[1] else int(match[2]) % 13
    if match := re.fullmatch(r"([a-z]{3,})(?: ?[-–] ?| to )([a-z]{3,})", written):
        return _RANGES.get(tuple(map(_month_names().get, match.groups())))
    return _month_names().get(written) if 2 < len(written) < 12 and written.isalpha() else None


@cache
def _month_names() -> dict[str, int]:
    lists = (Locale(language).months["format"] for language in ("nl", "it", "pt", "es", "fr", "de", "en"))
    named = (pair for forms in lists for form in ("wide", "abbreviated") for pair in forms[form].items())
    return {name.lower().rstrip("."): month for month, name in named}


def part_name(year: int, part: int) -> str:
    """Writes a period as `2020`, `2020-03` or `2020-Q1`."""
    named = f"H{part - HALF}" if part > HALF else f"Q{part - QUARTER}" if part > QUARTER else f"{part:02}"
    return f"{year}-{named}" if part else str(year)


def is_timeline(found: np.ndarray) -> bool:
    """Whether cells are mostly periods, from the first to the last, and lie close as real years do."""
    dated = np.flatnonzero(found["year"])
    years = np.unique(found["year"][dated])
    if len(dated) < 2 or 2 * len(dated) < dated[-1] + 1 - dated[0]:
        return False
    if len(years) == 1:
        return len(set(found["part"][dated]) - {0}) > 1
    return bool((np.diff(years) <= 10).mean() >= 0.5 or (len(years) > 2 and not (years % 5).any()))


def counts_years(cells: Iterable[object]) -> bool:
    """Whether the first filled cells are three or more years in a row, which values seldom are."""
    years = [period(cell).year for cell in islice((cell for cell in cells if cell != ""), 10)]
    return len(years) >= 3 and set(np.diff(years)) in ({1}, {-1})


def steps_like_years(cells: Iterable[object]) -> bool:
    """Whether the first cells are two or more years, up or down: in a row, or round and five or ten apart."""
    years = np.array([period(cell).year for cell in islice(cells, 10)], int)
    steps = np.diff(years)
    if len(years) < 2 or not years.all():
        return False
    return set(steps * np.sign(steps[0])) <= ({1} if (years % 5).any() else {5, 10})


def is_mistyped_year(written: str) -> bool:
    """Whether a text is like `2O19`, `219` or `20199`, and unlike `Total` or `2014-24`."""
    looks_so = len(written) <= 6 and sum(map(str.isdigit, written)) >= 2 and written[0].isdigit()
    return looks_so and not period(written).year


def serial_dates(cells: np.ndarray) -> dict[object, datetime.date]:
    """Returns the dates behind a spreadsheet's day numbers, such as 43831, if they step by months."""
    days = {cell: text(cell)[:5] for cell in set(cells) if re.fullmatch(r"[1-7]\d{4}(\.0+)?", text(cell))}
    dates = {cell: datetime.date(1899, 12, 30) + datetime.timedelta(int(day)) for cell, day in days.items()}
    after = [date + datetime.timedelta(1) for date in sorted(dates.values())]  # so months' ends are alike too
    steps = set(np.diff([12 * date.year + date.month for date in after]))
    return dates if len(after) > 2 and len({date.day for date in after}) == 1 and min(steps) <= 12 else {}
