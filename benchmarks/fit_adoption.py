"""Fits the pace of adoption that `auto` ships. Usage: python benchmarks/fit_adoption.py CARS_TABLE

`adoption.py` describes the table. Each last year gets a line of its own, fitted on the table up to that year.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from adoption import SHARE, long_table
from scipy.stats import norm

from joulecast.core.arrays import log_odds
from joulecast.core.constants import ADOPTION
from joulecast.core.panel import Panel
from joulecast.data.frames import to_panel
from joulecast.models.takeoff import adoption

FIRST_YEAR = 2014
STEPS = 5


def fitted(history: Panel) -> list[float]:
    shares = history.observed().values / 100
    paces = np.diff(log_odds(shares)) * adoption.slowing(shares[:, :-1])
    pace = np.nanmean(paces[shares[:, :-1] > ADOPTION.smallest_share])

    cases = adoption.Shares.of(history, np.arange(1, len(history.years)))
    cases = cases.take(cases.odds > log_odds(np.array(ADOPTION.smallest_share)))
    outturns = history.observed().at(cases.rows[:, None], cases.origins[:, None] + np.arange(1, STEPS + 1))
    errors = log_odds(outturns / 100) - cases.future_odds(np.full(len(cases.rows), pace), STEPS)
    levels = np.array([0.8, 0.95])
    ends = np.nanquantile(np.abs(errors) / cases.doubt(STEPS), levels)
    return [history.last_year, pace, (ends / norm.ppf((1 + levels) / 2)).mean()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cars_table", type=Path)
    parser.add_argument("--output", type=Path, default=adoption.COEFFICIENTS)
    arguments = parser.parse_args()
    table = long_table(pd.read_csv(arguments.cars_table), SHARE)
    years = range(FIRST_YEAR, table["year"].max() + 1)
    lines = [fitted(to_panel(table[table["year"] <= year])) for year in years]
    np.savetxt(arguments.output, lines, "%.4g", ",", header=",".join(adoption.COLUMNS), comments="")


if __name__ == "__main__":
    main()
