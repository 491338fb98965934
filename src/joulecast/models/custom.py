"""A user's plain function, or her own Forecaster, as a model that can be calibrated and tuned."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from joulecast.core.errors import InputError
from joulecast.core.forecaster import ModelSummary, PointFitted
from joulecast.core.panel import Key, Panel
from joulecast.core.seeding import seeded
from joulecast.models.base import LinkContext, Model
from joulecast.models.drivers.training import DriverFitted, TrainingData
from joulecast.models.projected import REFITS, Projected
from joulecast.tuners.ranges import Range


@dataclass(frozen=True)
class Custom(Model):
    """`model` is a function `(values, horizon) -> array`, or has `fit(history).forecast(horizon)`.

    A function with an argument `drivers` also gets a frame of them, to the end of the horizon.
    `settings` and `ranges` name the function's keyword arguments, or the model's dataclass fields.
    An argument or a field named `seed` gets the study's, and the global generators are seeded for each call.
    """

    model: Any
    settings: Mapping[str, Any] = field(default_factory=dict)
    ranges: Mapping[str, Range] = field(default_factory=dict)
    seed: int = 0

    @property
    def min_years(self) -> int:
        return getattr(self.model, "min_years", 4)

    @property
    def search_ranges(self) -> Mapping[str, Range]:
        return self.ranges

    def check_settings(self, settings: Mapping[str, Any]) -> None:
        """Checks nothing: a user's settings are checked when her model is called."""

    def with_settings(self, **settings: Any) -> Custom:
        return replace(self, settings={**self.settings, **settings})

    @property
    def uses_drivers(self) -> bool:
        return self._is_function and "drivers" in inspect.signature(self.model).parameters

    def fit(self, history: Panel) -> PointFitted:
        if self._is_function:
            function = _Function(self._configured(), self.uses_drivers, self.seed)
            return Projected(history, function.project, self.min_years, function.summary, REFITS)
        model = self._configured()
        with seeded(self.seed):
            fitted = model.fit(history)
        if isinstance(fitted, PointFitted):
            return fitted
        return _Refitted(history, model, fitted, self.min_years, self.seed)

    def fit_drivers(
        self, samples: Sequence[TrainingData], context: LinkContext | None = None
    ) -> DriverFitted:
        return _WithDrivers(_Function(self._configured(), True, self.seed), samples, self.min_years)

    @property
    def _is_function(self) -> bool:
        return not hasattr(self.model, "fit")

    def _is_unset(self, name: str) -> bool:
        """Tells whether the model has an argument or field of this name that the user left unset."""
        if self._is_function:
            bound = getattr(self.model, "keywords", {})  # of a partial
            return name in inspect.signature(self.model).parameters and name not in bound
        declared = fields(self.model) if is_dataclass(self.model) else ()
        return any(each.name == name and each.default == getattr(self.model, name) for each in declared)

    def _configured(self) -> Any:
        """Returns the user's model with its settings applied."""
        offered = {"seed": self.seed, "season_length": 1}  # a run on months states the latter
        settings = {name: value for name, value in offered.items() if self._is_unset(name)}
        settings |= self.settings
        try:
            if not self._is_function:
                return replace(self.model, **settings) if settings else self.model
            drivers = {"drivers": None} if self.uses_drivers else {}
            inspect.signature(self.model).bind(None, None, **drivers, **settings)
        except TypeError as error:
            kind = "fields" if is_dataclass(self.model) else "arguments (values, horizon, ...)"
            raise InputError(
                f"Your forecaster's {kind} do not fit its settings or ranges: {error}."
            ) from None
        return partial(self.model, **settings)


class _Function:
    """Calls a user's function, so that its failure on one series does not lose the batch."""

    def __init__(self, function: partial, takes_drivers: bool, seed: int) -> None:
        self.function, self.takes_drivers, self.seed = function, takes_drivers, seed
        self.name = getattr(function.func, "__name__", "your function")
        self.faults: dict[bytes, str] = {}

    def path(self, values: np.ndarray, horizon: int, drivers: pd.DataFrame | None = None) -> np.ndarray:
        more = {}
        if self.takes_drivers:
            more["drivers"] = pd.DataFrame(index=range(len(values) + horizon)) if drivers is None else drivers
        try:
            with seeded(self.seed):
                path = np.asarray(self.function(values.copy(), horizon, **more), float).ravel()
        except (ValueError, ArithmeticError, LookupError) as error:
            self.faults[values.tobytes()] = f"{self.name} failed: {error}"
            return np.full(horizon, np.nan)
        if len(path) != horizon:
            raise InputError(
                f"{self.name} returned {len(path)} values for a horizon of {horizon}. Give one a year."
            )
        if not np.isfinite(path).all():
            self.faults[values.tobytes()] = f"{self.name} returned a value that is not finite."
            return np.full(horizon, np.nan)
        return path

    def project(self, aligned: np.ndarray, horizon: int) -> np.ndarray:
        return np.array([self.path(row[~np.isnan(row)], horizon) for row in aligned])

    def summary(self, values: np.ndarray) -> ModelSummary:
        words = self.faults.get(values.tobytes(), f"Forecast by {self.name}.")
        return ModelSummary(words, self.function.keywords)


@dataclass(frozen=True, eq=False)
class _WithDrivers(DriverFitted):
    function: _Function
    samples: Sequence[TrainingData]
    min_years: int
    most_refits: int = REFITS

    def project(self, index: int, level: float, drivers: np.ndarray) -> np.ndarray:
        sample = self.samples[index]
        return self._paths(replace(sample, target=np.append(sample.target[:-1], level)), drivers)

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        paths = np.full((len(self.samples), depth, horizon), np.nan)
        for index, sample in enumerate(self.samples):
            for back in range(1, min(depth, self.most_refits, len(sample) - self.min_years) + 1):
                known = len(sample) - back
                later = sample.drivers_from(np.array([known - 1]), horizon)
                paths[index, back - 1] = self._paths(sample.first(known), later)[0]
        return paths

    def fitted_values(self, index: int, sample: TrainingData) -> np.ndarray:
        return replace(self, samples=[sample], most_refits=len(sample)).hindcast(1, len(sample))[0, ::-1, 0]

    def summary(self, index: int) -> ModelSummary:
        return self.function.summary(self.samples[index].target)

    def _paths(self, sample: TrainingData, drivers: np.ndarray) -> np.ndarray:
        horizon, names = drivers.shape[1] - 1, pd.Index(sample.names)
        years = pd.RangeIndex(sample.last_year - len(sample) + 1, sample.last_year + horizon + 1)
        distinct, which = np.unique(drivers, axis=0, return_inverse=True)
        frames = (pd.DataFrame(np.vstack([sample.drivers[:-1], each]), years, names) for each in distinct)
        paths = np.array([self.function.path(sample.target, horizon, frame) for frame in frames])
        return paths[which.ravel()]


@dataclass(frozen=True, eq=False)
class _Refitted(PointFitted):
    """Adapts a user's Forecaster, which has no hindcast, by fitting it again at earlier origins."""

    model: Any
    fitted: Any
    min_years: int
    seed: int
    most_refits: int = REFITS

    def predict(self, horizon: int) -> np.ndarray:
        return self._paths(self.fitted, self.history.last_years, horizon)

    def fitted_values(self) -> Sequence[np.ndarray]:
        return PointFitted.fitted_values(replace(self, most_refits=len(self.history.years)))

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        paths = np.full((len(self.history), depth, horizon), np.nan)
        for back in range(1, min(depth, self.most_refits) + 1):
            origins = self.history.last_years - back
            earlier = self.history.until(origins)
            earlier = earlier.keep(earlier.lengths[:, None] >= self.min_years)
            if len(earlier):
                with seeded(self.seed):
                    fitted = self.model.fit(earlier)
                paths[:, back - 1] = self._paths(fitted, origins, horizon)
        return paths

    def summaries(self) -> Mapping[Key, ModelSummary]:
        given = self.fitted.summaries() if hasattr(self.fitted, "summaries") else {}
        default = ModelSummary(f"Forecast by {type(self.model).__name__}.")
        return given or dict.fromkeys(self.history.keys, default)

    def _paths(self, fitted: Any, origins: np.ndarray, horizon: int) -> np.ndarray:
        with seeded(self.seed):
            forecast, paths = fitted.forecast(horizon), np.full((len(self.history), horizon), np.nan)
        for key, origin, path in zip(forecast.keys, forecast.origins, forecast.point, strict=True):
            if origin == origins[row := self.history.rows[key]]:
                paths[row] = path
        return paths
