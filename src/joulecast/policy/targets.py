"""The odds of a policy target, read off sample paths."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from joulecast.core import units
from joulecast.core.errors import InputError, about
from joulecast.core.forecast import quantiles
from joulecast.core.panel import Key, Panel
from joulecast.core.roots import root
from joulecast.core.words import listing
from joulecast.policy.spec import PolicyTarget
from joulecast.system.paths import Source

USUAL_GROWTH = (-0.2, 0.3)  # a year, within which the search for a break-even starts
SEARCHED_GROWTH = (-0.6, 0.8)
CLOSE_ENOUGH = 2e-4  # of a rate
SAFE_SIDE = 3e-5  # of a rate; more than the search misses by
RECENT_YEARS = 5
AT_THE_GOAL = 1e-8  # what a scenario sets at the goal itself meets it, to within the solver's precision


def unit_of(target: PolicyTarget, history: Panel) -> str:
    each = [history.unit(name) for name in target.names]
    return " per ".join(each) if all(each) else ""


def entities_of(target: PolicyTarget, history: Panel) -> list[str]:
    return [
        entity
        for entity in history.entities
        if target.covers(entity) and all(Key(entity, name) in history.rows for name in target.names)
    ]


def unit_factor(target: PolicyTarget, history: Panel, warming_potential: str | None) -> float:
    """Returns the factor that turns the target's figures into the series' unit."""
    with about("unit"):
        return units.required_factor(target.unit or "", unit_of(target, history), warming_potential)


def base_of(target: PolicyTarget, goal: Any) -> Any:
    """Returns the base year's value from which a target on a change arrives at `goal`."""
    return goal / (1 + (target.change or 0) * np.sign(goal))


def check(target: PolicyTarget, history: Panel, warming_potential: str | None = None) -> None:
    """Refuses a target whose unit, entities or years do not fit the data."""
    unit_factor(target, history, warming_potential)
    entities, names = entities_of(target, history), " and ".join(target.names)
    if not entities:
        raise InputError(f"no entity has {names}. Check 'entity' and 'per'.", key="series")
    if lacking := sorted(set(target.by_entity) - set(entities)):
        raise InputError(f"{lacking[0]} has no {names}. Take it out of the target.", key="series")
    rows = history.rows_of(entities, target.names).T
    start = (history.last_years[rows] - history.lengths[rows] + 1).max(axis=0).min()
    if (earliest := target.base_year or target.due) < start:
        key = "from" if target.base_year else "peaks_by" if target.peaks_by else "in"
        raise InputError(f"{earliest} is before the data begin, in {start}. Name a later year.", key=key)


def _quotient(values: np.ndarray, per: np.ndarray | None = None) -> np.ndarray:
    with np.errstate(all="ignore"):
        return values if per is None else values / per


@dataclass(frozen=True, eq=False)
class Judge:
    """Judges one target in some entities. Its figures are by entity, and then by path if they have any."""

    target: PolicyTarget
    history: Panel
    entities: Sequence[str]
    warming_potential: str | None = None

    @cached_property
    def _rows(self) -> np.ndarray:
        return self.history.rows_of(self.entities, self.target.names).T

    @cached_property
    def latest_year(self) -> np.ndarray:
        return self.history.last_years[self._rows].min(axis=0)

    @cached_property
    def is_decided(self) -> np.ndarray:
        """Marks the entities whose data decide the target. A peak needs a year after its deadline."""
        return self.latest_year >= self.target.due + bool(self.target.peaks_by)

    @cached_property
    def _stated(self) -> np.ndarray:
        levels = np.array([self.target.level_for(entity) for entity in self.entities])
        return unit_factor(self.target, self.history, self.warming_potential) * levels[:, None]

    def values(self, source: Source, years: Sequence[int] | np.ndarray) -> np.ndarray:
        return _quotient(*(source(name, np.asarray(years)) for name in self.target.names))

    def _observed(self, years: np.ndarray) -> np.ndarray:
        return _quotient(*(self.history.at(rows[:, None], years) for rows in self._rows))

    def outcome(self, source: Source) -> np.ndarray:
        """Returns the figure that is judged: the value in the target's year, or the total up to it."""
        target = self.target
        first = target.base_year if target.is_budget and target.base_year else target.due
        return self.values(source, range(first, target.due + 1)).sum(axis=1)

    def goal(self, source: Source) -> np.ndarray:
        """Returns the outcome that just meets the target, or NaN for a peak."""
        if self.target.change is None or self.target.base_year is None:
            return self._stated
        base = self.values(source, [self.target.base_year])[:, 0]
        return base + self.target.change * np.abs(base)

    def margins(self, source: Source) -> np.ndarray:
        """Returns by how much the target is met (0 or more) or missed.

        A margin is in the series' unit, or in percentage points for a target on a change.
        """
        target = self.target
        if target.peaks_by:
            return self._peak_margins(source)
        excess = self.outcome(source) - self.goal(source)
        if target.change is not None and target.base_year is not None:
            size = np.abs(self.values(source, [target.base_year])[:, 0])
            excess = (100 * excess / np.where(size == 0, np.nan, size)).round(9)
        else:
            excess = np.where(np.abs(excess) <= AT_THE_GOAL * np.abs(self._stated), 0.0, excess)
        return excess if target.is_floor else 0.0 - excess

    def _peak_margins(self, source: Source) -> np.ndarray:
        target, start = self.target, min(int(self.latest_year.min()), self.target.due)
        earlier = np.fmax.reduce(self._observed(np.arange(self.history.first_year, start + 1)), axis=1)
        years = np.arange(start, max(target.last_year, int(self.latest_year.max())) + 1)
        last = np.where(self.is_decided, self.latest_year, target.last_year)
        values = np.where((years <= last[:, None])[..., None], self.values(source, years), np.nan)
        before, after = (
            np.fmax.reduce(values[:, columns], axis=1)
            for columns in (years <= target.due, years > target.due)
        )
        return np.fmax(earlier[:, None], before) - after

    def years_met(self, source: Source, last: np.ndarray) -> np.ndarray:
        """Returns the years by which the goal is met on half, a tenth and nine tenths of the paths.

        A year is NaN if it comes after the entity's `last`. For a peak it is the year of the highest value,
        and for a total the year in which the sum so far reaches the goal.
        """
        target, first = self.target, int(self.latest_year.min())
        start = target.base_year if target.is_budget and target.base_year else first
        years = np.arange(start, max(start, int(last.max())) + 1)
        values, within = self.values(source, years), (years <= last[:, None])[..., None]
        past = np.arange(self.history.first_year, int(self.latest_year.max()) + 1)
        seen, is_past = self._observed(past), past <= self.latest_year[:, None]
        if target.peaks_by:
            values = np.where(within, values, np.nan)
            tops, record = np.fmax.reduce(values, axis=1), np.fmax.reduce(seen, axis=1)[:, None]
            # A path that is highest in its last year is still rising.
            met = (values >= tops[:, None]) & (years < last[:, None])[..., None]
            met[:, 0] |= tops < record
            since = past[(seen == record).argmax(axis=1)]
        elif target.is_budget:
            met, since = (values.cumsum(axis=1) >= self._stated[..., None]) & within, None
        else:
            goal = self.goal(source)
            goal = goal + (-1 if target.is_floor else 1) * AT_THE_GOAL * np.abs(goal)
            meets = np.greater_equal if target.is_floor else np.less_equal
            met = meets(values, goal[:, None]) & within & (years >= self.latest_year[:, None])[..., None]
            # A goal that is met now has been since the last year in which it was not.
            since = np.where(is_past & ~meets(seen, goal[:, :1]), past + 1, past[0]).max(axis=1)
        # Eight paths to a byte make this several times as fast.
        ever = np.bitwise_or.accumulate(np.packbits(met, axis=2), axis=1)
        counts = np.bitwise_count(ever).sum(axis=2)
        reached = counts[..., None] >= met.shape[2] * np.array([0.5, 0.1, 0.9])
        found = np.where(reached.any(axis=1), years[reached.argmax(axis=1)], np.nan)
        return found if since is None else np.where(found <= self.latest_year[:, None], since[:, None], found)

    def data_notes(self, margins: np.ndarray) -> list[str]:
        """Returns a note for each entity on any value that its odds lack, or that was filled in."""
        target, history, rows = self.target, self.history, self._rows[..., None]
        first = target.base_year or target.due
        years = np.arange(first, target.due + 1) if target.is_budget else np.unique([first, target.due])
        past, columns = years <= self.latest_year[:, None], years - history.first_year
        lacking = past & np.isnan(history.at(rows, years)).any(axis=0)
        filled = past & history.filled[rows, columns.clip(0, history.filled.shape[1] - 1)].any(axis=0)
        notes, undefined = [""] * len(self.entities), np.isnan(margins).all(axis=1)
        for place in np.flatnonzero(lacking.any(axis=1) | undefined | filled.any(axis=1)):
            if lacking[place].any():
                notes[place] = f"the data have no value for {years[lacking[place]][0]}"
            elif undefined[place]:
                or_zero = "" if target.change is None else f", or is 0 in {first}"
                notes[place] = f"its series has no forecast{or_zero}"
            elif not target.peaks_by:
                when = listing(years[filled[place]])
                notes[place] = f"the value for {when} was not observed, but filled in"
        return notes

    def progress(self, central: Source) -> dict[str, np.ndarray]:
        """Returns where things stand, and the yearly pace that is needed beside the recent one.

        For a budget, `latest` is what is spent, and the paces are yearly amounts.
        """
        target, goal = self.target, self.goal(central)[:, 0]
        recent = self._observed(self.latest_year[:, None] - np.arange(RECENT_YEARS + 1))
        known, everyone = np.isfinite(recent), np.arange(len(recent))
        latest, back = recent[:, 0], (known * np.arange(RECENT_YEARS + 1)).max(axis=1)
        pace = (latest - recent[everyone, back]) / np.where(back > 0, back, np.nan)
        start = self.latest_year
        if target.is_budget and target.base_year:
            spent = np.nansum(self._observed(np.arange(target.base_year, target.due + 1)), axis=1)
            latest, pace = spent, latest
            start = np.maximum(start, target.base_year - 1)
        return {
            "goal": goal,
            "latest_year": self.latest_year,
            "latest": latest,
            "forecast": self.outcome(central)[:, 0],
            "needed_per_year": (goal - latest) / np.where(start < target.due, target.due - start, np.nan),
            "recent_per_year": pace,
        }


def break_even(margins_at: Callable[[np.ndarray], np.ndarray], guess: np.ndarray, odds: float) -> np.ndarray:
    """Returns the lever's constant growth that gives each entity these odds, or NaN if none is in range.

    `margins_at` takes one rate for each entity, and returns the target's margins.
    """
    tried = []

    def margin(rates: np.ndarray) -> np.ndarray:
        margins = margins_at(rates)
        tried.append((rates, quantiles(margins, [1 - odds])[:, 0], is_certain(margins)))
        return tried[-1][1]

    rates, found = root(margin, guess.clip(*USUAL_GROWTH), SEARCHED_GROWTH, 0.0, CLOSE_ENOUGH, probe=0.1)
    # Where the levers decide the outcome alone, the odds leap from 0 to 1, so the rate must not fall short.
    seen, margins, certain = map(np.array, zip(*tried, strict=True))
    better = np.sign(np.nansum((seen - rates) * margins, axis=0))
    return np.where(found, rates + SAFE_SIDE * better * certain[-1], np.nan)


def is_certain(margins: np.ndarray) -> np.ndarray:
    """Marks the entities in which all paths end alike."""
    return np.ptp(margins, axis=-1) <= 1e-6 * (1 + np.abs(margins).max(axis=-1))
