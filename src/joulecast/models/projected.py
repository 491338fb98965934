"""A fitted model that is a direct rule on past values, and so is simply run again at earlier origins."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from joulecast.core.forecaster import ModelSummary, PointFitted
from joulecast.core.panel import Key

REFITS = 12  # earlier origins at which a model that may be slow is run again, to set its bands


@dataclass(frozen=True, eq=False)
class Projected(PointFitted):
    project: Callable[[np.ndarray, int], np.ndarray]  # (values as in Panel.aligned, horizon) -> point paths
    min_years: int
    summary: Callable[[np.ndarray], ModelSummary]  # of one series' values
    most_refits: int | None = None  # limits the hindcasts of a rule that may be slow
    curve: Callable[[np.ndarray], np.ndarray] | None = None  # one series' fitted values, if it fits a curve

    def predict(self, horizon: int) -> np.ndarray:
        return self.project(self.history.aligned, horizon)

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        paths = np.full((len(self.history), depth, horizon), np.nan)
        for back in range(1, min(depth, self.most_refits or depth) + 1):
            rows = np.flatnonzero(self.history.lengths - back >= self.min_years)
            if rows.size:
                paths[rows, back - 1] = self.project(self.history.aligned[rows, :-back], horizon)
        return paths

    def fitted_values(self) -> Sequence[np.ndarray]:
        if self.curve is None:
            return PointFitted.fitted_values(replace(self, most_refits=None))  # residual tests need all years
        return [self.curve(self.history.stretch(row)) for row in range(len(self.history))]

    def summaries(self) -> Mapping[Key, ModelSummary]:
        return {key: self.summary(self.history.stretch(row)) for row, key in enumerate(self.history.keys)}
