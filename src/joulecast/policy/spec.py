"""Scenarios and policy targets, as a study file states them."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from joulecast.core.errors import InputError
from joulecast.core.settings import Choice, Spec

PEAK_WATCH = 5  # years after its deadline in which a peak must stay unbeaten


def fraction(percent: str) -> float:
    return float(percent.rstrip("% ")) / 100


def _percent(written: Any) -> str:
    text = str(written).strip().replace("％", "%").replace("−", "-")
    if not re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+) ?%", text):
        raise InputError(f"Write a rate with its % sign and a decimal point, as in 2.5%, not {written!r}.")
    if fraction(text) <= -1:
        raise InputError(f"{text} would take the series to zero or below. Give a rate above -100%.")
    return text


def _rates(written: Any) -> str | dict[int, str]:
    if not isinstance(written, dict) or not written:
        return _percent(written)
    if not all(str(year).isdigit() for year in written):
        raise InputError("Write one rate, or rates by year, as in {2025: 5%, 2030: 4%}.")
    return {int(year): _percent(rate) for year, rate in written.items()}


def _not_negative(percent: str) -> str:
    if fraction(percent) < 0:
        raise InputError(f"Write {percent} without its minus sign: the key gives the direction.")
    return percent


Size = Annotated[str, BeforeValidator(_percent), AfterValidator(_not_negative)]


class Assumption(Spec):
    """What one driver does in one scenario."""

    growth: Annotated[str | dict[int, str], BeforeValidator(_rates)] | None = None
    peaks: int | None = None  # growth tapers to nothing in this year
    values: Annotated[dict[int, float], Field(min_length=1)] | None = None
    reaches: float | None = None
    year: int | None = Field(None, alias="in")
    then: Literal["forecast", "flat", "same_slope"] = "forecast"  # after the last stated value
    forecaster: Choice | None = None
    give_or_take: Size | None = None  # the 80% range: of the growth rate, or of the last stated value

    @model_validator(mode="before")
    @classmethod
    def _has_keys(cls, written: Any) -> Any:
        if not isinstance(written, dict | Assumption):
            raise InputError("Say what the driver does, as in {growth: 2%} or {reaches: 65, in: 2030}.")
        return written

    @model_validator(mode="after")
    def _one_kind(self) -> Assumption:
        kinds = (self.growth or self.peaks, self.values, self.reaches, self.forecaster)
        if sum(kind is not None for kind in kinds) != 1:
            raise InputError("State one of 'growth', 'peaks', 'values', 'reaches' and 'forecaster'.")
        if (self.reaches is None) != (self.year is None):
            raise InputError("'reaches' and 'in' go together, as in {reaches: 65, in: 2030}.")
        if self.peaks and isinstance(self.growth, dict):
            raise InputError("With 'peaks', give one growth rate to start from, or none.")
        if self.forecaster and self.give_or_take:
            raise InputError("A forecaster brings its own bands. Leave out 'give_or_take'.")
        if self.then != "forecast" and not self.named_values:
            raise InputError("'then' goes with 'values' or 'reaches'. Leave it out.")
        return self

    @property
    def named_values(self) -> dict[int, float]:
        if self.year is not None and self.reaches is not None:
            return {self.year: self.reaches}
        return dict(sorted((self.values or {}).items()))

    @property
    def named_years(self) -> list[int]:
        rates = self.growth if isinstance(self.growth, dict) else {}
        return [*self.named_values, *rates, *([self.peaks] if self.peaks else [])]


class PolicyTarget(Spec):
    name: str
    series: str
    per: str | None = None  # the target is on series / per
    entity: str | None = None  # all by default
    unit: str | None = None  # checked against the series'
    at_most: float | None = None
    at_least: float | None = None
    falls_by: Size | None = None
    rises_by: Size | None = None
    rises_at_most: Size | None = None
    peaks_by: int | None = None
    base_year: int | None = Field(None, alias="from")
    year: int | None = Field(None, alias="in")
    lever: str | None = None  # the driver whose break-even growth is wanted

    @model_validator(mode="after")
    def _one_kind(self) -> PolicyTarget:
        kinds = ("at_most", "at_least", "falls_by", "rises_by", "rises_at_most", "peaks_by")
        if sum(getattr(self, kind) is not None for kind in kinds) != 1:
            raise InputError(f"State exactly one of {', '.join(kinds)}.")
        if (self.year is None) == (self.peaks_by is None):
            raise InputError("Give the target's year as 'in: 2030'; only 'peaks_by' goes without.")
        if (self.change is None) != (self.base_year is None):
            raise InputError("A change needs its base year, as in 'from: 2020', and other targets take none.")
        if self.base_year is not None and self.base_year >= self.due:
            raise InputError(f"The base year {self.base_year} must come before {self.due}.")
        return self

    @property
    def due(self) -> int:
        return self.peaks_by or self.year or 0

    @property
    def last_year(self) -> int:
        """The last year that it takes to judge the target."""
        return self.due + (PEAK_WATCH if self.peaks_by else 0)

    @property
    def change(self) -> float | None:
        """The stated change from the base year, as a signed fraction."""
        rise = self.rises_by or self.rises_at_most
        return -fraction(self.falls_by) if self.falls_by else fraction(rise) if rise else None

    @property
    def is_floor(self) -> bool:
        return self.at_least is not None or self.rises_by is not None
