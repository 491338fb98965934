"""Fills the gaps in observed values, so that each series is unbroken."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from joulecast.core.arrays import neighbours
from joulecast.core.key import factorize_keys
from joulecast.core.panel import Key
from joulecast.core.words import count, listing, runs
from joulecast.data.spec import DataSpec


@dataclass(frozen=True)
class GapRules:
    longest_gap: int = DataSpec.model_fields["longest_gap"].default
    fill_ends: bool = DataSpec.model_fields["fill_ends"].default

    def fill(
        self, keys: Sequence[Key], first_year: int, values: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """Returns each row's latest stretch with its short gaps filled, the marks of the fills, and notes."""
        absent = np.isnan(values)
        if not absent.any():
            return values, absent, []
        width, (before, after) = values.shape[1], neighbours(values)
        inside = absent & (before >= 0) & (after < width)
        short = after - before - 1 <= self.longest_gap
        cut = np.logical_or.accumulate((inside & ~short)[:, ::-1], axis=1)[:, ::-1]
        bridged = inside & short & ~cut
        carried = absent & ~inside & short & ~cut & ((before >= 0) | (after < width)) & self.fill_ends

        unbroken = np.where(cut, np.nan, values)
        rows, at = np.nonzero(bridged)
        left, right = before[rows, at], after[rows, at]
        share = (at - left) / (right - left)
        unbroken[rows, at] = values[rows, left] + share * (values[rows, right] - values[rows, left])
        rows, at = np.nonzero(carried)
        unbroken[rows, at] = values[rows, np.where(before[rows, at] < 0, after[rows, at], before[rows, at])]

        notes = [
            *cells_note("Interpolated {}, never scored: {}.", bridged, keys, first_year),
            *cells_note(
                "Repeated the nearest value for {} at the ends, never scored: {}.", carried, keys, first_year
            ),
            *self._cut_note(cut, keys, first_year),
        ]
        return unbroken, bridged | carried, notes

    def _cut_note(self, cut: np.ndarray, keys: Sequence[Key], first_year: int) -> list[str]:
        rows = np.flatnonzero(cut[:, 0])
        starts = first_year + cut[rows].sum(axis=1)
        if not rows.size:
            return []
        named = listing(f"{keys[row]} from {start}" for row, start in zip(rows.tolist(), starts, strict=True))
        return [
            f"After a gap of more than {count(self.longest_gap, 'year')}, only the latest unbroken stretch "
            f"is used: {named}. --longest-gap bridges more."
        ]


def usual_gap(table: pd.DataFrame) -> int:
    """Returns the most years missing between a series' last few values, as in a five-yearly table."""
    keys = ["entity", "series"]
    return int(np.nan_to_num(table.groupby(keys).tail(5).groupby(keys)["year"].diff().max() - 1))


def spread(table: pd.DataFrame) -> tuple[list[Key], int, np.ndarray]:
    """Returns a long frame's keys, its first year, and one row of values for each key."""
    rows, keys = factorize_keys(table)
    years = table["year"].to_numpy()
    first_year = int(years.min())
    values = np.full((len(keys), int(years.max()) - first_year + 1), np.nan)
    values[rows, years - first_year] = table["value"].to_numpy()
    return keys, first_year, values


def cells_note(sentence: str, marked: np.ndarray, keys: Sequence[Key], first_year: int) -> list[str]:
    """Fills `sentence` with the number of marked values and where they are; nothing if none is marked."""
    rows = np.flatnonzero(marked.any(axis=1))
    shown = 6
    places = [f"{keys[row]} in {spans(first_year + np.flatnonzero(marked[row]))}" for row in rows[:shown]]
    more = f"; and {len(rows) - shown:,} more series" if len(rows) > shown else ""
    return [sentence.format(count(int(marked.sum()), "value"), "; ".join(places) + more)] if places else []


def spans(years: np.ndarray) -> str:
    """Writes rising years as `2001, 2005-2007`."""
    return listing(runs(years), last=", ")
