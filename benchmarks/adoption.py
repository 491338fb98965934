"""Electric cars' share of sales, and their fleet. Usage: python benchmarks/adoption.py CARS_TABLE

The table is a CSV file that you supply, from the IEA's Global EV Outlook 2025, with a row for each `country`
and `year`, 2010-2024: `ev_sales` and `ev_stock` in cars, and `ev_sales_share` in percent. A share counts if
it has the five years up to the origin, and is over 0.1% then. Its error is |ln(forecast / actual)|. The fleet
is worked out from the true sales, wherever those are known.
"""

import argparse
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import joulecast
from joulecast.core.stocks import Stock

warnings.simplefilter("ignore", UserWarning)  # the real table holds many values that stand out

SHARE = "ev_sales_share"
ORIGINS = [(3, (2017, 2019, 2021)), (5, (2017, 2018, 2019))]  # years ahead, and from when
OTHER_ORIGINS = [(3, (2015, 2016, 2018, 2020)), (8, (2015, 2016)), (2, (2022,))]
FLEET_ORIGINS, FLEET_YEARS, LIFE = (2017, 2019), 5, 15


def long_table(table: pd.DataFrame, column: str) -> pd.DataFrame:
    return table.rename(columns={"country": "entity"}).melt(["entity", "year"], [column], "series").dropna()


def share_scores(table: pd.DataFrame, model: str, years: int, origins: Sequence[int], alone: bool) -> dict:
    long, made = long_table(table, SHARE), []
    wide = long.pivot(index="entity", columns="year", values="value")
    for origin in origins:
        counted = wide.loc[:, origin - 4 : origin].notna().all(axis=1) & (wide[origin] > 0.1)
        known = long[long["entity"].isin(wide.index[counted]) & (long["year"] <= origin)]
        for history in [own for _, own in known.groupby("entity")] if alone else [known]:
            made.append(joulecast.forecast(history, years, model).query(f"year == {origin + years}"))
    lines = pd.concat(made).merge(long)
    factors = lines["forecast"].clip(lower=0.01) / lines["value"]
    return {
        "cases": len(lines),
        "error": np.log(factors).abs().mean(),
        "forecast / actual": factors.median(),
        **{
            f"in {b}% band": 100 * lines["value"].between(lines[f"lo{b}"], lines[f"hi{b}"]).mean()
            for b in (80, 95)
        },
    }


def fleet_errors(table: pd.DataFrame) -> pd.DataFrame:
    """In percent, beside a fleet from which no car is ever scrapped."""
    sales, fleet = (table.pivot(index="country", columns="year", values=c) for c in ("ev_sales", "ev_stock"))
    errors = []
    for origin in FLEET_ORIGINS:
        end = origin + FLEET_YEARS
        counted = sales.loc[:, origin:end].notna().all(axis=1) & (fleet[[origin, end]] > 0).all(axis=1)
        start, later = fleet.loc[counted, origin], sales.loc[counted, origin + 1 : end]
        stock = Stock.of(LIFE, sales.loc[counted, :origin].to_numpy(), start.to_numpy())
        made = pd.DataFrame(
            {"stock": stock.levels_after(later.to_numpy())[:, -1], "none scrapped": start + later.sum(axis=1)}
        )
        errors.append(100 * (made.div(fleet.loc[counted, end], axis=0) - 1).abs())
    return pd.concat(errors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cars_table", type=Path)
    parser.add_argument("--models", nargs="+", default=["auto", "damped_trend"])
    arguments = parser.parse_args()
    table = pd.read_csv(arguments.cars_table)
    scores = {
        (model, "alone" if alone else "together", years, str(origins)): share_scores(
            table, model, years, origins, alone
        )
        for model in arguments.models
        for alone in ((False, True) if model == "auto" else (False,))
        for years, origins in ORIGINS + OTHER_ORIGINS
    }
    print(pd.DataFrame(scores).T.round(3).to_string())
    errors = fleet_errors(table)
    print(f"\nThe fleet's mean error in percent, {len(errors)} cases\n{errors.mean().round(2).to_string()}")


if __name__ == "__main__":
    main()
