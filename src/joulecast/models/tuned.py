"""Tuned: a model whose settings a tuner chooses, once for each fit, from the training years alone."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from joulecast.core.forecaster import ModelSummary, PointFitted
from joulecast.core.panel import Key, Panel
from joulecast.core.progress import steps
from joulecast.core.words import count, listing, number
from joulecast.models.base import LinkContext, Model
from joulecast.models.drivers.training import DriverFitted, TrainingData
from joulecast.models.tuned_validation import Validation
from joulecast.tuners.baselines import NoTuning
from joulecast.tuners.minimize import minimize
from joulecast.tuners.registry import TUNERS, make_tuner

TRIALS = "trials"  # among a summary's parameters


@dataclass(frozen=True)
class Tuned(Model):
    """Searches the settings of `model` at each fit. `tuner` is a name, a mapping of settings, or a Tuner."""

    model: Model
    tuner: Any = "iwoa"
    seed: int = 0
    per_series: bool = False  # a search, with the whole budget, for each series; or else one for them all

    @property
    def min_years(self) -> int:
        """This is enough for the most lags that the search may choose."""
        ranges = self.model.search_ranges
        lags = {"lags": int(ranges["lags"].high)} if "lags" in ranges else {}
        return (self.model.with_settings(**lags) if lags else self.model).min_years

    @property
    def uses_drivers(self) -> bool:
        return self.model.uses_drivers

    @property
    def named_series(self) -> Collection[str]:
        return self.model.named_series

    def fit(self, history: Panel) -> PointFitted:
        parts = [history.take([key]) for key in history.keys] if self.per_series else [history]
        searches = self._searches(parts)
        fits = [search.model.fit(part) for search, part in zip(searches, parts, strict=True)]
        return _TunedFitted(history, fits, searches)

    def fit_drivers(
        self, samples: Sequence[TrainingData], context: LinkContext | None = None
    ) -> DriverFitted:
        parts = [[sample] for sample in samples] if self.per_series and samples else [samples]
        searches = self._searches(parts)
        fits = [search.model.fit_drivers(part, context) for search, part in zip(searches, parts, strict=True)]
        places = [(at, index) for at, part in enumerate(parts) for index in range(len(part))]
        return _TunedDrivers(fits, searches, places)

    def _searches(self, parts: Sequence[Panel | Sequence[TrainingData]]) -> list[Search]:
        return [self.search(part) for part in steps(parts, "Tuning")]

    def search(self, data: Panel | Sequence[TrainingData]) -> Search:
        tuner = make_tuner(self.tuner)
        if not self.model.search_ranges or isinstance(tuner, NoTuning):
            return Search(self.model, "", {})
        validation = Validation(self.model, data)
        if not validation.possible:
            return Search(self.model, "There are too few years to tune it on.", {})
        tried: list[np.ndarray] = []

        def recorded(points: np.ndarray) -> np.ndarray:
            tried.append(np.column_stack([points, validation(points)]))
            return tried[-1][:, -1].copy()

        best = minimize(recorded, validation.bounds, tuner, None, self.seed, vectorized=True)
        settings = validation.decode(best.x)
        name = next((name for name, kind in TUNERS.items() if type(tuner) is kind), "your tuner")
        folds = "shuffled" if validation.printed else "forward-chaining"
        chosen = listing(
            f"{key} = {v if isinstance(v, int) else number(v, 3)}" for key, v in settings.items()
        )
        words = f"Tuned by {name} in {count(best.nfev, 'evaluation')} on {folds} folds: {chosen}."
        parameters = {
            **settings,
            "tuner": name,
            "validation_error": best.fun if np.isfinite(best.fun) else None,
        }
        columns = zip([*settings, "validation_error"], np.concatenate(tried).T.tolist(), strict=True)
        trials = {name: [v if math.isfinite(v) else None for v in values] for name, values in columns}
        return Search(self.model.with_settings(**settings), words, parameters, best.nfev, trials)


@dataclass(frozen=True)
class Search:
    """The outcome of one search, and what the summaries say of it."""

    model: Model  # with the chosen settings
    words: str
    parameters: Mapping[str, Any]
    evaluations: int = 0
    trials: Mapping[str, list] | None = None  # the settings and the error of each evaluation

    def added_to(self, summary: ModelSummary, first: bool) -> ModelSummary:
        """Only the first summary carries the cost and the trials, so that nothing counts twice."""
        trials = {TRIALS: self.trials} if first and self.trials else {}
        return ModelSummary(
            f"{summary.words} {self.words}".strip(),
            {**summary.parameters, **self.parameters, **trials},
            summary.evaluations + self.evaluations * first,
        )


@dataclass(frozen=True, eq=False)
class _TunedFitted(PointFitted):
    fits: Sequence[PointFitted]  # of the rows in turn
    searches: Sequence[Search]

    def predict(self, horizon: int) -> np.ndarray:
        return np.concatenate([fit.predict(horizon) for fit in self.fits])

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        return np.concatenate([fit.hindcast(horizon, depth) for fit in self.fits])

    def fitted_values(self) -> Sequence[np.ndarray]:
        return [values for fit in self.fits for values in fit.fitted_values()]

    def optimism(self) -> np.ndarray:
        return np.concatenate([fit.optimism() for fit in self.fits])

    def rigidity(self) -> Mapping[Key, float]:
        return {key: value for fit in self.fits for key, value in fit.rigidity().items()}

    def summaries(self) -> Mapping[Key, ModelSummary]:
        untuned = {key: summary for fit in self.fits for key, summary in fit.summaries().items()}
        return {
            key: search.added_to(untuned.get(key, ModelSummary("")), row == 0)
            for fit, search in zip(self.fits, self.searches, strict=True)
            for row, key in enumerate(fit.history.keys)
        }


@dataclass(frozen=True, eq=False)
class _TunedDrivers(DriverFitted):
    fits: Sequence[DriverFitted]
    searches: Sequence[Search]
    places: Sequence[tuple[int, int]]  # by sample: its fit, and its index there

    def project(self, index: int, level: float, drivers: np.ndarray) -> np.ndarray:
        part, inner = self.places[index]
        return self.fits[part].project(inner, level, drivers)

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        return np.concatenate([fit.hindcast(horizon, depth) for fit in self.fits])

    def fitted_values(self, index: int, sample: TrainingData) -> np.ndarray:
        part, inner = self.places[index]
        return self.fits[part].fitted_values(inner, sample)

    def summary(self, index: int) -> ModelSummary:
        part, inner = self.places[index]
        return self.searches[part].added_to(self.fits[part].summary(inner), inner == 0)
