"""A driver model that is one small dynamic equation for each series, such as ARIMAX or GM(1,N)."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Protocol, Self

import numpy as np

from joulecast.core.forecaster import ModelSummary
from joulecast.core.progress import steps
from joulecast.models.base import LinkContext, Model
from joulecast.models.corridor import shift_into_corridor, within_corridor
from joulecast.models.drivers.training import DriverFitted, TrainingData
from joulecast.tuners.ranges import Range

FEWEST_YEARS = 6  # to estimate an equation from, in a hindcast


class Equation(Protocol):
    def project(self, known: TrainingData, level: float, drivers: np.ndarray) -> np.ndarray:
        """Returns the target by path and step, from `level` in the last year of `known`.

        `drivers` is by path, year and driver, and starts in that year.
        """

    def summary(self) -> ModelSummary: ...


@dataclass(frozen=True, kw_only=True)
class EquationModel(Model):
    corridor: bool = True  # keeps paths within what the data could bear out
    ranges: Mapping[str, Range] = field(default_factory=dict)  # what a tuner searches

    uses_drivers: ClassVar[bool] = True
    pools_series: ClassVar[bool] = False

    @abstractmethod
    def estimate(self, sample: TrainingData) -> Equation: ...

    @property
    def search_ranges(self) -> Mapping[str, Range]:
        return self.ranges

    def as_searched(self) -> Self:
        """The corridor is switched off, since it would flatter settings that run away."""
        return replace(self, corridor=False)

    def fit_drivers(
        self, samples: Sequence[TrainingData], context: LinkContext | None = None
    ) -> DriverFitted:
        return _FittedEquations(self, samples)


class _FittedEquations(DriverFitted):
    def __init__(self, model: EquationModel, samples: Sequence[TrainingData]) -> None:
        self.model, self.samples = model, samples
        self.equations = [model.estimate(sample) for sample in steps(samples, "Fitting")]

    def project(self, index: int, level: float, drivers: np.ndarray) -> np.ndarray:
        sample = self.samples[index]
        paths = self.equations[index].project(sample, level, drivers)
        return shift_into_corridor(paths, sample, level, drivers) if self.model.corridor else paths

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        """Fits each equation again without its last years, at most half, and runs it through them."""
        paths = np.full((len(self.samples), depth, horizon), np.nan)
        for index, sample in enumerate(self.samples):
            left_out = min(depth, len(sample) // 2, len(sample) - FEWEST_YEARS)
            if left_out < 1:
                continue
            early, origins = sample.first(len(sample) - left_out), sample.hindcast_origins(left_out)
            equation, drivers = self.model.estimate(early), sample.drivers_from(origins, horizon)
            cases = zip(origins.tolist(), drivers[:, None], strict=True)
            rows = [equation.project(sample.first(at + 1), sample.target[at], x) for at, x in cases]
            made = np.vstack(rows)
            if self.model.corridor:
                made = within_corridor(made, early, sample.target[origins], drivers)
            paths[index, :left_out] = made
        return paths

    def fitted_values(self, index: int, sample: TrainingData) -> np.ndarray:
        equation = self.equations[index]
        values = [
            equation.project(sample.first(at + 1), level, sample.drivers[None, at : at + 2]).item()
            for at, level in enumerate(sample.target[:-1])
        ]
        return np.array([np.nan, *values])

    def summary(self, index: int) -> ModelSummary:
        return self.equations[index].summary()
