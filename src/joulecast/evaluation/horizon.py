"""How far ahead to forecast."""

from dataclasses import dataclass
from numbers import Integral

import pandas as pd

from joulecast.core.errors import InputError
from joulecast.core.panel import Panel

LONGEST = 150  # years
EARLIEST_YEAR = 1000  # a smaller horizon is a number of years


@dataclass(frozen=True)
class Horizon:
    """A number of years after each series' last, or one last year for all."""

    written: int

    def __post_init__(self) -> None:
        if isinstance(self.written, bool) or not isinstance(self.written, Integral) or self.written < 1:
            raise InputError(
                f"give a number of years (5) or a last year (2035), not {self.written!r}.", key="horizon"
            )

    @property
    def is_year(self) -> bool:
        return self.written >= EARLIEST_YEAR

    def ahead(self, panel: Panel) -> int:
        """Counts the years from the end of the panel to the horizon."""
        years = self.written - panel.last_year if self.is_year else self.written
        if years < 1:
            raise InputError(
                f"{self.written} is not after the data's last year, {panel.last_year}.", key="horizon"
            )
        if years > LONGEST:
            raise InputError(
                f"{self.written} is {years:,} years ahead, and the limit is {LONGEST}.", key="horizon"
            )
        return int(years)

    def steps(self, panel: Panel) -> int:
        """Counts the years that take even the earliest-ending series to the horizon."""
        return int(self.written - panel.last_years.min()) if self.is_year else self.ahead(panel)

    def last_year(self, origin: int) -> int:
        return self.written if self.is_year else origin + self.written

    def within(self, frame: pd.DataFrame, at_least: int = 0) -> pd.DataFrame:
        """Keeps the lines of a forecast table that lie inside the horizon, or up to the year `at_least`."""
        last = self.written if self.is_year else frame["origin"] + self.written
        return frame[(frame["year"] <= last) | (frame["year"] <= at_least)].reset_index(drop=True)
