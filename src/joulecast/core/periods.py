"""Months and quarters as the steps of a forecast.

A Panel, Forecast or Backtest of periods holds each period's number where a yearly one holds the year:
`per_year * year + period - 1`. So models, splits and scores serve both.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Annotated, Any

import pandas as pd
from pydantic import Field, TypeAdapter

from joulecast.core.errors import InputError
from joulecast.core.settings import Whole
from joulecast.core.words import count, span

MONTH_NAMES = [
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
]
NAMES = {12: MONTH_NAMES, 4: ["Q1", "Q2", "Q3", "Q4"], 2: ["H1", "H2"]}
NOUNS = {12: "month", 4: "quarter", 2: "half-year", 1: "year"}
LONGEST = 10  # years
LAG = 2  # years by which a series may end before another that rests on it


def period_name(period: int, per_year: int) -> str:
    """Names a period by its number: `September 2024`, `Q3 2024` or `2024`."""
    if per_year == 1:
        return str(period)
    return f"{NAMES[per_year][period % per_year]} {period // per_year}"


def period_span(first: int, last: int, per_year: int) -> str:
    if per_year == 1:
        return span(first, last)
    return " to ".join(period_name(each, per_year) for each in sorted({first, last}))


def dated(frame: pd.DataFrame, per_year: int) -> pd.DataFrame:
    """Replaces the periods' numbers in `year` and `origin` by a year and a `month` or `quarter`."""
    if per_year == 1:
        return frame
    frame, noun = frame.copy(), NOUNS[per_year]
    for name, period in (("year", noun), ("origin", f"origin_{noun}")):
        if name in frame:
            numbers = frame[name].astype(int)
            frame[name] = numbers // per_year
            frame.insert(list(frame).index(name) + 1, period, numbers % per_year + 1)
    return frame


def periods_a_year(frame: pd.DataFrame) -> int:
    """Returns 12, 4 or 1, by whether a table of results has months, quarters or neither."""
    return 12 if "month" in frame else 4 if "quarter" in frame else 1


def numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """Reverses `dated`. A yearly table stays as it is."""
    frame, per_year = frame.copy(), periods_a_year(frame)
    for name, period in (("year", NOUNS[per_year]), ("origin", f"origin_{NOUNS[per_year]}")):
        if per_year > 1 and period in frame:
            frame[name] = per_year * frame[name] + frame.pop(period) - 1
    return frame


@dataclass(frozen=True)
class PeriodHorizon:
    """A horizon of a number of months or quarters after each series' last."""

    steps: int
    per_year: int

    @classmethod
    def of(cls, written: object) -> PeriodHorizon | None:
        """Reads `24 months` or `8 quarters`. Returns None for a yearly horizon, which is a number."""
        if not isinstance(written, str):
            return None
        match = re.fullmatch(r"\s*([0-9]{1,6})\s*(month|quarter)s?\s*", written.casefold())
        if not match or not int(match[1]):
            raise InputError(
                f"give a number of years (5), a last year (2035), '24 months' or '8 quarters', "
                f"not {written!r}."
            )
        horizon = cls(int(match[1]), 12 if match[2] == "month" else 4)
        if horizon.steps > LONGEST * horizon.per_year:
            raise InputError(f"{horizon} is over {LONGEST} years. Give it in years.")
        return horizon

    @property
    def noun(self) -> str:
        return NOUNS[self.per_year]

    def __str__(self) -> str:
        return count(self.steps, self.noun)


_YEARS: TypeAdapter[int] = TypeAdapter(Annotated[Whole, Field(ge=1)])


def checked_horizon(written: Any) -> int | str:
    """Returns a horizon as a number of years or a last year, or spelt as `24 months` or `8 quarters`."""
    if isinstance(written, str) and not (written := re.sub(r"\s*years?$", "", written.strip())).isdigit():
        return str(PeriodHorizon.of(written))
    return _YEARS.validate_python(written)
