"""What a tuner minimises: the error of a model's settings on folds of the training years.

Folds chain forward. The first learns from the first half of the years, and each is scored on the block of
years that follows it: with 20 years, 10 and then five blocks of 2.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from joulecast.core.panel import Panel
from joulecast.core.progress import shown_by
from joulecast.models.drivers.training import TrainingData
from joulecast.models.regression_design import DECIMALS, Standardiser
from joulecast.models.svr import Svr, linear_rules
from joulecast.tuners.ranges import Range

FOLDS = 5
FEWEST_YEARS_WITH_DRIVERS = 5  # to learn from, in a fold

Score = Callable[[np.ndarray], np.ndarray]


class Validation:
    """A vectorised objective: `minimize(validation, validation.bounds, vectorized=True)`.

    Its value is the mean absolute error over all folds, in percent of the series' mean size, and the mean of
    that over series. Under the SVR's printed protocol it is 1 minus the mean R² of five shuffled folds.
    `data` is a history, or samples for a model with drivers.
    """

    def __init__(self, model: Any, data: Panel | Sequence[TrainingData]) -> None:
        model = model.as_searched()
        self.model, self.data = model, data
        self.ranges = {name: Range.of(each) for name, each in model.search_ranges.items()}
        self.bounds = list(self.ranges.values())
        self.samples = TrainingData.each_of(data) if isinstance(data, Panel) else data
        ends = [self.decode(end) for end in np.array([(each.low, each.high) for each in self.bounds]).T]
        candidates = [model.with_settings(**settings) for settings in ends]
        for settings in ends:
            model.check_settings(settings)
        has_drivers = not isinstance(data, Panel)
        fewest = FEWEST_YEARS_WITH_DRIVERS if has_drivers else max(each.min_years for each in candidates)
        self.folds = [_folds(len(sample), fewest) for sample in self.samples]
        scored = sum(map(bool, self.folds))
        self.weights = [
            100 / (scored * (folds[-1][1] - folds[0][0]) * (np.abs(sample.target).mean() or 1.0))
            if folds
            else 0.0
            for sample, folds in zip(self.samples, self.folds, strict=True)
        ]
        self.printed = isinstance(model, Svr) and model.protocol == "printed"
        linear = isinstance(model, Svr) and model.kernel == "linear" and set(self.ranges) <= {"C", "epsilon"}
        self._score = self._all_at_once() if linear and not self.printed else self._one_by_one()

    @property
    def possible(self) -> bool:
        """Tells whether any series is long enough for a fold."""
        return any(self.folds)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return self._score(points).round(DECIMALS)  # so that the unit of the data cannot break a tie

    def decode(self, point: np.ndarray) -> dict[str, Any]:
        return {
            name: int(value) if each.scale == "integer" else float(value)
            for (name, each), value in zip(self.ranges.items(), point, strict=True)
        }

    def _all_at_once(self) -> Score:
        """Scores the linear SVR. Each fold is scaled once, and solved for a whole population in one call."""
        prepared = []
        for sample, folds, weight in zip(self.samples, self.folds, self.weights, strict=True):
            for start, stop in folds:
                design = self.model.design(sample.first(start))
                recent = sample.target[None, start - design.memory : start]
                project = design.projector(recent, sample.drivers[None, start - 1 : stop])
                prepared.append((design, project, sample.target[start:stop], weight))

        def score(points: np.ndarray) -> np.ndarray:
            searched = dict(zip(self.ranges, points.T, strict=True))
            pairs = [
                np.full(len(points), searched.get(n, getattr(self.model, n)), float) for n in ("C", "epsilon")
            ]
            total = np.zeros(len(points))
            for design, project, actual, weight in prepared:
                paths = project(linear_rules(design.inputs, design.outputs, *pairs))
                total += weight * np.abs(paths - actual).sum(axis=1)
            return total

        return score

    def _one_by_one(self) -> Score:
        @cache  # whole-number ranges and a converged population repeat their points
        def error(*point: float) -> float:
            model = self.model.with_settings(**self.decode(np.array(point)))
            with shown_by(None):
                return self._shuffled_error(model) if self.printed else sum(self._fold_errors(model))

        return lambda points: np.array([error(*point) for point in points.tolist()])

    def _fold_errors(self, model: Any) -> Iterator[float]:
        for fold in range(FOLDS):
            blocks = {i: folds[fold] for i, folds in enumerate(self.folds) if fold < len(folds)}
            paths = self._paths(model, blocks) if blocks else []
            for (i, (start, stop)), path in zip(blocks.items(), paths, strict=True):
                target = self.samples[i].target
                # A series that the model cannot take counts as its last value, so the others still decide.
                path = np.where(np.isnan(path), target[start - 1], path)[: stop - start]
                yield self.weights[i] * np.abs(path - target[start:stop]).sum()

    def _paths(self, model: Any, blocks: Mapping[int, tuple[int, int]]) -> Sequence[np.ndarray]:
        known = [self.samples[i].first(start) for i, (start, _) in blocks.items()]
        if isinstance(self.data, Panel):
            origins = np.full(len(self.data), self.data.first_year - 1)
            origins[list(blocks)] = [sample.last_year for sample in known]
            history = self.data.keep(self.data.years <= origins[:, None])
            return model.fit(history).predict(max(stop - start for start, stop in blocks.values()))
        fitted = model.fit_drivers(known)
        return [
            fitted.project(index, known[index].target[-1], self.samples[i].drivers[None, start - 1 : stop])[0]
            for index, (i, (start, stop)) in enumerate(blocks.items())
        ]

    def _shuffled_error(self, model: Svr) -> float:
        """Returns 1 less the mean R² of shuffled folds, as the paper's printed protocol has it."""
        unexplained = []
        for sample in self.samples:
            design = model.design(sample)
            inputs, outputs = design.raw_inputs, design.raw_outputs
            order = np.random.default_rng(model.seed).permutation(len(outputs))
            for test in np.array_split(order, min(FOLDS, len(order) // 2)):  # R² needs two values
                train = np.setdiff1d(order, test)
                x, y = (
                    Standardiser(v[train], np.abs(v).max(axis=0), design.min_max) for v in (inputs, outputs)
                )
                rule = model.learn(x(inputs[train]), y(outputs[train]))
                errors = y.undo(rule(x(inputs[test]))) - outputs[test]
                if y.width and outputs[test].var():
                    unexplained.append(np.mean(errors**2) / outputs[test].var())
        return float(np.mean(unexplained or [0.0]))


def _folds(years: int, fewest: int) -> list[tuple[int, int]]:
    """Returns where each scored block of years starts and stops."""
    first = max(math.ceil(years / 2), fewest)
    cuts = np.unique(np.linspace(first, years, FOLDS + 1).round().astype(int)).tolist()
    return list(pairwise(cuts)) if first < years else []
