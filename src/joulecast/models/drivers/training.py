"""What a driver model learns from, and what it must be able to do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from joulecast.core.forecaster import ModelSummary
from joulecast.core.panel import Key, Panel

Drivers = Sequence[np.ndarray] | np.ndarray  # by driver, sample, year and path; a driver may have one path


@dataclass(frozen=True, eq=False)
class TrainingData:
    """One series and its drivers, if it has any, over the years that they share."""

    key: Key
    last_year: int
    target: np.ndarray
    names: tuple[str, ...]
    drivers: np.ndarray  # by year and driver
    signed: bool = False  # the series can be negative

    @classmethod
    def each_of(cls, history: Panel) -> list[TrainingData]:
        """Returns a sample without drivers for each series of the panel."""
        lines = zip(history.keys, history.last_years.tolist(), history.lengths, history.bounds, strict=True)
        return [
            cls(key, last_year, history.stretch(row), (), np.empty((length, 0)), bool(low < 0))
            for row, (key, last_year, length, (low, _)) in enumerate(lines)
        ]

    def __len__(self) -> int:
        return len(self.target)

    def first(self, years: int) -> TrainingData:
        last_year = self.last_year - len(self) + years
        return replace(self, last_year=last_year, target=self.target[:years], drivers=self.drivers[:years])

    def hindcast_origins(self, depth: int) -> np.ndarray:
        """Returns the positions of the `depth` years before the last, newest first and never below 0."""
        return (len(self) - 2 - np.arange(depth)).clip(0)

    def drivers_from(self, positions: np.ndarray, horizon: int) -> np.ndarray:
        """Returns the drivers at each position and for `horizon` years after it. The last year repeats."""
        return self.drivers[(positions[:, None] + np.arange(horizon + 1)).clip(max=len(self) - 1)]


class DriverFitted(ABC):
    """A fitted model of targets from their drivers. `index` is a position among its samples."""

    @abstractmethod
    def project(self, index: int, level: float, drivers: np.ndarray) -> np.ndarray:
        """Returns the target by path and step from its `level` at the origin, or NaN if it was not fitted.

        `drivers` is by path, year and driver, and its first year is the origin.
        """

    @abstractmethod
    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        """Works as `PointFitted.hindcast` does, by sample, with the drivers as they were observed."""

    @abstractmethod
    def summary(self, index: int) -> ModelSummary: ...

    def fitted_values(self, index: int, sample: TrainingData) -> np.ndarray:
        """Predicts each training year from the year before and the drivers as they were observed."""
        steps = [
            self.project(index, level, sample.drivers[None, at : at + 2]).item()
            for at, level in enumerate(sample.target[:-1])
        ]
        return np.array([np.nan, *steps])

    def project_many(
        self, indices: np.ndarray, levels: np.ndarray, drivers: Drivers, baselines: np.ndarray | None = None
    ) -> np.ndarray:
        """Projects samples that have the same drivers, and returns them by sample, step and path.

        `baselines` is by sample and step. A sample whose baseline is not NaN may lean towards it.
        """
        paths = []
        for row, values in enumerate(np.stack(np.broadcast_arrays(*drivers), axis=1)):
            if baselines is not None and np.isfinite(baselines[row, 0]):
                paths.append(self.project_leaning(indices[row], levels[row], values.T, baselines[row]).T)
            else:
                paths.append(self.project(indices[row], levels[row], values.T).T)
        return np.array(paths)

    def is_sum(self, index: int) -> bool:
        """Tells whether the target is modelled as a weighted sum of its drivers."""
        return False

    def project_leaning(
        self, index: int, level: float, drivers: np.ndarray, baseline: np.ndarray
    ) -> np.ndarray:
        """Projects a trend, which unlike a scenario may lean towards the `baseline` without drivers."""
        return self.project(index, level, drivers)
