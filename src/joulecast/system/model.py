"""The System, which is the one model behind the command line, Python and backtests."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from joulecast.core.conditioning import Conditioning
from joulecast.core.forecast import Forecast
from joulecast.core.forecaster import Fitted, ModelSummary
from joulecast.core.panel import Key, Panel
from joulecast.models.auto import Auto
from joulecast.models.base import Model
from joulecast.system.layout import adding_up
from joulecast.system.links import FittedLink, fit_link
from joulecast.system.mix.roles import Rule, rule_of
from joulecast.system.scenario import under
from joulecast.system.starts import Starts
from joulecast.system.structure import Structure, members, outermost
from joulecast.system.trend import Trend
from joulecast.uncertainty.calibrated import Calibrated, CalibratedFit

TRENDS_KEPT = 8


def system_of(
    model: Model,
    structure: Structure,
    target: str | None = None,
    background: Model | None = None,
    seed: int = 0,
) -> System:
    """Builds a System in which `model` forecasts the target and the links, and `background` the rest.

    With no `background`, `model` does it all. If `model` cannot use drivers, the links beside the target's
    are left to `auto`, so that they still hold.
    """
    if target and target not in structure.links:  # it is worked out from series that `model` must forecast
        background = None if background in (None, Auto()) else background
    linked = {
        name: model if model.uses_drivers or (name == target and not link.weights) else Auto()
        for name, link in structure.links.items()
    }
    return System(background or model, structure, linked, seed)


@dataclass(frozen=True, eq=False)
class System:
    model: Model  # forecasts series from their own past
    structure: Structure = field(default_factory=Structure)
    link_models: Mapping[str, Model] = field(default_factory=dict)  # by linked series; `model` by default
    seed: int = 0

    def fit(self, history: Panel) -> SystemFit:
        structure, history = self.structure, _with_totals_named(history, self.structure)
        summed = np.array([key in structure.summed for key in history.keys], bool)
        # A capacity is modelled too, for any entity that lacks its generation.
        calculated = structure.graph.worked_out - structure.plants.keys()
        worked_out = np.array([key.series in calculated for key in history.keys], bool)
        modelled = history.keep(~(summed | worked_out)[:, None]) if (summed | worked_out).any() else history
        background = Calibrated(self.model, self.seed).fit(modelled)
        links, own_past = {}, {}
        for name, link in structure.links.items():
            model = self.link_models.get(name, self.model)
            if name not in modelled.series_names:
                continue
            if model.uses_drivers or (link.weights and link.weights.keys() >= set(link.drivers)):
                known = _forecastable(background).union(compress(history.keys, summed | worked_out))
                targets = [key for key in modelled.keys if key.series == name]
                links[name] = fit_link(history, targets, link, model, known, self.model.general_purpose)
            else:
                own_past[name] = Calibrated(model, self.seed).fit(modelled.select([name]))
        return SystemFit(history, self, background, links, own_past)


@dataclass(frozen=True, eq=False)
class SystemFit(Fitted):
    system: System
    background: CalibratedFit
    links: Mapping[str, FittedLink]
    own_past: Mapping[str, CalibratedFit]  # of linked series whose model cannot use drivers
    _bases: dict[int, Forecast] = field(default_factory=dict, init=False, repr=False)
    _trends: dict[tuple, Trend] = field(default_factory=dict, init=False, repr=False)

    def forecast(self, horizon: int, conditioning: Conditioning | None = None) -> Forecast:
        steps = max(horizon, conditioning.gap_steps if conditioning else 0)
        trend = self.trend(steps, stated=conditioning.entities if conditioning else ())
        return under(trend, conditioning).forecast.cut(horizon)

    def trend(self, horizon: int, until: int | None = None, stated: Iterable[str] = ()) -> Trend:
        """Returns the trend, ready for scenarios on the series `stated`. Years after `until` may be empty."""
        related = self.system.structure.related.union(stated)
        if (trend := self._trends.get(key := (horizon, until, related))) is None:
            rigidity = self.background.rigidity() if self.system.structure.parts else {}
            trend = Trend(
                self.starts, self._base, self.links, rigidity, self.system.seed, horizon, until, related
            )
            for oldest in list(self._trends)[: 1 - TRENDS_KEPT]:
                del self._trends[oldest]
            self._trends[key] = trend
        return trend

    @cached_property
    def starts(self) -> Starts:
        return Starts(self.history, self.system.structure)

    def _base(self, horizon: int) -> Forecast:
        """Returns the forecast of every modelled series from its own past and its months."""
        if horizon not in self._bases:
            base = self.background.forecast(horizon)
            for name, fitted in self.own_past.items():
                others = base.take([key for key in base.keys if key.series != name])
                base = others.merged(fitted.forecast(horizon))
            self._bases[horizon] = self.starts.started(base, self.system.seed)
        return self._bases[horizon]

    def fitted_values(self) -> dict[Key, pd.Series]:
        """Returns the in-sample values, by year, of each series that has a model."""
        found: dict[Key, tuple[int, np.ndarray]] = {}
        for fit in (self.background, *self.own_past.values()):
            if fit.inner:
                ends = zip(fit.history.last_years, fit.inner.fitted_values(), strict=True)
                found |= zip(fit.history.keys, ends, strict=True)
        for link in self.links.values():
            for index in link.driven.values():
                assert link.model
                sample = link.samples[index]
                found[sample.key] = sample.last_year, link.model.fitted_values(index, sample)
        return {
            key: pd.Series(each, last - np.arange(len(each))[::-1]) for key, (last, each) in found.items()
        }

    def summaries(self) -> Mapping[Key, ModelSummary]:
        return self._summaries

    @cached_property
    def _summaries(self) -> dict[Key, ModelSummary]:
        structure, summaries = self.system.structure, dict(self.background.summaries())

        def add(key: Key, words: str) -> None:
            summary = summaries.get(key, ModelSummary(""))
            summaries[key] = replace(summary, words=f"{summary.words} {words}".strip())

        for fitted in self.own_past.values():
            undriven = fitted.summaries()
            for key in fitted.history.keys:
                summaries[key] = undriven.get(key, ModelSummary(""))
                add(key, "This model cannot use drivers, so the forecast is from the series' own past.")
        for link in self.links.values():
            summaries |= link.summaries(summaries)
        for key, year in self.starts.estimated.items():
            held = " Later years are held there." * (key not in self.background.history.rows)
            add(key, f"It starts from the estimate of {year} from its months.{held}")
        for total, parts in structure.parts.items():
            for entity in adding_up(self.history, total, parts):
                for key in (Key(entity, part) for part in parts if Key(entity, part) in summaries):
                    add(key, f"Then balanced so that the parts add up to {total}.")
        for key in self.history.keys:
            formula = structure.formulas.get(key.series)
            if key in structure.summed:
                summaries[key] = ModelSummary("The sum of the region's members, path by path.")
            elif formula and (key.series in structure.graph.worked_out or key.entity in structure.regions):
                summaries[key] = ModelSummary(f"Worked out path by path as {formula}.")
            elif key.series in structure.graph.moved_by_formula:
                add(key, f"A scenario moves it as far as it moves {formula}.")
        return summaries


def _with_totals_named(history: Panel, structure: Structure) -> Panel:
    """Marks each part with its total, so that a model can see the share that it has to fit into."""
    named = {
        name: replace(history.measure(name), part_of=root)
        for root in outermost(structure.parts)
        if rule_of(history, structure.parts, root) is not Rule.SUM
        for name in members(structure.parts, root)[1:]
    }
    return replace(history, measures={**history.measures, **named}) if named else history


def _forecastable(background: CalibratedFit) -> set[Key]:
    if background.inner is None:
        return set()
    return set(compress(background.history.keys, np.isfinite(background.inner.predict(1)[:, 0])))
