"""The year under way, beside statsforecast. Usage: python benchmarks/months.py US_TABLE EUROPE_TABLE

Both tables are CSV files that you supply, with the columns series, year, month and value. The first holds 57
series from 1995 of the EIA's Monthly Energy Review: tables 1.1 to 1.3, 2.1, 4.3, 7.2a and 11.1. The second
also has an entity column, and holds Eurostat's net generation by fuel in 37 countries (nrg_cb_pem).

A year's total is estimated from its first 3, 6 or 9 months and up to 15 years before them, with all series in
one call. A series counts if it is positive in every month of that year and of the five before.
"""

import argparse
import time
import warnings
from pathlib import Path

import pandas as pd
from cases import KEY
from peers import run_peer
from threadpoolctl import threadpool_limits

import joulecast

YEARS = {"US": (2016, 2018, 2020, 2022, 2024), "Europe": (2020, 2022, 2024)}
MONTHS_IN = (3, 6, 9)
REPEATS = 10
OURS, PEER = "joulecast", "AutoETS on the months"


def case(table: pd.DataFrame, year: int, months: int) -> tuple[pd.DataFrame, pd.Series]:
    """The months that are in, and the year's totals."""
    recent = table[table["year"].between(year - 5, year) & (table["value"] > 0)].groupby(KEY).size()
    kept = table.merge(recent[recent == 72].index.to_frame(index=False))
    history = kept[(kept["year"] >= year - 15) & (12 * kept["year"] + kept["month"] <= 12 * year + months)]
    return history, kept[kept["year"] == year].groupby(KEY)["value"].sum()


def ours(history: pd.DataFrame, year: int) -> pd.DataFrame:
    return joulecast.forecast(history, year, monthly="sum").set_index(KEY)


def without_months(history: pd.DataFrame, year: int) -> pd.DataFrame:
    return ours(history[history["year"] < year], year)


def as_last_year(history: pd.DataFrame, year: int) -> pd.DataFrame:
    return history.groupby(KEY).tail(12).groupby(KEY)["value"].sum().to_frame("forecast")


def peer(history: pd.DataFrame, year: int) -> tuple[pd.DataFrame, float]:
    """The estimates, and the seconds that they took. It cannot take gaps, so it gets the months since."""
    skipped = 12 * history["year"] + history["month"] - history.groupby(KEY).cumcount()
    history = history[skipped == history.assign(skipped=skipped).groupby(KEY)["skipped"].transform("max")]
    so_far = history[history["year"] == year].groupby(KEY)["value"].agg(["sum", "size"])
    lines = {
        "unique_id": history.groupby(KEY).ngroup().tolist(),
        "ds": history.groupby(KEY).cumcount().tolist(),
        "y": history["value"].tolist(),
    }
    request = {"model": "AutoETS", "season": 12, "horizon": 12 - int(so_far["size"].max()), "history": lines}
    answer = run_peer(Path(__file__).with_name("peers_forecast.py"), request)
    rest = pd.DataFrame(answer["table"]).groupby("unique_id")["peer"].sum().to_numpy()
    return (so_far["sum"] + rest).to_frame("forecast"), answer["seconds"]


def accuracy(table: pd.DataFrame, years: list[int], months_in: list[int], with_peer: bool) -> pd.DataFrame:
    methods = {OURS: ours, "Without the months": without_months, "The others as last year": as_last_year}
    if with_peer:
        methods[PEER] = lambda history, year: peer(history, year)[0]
    lines = []
    for year in years:
        for months in months_in:
            history, totals = case(table, year, months)
            lines += [
                method(history, year).assign(actual=totals, method=name, months=months)
                for name, method in methods.items()
            ]
    scored = pd.concat(lines, ignore_index=True)
    scored["MAPE"] = 100 * (scored["forecast"] / scored["actual"] - 1).abs()
    for band in (80, 95):
        inside = scored["actual"].between(scored[f"lo{band}"], scored[f"hi{band}"])
        scored[f"In {band}% band"] = 100 * inside.where(scored[f"lo{band}"].notna()).astype(float)
    means = scored.groupby("method", sort=False)[["MAPE", "In 80% band", "In 95% band"]].mean()
    by_months = scored.pivot_table("MAPE", "method", "months").add_suffix(" months")
    return means.join(by_months).assign(cases=scored.groupby("method").size()).round(2)


def speed(table: pd.DataFrame, years: list[int]) -> str:
    """Processor time from long frame to bands, on each year's first 6 months."""
    own, theirs, series = 0.0, 0.0, 0
    for year in years:
        history, totals = case(table, year, 6)
        ours(history, year)  # to warm up, as the peer does
        started = time.process_time()
        for _ in range(REPEATS):
            ours(history, year)
        own += (time.process_time() - started) / REPEATS
        theirs, series = theirs + peer(history, year)[1], series + len(totals)
    each = 1000 / series
    return f"{own * each:.2f} ms a series, against {theirs * each:.0f} ms: {theirs / own:.0f} times as fast"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs=2, help="the US table, then Europe's")
    parser.add_argument("--years", type=int, nargs="+", help="other years to estimate")
    parser.add_argument("--months", type=int, nargs="+", default=MONTHS_IN, help="how many are in")
    parser.add_argument("--no-peer", action="store_true", help="leave out AutoETS, which takes minutes")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # about gaps in early years
    for (name, years), path in zip(YEARS.items(), arguments.tables, strict=True):
        table = pd.read_csv(path)
        table = table.assign(entity=table.get("entity", name))[[*KEY, "year", "month", "value"]]
        table = table.sort_values([*KEY, "year", "month"])
        scores = accuracy(table, arguments.years or list(years), arguments.months, not arguments.no_peer)
        print(f"\n{name}\n{scores.to_string()}")
        if not arguments.no_peer:
            print(speed(table, list(years)), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
