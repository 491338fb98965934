"""Hydro and nuclear power, on courses of their own, and other firm sources no faster than they have grown."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from joulecast.core.arrays import changes_of, known_mean, ratio
from joulecast.core.forecaster import ModelSummary, PointFitted
from joulecast.core.panel import Key

YEARS = 16  # that a course looks back
FADING = 0.9  # of a yearly addition, from one year to the next
DECLINE = 0.85  # of its level five to ten years before, under which nuclear power is on its way out
BUILDING = 1.3  # times its level five years before, above which it is being built
WORDS = {
    "hydro": "Hydropower comes back to its normal year, and grows no faster than it has.",
    "nuclear": "Nuclear power holds its level, unless it is in decline or its yearly additions fade out.",
}


@dataclass(frozen=True, eq=False)
class FirmCourses(PointFitted):
    ordinary: PointFitted

    @cached_property
    def sources(self) -> np.ndarray:
        """By row, the firm source whose output or use it is, or nothing."""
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
        """`paths` are the ordinary ones, by row, origin from `first_age` back, and step."""
        history, rows = self.history, np.flatnonzero(self.sources != "")
        if not rows.size:
            return paths
        origins = history.last_years[rows, None] - first_age - np.arange(paths.shape[1])
        years, totals = origins[..., None] - np.arange(YEARS), history.total_rows[rows]
        past, own = history.at(rows[:, None, None], years), paths[rows]
        in_step = ((totals >= 0) & (history.last_years[totals] == history.last_years[rows]))[:, None, None]
        total = np.where(in_step, history.at(totals[:, None, None], years), np.nan)
        steps = np.arange(1, paths.shape[2] + 1)
        fading = FADING * (1 - FADING**steps) / (1 - FADING)
        source = self.sources[rows, None, None]
        courses = np.select(
            [source == "hydro", source == "nuclear"],
            [_hydro(past, total, paths[totals], fading), _nuclear(past, own, fading)],
            np.minimum(own, past[..., :1] + _pace(past, 10) * fading),
        )
        paths = paths.copy()
        paths[rows] = np.where(np.isnan(own), np.nan, courses)
        return paths


def _pace(past: np.ndarray, years: int) -> np.ndarray:
    """The yearly rise of the straight line through the last `years` values, which come newest first."""
    values = past[..., :years]
    ages = np.where(np.isnan(values), np.nan, np.arange(years))
    ages = ages - known_mean(ages)
    return -ratio(known_mean(ages * values), known_mean(ages**2)).clip(max=0)


def _hydro(past: np.ndarray, total: np.ndarray, total_ahead: np.ndarray, fading: np.ndarray) -> np.ndarray:
    """It meets part of the growth in its total: the square of its share, and no more than it has met."""
    pace = _pace(past, YEARS)
    normal = np.maximum(known_mean(past[..., :3]), known_mean(past[..., :5])) * (past[..., :1] != 0)
    met = np.minimum(ratio(normal, total[..., :1]) ** 2, ratio(pace, _pace(total, YEARS)))
    growth = met * (total_ahead - total[..., :1]).clip(min=0)
    steps = np.arange(1, len(fading) + 1)
    return normal + np.where(np.isnan(growth), pace * fading / 2, np.minimum(growth, pace * steps))


def _nuclear(past: np.ndarray, own: np.ndarray, fading: np.ndarray) -> np.ndarray:
    last, additions = past[..., :1], changes_of(past[..., :6])
    level = (last + known_mean(past[..., :3])) / 2
    declining = (last == 0) | (level < DECLINE * known_mean(past[..., 5:10]))
    building = ((additions > 0).sum(axis=-1, keepdims=True) >= 4) & (last > BUILDING * past[..., 5:6])
    # A first plant coming on line says nothing of a second.
    building &= past[..., 5:6] > 0
    built = last + np.median(np.nan_to_num(additions), axis=-1, keepdims=True) * fading
    new = (past[..., 5:6] == 0) | (last > BUILDING * past[..., 2:3]) & (
        last >= np.fmax.reduce(past, axis=-1, keepdims=True)
    )
    level = np.where(new, last, level)
    return np.where(declining, np.minimum(np.minimum(level, last), own), np.where(building, built, level))
