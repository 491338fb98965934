"""The study file: every key, and what it may hold."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, model_validator

from joulecast.core.errors import InputError, unknown
from joulecast.core.kinds import StatedKinds
from joulecast.core.panel import Panel
from joulecast.core.periods import PeriodHorizon, checked_horizon
from joulecast.core.settings import Choice, Seed, Spec, Years
from joulecast.core.stocks import StockSpec
from joulecast.core.technologies import StatedTechnologies
from joulecast.data.months import ways_for_periods
from joulecast.data.spec import DataSpec
from joulecast.index.spec import Indicator
from joulecast.policy.spec import Assumption, Names, PolicyTarget
from joulecast.studies.contest.spec import ContestSpec

TREND = "trend"  # the scenario with nothing given
FROM_FILE = "file"  # the scenario made of the drivers' future rows

# What a line of the forecast table rests on.
TRUE_FORECAST = "true forecast"
CONDITIONAL = "conditional on given drivers"
GIVEN = "given"

Several = Annotated[Names, Field(min_length=1)]
FITTED = "fitted"
# By driver: a number, a number with a unit such as "2 MWh", or FITTED.
Weights = Annotated[dict[str, float | str], Field(min_length=1)]


class Published(Spec):
    """Somebody else's forecast, to be shown and scored beside ours."""

    name: str
    values: dict[int, float]
    series: str | None = None  # by default the target, or the only series
    entity: str | None = None


class Study(Spec):
    title: str = ""
    data: DataSpec | None = None
    kinds: StatedKinds = Field(default_factory=dict)  # only where the guess is wrong or missing

    target: str | None = None
    drivers: list[str] | None = None  # by default the other series, but for derived ones and totals
    screening: Literal["gra", "none"] | list[str] = "none"
    screen_only: list[str] = Field(default_factory=list)  # graded with the drivers, but never modelled
    stand_ins: dict[str, str] = Field(default_factory=dict)  # screened name -> the series that is modelled
    elasticities: dict[str, float] = Field(default_factory=dict)  # priors, by driver
    parts: dict[str, Several] = Field(default_factory=dict)
    find_totals: bool = False  # without `parts`, use the totals that the data show
    links: dict[str, Weights | Several] = Field(default_factory=dict)
    stocks: dict[str, StockSpec] = Field(default_factory=dict)
    technologies: StatedTechnologies = Field(default_factory=dict)  # in place of the typical figures
    regions: dict[str, Several] = Field(default_factory=dict)

    indicators: dict[str, Indicator] = Field(default_factory=dict)
    reference_years: Years = Field(default_factory=Years)

    scenarios: dict[str, dict[str, Assumption]] = Field(default_factory=dict)
    scenario: str | None = None  # run only this one
    policy_targets: list[PolicyTarget] = Field(default_factory=list)
    published: list[Published] = Field(default_factory=list)
    decompose: dict[str, Several] = Field(default_factory=dict)  # series -> the factors whose product it is

    index: Choice = "none"
    forecaster: Choice = "auto"
    driver_forecaster: Choice = "auto"  # for every series but the target
    compare_with: list[Choice] = Field(default_factory=list)  # backtested beside naive and drift
    tuner: Choice = "none"
    tune_per: Literal["panel", "series"] = "panel"
    tune_rivals: bool = True  # those in compare_with get the same tuner and budget
    split: Choice = "rolling"
    diagnostics: bool = False  # fitted values, and tests of the residuals
    score_with: Literal["forecast_drivers", "observed_drivers"] = "forecast_drivers"
    horizon: Annotated[Any, AfterValidator(checked_horizon)] = 5  # a number, or text such as '24 months'
    forecast_from: int | None = None  # later years are held back, and shown as what happened
    seed: Seed = 0
    show: Names = Field(default_factory=list)  # the entities that lead the report

    contest: ContestSpec | None = None
    sweep: dict[str, Any] = Field(default_factory=dict)

    @property
    def periods(self) -> PeriodHorizon | None:
        """The horizon, if it is in months or quarters."""
        return PeriodHorizon.of(self.horizon)

    def known(self, panel: Panel) -> Panel:
        """The data up to the year that the forecast is made from. Nothing fitted may see the rest."""
        origin = self.forecast_from
        if origin is not None and not panel.first_year <= origin <= panel.last_year:
            raise InputError(
                f"name a year of the data, {panel.first_year}-{panel.last_year}.", key="forecast_from"
            )
        return panel if origin is None else panel.until(origin)

    @model_validator(mode="before")
    @classmethod
    def _lift_index_from_data(cls, written: Any) -> Any:
        """A shipped data option brings its indicators, kinds and stocks, for a study that states none."""
        if not isinstance(written, dict) or not isinstance(written.get("data"), dict):
            return written
        data = dict(written["data"])
        lifted = {
            key: data.pop(key) for key in ("indicators", "reference_years", "kinds", "stocks") if key in data
        }
        return (
            written | {key: value for key, value in lifted.items() if not written.get(key)} | {"data": data}
        )

    @model_validator(mode="after")
    def _pass_down_to_data(self) -> Study:
        """Loading needs them: kinds decide which values are suspect, and a formula may use a stock."""
        if self.data and (self.kinds or self.stocks):
            object.__setattr__(
                self, "data", self.data.model_copy(update={"kinds": self.kinds, "stocks": self.stocks})
            )
        return self

    @model_validator(mode="after")
    def _need_no_monthly_setting(self) -> Study:
        if self.data and self.periods:
            ways = ways_for_periods(self.data.monthly)
            object.__setattr__(self, "data", self.data.model_copy(update={"monthly": ways}))
        return self

    def _refuse_idle_settings(self) -> None:
        """A default stays legal, since a saved config holds them all."""
        defaults = {
            "driver_forecaster": ("auto", {"name": "auto"}),
            "screening": ("none",),
            "score_with": ("forecast_drivers",),
        }
        of_links = () if self.links else ("elasticities", "driver_forecaster")
        for key in (
            ()
            if self.target
            else ("drivers", "screening", "screen_only", "stand_ins", "score_with", *of_links)
        ):
            if (value := getattr(self, key)) and value not in defaults.get(key, ()):
                cure = "this does nothing without a target. Add 'target:' with the series to explain."
                raise InputError(cure, key=key)
        if self.target in self.links and self.drivers is not None:
            raise InputError(
                f"{self.target} has its drivers under 'links' too. Keep one list.", key="drivers"
            )

    @model_validator(mode="after")
    def _complete(self) -> Study:
        if self.data is None and self.contest is None:
            raise InputError("There is no data. Name a file, an experiment=... or a data=... option.")
        self._refuse_idle_settings()
        for key in (TREND, FROM_FILE):
            if self.scenarios.get(key):
                raise InputError("joulecast uses this name itself. Choose another.", key=f"scenarios.{key}")
        if self.scenario not in (None, TREND, FROM_FILE, *self.scenarios):
            raise unknown("scenario", self.scenario, [TREND, *self.scenarios])
        names = [target.name for target in self.policy_targets]
        if repeated := {name for name in names if names.count(name) > 1}:
            raise InputError(
                f"two are named '{min(repeated)}'. Give each its own name.", key="policy_targets"
            )
        return self
