"""Fits the coefficients that `auto` ships. Usage: python benchmarks/fit_take_offs.py POWER_TABLE

`cases.py` describes the table; only `generation`, `wind` and `solar` are read. Each last year gets a line of
its own, fitted on a table that is cut off at that year.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from cases import TECHNOLOGIES, TOTAL, power_panel
from scipy.stats import norm

from joulecast.core.constants import TREND
from joulecast.core.forecaster import outturns
from joulecast.core.panel import Panel
from joulecast.models.takeoff import curve
from joulecast.models.takeoff.course import Course, courses
from joulecast.models.takeoff.model import LOWEST, headroom_of
from joulecast.models.trend import DampedTrend

FIRST_YEAR = 2000
STEPS, DEPTH = 15, 40
SMALLEST_SHARE = 0.0002  # pilot plants say little about a market
MEMORY = 0.9  # the weight of each year's outturns, relative to the next year's
GUESS_MEMORY = 0.5  # the same for shares, which rise from one year to the next
LEVELS = np.array([[0.025, 0.1], [0.9, 0.975]])  # the ends of the bands, by side


def median_regression(
    terms: np.ndarray, values: np.ndarray, weights: np.ndarray, penalty: float
) -> np.ndarray:
    """By reweighted ridge regressions."""
    errors = np.ones(len(values))
    for _ in range(30):
        weighted = terms.T * weights / np.hypot(errors, 0.05)
        slopes = np.linalg.solve(weighted @ terms + penalty * np.eye(terms.shape[1]), weighted @ values)
        errors = values - terms @ slopes
    return slopes


def _guess(cases: Course, year: int) -> np.ndarray:
    cases = cases.take(cases.origins <= year)
    recency = cases.likeness * GUESS_MEMORY ** (year - cases.origins)
    return median_regression(curve.gap_terms(cases), cases.gap, recency, 0.1)


def fitted(history: Panel) -> np.ndarray:
    """One line of coefficients."""
    every = courses(history, np.arange(DEPTH + 1))
    every = every.take((every.level > SMALLEST_SHARE * every.total) & (every.likeness > 0))
    every = every.take(np.array([history.keys[row].series in TECHNOLOGIES for row in every.rows]))
    guesses = {year: _guess(every, year) for year in {*every.origins.tolist(), history.last_year}}

    past, trend = every.take(every.ages > 0), DampedTrend(TREND.memory).fit(history)
    factors = outturns(history, STEPS, DEPTH)[past.rows, past.ages - 1] / past.level[:, None]
    seen, growth, steps = factors > 0, np.log(factors.clip(min=LOWEST)), np.arange(1, STEPS + 1)
    weights = (
        past.likeness[:, None] * MEMORY ** (history.last_year - past.origins[:, None] - steps) / steps**0.5
    )
    rooms = headroom_of(trend, trend.hindcast(STEPS, DEPTH), past, past.gap, 1).clip(min=0.05)
    # The curve is linear in ln(room / room left), and an error there is one in log growth times what is left.
    left = (rooms - growth).clip(min=0.05)
    terms = curve.speed_terms(past, past.gap, STEPS) * left[..., None]
    speed = median_regression(terms[seen], (np.log(rooms / left) * left)[seen], weights[seen], 1.0)

    guessed_then = np.array([guesses[year] for year in past.origins])
    line, scales = curve.Curve(past.origins, speed, guessed_then, np.empty(0)), []
    for cases in (replace(past, total=np.full(len(past.total), np.nan)), past):
        gaps = line.gaps(cases)
        errors = growth - np.where(cases.has_total[:, None], rooms, gaps[:, None]) * line.gap_closed(
            cases, STEPS
        )
        errors = (errors / curve.doubt_terms(cases, gaps, STEPS))[seen]
        ends = np.quantile(errors, LEVELS, weights=weights[seen], method="inverted_cdf")
        scales += [*(ends / norm.ppf(LEVELS)).mean(axis=1)]
    return np.r_[history.last_year, speed, guesses[history.last_year], scales]


def coefficients(table: pd.DataFrame) -> np.ndarray:
    history = power_panel(table).select([TOTAL, *TECHNOLOGIES])
    return np.array([fitted(history.until(year)) for year in range(FIRST_YEAR, history.last_year + 1)])


def save(lines: np.ndarray, path: Path) -> None:
    header = ",".join(["last_year", *(name for names in curve.COLUMNS.values() for name in names)])
    np.savetxt(path, lines, "%.4g", ",", header=header, comments="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("power_table", type=Path)
    parser.add_argument("--output", type=Path, default=curve.COEFFICIENTS)
    arguments = parser.parse_args()
    save(coefficients(pd.read_csv(arguments.power_table)), arguments.output)


if __name__ == "__main__":
    main()
