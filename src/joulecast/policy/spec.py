"""Scenarios and policy targets, as a study file states them."""

from __future__ import annotations

import math
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from joulecast.core.errors import InputError
from joulecast.core.settings import Choice, Spec
from joulecast.policy.fields import Additions, Level, Names, Rates, Size, Switches, Weights, fraction

PEAK_WATCH = 5  # years after its deadline in which a peak must stay unbeaten
DATED = ("reaches", "falls_by", "rises_by", "above_trend", "below_trend", "at_most", "at_least")
LEVELS = ("at_most", "at_least", "total_at_most", "total_at_least")


def _signed(up: str | None, down: str | None) -> float | None:
    return fraction(up) if up else -fraction(down) if down else None


class Assumption(Spec):
    """What one series does in one scenario."""

    growth: Rates | None = None
    """A yearly rate, `2%`, or rates by year, `{2026: 5%, 2030: 4%}`."""
    peaks: int | None = None
    """The year by which growth tapers to nothing, from `growth` or that of the last five years."""
    values: Annotated[dict[int, float], Field(min_length=1)] | None = None
    """Values by year, `{2027: 410, 2030: 440}`, joined by straight lines."""
    reaches: float | None = None
    """A goal, reached in a straight line. `0` is a phase-out, the same as `at_most: 0`."""
    falls_by: Size | None = None
    """A percentage of the last observed value."""
    rises_by: Size | None = None
    """A percentage of the last observed value."""
    above_trend: Size | None = None
    """A percentage of the trend, whose bands it keeps."""
    below_trend: Size | None = None
    """A percentage of the trend, whose bands it keeps."""
    at_most: float | None = None
    """A ceiling on every path."""
    at_least: float | None = None
    """A floor under every path."""
    adds: Additions | None = None
    """That much more than otherwise from each year on: `{2036: 9, 2038: 28}` or `{2027: 5%, 2028: 0}`. Each
    figure replaces the one before."""
    year: int | None = Field(None, alias="in")
    """The year of a goal, a change or a bound."""
    then: Literal["forecast", "flat", "same_slope"] = "forecast"
    """What it does after its last stated value."""
    forecaster: Choice | None = None
    """A model for it to follow."""
    give_or_take: Size | None = None
    """The 80% range of the rate, or of the last stated value, as in `0.5%`."""
    replaced_by: Weights = Field(default_factory=dict)
    """The parts that fill its gap: a name, a list, or weights such as `{wind: 2, gas: 1}`."""
    through: Names = Field(default_factory=list)
    """The series that are moved to bring it about."""
    switches_to: Switches = Field(default_factory=dict)
    """`{power: 0.3}` adds 0.3 units of power for each unit that it loses against its trend."""
    entity: Names = Field(default_factory=list)
    """The entities that it holds for. By default, all."""

    @model_validator(mode="before")
    @classmethod
    def _has_keys(cls, written: Any) -> Any:
        if not isinstance(written, dict | Assumption):
            raise InputError("Say what the series does, as in {growth: 2%} or {reaches: 65, in: 2030}.")
        return written

    @model_validator(mode="after")
    def _one_kind(self) -> Assumption:
        dated = [kind for kind in DATED if getattr(self, kind) is not None]
        undated = sum(
            each is not None for each in (self.growth or self.peaks, self.values, self.adds, self.forecaster)
        )
        if len(dated) - (len(self.bounds) == 2) + undated != 1:
            raise InputError(f"State one of growth, peaks, values, adds, {', '.join(DATED)} and forecaster.")
        if self.bounds.get("at_least", -math.inf) > self.bounds.get("at_most", math.inf):
            raise InputError("'at_least' is above 'at_most'. Lower the one, or raise the other.")
        if self.adds and self.give_or_take:
            raise InputError(
                "What is added is certain, and the rest keeps its bands. Leave out 'give_or_take'."
            )
        if self.switches_to and self.replaced_by:
            raise InputError("What switches away is not replaced. Leave out 'replaced_by' or 'switches_to'.")
        if bool(dated) != (self.year is not None):
            kind = next(iter(dated), "reaches")
            example = f"{kind}: {'30%' if kind.endswith(('by', 'trend')) else 65}"
            raise InputError(f"'{kind}' and 'in' go together, as in {{{example}, in: 2030}}.")
        if self.below_trend and fraction(self.below_trend) > 1:
            raise InputError("A series can be at most 100% below its trend.")
        if self.departure is not None and self.give_or_take:
            raise InputError("The trend brings its own bands. Leave out 'give_or_take'.")
        if self.peaks and isinstance(self.growth, dict):
            raise InputError("With 'peaks', give one growth rate to start from, or none.")
        if self.forecaster and self.give_or_take:
            raise InputError("A forecaster brings its own bands. Leave out 'give_or_take'.")
        if self.then != "forecast" and not self.named_values and self.change is None:
            raise InputError("'then' goes with values, reaches, falls_by or rises_by. Leave it out.")
        return self

    @property
    def bounds(self) -> dict[str, float]:
        return {side: level for side in ("at_least", "at_most") if (level := getattr(self, side)) is not None}

    @property
    def named_values(self) -> dict[int, float]:
        if self.year is not None and self.reaches is not None:
            return {self.year: self.reaches}
        return dict(sorted((self.values or {}).items()))

    @property
    def change(self) -> float | None:
        """The change from the last observed value, as a signed fraction."""
        return _signed(self.rises_by, self.falls_by)

    @property
    def rises(self) -> bool:
        """Tells whether the assumption raises the last observed value by some percentage."""
        rates = self.growth.values() if isinstance(self.growth, dict) else [self.growth]
        added = [each for each in (self.adds or {}).values() if isinstance(each, str)]
        return any(fraction(rate) > 0 for rate in (*rates, *added, self.rises_by) if rate)

    @property
    def departure(self) -> float | None:
        """The departure from the trend, as a signed fraction."""
        return _signed(self.above_trend, self.below_trend)

    @property
    def named_years(self) -> list[int]:
        rates = self.growth if isinstance(self.growth, dict) else {}
        return [*self.named_values, *rates, *(self.adds or ()), *filter(None, [self.peaks, self.year])]


class PolicyTarget(Spec):
    name: str
    """What the report calls it."""
    series: str
    """Any series, or `index`."""
    per: str | None = None
    """Puts the target on `series` divided by this series."""
    entity: str | None = None
    """By default, every entity."""
    unit: str | None = None
    """The goal's unit, which is converted to the series'."""
    at_most: Level | None = None
    """A cap, or one for each entity: `{Belgium: 22, Spain: 39}`."""
    at_least: Level | None = None
    """A floor, or one for each entity."""
    total_at_most: Level | None = None
    """A budget over the years `from` to `in`, both included."""
    total_at_least: Level | None = None
    """A floor under such a sum."""
    falls_by: Size | None = None
    """A cut from the year `from`, such as `25%`."""
    rises_by: Size | None = None
    """The least rise from that year."""
    rises_at_most: Size | None = None
    """The greatest rise from that year."""
    peaks_by: int | None = None
    """A year. None of the next five may be above the highest up to then."""
    base_year: int | None = Field(None, alias="from")
    """The base year of a change, or a budget's first year."""
    year: int | None = Field(None, alias="in")
    """The year in which it is due."""
    lever: Names = Field(default_factory=list)
    """The series whose growth is solved for, to say what the target would take. Several share one rate."""
    odds: Size = "50%"
    """The odds that this growth is to give."""

    @model_validator(mode="after")
    def _one_kind(self) -> PolicyTarget:
        kinds = (*LEVELS, "falls_by", "rises_by", "rises_at_most", "peaks_by")
        if sum(getattr(self, kind) is not None for kind in kinds) != 1:
            raise InputError(f"State exactly one of {', '.join(kinds)}.")
        if (self.year is None) == (self.peaks_by is None):
            raise InputError("Give the target's year as 'in: 2030'; only 'peaks_by' goes without.")
        if (self.change is None and not self.is_budget) != (self.base_year is None):
            raise InputError(
                "A change or a total needs 'from: 2020', its first year; other targets take none."
            )
        if not 0 < fraction(self.odds) < 1:
            raise InputError("Give odds between 0% and 100%, such as 80%.", key="odds")
        if self.entity and self.by_entity:
            raise InputError("A value for each entity says which are meant. Leave out 'entity'.")
        if self.base_year is not None and self.base_year >= self.due + self.is_budget:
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
        return _signed(self.rises_by or self.rises_at_most, self.falls_by)

    @property
    def is_floor(self) -> bool:
        return any(kind is not None for kind in (self.at_least, self.total_at_least, self.rises_by))

    @property
    def is_budget(self) -> bool:
        return self.total_at_most is not None or self.total_at_least is not None

    @property
    def names(self) -> list[str]:
        return [self.series, self.per] if self.per else [self.series]

    @property
    def level(self) -> float | dict[str, float] | None:
        """The stated cap, floor or budget, in the target's own unit."""
        return next((level for kind in LEVELS if (level := getattr(self, kind)) is not None), None)

    @property
    def by_entity(self) -> dict[str, float]:
        return self.level if isinstance(self.level, dict) else {}

    def level_for(self, entity: str) -> float:
        level = self.level
        return math.nan if level is None else level[entity] if isinstance(level, dict) else level

    def covers(self, entity: str) -> bool:
        return entity in self.by_entity if self.by_entity else self.entity in (None, entity)
