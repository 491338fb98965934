"""A sample as scaled rows for a regressor, and the regressor's answers as a path."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from joulecast.models.drivers.training import TrainingData

Rule = Callable[[np.ndarray], np.ndarray]  # scaled inputs along the last axis -> a scaled output
Projector = Callable[[Rule], np.ndarray]  # a rule -> its paths, by case and step

ROUNDING = 1e-12  # variation below this share of a series' size is floating-point noise
DECIMALS = 8  # scaled values are rounded, so that a change of unit cannot tip a tree's split


class Standardiser:
    """Scales each column onto 0-1, or to mean 0 and standard deviation 1. A constant column becomes 0."""

    def __init__(self, values: np.ndarray, size: np.ndarray, min_max: bool) -> None:
        self.centre = values.min(axis=0) if min_max else values.mean(axis=0)
        width = np.ptp(values, axis=0) if min_max else values.std(axis=0)
        varies = width > ROUNDING * size
        self.width = width * varies
        self._inverse = varies / np.where(varies, width, 1.0)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return ((values - self.centre) * self._inverse).round(DECIMALS)

    def undo(self, scaled: np.ndarray) -> np.ndarray:
        return self.centre + scaled * self.width


class Design(ABC):
    """The scaled inputs and outputs that a regressor learns from. The scales come from these rows alone."""

    memory = 1  # years of the target that a forecast starts from
    min_max = False

    def __init__(self, sample: TrainingData, inputs: np.ndarray, outputs: np.ndarray) -> None:
        size = np.abs(sample.target).max()
        self.raw_inputs, self.raw_outputs = inputs, outputs
        self.input_scale = Standardiser(
            inputs, np.abs(sample.drivers).max(axis=0) if sample.names else size, self.min_max
        )
        self.output_scale = Standardiser(outputs, size, self.min_max)
        self.inputs, self.outputs = self.input_scale(inputs), self.output_scale(outputs)

    def predict(self, rule: Rule, inputs: np.ndarray) -> np.ndarray:
        return self.output_scale.undo(rule(self.input_scale(inputs)))

    @abstractmethod
    def projector(self, recent: np.ndarray, drivers: np.ndarray) -> Projector:
        """Prepares the inputs of a forecast once, so that a search can try many rules on them.

        `recent` holds each case's last `memory` values of the target, and `drivers` its drivers by year and
        driver, from the origin on.
        """


class OwnLags(Design):
    """Predicts a year's change from the changes before it."""

    def __init__(self, sample: TrainingData, lags: int) -> None:
        changes = np.diff(sample.target)
        rows = sliding_window_view(changes, lags + 1)
        super().__init__(sample, rows[:, :-1], rows[:, -1])
        self.memory = lags + 1
        self.input_limits = changes.min() - np.ptp(changes), changes.max() + np.ptp(changes)

    def projector(self, recent: np.ndarray, drivers: np.ndarray) -> Projector:
        return lambda rule: self._step_forward(rule, recent, drivers.shape[1] - 1)

    def _step_forward(self, rule: Rule, recent: np.ndarray, horizon: int) -> np.ndarray:
        lags = self.memory - 1
        changes = list(np.diff(recent).T)
        for _ in range(horizon):
            # Answers are fed back, so an unstable rule would explode without the clip.
            inputs = np.stack(np.broadcast_arrays(*changes[-lags:]), axis=-1).clip(*self.input_limits)
            changes.append(self.predict(rule, inputs))
        return recent[:, -1:] + np.column_stack(changes[lags:]).cumsum(axis=1)


class DriverChanges(Design):
    """Predicts a year's change from the drivers' changes in that year."""

    def __init__(self, sample: TrainingData) -> None:
        super().__init__(sample, np.diff(sample.drivers, axis=0), np.diff(sample.target))

    def projector(self, recent: np.ndarray, drivers: np.ndarray) -> Projector:
        inputs = self.input_scale(np.diff(drivers, axis=1))
        return lambda rule: recent + self.output_scale.undo(rule(inputs)).cumsum(axis=1)


class DriverLevels(Design):
    """Predicts a year's level from the drivers' levels in that year, as in the IWOA paper."""

    min_max = True

    def __init__(self, sample: TrainingData) -> None:
        super().__init__(sample, sample.drivers, sample.target)

    def projector(self, recent: np.ndarray, drivers: np.ndarray) -> Projector:
        inputs = self.input_scale(drivers[:, 1:])
        return lambda rule: self.output_scale.undo(rule(inputs))


class AnchoredLevels(DriverLevels):
    """Shifts the predicted levels to pass through the latest value, so the error there is not forecast."""

    def projector(self, recent: np.ndarray, drivers: np.ndarray) -> Projector:
        inputs = self.input_scale(drivers)

        def project(rule: Rule) -> np.ndarray:
            levels = self.output_scale.undo(rule(inputs))
            return recent + levels[:, 1:] - levels[:, :1]

        return project
