"""A linked series is its drivers' paths put through a model, plus that model's own errors."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from joulecast.core.forecast import Forecast
from joulecast.core.forecaster import ModelSummary
from joulecast.core.grouping import grouped
from joulecast.core.panel import Key, Panel
from joulecast.core.technologies import emission_weights
from joulecast.models.base import LinkContext, Model
from joulecast.models.drivers.selection import Selection, Selector
from joulecast.models.drivers.stated_terms import StatedTerms, with_stated, without_stated
from joulecast.models.drivers.training import DriverFitted, TrainingData
from joulecast.models.drivers.weighted_sum import fit_sums
from joulecast.system.block import Block
from joulecast.system.structure import Link
from joulecast.uncertainty.paths import with_paths
from joulecast.uncertainty.spread import DEPTH, HINDCAST_STEPS

FARTHEST_RATIO = 4.0  # between two forecasts of one series, where one is used to scale the other


def fit_link(
    history: Panel,
    targets: Sequence[Key],
    link: Link,
    model: Model,
    forecastable: Collection[Key],
    leans: bool,
) -> FittedLink:
    """Fits a link for `targets`, which are one series in the entities where it is modelled."""
    series = targets[0].series
    candidates = list(dict.fromkeys([*link.candidates, *link.screen_only]))
    is_stated = bool(link.weights) and link.weights.keys() >= set(link.drivers)
    terms = {} if is_stated else link.weights
    selector = Selector(history, forecastable, link.screening, link.stand_ins, link.screen_only, is_stated)
    selections = {key: selector.select(key, [n for n in candidates if n not in terms]) for key in targets}
    samples = [selection.sample for selection in selections.values() if selection.sample]
    if not samples:
        return FittedLink(history, series, selections)
    if is_stated:
        return FittedLink(history, series, selections, samples, fit_sums(samples, link.weights))
    priors = {link.stand_ins.get(name, name): value for name, value in link.elasticities.items()}
    context = LinkContext(history, priors, leans, _emission_ranges(history, series, link))
    if not terms:
        return FittedLink(history, series, selections, samples, model.fit_drivers(samples, context))
    samples = [with_stated(each, history, terms) for each in samples]
    rest = model.fit_drivers([without_stated(each, terms) for each in samples], context)
    return FittedLink(history, series, selections, samples, StatedTerms(rest, samples, terms), terms)


def _emission_ranges(history: Panel, series: str, link: Link) -> dict[str, tuple[float, float]]:
    """Returns the weights that physics allows each driver, if any is a fuel behind `series`."""
    kinds, emitted = {name: history.kind(name) for name in link.drivers}, history.kind(series).source
    ranges = {name: emission_weights(history, name, series, link.technologies) for name in kinds}
    fuels = {n: each for n, each in ranges.items() if each and emitted in ("", "fossil", kinds[n].source)}

    def is_within_another(name: str) -> bool:
        """Tells whether other drivers repeat this one, as a fuel's use includes its power."""
        kind, others = kinds[name], [kinds[other] for other in fuels if other != name]
        used = any(each.source == kind.source and each.measure != kind.measure for each in others)
        return (used and kind.measure == "generation") or (kind.source == "fossil" and len(others) > 1)

    fuels = {name: each for name, each in fuels.items() if not is_within_another(name)}
    idle = [n for n, kind in kinds.items() if ranges[n] or kind.role in ("growing", "firm")]
    return dict.fromkeys(idle, (0.0, 0.0)) | fuels if fuels else {}


@dataclass(frozen=True, eq=False)
class FittedLink:
    """One linked series' model in all entities. An `index` is an entity's position in `samples`."""

    history: Panel
    series: str
    selections: Mapping[Key, Selection] = field(default_factory=dict)
    samples: Sequence[TrainingData] = ()  # one for each entity that has usable drivers
    model: DriverFitted | None = None
    stated: Mapping[str, float] = field(default_factory=dict)  # weights, beside drivers that are fitted

    @cached_property
    def _rows(self) -> list[int]:
        return [self.history.rows[sample.key] for sample in self.samples]

    @cached_property
    def origins(self) -> np.ndarray:
        return self.history.last_years[self._rows]

    @cached_property
    def levels(self) -> np.ndarray:
        return self.history.aligned[self._rows, -1]

    @cached_property
    def driven(self) -> dict[str, int]:
        """The index of each entity in which the model could be fitted."""
        fitted = np.zeros(len(self.samples), bool)
        for group in grouped((sample.names, index) for index, sample in enumerate(self.samples)).values():
            indices = np.array(group)
            latest = np.array([self.samples[index].drivers[-2:].T for index in indices]).swapaxes(0, 1)
            projected = self.project_many(indices, list(latest[..., None]))
            fitted[indices] = np.isfinite(projected).all(axis=(1, 2))
        return {self.samples[index].key.entity: index for index in np.flatnonzero(fitted).tolist()}

    def alike(self, entities: Sequence[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yields the places and indices of driven `entities`, grouped by their drivers and origin."""
        driven = (
            (place, self.driven[entity]) for place, entity in enumerate(entities) if entity in self.driven
        )
        groups = grouped(
            ((self.samples[index].names, self.origins[index]), (place, index)) for place, index in driven
        )
        for pairs in groups.values():
            places, indices = np.array(pairs).T
            yield places, indices

    def project_many(
        self, indices: np.ndarray, drivers: Sequence[np.ndarray], baselines: np.ndarray | None = None
    ) -> np.ndarray:
        assert self.model
        return self.model.project_many(indices, self.levels[indices], drivers, baselines)

    def drivers_in(self, entity: str) -> tuple[str, ...]:
        return self.samples[self.driven[entity]].names if entity in self.driven else ()

    def is_sum(self, block: Block) -> np.ndarray:
        """Marks the entities in which the series is a weighted sum of its drivers."""
        model, driven = self.model, self.driven
        return np.array([bool(model and e in driven and model.is_sum(driven[e])) for e in block.entities])

    def terms(self, block: Block, drivers: Mapping[str, np.ndarray]) -> np.ndarray:
        """Returns what the drivers with stated weights add after the series' last year."""
        weighted = [
            weight * np.nan_to_num(drivers[name]) for name, weight in self.stated.items() if name in drivers
        ]
        if not weighted:
            return np.zeros((len(block.entities), 1, 1))
        terms, start = sum(weighted[1:], weighted[0]), block.origins(self.series) - block.years[0]
        return terms - terms[np.arange(len(terms)), start][:, None]

    def modelled(
        self, block: Block, drivers: Mapping[str, np.ndarray], from_past: np.ndarray | None = None
    ) -> np.ndarray:
        """Puts `drivers` through the model, which may lean towards the forecast `from_past`."""
        paths = max((values.shape[2] for values in drivers.values()), default=1)
        result = np.full((len(block.entities), len(block.years), paths), np.nan)
        for places, indices in self.alike(block.entities):
            start = self.origins[indices[0]] - block.years[0]
            if self.model is None or start >= len(block.years) - 1:
                continue
            inputs = [drivers[name][places, start:] for name in self.samples[indices[0]].names]
            baselines = None if from_past is None else from_past[places, start + 1 :, 0]
            result[places, start + 1 :] = self.project_many(indices, inputs, baselines)
        return result

    def moved(self, block: Block, paths: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Adds the change from `start` to `end` to `paths`, in proportion if the series is positive.

        A weighted sum's errors are those of its remainder, which does not shrink with the drivers.
        """
        scales = (block.bounds(self.series)[0] >= 0) & ~self.is_sum(block)[:, None, None]
        scales = scales & (start > 0)
        ratio = paths * np.divide(1.0, start, out=np.zeros_like(start), where=scales) + ~scales
        levels = self.history.aligned[block.rows(self.series).clip(min=0), -1]
        # A ratio that is large only because `start` nears zero is cut short.
        most = np.where(start >= levels[:, None, None] / FARTHEST_RATIO, np.inf, FARTHEST_RATIO)
        return paths + ratio.clip(1 / FARTHEST_RATIO, most) * (end - start)

    def with_errors(self, central: Forecast, seed: int) -> Forecast:
        """Adds paths to the driven entities' `central` forecast, from the model's errors alone."""
        assert self.model
        by_sample = self.model.hindcast(HINDCAST_STEPS, DEPTH)
        hindcasts = np.full((len(central.keys), DEPTH, HINDCAST_STEPS), np.nan)
        unseen = np.arange(HINDCAST_STEPS) > np.arange(DEPTH)[:, None]  # years without observed drivers
        for row, key in enumerate(central.keys):
            index = self.driven[key.entity]
            lag = self.origins[index] - self.samples[index].last_year  # a driver may end before the target
            hindcasts[row, lag:] = np.where(unseen, np.nan, by_sample[index])[: DEPTH - lag]
        return with_paths(self.history.take(central.keys), central.point, hindcasts, seed, explained=True)

    def summaries(self, alone: Mapping[Key, ModelSummary]) -> dict[Key, ModelSummary]:
        """Describes each entity's model. `alone` describes the forecasts without drivers."""
        places, summaries = {sample.key: index for index, sample in enumerate(self.samples)}, {}
        for key, selection in self.selections.items():
            undriven = alone.get(key, ModelSummary(""))
            if self.model and key in places:
                linked = self.model.summary(places[key])
                parameters = {**linked.parameters, "drivers": [*self.samples[places[key]].names]}
                summary = ModelSummary(linked.words, parameters, linked.evaluations + undriven.evaluations)
                words = [linked.words]
                if key.entity not in self.driven:
                    words += ["The forecast is from its own past.", undriven.words]
            else:
                summary = undriven
                words = ["It has no usable driver, so the forecast is from its own past.", undriven.words]
            summaries[key] = replace(summary, words=" ".join(filter(None, [*words, selection.words()])))
        return summaries
