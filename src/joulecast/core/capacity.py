"""Capacity and its generation, each from the other, and the building that a path of capacity needs.

Capacity is counted at a year's end, but generation comes from the plant *in place* during the year. That is
taken as capacity^(2/3) × last year's plant in place^(1/3). Under steady growth this is the capacity of
mid-year, like the mean of opening and closing capacity; unlike that mean, its inverse does not zigzag.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from joulecast.core import units
from joulecast.core.arrays import known_mean, ratio
from joulecast.core.kinds import ROLES
from joulecast.core.panel import Panel
from joulecast.core.stocks import OLDEST, survival
from joulecast.core.technologies import Technology, technology

TWH_A_GW = 8.76  # running all year
YIELD_YEARS = 3  # enough to even out the weather, and few enough to be of today's plant
BEST_SITE, WORST_SITE = 2.5, 4.0  # times above and below the typical capacity factor
NORMAL_YEARS = 5  # of rainfall
OPENING_YEARS = 5  # whose growth is taken to have held before a record opens


def capacity_pairs(panel: Panel) -> dict[str, str]:
    """Each capacity series and its generation, where their source has one of each and the two fit."""
    kinds = {name: panel.kind(name) for name in panel.series_names}
    pairs = {}
    for source in {kind.source for kind in kinds.values()} - {"", "technology"}:
        capacity, generation = (
            [name for name, kind in kinds.items() if (kind.source, kind.measure) == (source, measure)]
            for measure in ("capacity", "generation")
        )
        if len(capacity) == len(generation) == 1 and _fit_together(panel, capacity[0], generation[0]):
            pairs[capacity[0]] = generation[0]
    return dict(sorted(pairs.items()))


def _fit_together(panel: Panel, capacity: str, generation: str) -> bool:
    """Offshore turbines cannot make all wind power, nor mines any. Without units, nothing can be told."""
    if not (panel.unit(capacity) and panel.unit(generation)):
        return True
    rows = panel.rows_of(panel.holding([capacity, generation]), [capacity, generation])
    stood, made = np.nansum(panel.at(rows, panel.last_years[rows].min(axis=1, keepdims=True)), axis=0)
    most = stood * _factor(panel.unit(capacity), "GW") * TWH_A_GW
    typical = technology(panel.kind(capacity).source).capacity_factor
    return bool(made * _factor(panel.unit(generation), "TWh") <= most * np.fmin(1.0, BEST_SITE * typical))


@dataclass(frozen=True, eq=False)
class Turnover:
    """By entity and year, in GW, GW a year and billion US$. Capacity is last year's + built - retired."""

    capacity: np.ndarray
    built: np.ndarray
    retired: np.ndarray
    record: np.ndarray  # by entity: the most that the capacity ever grew in a year
    investment: np.ndarray


@dataclass(frozen=True, eq=False)
class Plant:
    """The plant of one source at the end of a year, by entity.

    Paths are by entity and later year, and perhaps by path, each in the unit of its series.
    """

    technology: Technology
    years: np.ndarray
    past: np.ndarray  # capacity by entity and year up to then; NaN before the record opens
    in_place: np.ndarray  # during that year
    yields: np.ndarray  # generation for each unit of plant in place; NaN if it cannot be known
    observed: (
        np.ndarray
    )  # whether the data hold the capacity; if not, it is generation over the typical yield
    gw: float  # in a unit of capacity; NaN if that is not known
    yield_range: np.ndarray  # by entity, the lowest and highest of the last few years

    @classmethod
    def at(
        cls,
        history: Panel,
        generation: str,
        capacity: str | None,
        technology: Technology,
        entities: Sequence[str],
        years: np.ndarray,
    ) -> Plant:
        """The plant of each entity in its year in `years`. Without a `capacity` series, the unit is GW."""
        span = years[:, None] + np.arange(1 - len(history.years), 1)
        made, stood = (
            np.where(rows[:, None] >= 0, history.at(rows[:, None], span), np.nan).clip(min=0)
            for rows in history.rows_of(entities, [generation, capacity or ""]).T
        )
        gw = _factor(history.unit(capacity), "GW") if capacity else 1.0
        typical = technology.capacity_factor * TWH_A_GW * gw / _factor(history.unit(generation), "TWh")
        observed, running = ~np.isnan(stood[:, -1]), _in_place(stood, np.full(len(stood), np.nan))
        own = _recent_yield(made, running)
        # Wind and solar plant does not stand idle: such a yield means that the statistics lag behind it.
        lagging = (own < typical / WORST_SITE) & (ROLES[technology.source] == "growing")
        yields = np.where(observed & (own > 0) & ~lagging, own, typical)

        usual = _normal_years(made) if technology.source == "hydro" else made
        past = np.where(observed[:, None], stood, usual / typical)
        recent = ratio(made, np.where(observed[:, None], running, past[:, -1:]))[:, -NORMAL_YEARS:]
        recent = np.column_stack([np.where(recent > 0, recent, np.nan), yields])
        ends = np.column_stack([np.fmin.reduce(recent, axis=1), np.fmax.reduce(recent, axis=1)])
        return cls(technology, years, past, running[:, -1], yields, observed, gw, ends)

    def generation(self, capacity: np.ndarray) -> np.ndarray:
        in_place = capacity.astype(float)
        in_place[self.observed] = _in_place(capacity[self.observed], self.in_place[self.observed])
        return in_place * _by_entity(self.yields, capacity.ndim)

    def capacity(self, generation: np.ndarray) -> np.ndarray:
        """The exact inverse of `generation`."""
        capacity = generation / _by_entity(self.yields, generation.ndim)
        capacity[self.observed] = _closing(capacity[self.observed], self.in_place[self.observed])
        return capacity

    def firm_capacity(self, generation: np.ndarray) -> np.ndarray:
        """Rain and repairs build nothing, so it stays while some recent yield explains the generation."""
        low, high, last = (
            _by_entity(each, generation.ndim) for each in (*self.yield_range.T, self.past[:, -1])
        )
        return np.clip(last, generation / high, generation / low)

    def moved_capacity(self, capacity: np.ndarray, usual: np.ndarray, generation: np.ndarray) -> np.ndarray:
        """The `capacity` that gives the `usual` generation, changed to give `generation`."""
        return _in_step(capacity, usual, generation, 1 / _by_entity(self.yields, capacity.ndim))

    def moved_generation(self, generation: np.ndarray, usual: np.ndarray, capacity: np.ndarray) -> np.ndarray:
        """The inverse of `moved_capacity`."""
        return _in_step(generation, usual, capacity, _by_entity(self.yields, generation.ndim))

    def turnover(self, capacity: np.ndarray) -> Turnover:
        """What is built and retired on a path by entity and year. Plant that wears out is replaced."""
        past, life = self.past * self.gw, self.technology.life
        path = np.hstack([past, capacity * self.gw])
        built, retired = (each[:, past.shape[1] :] for each in _built_and_retired(path, life))
        years = self.years[:, None] + np.arange(1, capacity.shape[1] + 1)
        record = np.fmax.reduce(np.diff(np.fmax.accumulate(past, axis=1)), axis=1, initial=0.0)
        return Turnover(
            capacity * self.gw, built, retired, record, built * self.technology.cost_in(years) / 1000
        )


def _in_step(values: np.ndarray, before: np.ndarray, after: np.ndarray, rate: np.ndarray) -> np.ndarray:
    """New plant has the recent yield, and what closes is a like share of the old."""
    return np.where(after < before, values * ratio(after, before), values + rate * (after - before))


def _in_place(capacity: np.ndarray, before: np.ndarray) -> np.ndarray:
    """However fast a fleet grows, half of it is in place during the year."""
    running, last = np.empty(capacity.shape), _by_entity(before, capacity.ndim - 1)
    for year in range(capacity.shape[1]):
        closing = capacity[:, year].clip(min=0)
        last = np.where(np.isnan(last), closing, np.maximum(last, closing / 8))
        running[:, year] = last = np.cbrt(closing**2 * last)
    return running


def _closing(in_place: np.ndarray, before: np.ndarray) -> np.ndarray:
    """Half a year's more growth, up to a doubling."""
    in_place = in_place.clip(min=0)
    first = np.broadcast_to(_by_entity(before, in_place.ndim), in_place[:, :1].shape)
    last = np.concatenate([first, in_place[:, :-1]], axis=1)
    last = np.maximum(last, in_place / 4)
    return in_place * np.sqrt(ratio(in_place, last))


def _recent_yield(generation: np.ndarray, in_place: np.ndarray) -> np.ndarray:
    """Over the last years in which there was plant and its generation is known; 0 if there are none."""
    known = (in_place > 0) & ~np.isnan(generation)
    recent = known & (known[:, ::-1].cumsum(axis=1)[:, ::-1] <= YIELD_YEARS)
    return ratio(*(np.where(recent, each, 0.0).sum(axis=1) for each in (generation, in_place)))


def _normal_years(generation: np.ndarray) -> np.ndarray:
    """A dry year closes no dam, and a wet one builds none."""
    padded = np.pad(generation, ((0, 0), (NORMAL_YEARS - 1, 0)), constant_values=np.nan)
    windows = np.lib.stride_tricks.sliding_window_view(padded, NORMAL_YEARS, axis=1)
    return np.where(np.isnan(generation), np.nan, known_mean(windows)[..., 0])


def _built_and_retired(capacity: np.ndarray, life: float) -> tuple[np.ndarray, np.ndarray]:
    """A fall beyond what wears out closes plant of all ages alike."""
    ages = int(OLDEST * life) + 2
    left = survival(life, ages)
    left = left / left[0]  # plant does not close in the year that it is built
    opens = np.isnan(capacity).argmin(axis=1)
    first, later = (
        capacity[np.arange(len(capacity)), (opens + years).clip(max=capacity.shape[1] - 1)]
        for years in (0, OPENING_YEARS)
    )
    shrinking = ratio(first, np.maximum(np.nan_to_num(later), first)) ** (1 / OPENING_YEARS)
    by_age = left * shrinking[:, None] ** np.arange(ages)
    by_age *= (first / by_age.sum(axis=1))[:, None]

    built, retired = np.full((2, *capacity.shape), np.nan)
    for year in range(1, capacity.shape[1]):
        kept = by_age[:, :-1] * ratio(left[1:], left[:-1])
        lasting = kept.sum(axis=1)
        new = (capacity[:, year] - lasting).clip(min=0)
        aged = np.column_stack([new, kept * ratio(capacity[:, year], lasting).clip(max=1)[:, None]])
        begun = year > opens
        built[begun, year] = new[begun]
        by_age[begun] = aged[begun]
    retired[:, 1:] = (built[:, 1:] - np.diff(capacity)).clip(min=0)
    return built, retired


def _by_entity(values: np.ndarray, dimensions: int) -> np.ndarray:
    return values.reshape(-1, *[1] * (dimensions - 1))


def _factor(unit: str, to: str) -> float:
    try:
        return units.factor(unit, to) or np.nan
    except units.Incompatible:
        return np.nan
