"""Hydro and nuclear power, on courses of their own, and other firm sources no faster than they have grown."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from joulecast.core.arrays import changes_of, known_mean, ratio
from joulecast.core.forecaster import ModelSummary, PointFitted
from joulecast.core.panel import Key

YEARS = 16  # that a course looks back
FADING = 0.9  # of a yearly addition, from one year to the next
PERSISTENCE = 0.5  # of a year's departure from the normal level, that is left a year later
WET = 1.25  # times their record, which rain alone may give the dams
DECLINE = 0.85  # of its level five to ten years before, under which nuclear power is on its way out
SLOW_FADING = 0.97  # of the pace of other firm sources, whose own forecast is damped too
BUILDING = 1.25  # times its level five years before, above which it is being built
WORDS = {
    "hydro": "Hydropower comes back to its normal year, and grows no faster than it has.",
    "nuclear": "Nuclear power holds its level, unless it is in decline or its yearly additions fade out.",
}


@dataclass(frozen=True, eq=False)
class FirmCourses(PointFitted):
    """An ordinary forecast, with the rows of firm sources replaced by their courses."""

    ordinary: PointFitted

    @cached_property
    def sources(self) -> np.ndarray:
        """Names each row's firm source, if the row is its output or use, and is otherwise empty."""
        kinds = {name: self.history.kind(name) for name in self.history.series_names}
        firm = {
            n: k.source
            for n, k in kinds.items()
            if k.role == "firm" and k.measure in ("amount", "generation")
        }
        return np.array([firm.get(key.series, "") for key in self.history.keys])

    def predict(self, horizon: int) -> np.ndarray:
        return self._courses(self.ordinary.predict(horizon)[:, None], first_age=0)[:, 0]

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        return self._courses(self.ordinary.hindcast(horizon, depth), first_age=1)

    def summaries(self) -> Mapping[Key, ModelSummary]:
        summaries = dict(self.ordinary.summaries())
        for row in np.flatnonzero(self.sources != ""):
            key, source = self.history.keys[row], str(self.sources[row])
            capped = f"{summaries[key].words} As a firm source, it grows no faster than it has."
            summaries[key] = (
                ModelSummary(WORDS[source], {"course": source})
                if source in WORDS
                else replace(summaries[key], words=capped)
            )
        return summaries

    def _courses(self, paths: np.ndarray, first_age: int) -> np.ndarray:
        """Replaces the firm rows of `paths`, which are by row, origin from `first_age` back, and step."""
        history, rows = self.history, np.flatnonzero(self.sources != "")
        if not rows.size:
            return paths
        origins = history.last_years[rows, None] - first_age - np.arange(paths.shape[1])
        years, totals = origins[..., None] - np.arange(YEARS), history.total_rows[rows]
        past, ordinary = history.at(rows[:, None, None], years), paths[rows]
        in_step = ((totals >= 0) & (history.last_years[totals] == history.last_years[rows]))[:, None, None]
        total = np.where(in_step, history.at(totals[:, None, None], years), np.nan)
        steps = np.arange(1, paths.shape[2] + 1)
        source = self.sources[rows, None, None]
        courses = np.select(
            [source == "hydro", source == "nuclear"],
            [_hydro(past, total, paths[totals], steps), _nuclear(past, ordinary, steps)],
            np.minimum(ordinary, past[..., :1] + _pace(past, 10) * np.cumsum(SLOW_FADING**steps)),
        )
        paths = paths.copy()
        paths[rows] = np.where(np.isnan(ordinary), np.nan, courses)
        return paths


def _pace(past: np.ndarray, years: int) -> np.ndarray:
    """Returns the yearly rise, 0 or more, of a line through the last `years` values, newest first."""
    values = past[..., :years]
    ages = np.where(np.isnan(values), np.nan, np.arange(years))
    ages = ages - known_mean(ages)
    return -ratio(known_mean(ages * values), known_mean(ages**2)).clip(max=0)


def _reverting(level: np.ndarray, past: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Returns to `level` step by step, as reservoirs and repairs carry part of one year into the next."""
    return level + (past[..., :1] - level) * PERSISTENCE**steps


def _hydro(past: np.ndarray, total: np.ndarray, total_paths: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Hydro gets its present share of its total's growth, or its share of the past growth if that is less."""
    pace = _pace(past, YEARS)
    # Where dams are still being added, a mean of past years lags behind them.
    normal = np.maximum(known_mean(past[..., :3]), known_mean(past[..., :5])) + pace / 2
    # Output that no wet year could give the older dams comes from a new one, which stays.
    new_dams = past[..., :1] - WET * np.fmax.reduce(past[..., 3:], axis=-1, keepdims=True)
    normal = np.fmax(normal, known_mean(past[..., 3:8]) + new_dams)
    share = np.minimum(ratio(normal, total[..., :1]), ratio(pace, _pace(total, YEARS)))
    growth = np.minimum(share * (total_paths - total[..., :1]).clip(min=0), pace * steps)
    without_total = pace * np.cumsum(FADING**steps) / 2
    course = _reverting(normal, past, steps) + np.where(np.isnan(growth), without_total, growth)
    return course * (past[..., :1] != 0)


def _nuclear(past: np.ndarray, ordinary: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Nuclear holds its level, follows the `ordinary` forecast down, or goes on building at a fading pace."""
    last, before, additions = past[..., :1], past[..., 5:6], changes_of(past[..., :6])
    at_record = last >= np.fmax.reduce(past, axis=-1, keepdims=True)
    # The mean of three years evens out repairs, but would close a reactor that has just come on line.
    level = np.where(
        at_record & (last > BUILDING * past[..., 2:3]), last, (last + known_mean(past[..., :3])) / 2
    )
    declining = (last == 0) | (level < DECLINE * known_mean(past[..., 5:10]))
    # A first plant says nothing of a second.
    building = at_record & (before > 0) & (last > BUILDING * before)
    building &= (additions > 0).sum(axis=-1, keepdims=True) >= 4
    built = last + np.median(np.nan_to_num(additions), axis=-1, keepdims=True) * np.cumsum(FADING**steps)
    return np.where(
        declining,
        np.minimum(np.minimum(level, last), ordinary),
        np.where(building, built, _reverting(level, past, steps)),
    )
