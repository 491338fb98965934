"""The index as a series of the system.

Approach 1 (`indicators`) works the index out on every path of its indicators. Approach 2 (`direct`)
forecasts the index's own history, and a scenario moves it as far as it moves approach 1. `combined` is
their mean, path by path.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields, replace

import numpy as np

from joulecast.core.panel import Key, Measure, Panel
from joulecast.core.settings import Years
from joulecast.index.fitted import FittedIndex
from joulecast.index.matrix import IndicatorMatrix
from joulecast.system.model import System, SystemFit
from joulecast.system.structure import Calculation, Structure

INDEX = "index"
INDEX_UNIT = "index points"
APPROACHES = {name: f"index ({name})" for name in ("indicators", "direct", "combined")}  # name -> series
INDEX_SERIES = (INDEX, *APPROACHES.values())
FEWEST_REFERENCE_YEARS = 5


@dataclass(frozen=True, eq=False)
class IndexForecaster:
    """Forecasts an index with its indicators. Each fit rescales and reweighs it on its own history."""

    system: System
    fitted_index: FittedIndex
    sources: tuple[str, ...]  # the indicators' names in the data
    reference_years: Years
    refit: bool = True  # False keeps the index's reference values, whatever years they are from
    direct_only: bool = False  # fits nothing but the index's own history
    apart: Collection[str] = ()  # entities that have no say in the reference values

    def fit(self, history: Panel) -> IndexFit:
        fitted_index = self._refitted(history) if self.refit else self.fitted_index
        system = self.system
        if fitted_index:
            index = index_panel(fitted_index, self.sources, history)
            if self.direct_only:
                system, history = replace(system, structure=Structure()), index.select([APPROACHES["direct"]])
            else:
                structure = with_index(system.structure, fitted_index, self.sources)
                system, history = replace(system, structure=structure), history.merged(index)
        fitted = system.fit(history)
        state = {each.name: vars(fitted)[each.name] for each in fields(fitted) if each.init}
        return IndexFit(**state, fitted_index=fitted_index, sources=self.sources)

    def _refitted(self, history: Panel) -> FittedIndex | None:
        """Fits the index on the reference years so far, or on all years if those have only just begun."""
        matrix = IndicatorMatrix.of(history, self.sources)
        cells, last = matrix.within(self.reference_years, self.apart), self.reference_years.last
        unfinished = last is None or last > history.last_year
        if unfinished and cells.any(axis=0).sum() < FEWEST_REFERENCE_YEARS:
            cells = matrix.within(Years(), self.apart)
        fitted_index = replace(self.fitted_index, reference=matrix.values[cells])
        usable = cells.any() and fitted_index.usable.any() and fitted_index.weighing.values.any()
        return fitted_index if usable else None


@dataclass(frozen=True, eq=False, kw_only=True)
class IndexFit(SystemFit):
    fitted_index: FittedIndex | None  # None while no indicator has varied
    sources: tuple[str, ...]

    def observe(self, panel: Panel) -> Panel:
        if not self.fitted_index:
            return panel
        return panel.merged(index_panel(self.fitted_index, self.sources, panel))


def with_index(structure: Structure, fitted_index: FittedIndex, sources: tuple[str, ...]) -> Structure:
    """Returns the structure with a formula for the index under each approach."""
    indicators, direct, combined = APPROACHES.values()
    aggregate = _Aggregate(sources, fitted_index)
    formulas: dict[str, Calculation] = {
        indicators: aggregate,
        direct: aggregate,
        combined: _Mean((indicators, direct)),
        INDEX: _Mean((APPROACHES[fitted_index.method.route],)),
    }
    return replace(
        structure,
        formulas={**structure.formulas, **formulas},
        forecast_itself={*structure.forecast_itself, direct},
    )


def index_panel(fitted_index: FittedIndex, sources: tuple[str, ...], panel: Panel) -> Panel:
    """Returns the index in the years that have every indicator, under each of its names."""
    matrix = IndicatorMatrix.of(panel, sources)
    return Panel.of(
        [Key(entity, name) for entity in matrix.entities for name in INDEX_SERIES],
        int(matrix.years[0]),
        fitted_index.index(matrix.by_indicator).repeat(len(INDEX_SERIES), axis=0),
        np.any(matrix.filled, axis=-1).repeat(len(INDEX_SERIES), axis=0),
        dict.fromkeys(INDEX_SERIES, Measure(INDEX_UNIT, fitted_index.reach, INDEX, signed=True)),
    )


@dataclass(frozen=True, eq=False)
class _Aggregate:
    names: tuple[str, ...]
    fitted_index: FittedIndex
    looks_back = False

    def __call__(self, values: Mapping[str, np.ndarray]) -> np.ndarray:
        return self.fitted_index.index(np.broadcast_arrays(*(values[name] for name in self.names)))

    def __str__(self) -> str:
        return "the index of its indicators"


@dataclass(frozen=True)
class _Mean:
    """The mean of one or two series. Where one is NaN, the other stands for both."""

    names: tuple[str, ...]
    looks_back = False

    def __call__(self, values: Mapping[str, np.ndarray]) -> np.ndarray:
        first, last = values[self.names[0]], values[self.names[-1]]
        return first if first is last else (np.fmin(first, last) + np.fmax(first, last)) / 2

    def __str__(self) -> str:
        return self.names[0] if len(self.names) == 1 else f"the mean of {' and '.join(self.names)}"
