"""Any regressor as a forecaster: on the drivers when there is a target, else on the series' own lags."""

from __future__ import annotations

import warnings
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import NonNegativeInt, PositiveInt

from joulecast.core.errors import InputError
from joulecast.core.forecaster import ModelSummary, PointFitted
from joulecast.core.panel import Key, Panel
from joulecast.core.progress import steps
from joulecast.core.seeding import seeded
from joulecast.core.settings import field_values
from joulecast.core.words import count, listing
from joulecast.models.base import LinkContext, Model
from joulecast.models.corridor import shift_into_corridor, within_corridor
from joulecast.models.drivers.training import DriverFitted, TrainingData
from joulecast.models.regression_design import (
    AnchoredLevels,
    Design,
    DriverChanges,
    DriverLevels,
    OwnLags,
    Rule,
)
from joulecast.tuners.ranges import Range

FEWEST_ROWS = 4
DriversAs = Literal["changes", "levels", "anchored"]
DESIGNS: dict[DriversAs, Callable[[TrainingData], Design]] = {
    "changes": DriverChanges,
    "levels": DriverLevels,
    "anchored": AnchoredLevels,
}


@dataclass(frozen=True, kw_only=True)
class Regression(Model):
    lags: PositiveInt = 3
    drivers_as: DriversAs | None = None  # None: what suits the regressor
    corridor: bool = True  # keeps paths within what the data could bear out
    ranges: Mapping[str, Range] | None = None  # what a tuner searches; None: the regressor's usual ranges
    seed: NonNegativeInt = 0

    uses_drivers: ClassVar[bool] = True
    pools_series: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if self.ranges is None:
            object.__setattr__(self, "ranges", self.usual_ranges())
        if self.drivers_as is None:
            object.__setattr__(self, "drivers_as", self.usual_drivers_as())

    @property
    @abstractmethod
    def title(self) -> str:
        """Returns the regressor's name as it starts a sentence."""

    @abstractmethod
    def learn(self, inputs: np.ndarray, outputs: np.ndarray) -> Rule: ...

    def usual_ranges(self) -> dict[str, Range]:
        return {}

    def usual_drivers_as(self) -> DriversAs:
        """Most regressors cannot follow a trend beyond the levels that they have seen."""
        return "changes"

    @property
    def min_years(self) -> int:
        return self.lags + 1 + FEWEST_ROWS

    @property
    def search_ranges(self) -> Mapping[str, Range]:
        return self.ranges or {}

    def as_searched(self) -> Self:
        """The corridor is switched off, since it would flatter settings that run away."""
        return replace(self, corridor=False)

    def design(self, sample: TrainingData) -> Design:
        if not sample.names:
            return OwnLags(sample, self.lags)
        return DESIGNS[self.drivers_as or "changes"](sample)

    def fit(self, history: Panel) -> PointFitted:
        return _LagsFit(history, self.fit_drivers(TrainingData.each_of(history)))

    def fit_drivers(
        self, samples: Sequence[TrainingData], context: LinkContext | None = None
    ) -> FittedRegression:
        return FittedRegression(self, samples)

    def parameters(self) -> dict[str, Any]:
        return {
            name: value for name, value in field_values(self).items() if isinstance(value, str | int | float)
        }


@dataclass(frozen=True)
class Regressor(Regression):
    """A user's scikit-learn regressor. Only clones of it are fitted.

    `settings` and `ranges` name its parameters.
    """

    estimator: Any = field(kw_only=False)
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.settings:
            try:
                self._clone()
            except ValueError as error:
                raise InputError(f"Your regressor does not fit its settings or ranges: {error}") from None

    @property
    def title(self) -> str:
        return type(self.estimator).__name__

    def learn(self, inputs: np.ndarray, outputs: np.ndarray) -> Rule:
        estimator = self._clone()
        parameters = estimator.get_params() if hasattr(estimator, "get_params") else {}
        for name, value in parameters.items():
            if name.split("__")[-1] in ("random_state", "seed") and value is None:
                estimator.set_params(**{name: self.seed})
        with seeded(self.seed):  # for a regressor that has no random_state
            return fitted_rule(estimator, inputs, outputs)

    def with_settings(self, **settings: Any) -> Regressor:
        lags = {name: settings.pop(name) for name in ("lags",) if name in settings}
        return replace(self, settings={**self.settings, **settings}, **lags)

    def check_settings(self, settings: Mapping[str, Any]) -> None:
        """Checks nothing: a user's settings are checked when her regressor is cloned."""

    def _clone(self) -> Any:
        from sklearn.base import clone

        estimator = clone(self.estimator, safe=False)
        return estimator.set_params(**self.settings) if self.settings else estimator


def fitted_rule(estimator: Any, inputs: np.ndarray, outputs: np.ndarray) -> Rule:
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a search would repeat it hundreds of times
        estimator.fit(inputs.copy(), outputs.copy())
    return lambda rows: np.reshape(estimator.predict(rows.reshape(-1, rows.shape[-1])), rows.shape[:-1])


class FittedRegression(DriverFitted):
    def __init__(self, model: Regression, samples: Sequence[TrainingData]) -> None:
        self.model, self.samples = model, samples
        self.learnt: dict[int, tuple[Design, Rule]] = {}
        self.failures: dict[int, str] = {}
        for index in steps(range(len(samples)), f"Fitting {model.title}"):
            try:
                self.learnt[index] = self._learn(samples[index])
            except ValueError as error:  # such as too few rows for a user's regressor
                self.failures[index] = str(error)

    def _learn(self, sample: TrainingData) -> tuple[Design, Rule]:
        design = self.model.design(sample)
        if not design.output_scale.width:
            return design, lambda rows: np.zeros(rows.shape[:-1])
        return design, self.model.learn(design.inputs, design.outputs)

    def _uses_corridor(self, design: Design) -> bool:
        return self.model.corridor and bool(design.output_scale.width)  # an exact line is continued

    def project(self, index: int, level: float, drivers: np.ndarray) -> np.ndarray:
        if index in self.learnt:
            design, rule = self.learnt[index]
            recent = np.append(self.samples[index].target[-design.memory : -1], level)
            try:
                paths = design.projector(recent[None], drivers)(rule)
                if self._uses_corridor(design):
                    paths = shift_into_corridor(paths, self.samples[index], level, drivers)
                return paths
            except ValueError as error:
                self.failures[index] = str(error)
        return np.full((len(drivers), drivers.shape[1] - 1), np.nan)

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        """Fits each regressor again without its last rows, at most half, and runs it through them.

        A model on levels is refitted at each origin instead: it does not start from the latest value, so an
        old fit's drift would count as one year's error.
        """
        paths = np.full((len(self.samples), depth, horizon), np.nan)
        for index in steps(list(self.learnt), f"Checking {self.model.title}"):
            sample, rows = self.samples[index], len(self.learnt[index][0].outputs)
            left_out = min(depth, rows // 2, rows - FEWEST_ROWS + 1)
            fits = left_out if sample.names and self.model.drivers_as == "levels" else 1
            for ages in np.array_split(np.arange(left_out), fits):
                origins = len(sample) - 2 - ages
                with suppress(ValueError):  # the shorter sample may be too short for the regressor
                    known, drivers = sample.first(origins.min() + 1), sample.drivers_from(origins, horizon)
                    design, rule = self._learn(known)
                    recent = sliding_window_view(sample.target, design.memory)[origins + 1 - design.memory]
                    made = design.projector(recent, drivers)(rule)
                    if self._uses_corridor(design):
                        made = within_corridor(made, known, recent[:, -1], drivers)
                    paths[index, ages] = made
        return paths

    def fitted_values(self, index: int, sample: TrainingData) -> np.ndarray:
        values = np.full(len(sample), np.nan)
        if index in self.learnt:
            design, rule = self.learnt[index]
            # An error in a year's change is the same error in its level.
            errors = design.predict(rule, design.raw_inputs) - design.raw_outputs
            values[-len(errors) :] = sample.target[-len(errors) :] + errors
        return values

    def summary(self, index: int) -> ModelSummary:
        model, names = self.model, self.samples[index].names
        if index in self.failures:
            return ModelSummary(f"{model.title} could not be fitted: {self.failures[index]}")
        if not self.learnt[index][0].output_scale.width:
            return ModelSummary(
                "The series is constant or an exact line, and is continued.", model.parameters()
            )
        if not names:
            inputs = f"the changes of the last {count(model.lags, 'year')}"
        else:
            form = "yearly changes in" if model.drivers_as == "changes" else "levels of"
            start = ", starting from the latest value" * (model.drivers_as == "anchored")
            inputs = f"the {form} {listing(names, most=12)}{start}"
        return ModelSummary(f"{model.title} on {inputs}.", model.parameters())


@dataclass(frozen=True, eq=False)
class _LagsFit(PointFitted):
    fitted: FittedRegression

    def predict(self, horizon: int) -> np.ndarray:
        no_drivers = np.empty((1, horizon + 1, 0))
        levels = self.history.aligned[:, -1]
        paths = [self.fitted.project(row, level, no_drivers) for row, level in enumerate(levels)]
        return np.reshape(paths, (len(self.history), horizon))

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        return self.fitted.hindcast(horizon, depth)

    def fitted_values(self) -> Sequence[np.ndarray]:
        return [self.fitted.fitted_values(*each) for each in enumerate(self.fitted.samples)]

    def summaries(self) -> Mapping[Key, ModelSummary]:
        return {key: self.fitted.summary(row) for row, key in enumerate(self.history.keys)}
