"""What a study fits: the history that it starts from, its graph of series, its index and its models."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from joulecast.core import units
from joulecast.core.capacity import capacity_pairs
from joulecast.core.errors import InputError, about
from joulecast.core.panel import Key, Panel
from joulecast.core.settings import name_of
from joulecast.core.technologies import technology
from joulecast.data.kinds import with_kinds
from joulecast.data.load import Dataset
from joulecast.data.regions import Regions, with_regions
from joulecast.data.totals import find_totals
from joulecast.evaluation.horizon import Horizon
from joulecast.index.build import Index, index_of
from joulecast.index.forecaster import INDEX, IndexForecaster, index_panel, with_index
from joulecast.models.base import Model
from joulecast.models.registry import make_forecaster
from joulecast.studies.limits import signed_series
from joulecast.studies.spec import FITTED, Study
from joulecast.system.layout import with_blank_parts
from joulecast.system.model import System, system_of
from joulecast.system.structure import (
    CapacityOf,
    Link,
    Parts,
    StockOf,
    Structure,
    members,
    no_default_drivers,
    outermost,
)

PUBLICATION_LAG = 2  # a driver this many years ahead of its target is observed; further ahead, it is assumed
FEWEST_INDEX_YEARS = 4


@dataclass(frozen=True, eq=False)
class Plan:
    study: Study  # with the data's own names
    dataset: Dataset
    below_zero: frozenset[str] | None = None  # the series that can be negative, if not those of this study

    @cached_property
    def signed(self) -> frozenset[str]:
        return (
            frozenset(signed_series(self.study, self.dataset)) if self.below_zero is None else self.below_zero
        )

    @cached_property
    def regions(self) -> Regions:
        Structure(regions=self.study.regions)  # refuses a circle
        panel = with_kinds(self.dataset.panel, self.study.kinds, self.parts).signed(self.signed)
        return with_regions(with_blank_parts(panel, self.parts), self.study.regions, self.dataset.formulas)

    @property
    def panel(self) -> Panel:
        """The data in all years, even those that the study holds back."""
        return self.regions.panel

    @cached_property
    def known(self) -> Panel:
        return self.study.known(self.panel)

    @cached_property
    def history(self) -> Panel:
        """The known data, without any driver's rows that run so far past its target as to be assumptions.

        A year in which any entity has the target is past, so its rows are observations in all entities.
        """
        known, ends = self.known, dict[str, int]()
        if self.study.target not in (None, *known.series_names):
            cure = f"{self.study.target} begins after {known.last_year}. Name a later year."
            raise InputError(cure, key="forecast_from")
        for name, link in self.declared_links.items():
            end = known.select([name]).last_year
            for driver in {*link.candidates, *link.drivers} - self.declared_links.keys():
                ends[driver] = max(end, ends.get(driver, end))
        if not ends:
            return known
        last_years = dict(zip(known.keys, known.last_years.tolist(), strict=True))
        cut = {
            k: ends[k.series]
            for k, last in last_years.items()
            if last > ends.get(k.series, last) + PUBLICATION_LAG
        }
        for name, formula in self.dataset.formulas.items():
            cut |= {Key(key.entity, name): end for key, end in cut.items() if key.series in formula.names}
        origins = np.array([cut.get(key, last) for key, last in last_years.items()])
        return known.until(origins).with_months(known.months) if cut else known

    @cached_property
    def subject(self) -> Panel:
        """The series that the study is about."""
        return self.history.select([self.study.target]) if self.study.target else self.history

    @cached_property
    def found_totals(self) -> Parts:
        """The totals that the data show, apart from any that the target is in, so that it keeps its
        drivers."""
        study = self.study
        if not study.find_totals or study.parts:
            return {}
        known = study.known(self.dataset.panel)
        found = find_totals(known, [name for name in known.series_names if name not in self.dataset.formulas])
        families = (members(found, root) for root in outermost(found))
        return {
            n: found[n] for family in families if study.target not in family for n in family if n in found
        }

    @cached_property
    def parts(self) -> Parts:
        return {**self.study.parts, **self.found_totals}

    @cached_property
    def declared_links(self) -> dict[str, Link]:
        study = self.study
        links = {
            name: Link(list(drivers), self._weights(name, drivers), elasticities=study.elasticities)
            for name, drivers in study.links.items()
        }
        if study.target:
            others = {*self.dataset.formulas, *study.stocks, *study.stand_ins.values(), *links}
            others |= no_default_drivers(study.parts, study.target)
            usual = [name for name in self.known.series_names if name not in others]
            links[study.target] = replace(
                links.get(study.target) or Link(usual if study.drivers is None else study.drivers),
                screening=study.screening,
                stand_ins=study.stand_ins,
                screen_only=study.screen_only,
                elasticities=study.elasticities,
            )
        return {name: replace(link, technologies=study.technologies) for name, link in links.items()}

    def _weights(self, name: str, drivers: Mapping[str, float | str] | Sequence[str]) -> dict[str, float]:
        """Returns a link's stated weights, in the series' unit for each of the driver's."""
        weights, unit = {}, self.dataset.panel.unit
        potential = self.study.data.warming_potential if self.study.data else None
        for driver, written in drivers.items() if isinstance(drivers, Mapping) else ():
            if written != FITTED:
                with about(f"links.{name}.{driver}"):
                    size, own_unit = units.split_amount(str(written))
                    weights[driver] = size * units.weight_factor(
                        own_unit, unit(driver), unit(name), potential
                    )
        return weights

    @cached_property
    def plants(self) -> dict[str, CapacityOf]:
        """The capacities that move with their generation, because the study models neither in another way."""
        study, links, panel = self.study, self.declared_links, self.known

        def is_modelled(capacity: str, generation: str) -> bool:
            link = links.get(generation, Link([]))
            regressed = capacity in link.weights or (
                capacity in link.drivers and name_of(study.forecaster) != "auto"
            )
            return regressed or capacity in {*links, *self.dataset.formulas, *study.stocks}

        return {
            capacity: CapacityOf(generation, technology(panel.kind(capacity).source, study.technologies))
            for capacity, generation in capacity_pairs(panel).items()
            if not is_modelled(capacity, generation)
        }

    @cached_property
    def structure(self) -> Structure:
        """The graph of series. It lacks the index, whose scale belongs to each fit."""
        study, formulas = self.study, self.dataset.formulas
        declared = study.data.derived if study.data else {}
        itself = {name for name in formulas if name in declared and declared[name].forecast == "itself"}
        links = {
            n: link for n, link in self.declared_links.items() if n in itself or not self._is_formula(n, link)
        }
        for capacity, plant in self.plants.items():
            if link := links.get(plant.generation):
                links[plant.generation] = replace(
                    link, candidates=[n for n in link.candidates if n != capacity]
                )
        additive: dict[str, StockOf | CapacityOf] = {n: StockOf(spec) for n, spec in study.stocks.items()}
        additive |= self.plants
        growing = [name for name in self.known.series_names if self.known.kind(name).role == "growing"]
        structure = Structure(
            {**formulas, **additive}, itself, self.parts, links, study.regions, growing=growing
        )
        # A formula that is worked out in the members is worked out in their region too, from its sums.
        worked_out = structure.graph.worked_out - additive.keys()
        summed = {key for key in self.regions.summed if key.series not in worked_out}
        return replace(structure, summed=summed) if summed else structure

    def _is_formula(self, name: str, link: Link) -> bool:
        """Tells whether a series is worked out from its formula, rather than from drivers of another kind."""
        formulas, study = self.dataset.formulas, self.study
        if name not in formulas or link.weights:
            return False
        by_default = name == study.target and study.drivers is None and name not in study.links
        inputs = Structure(formulas).graph.series_behind([name]) - {name}
        ends, drivers = inputs - formulas.keys(), set(link.drivers)
        return by_default or drivers <= inputs or ends <= drivers or set(formulas[name].names) <= drivers

    @cached_property
    def drivers(self) -> list[str]:
        """The drivers of the study's target."""
        target = self.study.target or ""
        return self.declared_links[target].drivers if target in self.declared_links else []

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """The indicators' names in the data."""
        with about("indicators"):
            return tuple(self.dataset.named(name, "indicator") for name in self.study.indicators)

    @cached_property
    def index(self) -> Index | None:
        study = self.study
        if name_of(study.index) == "none":
            return None
        names = dict(zip(study.indicators, self.sources, strict=True))
        panel = self.history.renamed(names) if names else self.history
        return index_of(panel, study.indicators, study.index, study.reference_years, self._new_regions)

    @property
    def _new_regions(self) -> set[str]:
        """The regions that the data lack. They take their members' scale, so no other index changes."""
        return self.study.regions.keys() - set(self.dataset.panel.entities)

    @cached_property
    def index_history(self) -> Panel | None:
        return index_panel(self.index.scored.fitted_index, self.sources, self.history) if self.index else None

    @property
    def forecasts_index(self) -> bool:
        return bool(self.index_history and self.index_history.lengths.max() >= FEWEST_INDEX_YEARS)

    @cached_property
    def series(self) -> Panel:
        """The history, with the index if that is forecast."""
        return (
            self.history.merged(self.index_history)
            if self.index_history and self.forecasts_index
            else self.history
        )

    @cached_property
    def whole_structure(self) -> Structure:
        if self.index and self.forecasts_index:
            return with_index(self.structure, self.index.scored.fitted_index, self.sources)
        return self.structure

    def system(self, model: Model) -> System:
        study = self.study
        stated = study.target or study.driver_forecaster not in ("auto", {"name": "auto"})
        background = make_forecaster(study.driver_forecaster, study.seed) if stated else None
        return system_of(model, self.structure, study.target, background, study.seed)

    def forecaster(self, model: Model, refit_index: bool = False) -> System | IndexForecaster:
        """Returns the whole graph's forecaster. With `refit_index`, each fit scales the index on its own
        years."""
        if not (self.index and self.forecasts_index):
            return self.system(model)
        fitted_index = self.index.scored.fitted_index
        refit = refit_index and not fitted_index.method.look_ahead
        return IndexForecaster(
            self.system(model),
            fitted_index,
            self.sources,
            self.study.reference_years,
            refit,
            apart=self._new_regions,
        )

    @property
    def horizon(self) -> Horizon:
        """The study's own horizon, over which it is backtested."""
        return Horizon(self.study.horizon)

    @cached_property
    def lead(self) -> Panel:
        """What the headline is about: the target, or else the index, or else every series."""
        return self.series.select([INDEX]) if self.forecasts_index and not self.study.target else self.subject

    @property
    def ahead(self) -> int:
        """The number of years from the lead's last to the horizon."""
        return self.horizon.ahead(self.lead)
