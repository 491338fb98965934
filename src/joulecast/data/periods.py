"""The panel that a run in months or quarters starts from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from joulecast.core.arrays import neighbours
from joulecast.core.errors import InputError
from joulecast.core.panel import Key, Panel
from joulecast.core.periods import NOUNS, period_name
from joulecast.core.words import count, listing
from joulecast.data.derived import derive
from joulecast.data.finder.cells.periods import QUARTER
from joulecast.data.formulas import Formula
from joulecast.data.frames import read_frame
from joulecast.data.gaps import GapRules
from joulecast.data.spec import ReadOptions


@dataclass(frozen=True, eq=False)
class PeriodData:
    panel: Panel  # it counts periods where a yearly one counts years
    per_year: int
    averaged: frozenset[str]  # the series whose periods average to a year; those of the others add up
    lacking: Mapping[Key, str]  # the yearly series that are not in it, and why
    notes: tuple[str, ...]


def period_data(yearly: Panel, per_year: int, formulas: Mapping[str, Formula] | None = None) -> PeriodData:
    """Returns the months behind `yearly`, or their whole quarters, with gaps of up to a year filled."""
    months, span, noun = yearly.months, 12 // per_year, NOUNS[per_year]
    rows = np.flatnonzero(months.per_year >= per_year)
    dates = np.arange(12 * (months.first_year - 1), 12 * (months.last_year + 2))
    values = months.at(rows[:, None], dates - months.shifts[rows, None]).reshape(
        len(rows), len(dates) // span, span
    )
    values = values.mean(axis=2) * np.where(months.summed[rows], span, 1)[:, None]
    if np.isnan(values).all():
        cure = "Give it in quarters." if (months.per_year == 4).any() else "Give it in years."
        raise InputError(f"the data have no {noun}s. {cure}", key="horizon")
    keys, first = [months.keys[row] for row in rows], per_year * (months.first_year - 1)
    lines, filled, _ = GapRules(per_year, fill_ends=False).fill(keys, first, values)
    panel = Panel.of(keys, first, _with_seasons(lines, filled, per_year), filled, yearly.measures)
    notes = _notes(keys, first, filled, np.isnan(lines) & ~np.isnan(values), per_year)

    for name, formula in (formulas or {}).items():
        if not formula.looks_back:
            panel = panel.merged(derive(panel, name, formula, GapRules(per_year), panel.entities)[0])
    averaged = {key.series for key, summed in zip(months.keys, months.summed, strict=True) if not summed}
    averaged |= {name for name in formulas or () if not yearly.kind(name).additive}
    lacking = {
        key: "Its formula looks back over years, so it needs a yearly horizon."
        if formulas and key.series in formulas and formulas[key.series].looks_back
        else f"It has no {noun}s."
        for key in yearly.keys
        if key not in panel.rows
    }
    return PeriodData(panel, per_year, frozenset(averaged), lacking, tuple(notes))


def read_periods(frame: pd.DataFrame, per_year: int) -> pd.DataFrame:
    """Returns a frame's months or quarters as they stand, with each period's number in `year`."""
    table = read_frame(frame, ReadOptions.model_validate({})).observations.table()
    periods = table.pop("part") - (QUARTER if per_year == 4 else 0)
    if not periods.between(1, per_year).all():
        raise InputError(f"Give each value a year and a {NOUNS[per_year]}, as the horizon is in those.")
    return table.drop(columns="status").assign(year=per_year * table["year"].astype(int) + periods - 1)


def _with_seasons(lines: np.ndarray, filled: np.ndarray, per_year: int) -> np.ndarray:
    """Bends the straight line across each gap as the same months were bent a year before.

    So a fill rests on nothing later than the next observed value, which is what `Panel.until` assumes.
    """
    rows, at = np.nonzero(filled)
    if not len(rows):
        return lines
    left, right = (side[rows, at] for side in neighbours(np.where(filled, np.nan, lines)))
    before = np.pad(lines, ((0, 0), (per_year, 0)), constant_values=np.nan)
    straight = before[rows, left] + (at - left) / (right - left) * (before[rows, right] - before[rows, left])
    never_negative = np.fmin.accumulate(lines, axis=1)[rows, right] >= 0
    bent = lines.copy()
    bent[rows, at] = np.maximum(
        lines[rows, at] + np.nan_to_num(before[rows, at] - straight), np.where(never_negative, 0, -np.inf)
    )
    return bent


def _notes(keys: list[Key], first: int, filled: np.ndarray, cut: np.ndarray, per_year: int) -> list[str]:
    notes = []
    if filled.any():
        named = listing((keys[row] for row in np.flatnonzero(filled.any(axis=1))), most=3)
        notes.append(
            f"Filled {count(int(filled.sum()), NOUNS[per_year])} by the seasons, never scored: {named}."
        )
    if cut.any():
        ends = (
            (keys[row], first + int(np.flatnonzero(cut[row])[-1])) for row in np.flatnonzero(cut.any(axis=1))
        )
        named = listing((f"{key} up to {period_name(end, per_year)}" for key, end in ends), most=3)
        notes.append(f"Left out what came before a gap of over a year: {named}.")
    return notes
