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
from joulecast.data.months import monthly_setting_for_periods
from joulecast.data.spec import DataSpec
from joulecast.index.spec import Indicator
from joulecast.policy.fields import Names
from joulecast.policy.spec import Assumption, PolicyTarget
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
    """What the report calls it."""
    values: dict[int, float]
    """Its figures by year, in the series' unit."""
    series: str | None = None
    """By default the target, or the only series."""
    entity: str | None = None
    """Needed if several entities have the series, unless it is the target."""


class Study(Spec):
    title: str = ""
    """The report's title."""
    data: DataSpec | None = None
    """A file, a list of files, a shipped table's name, or the keys under `data`."""
    kinds: StatedKinds = Field(default_factory=dict)
    """What a series is, where the guess is wrong: `{PV: solar, Brent: average}`."""

    target: str | None = None
    """The series to explain by others. The headline and the backtest are about it."""
    drivers: list[str] | None = None
    """The target's candidates, at most 500. By default, all but derived and linked series, totals, and the
    members of the target's own total."""
    screening: Literal["gra", "none"] | list[str] = "none"
    """`gra` keeps the drivers with a grey relational grade above 0.7. A list keeps those named."""
    screen_only: list[str] = Field(default_factory=list)
    """Candidates that are graded but never modelled."""
    stand_ins: dict[str, str] = Field(default_factory=dict)
    """`{gdp: gdp_real}` grades one series and models the other."""
    elasticities: dict[str, float] = Field(default_factory=dict)
    """Your priors, as in `{gdp: 0.6}`. They rule out a weighted sum."""
    parts: dict[str, Several] = Field(default_factory=dict)
    """Totals that add up: `{power: [coal, gas, wind]}`."""
    find_totals: bool = False
    """Without `parts`, use the totals that the data show, among up to 200 series."""
    links: dict[str, Weights | Several] = Field(default_factory=dict)
    """Series that follow others: `{co2: [coal]}`, or with weights, `{power: {gdp: fitted, cars: 2 MWh}}`."""
    stocks: dict[str, StockSpec] = Field(default_factory=dict)
    """Fleets that build up from an inflow, by name."""
    technologies: StatedTechnologies = Field(default_factory=dict)
    """Your own figures for a source, in place of the typical ones."""
    regions: dict[str, Several] = Field(default_factory=dict)
    """Entities that are sums of others: `{Iberia: [Spain, Portugal]}`."""

    indicators: dict[str, Indicator] = Field(default_factory=dict)
    """The series that an index is built from."""
    reference_years: Years = Field(default_factory=Years)
    """The years that set the index's scales and weights: `{from: 2005, to: 2022}`. By default, all."""

    scenarios: dict[str, dict[str, Assumption]] = Field(default_factory=dict)
    """For each scenario's name, what each series does. `trend`, which states nothing, is always there."""
    scenario: str | None = None
    """Run only this scenario."""
    policy_targets: list[PolicyTarget] = Field(default_factory=list)
    """The targets to give the odds of."""
    published: list[Published] = Field(default_factory=list)
    """Others' forecasts, to show and score beside ours."""
    decompose: dict[str, Several] = Field(default_factory=dict)
    """Split a change among factors whose product it is: `{co2: [gdp, intensity, carbon_per_energy]}`."""

    index: Choice = "none"
    """The weighting rule, alone or with settings: `{name: critic, aggregation: geometric}`."""
    forecaster: Choice = "auto"
    """The model, alone or with settings: `{name: svr, kernel: rbf}`."""
    driver_forecaster: Choice = "auto"
    """Beside a target, the model for the series that are not linked."""
    compare_with: list[Choice] = Field(default_factory=list)
    """Forecasters to backtest beside `naive` and `drift`."""
    tuner: Choice = "none"
    """The search for the forecaster's settings."""
    tune_per: Literal["panel", "series"] = "panel"
    """One search for all series, or one for each with the whole budget."""
    tune_rivals: bool = True
    """Give those in `compare_with` the same tuner and budget, unless they state a searched setting."""
    split: Choice = "rolling"
    """The backtest's origins."""
    diagnostics: bool = False
    """Add fitted values and tests of the residuals."""
    score_with: Literal["forecast_drivers", "observed_drivers"] = "forecast_drivers"
    """Which of a target's two backtests gives the headline errors."""
    horizon: Annotated[Any, AfterValidator(checked_horizon)] = 5
    """A number of years (up to 150), a last year, `24 months` or `8 quarters` (up to ten years)."""
    forecast_from: int | None = None
    """Hold back the years after this one, and show them as what happened."""
    seed: Seed = 0
    """The seed of all that is random."""
    show: Names = Field(default_factory=list)
    """The entities that lead the report."""

    contest: ContestSpec | None = None
    """Makes the study a contest of tuners."""
    sweep: dict[str, Any] = Field(default_factory=dict)
    """A list of values for any key, and `variants`, which names sets of changes. Every combination is run."""

    @property
    def periods(self) -> PeriodHorizon | None:
        """The horizon, if it is in months or quarters."""
        return PeriodHorizon.of(self.horizon)

    def known(self, panel: Panel) -> Panel:
        """Cuts the data at the year that the forecast is made from. Nothing fitted may see the rest."""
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
        """Gives the loader the kinds, which decide what is suspect, and the stocks, which formulas may
        use."""
        if self.data and (self.kinds or self.stocks):
            object.__setattr__(
                self, "data", self.data.model_copy(update={"kinds": self.kinds, "stocks": self.stocks})
            )
        return self

    @model_validator(mode="after")
    def _need_no_monthly_setting(self) -> Study:
        if self.data and self.periods:
            ways = monthly_setting_for_periods(self.data.monthly)
            object.__setattr__(self, "data", self.data.model_copy(update={"monthly": ways}))
        return self

    def _refuse_idle_settings(self) -> None:
        """Refuses a setting that would do nothing. A default stays legal, since a saved config holds them
        all."""
        defaults = {
            "driver_forecaster": ("auto", {"name": "auto"}),
            "screening": ("none",),
            "score_with": ("forecast_drivers",),
        }
        of_target = ["drivers", "screening", "screen_only", "stand_ins", "score_with"]
        of_target += [] if self.links else ["elasticities", "driver_forecaster"]
        for key in [] if self.target else of_target:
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
