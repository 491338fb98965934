"""Converts between capacity and generation, and works out the building that a path of capacity needs.

Capacity is counted at a year's end, but generation comes from the plant *in place* during the year. That is
taken as capacity^(2/3) × last year's plant in place^(1/3). Under steady growth this is the capacity of
mid-year, like the mean of opening and closing capacity; unlike that mean, its inverse does not zigzag.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from joulecast.core.arrays import known_mean, ratio
from joulecast.core.kinds import ROLES
from joulecast.core.panel import Panel
from joulecast.core.stocks import OLDEST, survival
from joulecast.core.technologies import Technology, technology
from joulecast.core.units import factor_or_nan

TWH_A_GW = 8.76  # running all year
YIELD_YEARS = 3  # enough to even out the weather, and few enough to be of today's plant
BEST_SITE, WORST_SITE = 2.5, 4.0  # times above and below the typical capacity factor
NORMAL_YEARS = 5  # of rainfall
OPENING_YEARS = 5  # whose growth is taken to have held before a record opens


def capacity_pairs(panel: Panel) -> dict[str, str]:
    """Maps each capacity series to its generation, where their source has one of each and the two fit."""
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
    """Whether the capacity could produce the generation. Without units, it is taken that it could."""
    if not (panel.unit(capacity) and panel.unit(generation)):
        return True
    rows = panel.rows_of(panel.holding([capacity, generation]), [capacity, generation])
    installed, generated = np.nansum(
        panel.at(rows, panel.last_years[rows].min(axis=1, keepdims=True)), axis=0
    )
    most = installed * factor_or_nan(panel.unit(capacity), "GW") * TWH_A_GW
    typical = technology(panel.kind(capacity).source).capacity_factor
    return bool(
        generated * factor_or_nan(panel.unit(generation), "TWh") <= most * np.fmin(1.0, BEST_SITE * typical)
    )


@dataclass(frozen=True, eq=False)
class Turnover:
    """What is built and retired, by entity and year, in GW, GW a year and billion US$."""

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
    observed: np.ndarray  # whether the data hold the capacity, or the typical yield implies it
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
        """Returns each entity's plant in its year in `years`. Without a `capacity` series, it is in GW."""
        span = years[:, None] + np.arange(1 - len(history.years), 1)
        generated, installed = (
            np.where(rows[:, None] >= 0, history.at(rows[:, None], span), np.nan).clip(min=0)
            for rows in history.rows_of(entities, [generation, capacity or ""]).T
        )
        gw = factor_or_nan(history.unit(capacity), "GW") if capacity else 1.0
        typical = technology.capacity_factor * TWH_A_GW * gw / factor_or_nan(history.unit(generation), "TWh")
        observed, in_place = (
            ~np.isnan(installed[:, -1]),
            _in_place(installed, np.full(len(installed), np.nan)),
        )
        recent_yield = _recent_yield(generated, in_place)
        # Wind and solar plant does not stand idle: such a yield means that the statistics lag behind it.
        lagging = (recent_yield < typical / WORST_SITE) & (ROLES[technology.source] == "growing")
        yields = np.where(observed & (recent_yield > 0) & ~lagging, recent_yield, typical)

        usual = _normal_years(generated) if technology.source == "hydro" else generated
        past = np.where(observed[:, None], installed, usual / typical)
        recent = ratio(generated, np.where(observed[:, None], in_place, past[:, -1:]))[:, -NORMAL_YEARS:]
        recent = np.column_stack([np.where(recent > 0, recent, np.nan), yields])
        ends = np.column_stack([np.fmin.reduce(recent, axis=1), np.fmax.reduce(recent, axis=1)])
        return cls(technology, years, past, in_place[:, -1], yields, observed, gw, ends)

    def generation(self, capacity: np.ndarray) -> np.ndarray:
        """Returns the generation that a path of capacity gives."""
        in_place = capacity.astype(float)
        in_place[self.observed] = _in_place(capacity[self.observed], self.in_place[self.observed])
        return in_place * _by_entity(self.yields, capacity.ndim)

    def capacity(self, generation: np.ndarray) -> np.ndarray:
        """Returns the capacity that a path of generation needs: the exact inverse of `generation`."""
        capacity = generation / _by_entity(self.yields, generation.ndim)
        capacity[self.observed] = _closing(capacity[self.observed], self.in_place[self.observed])
        return capacity

    def firm_capacity(self, generation: np.ndarray) -> np.ndarray:
        """Returns a firm source's capacity, which stays put while a recent yield explains `generation`."""
        low, high, last = (
            _by_entity(each, generation.ndim) for each in (*self.yield_range.T, self.past[:, -1])
        )
        return np.clip(last, generation / high, generation / low)

    def moved_capacity(self, capacity: np.ndarray, usual: np.ndarray, generation: np.ndarray) -> np.ndarray:
        """Returns `capacity`, which gives the `usual` generation, changed so that it gives `generation`."""
        return _in_step(capacity, usual, generation, 1 / _by_entity(self.yields, capacity.ndim))

    def moved_generation(self, generation: np.ndarray, usual: np.ndarray, capacity: np.ndarray) -> np.ndarray:
        """Returns `generation`, which the `usual` capacity gives, changed to that of `capacity`."""
        return _in_step(generation, usual, capacity, _by_entity(self.yields, generation.ndim))

    def turnover(self, capacity: np.ndarray) -> Turnover:
        """Returns what is built and retired on a path by entity and year. Worn-out plant is replaced."""
        past, life = self.past * self.gw, self.technology.life
        path = np.hstack([past, capacity * self.gw])
        built, retired = (each[:, past.shape[1] :] for each in _built_and_retired(path, life))
        years = self.years[:, None] + np.arange(1, capacity.shape[1] + 1)
        record = np.fmax.reduce(np.diff(np.fmax.accumulate(past, axis=1)), axis=1, initial=0.0)
        return Turnover(
            capacity * self.gw, built, retired, record, built * self.technology.cost_in(years) / 1000
        )


def _in_step(values: np.ndarray, before: np.ndarray, after: np.ndarray, rate: np.ndarray) -> np.ndarray:
    """Moves `values` as another series moves from `before` to `after`: up at `rate`, down in proportion."""
    return np.where(after < before, values * ratio(after, before), values + rate * (after - before))


def _in_place(capacity: np.ndarray, before: np.ndarray) -> np.ndarray:
    """Returns the plant in place during each year, which is at least half of its closing capacity."""
    in_place, last = np.empty(capacity.shape), _by_entity(before, capacity.ndim - 1)
    for year in range(capacity.shape[1]):
        closing = capacity[:, year].clip(min=0)
        last = np.where(np.isnan(last), closing, np.maximum(last, closing / 8))
        in_place[:, year] = last = np.cbrt(closing**2 * last)
    return in_place


def _closing(in_place: np.ndarray, before: np.ndarray) -> np.ndarray:
    """Returns the capacity at each year's end: half a year's more growth, up to a doubling."""
    in_place = in_place.clip(min=0)
    first = np.broadcast_to(_by_entity(before, in_place.ndim), in_place[:, :1].shape)
    last = np.concatenate([first, in_place[:, :-1]], axis=1)
    last = np.maximum(last, in_place / 4)
    return in_place * np.sqrt(ratio(in_place, last))


def _recent_yield(generation: np.ndarray, in_place: np.ndarray) -> np.ndarray:
    """Returns the generation for each unit of plant in the last years that have both; 0 if none has."""
    known = (in_place > 0) & ~np.isnan(generation)
    recent = known & (known[:, ::-1].cumsum(axis=1)[:, ::-1] <= YIELD_YEARS)
    return ratio(*(np.where(recent, each, 0.0).sum(axis=1) for each in (generation, in_place)))


def _normal_years(generation: np.ndarray) -> np.ndarray:
    """Returns a trailing mean of generation, since a dry year closes no dam and a wet one builds none."""
    padded = np.pad(generation, ((0, 0), (NORMAL_YEARS - 1, 0)), constant_values=np.nan)
    windows = np.lib.stride_tricks.sliding_window_view(padded, NORMAL_YEARS, axis=1)
    return np.where(np.isnan(generation), np.nan, known_mean(windows)[..., 0])


def _built_and_retired(capacity: np.ndarray, life: float) -> tuple[np.ndarray, np.ndarray]:
    """Returns the plant built and retired each year. A fall beyond wear closes all ages alike."""
    ages = int(OLDEST * life) + 2
    surviving = survival(life, ages)
    surviving = surviving / surviving[0]  # plant does not close in the year that it is built
    opens = np.isnan(capacity).argmin(axis=1)
    first, later = (
        capacity[np.arange(len(capacity)), (opens + years).clip(max=capacity.shape[1] - 1)]
        for years in (0, OPENING_YEARS)
    )
    shrinking = ratio(first, np.maximum(np.nan_to_num(later), first)) ** (1 / OPENING_YEARS)
    by_age = surviving * shrinking[:, None] ** np.arange(ages)
    by_age *= (first / by_age.sum(axis=1))[:, None]

    built, retired = np.full((2, *capacity.shape), np.nan)
    for year in range(1, capacity.shape[1]):
        kept = by_age[:, :-1] * ratio(surviving[1:], surviving[:-1])
        lasting = kept.sum(axis=1)
        new = (capacity[:, year] - lasting).clip(min=0)
        aged = np.column_stack([new, kept * ratio(capacity[:, year], lasting).clip(max=1)[:, None]])
        begun = year > opens
        built[begun, year] = new[begun]
        by_age[begun] = aged[begun]
    retired[:, 1:] = (built[:, 1:] - np.diff(capacity)).clip(min=0)
    return built, retired


def _by_entity(values: np.ndarray, dimensions: int) -> np.ndarray:
    """Reshapes one value for each entity so that it broadcasts against paths."""
    return values.reshape(-1, *[1] * (dimensions - 1))
