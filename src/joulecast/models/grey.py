"""The grey models: a curve fitted to a series' running total, with the textbook checks."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from joulecast.core.errors import InputError
from joulecast.core.forecaster import ModelSummary
from joulecast.core.panel import Panel
from joulecast.models.base import Model
from joulecast.models.grey_curve import GreyCurve
from joulecast.models.projected import Projected
from joulecast.tuners.ranges import Range

# (name, largest ratio of residual to data deviation, least share of small errors)
GRADES = (("good", 0.35, 0.95), ("qualified", 0.5, 0.8), ("marginal", 0.65, 0.7))
SMALL_ERROR = 0.6745  # in standard deviations of the data
TITLES = {"standard": "GM(1,1)", "fractional": "Fractional GM(1,1)", "bernoulli": "Nonlinear grey Bernoulli"}
# At orders below these, the forecasts of some real series explode.
RANGES = {"fractional": {"order": Range(0.3, 1.2)}, "bernoulli": {"power": Range(-0.5, 0.5)}}
ORDER, POWER = 0.9, 0.05


@dataclass(frozen=True)
class Grey(Model):
    """GM(1,1) on the last `window` years, or its `fractional` or `bernoulli` variant."""

    window: Annotated[int, Field(ge=4)] | None = 10  # fit to this many latest years; null is all of them
    shift: bool = False  # lift the series until its level ratios pass; always done if it is not positive
    variant: Literal["standard", "fractional", "bernoulli"] = "standard"
    order: Annotated[float, Field(gt=0, le=2)] = ORDER  # of the fractional variant's accumulation
    power: Annotated[float, Field(ge=-20, le=0.99)] = POWER  # of the Bernoulli variant
    ranges: Mapping[str, Range] | None = None  # what a tuner searches; by default the variant's own setting

    min_years: ClassVar[int] = 4

    def __post_init__(self) -> None:
        for variant, name, usual in (("fractional", "order", ORDER), ("bernoulli", "power", POWER)):
            if self.variant != variant and (getattr(self, name) != usual or name in self.search_ranges):
                raise InputError(f"{name} is a setting of one variant. Add variant: {variant}, or remove it.")

    @property
    def search_ranges(self) -> Mapping[str, Range]:
        return RANGES.get(self.variant, {}) if self.ranges is None else self.ranges

    def check_settings(self, settings: Mapping[str, Any]) -> None:
        super().check_settings({"variant": self.variant, **settings})

    def fit(self, history: Panel) -> Projected:
        return Projected(history, self._project, self.min_years, self._summary, curve=self._fitted_values)

    def _fitted_values(self, values: np.ndarray) -> np.ndarray:
        recent = values[-self.window :] if self.window else values
        if np.ptp(recent):
            curve, lift = self._curve(recent[None])
            recent = (curve.values(len(recent)) - lift)[0]
        return np.append(np.full(len(values) - len(recent) + 1, np.nan), recent[1:])  # the first is given

    def _project(self, values: np.ndarray, horizon: int) -> np.ndarray:
        values = values[:, -self.window :] if self.window else values
        lengths, paths = (~np.isnan(values)).sum(axis=1), values[:, -1:].repeat(horizon, axis=1)
        varies = np.nanmax(values, axis=1) > np.nanmin(values, axis=1)
        for years in np.unique(lengths[varies]):
            rows = varies & (lengths == years)
            curve, lift = self._curve(values[rows, -years:])
            paths[rows] = curve.values(years + horizon)[:, years:] - lift
        return paths

    def _curve(self, values: np.ndarray) -> tuple[GreyCurve, np.ndarray]:
        """Returns the fitted curve, and the constant that was added to each series first."""
        lift = np.where(self.shift | (values.min(axis=1) <= 0), _lift_to_pass(values), 0.0)[:, None]
        return GreyCurve.fit(values + lift, **self._shape), lift

    @property
    def _shape(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in RANGES.get(self.variant, {})}

    def _summary(self, values: np.ndarray) -> ModelSummary:
        values = values[-self.window :] if self.window else values
        if np.ptp(values) == 0:
            return ModelSummary("It is constant, and stays so.")
        curve, lifts = self._curve(values[None])
        years, lift = len(values), lifts.item()
        residuals = values + lift - curve.values(years)[0]
        ratio = float(residuals.std() / values.std())
        small = float(np.mean(np.abs(residuals - residuals.mean()) < SMALL_ERROR * values.std()))
        grade = next((name for name, most, least in GRADES if ratio <= most and small >= least), "failed")
        outside = int((np.abs(np.diff(np.log(values + lift))) >= 2 / (years + 1)).sum())
        shape = "".join(f" of {name} {value:.3g}" for name, value in self._shape.items())
        words = (
            f"{TITLES[self.variant]}{shape} on {years} years{', lifted by a constant' if lift else ''}. "
            f"Posterior-error check: {grade} (C = {ratio:.3f}, P = {small:.2f}); {outside} of {years - 1} "
            "level ratios fail."
        )
        b = (curve.b * curve.size ** (1 - curve.power)).item()
        parameters = {"a": curve.a.item(), "b": b, **self._shape, "lift": lift, "C": ratio, "P": small}
        return ModelSummary(words, parameters | {"grade": grade, "level_ratios_failed": outside})


def _lift_to_pass(values: np.ndarray) -> np.ndarray:
    """Returns about the least constant that brings every level ratio inside exp(±2 / (n + 1))."""
    limit = np.exp(0.99 * 2 / (values.shape[1] + 1))
    larger, smaller = np.maximum(values[:, 1:], values[:, :-1]), np.minimum(values[:, 1:], values[:, :-1])
    return ((larger - limit * smaller) / (limit - 1)).max(axis=1).clip(min=0)
