"""A link in which some drivers have stated weights: their terms are taken out, and the rest is modelled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from joulecast.core.forecaster import ModelSummary
from joulecast.core.panel import Key, Panel
from joulecast.core.words import listing, number
from joulecast.models.drivers.training import DriverFitted, TrainingData


def with_stated(sample: TrainingData, history: Panel, weights: Mapping[str, float]) -> TrainingData:
    """Adds the stated drivers that the sample's entity has. Each is held level beyond its own years."""
    names = [name for name in weights if Key(sample.key.entity, name) in history.rows]
    years = sample.last_year + np.arange(1 - len(sample), 1)
    values = history.at(history.rows_of([sample.key.entity], names or [""]), years[:, None])[:, : len(names)]
    level = pd.DataFrame(values).ffill().bfill().fillna(0).to_numpy()
    return replace(sample, names=(*sample.names, *names), drivers=np.hstack([sample.drivers, level]))


def without_stated(sample: TrainingData, weights: Mapping[str, float]) -> TrainingData:
    """Takes the stated terms out of the sample's target, and their drivers out of its columns."""
    stated = _weights(sample, weights)
    fitted = len(sample.names) - len(stated)
    rest = sample.target - sample.drivers[:, fitted:] @ stated
    return replace(sample, target=rest, names=sample.names[:fitted], drivers=sample.drivers[:, :fitted])


def _weights(sample: TrainingData, weights: Mapping[str, float]) -> np.ndarray:
    return np.array([weights[name] for name in sample.names if name in weights])


@dataclass(frozen=True, eq=False)
class StatedTerms(DriverFitted):
    rest: DriverFitted  # fitted on the samples without their stated terms
    samples: Sequence[TrainingData]
    weights: Mapping[str, float]

    def _split(self, index: int, drivers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns the fitted drivers, and the sum of the stated terms."""
        stated = _weights(self.samples[index], self.weights)
        fitted = drivers.shape[-1] - len(stated)
        return drivers[..., :fitted], drivers[..., fitted:] @ stated

    def project(self, index: int, level: float, drivers: np.ndarray) -> np.ndarray:
        fitted, terms = self._split(index, drivers)
        return self.rest.project(index, level - terms[:, 0].mean(), fitted) + terms[:, 1:]

    def project_leaning(
        self, index: int, level: float, drivers: np.ndarray, baseline: np.ndarray
    ) -> np.ndarray:
        fitted, terms = self._split(index, drivers)
        start = terms[:, 0].mean()
        return self.rest.project_leaning(index, level - start, fitted, baseline - start) + terms[:, 1:]

    def is_sum(self, index: int) -> bool:
        return self.rest.is_sum(index)

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        paths = self.rest.hindcast(horizon, depth)
        for index, sample in enumerate(self.samples):
            drivers = sample.drivers_from(sample.hindcast_origins(depth), horizon)
            paths[index] += self._split(index, drivers)[1][:, 1:]
        return paths

    def summary(self, index: int) -> ModelSummary:
        stated = {name: weight for name, weight in self.weights.items() if name in self.samples[index].names}
        terms = (f"{number(weight, 3)} × {name}" for name, weight in stated.items())
        rest = self.rest.summary(index)
        words = f"As stated, it holds {listing(terms, 12)}. The rest: {rest.words}" if stated else rest.words
        return replace(rest, words=words, parameters={**rest.parameters, "stated_weights": stated})
