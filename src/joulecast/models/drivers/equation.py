"""A driver model that is one small dynamic equation for each series, such as ARIMAX or GM(1,N)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from joulecast.core.forecaster import ModelSummary
from joulecast.core.progress import steps
from joulecast.models.corridor import held, held_together
from joulecast.models.drivers.training import DriverFitted, TrainingData

FEWEST_YEARS = 6  # to estimate an equation from, in a hindcast


class Equation(Protocol):
    def ahead(self, known: TrainingData, level: float, drivers: np.ndarray) -> np.ndarray:
        """The target by path and step, from `level` in the last year of `known`.

        `drivers` is by path, year and driver, and starts in that year.
        """

    def summary(self) -> ModelSummary: ...


class FittedEquations(DriverFitted):
    def __init__(
        self, estimate: Callable[[TrainingData], Equation], samples: Sequence[TrainingData], corridor: bool
    ) -> None:
        self.estimate, self.samples, self.corridor = estimate, samples, corridor
        self.equations = [estimate(sample) for sample in steps(samples, "Fitting")]

    def project(self, index: int, level: float, drivers: np.ndarray) -> np.ndarray:
        sample = self.samples[index]
        paths = self.equations[index].ahead(sample, level, drivers)
        return held_together(paths, sample, level, drivers) if self.corridor else paths

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        """One more estimate leaves out the last years, at most half, and is run forward through them."""
        paths = np.full((len(self.samples), depth, horizon), np.nan)
        for index, sample in enumerate(self.samples):
            left_out = min(depth, len(sample) // 2, len(sample) - FEWEST_YEARS)
            if left_out < 1:
                continue
            early, origins = sample.first(len(sample) - left_out), len(sample) - 2 - np.arange(left_out)
            equation, drivers = self.estimate(early), sample.drivers_from(origins, horizon)
            made = np.concatenate(
                [
                    equation.ahead(sample.first(at + 1), sample.target[at], each[None])
                    for at, each in zip(origins.tolist(), drivers, strict=True)
                ]
            )
            paths[index, :left_out] = (
                held(made, early, sample.target[origins], drivers) if self.corridor else made
            )
        return paths

    def fitted_values(self, index: int, sample: TrainingData) -> np.ndarray:
        values = [
            self.equations[index].ahead(sample.first(at + 1), level, sample.drivers[None, at : at + 2]).item()
            for at, level in enumerate(sample.target[:-1])
        ]
        return np.array([np.nan, *values])

    def summary(self, index: int) -> ModelSummary:
        return self.equations[index].summary()
