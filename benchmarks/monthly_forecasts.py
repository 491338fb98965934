"""The next 24 months, beside the peers. Usage: python benchmarks/monthly_forecasts.py US_TABLE EUROPE_TABLE

The tables are those of months.py. A series counts if it is positive in the 48 months up to the origin and the
24 after it, and gets up to 15 years of that run. All series go in one call. MASE and WIS are scaled by the
mean absolute change on the same month a year before.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from cases import KEY, interval_scores
from peers import run_peer
from threadpoolctl import threadpool_limits

import joulecast

ORIGINS = {
    "US": ["2012-03", "2014-12", "2017-06", "2020-09", "2023-03"],
    "Europe": ["2017-09", "2021-12", "2024-03"],
}
# No constant was chosen on these, and their scores were not watched.
UNSEEN = {
    "US": ["2001-11", "2004-04", "2007-07", "2010-09", "2013-01", "2015-08", "2018-02", "2022-10"],
    "Europe": ["2012-12", "2015-06", "2019-02", "2020-06", "2023-11"],
}
HORIZON, SHORTEST, LONGEST = 24, 48, 180
PEERS = ("SeasonalNaive", "AutoTheta", "AutoETS")
PEER_COLUMNS = {"peer": "forecast"} | {f"peer-{s}-{b}": f"{s}{b}" for s in ("lo", "hi") for b in (80, 95)}

# From a history, the forecasts in its order of series, and the seconds that they took.
Method = Callable[[pd.DataFrame], tuple[pd.DataFrame, float]]


def case(table: pd.DataFrame, origin: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The history and the outturn, as long frames."""
    year, month = map(int, origin.split("-"))
    table = table.assign(step=12 * (table["year"] - year) + table["month"] - month)
    table = table[table["step"].between(1 - LONGEST, HORIZON) & (table["value"] > 0)]
    run = table[table["step"] + table.groupby(KEY).cumcount(ascending=False) == HORIZON]
    run = run[run.groupby(KEY)["step"].transform("min") <= 1 - SHORTEST]
    past = run.pop("step") <= 0
    return run[past], run[~past].reset_index(drop=True)


def ours(history: pd.DataFrame, forecaster: str, alone: bool = False) -> tuple[pd.DataFrame, float]:
    joulecast.forecast(history.head(SHORTEST), "1 month", forecaster)  # to warm up, as the peers do
    started = time.process_time()
    frames = [lines for _, lines in history.groupby(KEY)] if alone else [history]
    # Two more months, in case the last are set aside as not yet whole.
    table = pd.concat(joulecast.forecast(each, f"{HORIZON + 2} months", forecaster) for each in frames)
    seconds = time.process_time() - started
    step = 12 * table["year"] + table["month"] - (12 * history["year"] + history["month"]).max()
    return table[step.between(1, HORIZON)], seconds


def peer(history: pd.DataFrame, model: str, python: Path | None = None) -> tuple[pd.DataFrame, float]:
    by_series = history.groupby(KEY)
    lines = {"unique_id": by_series.ngroup(), "ds": by_series.cumcount(), "y": history["value"]}
    request = {
        "model": model,
        "season": 12,
        "horizon": HORIZON,
        "history": pd.DataFrame(lines).to_dict("list"),
    }
    script = Path(__file__).with_name("peers_chronos.py" if python else "peers_forecast.py")
    answer = run_peer(script, request, python)
    return pd.DataFrame(answer["table"]).rename(columns=PEER_COLUMNS), answer["seconds"]


def scored(method: Method, cases: list[tuple[pd.DataFrame, pd.DataFrame]]) -> pd.Series:
    lines, seconds = [], 0.0
    for history, outturn in cases:
        forecast, spent = method(history)
        assert len(forecast) == len(outturn)
        unit = history.groupby(KEY)["value"].agg(lambda values: np.abs(values.diff(12)).mean())
        forecast = forecast.reset_index(drop=True).assign(value=outturn["value"])
        lines.append(interval_scores(forecast.assign(unit=unit.to_numpy().repeat(HORIZON))))
        seconds += spent
    series = sum(map(len, lines)) / HORIZON
    return pd.concat(
        [pd.concat(lines).mean(), pd.Series({"ms a series": 1000 * seconds / series, "cases": series})]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs=2, help="the US table, then Europe's")
    parser.add_argument("--forecasters", nargs="*", default=["auto"], help="those of joulecast to score")
    parser.add_argument("--peers", nargs="*", default=PEERS, help="models of statsforecast")
    parser.add_argument("--chronos", type=Path, metavar="PYTHON", help="a Python with chronos-forecasting")
    parser.add_argument("--alone", action="store_true", help="also score auto with one series a call")
    parser.add_argument("--unseen", action="store_true", help="use other origins")
    arguments = parser.parse_args()
    methods: dict[str, Method] = {name: partial(ours, forecaster=name) for name in arguments.forecasters}
    if arguments.alone:
        methods["auto, one series a call"] = partial(ours, forecaster="auto", alone=True)
    methods |= {name: partial(peer, model=name) for name in arguments.peers}
    if arguments.chronos:
        methods["Chronos-2"] = partial(peer, model="amazon/chronos-2", python=arguments.chronos)
    for (name, origins), path in zip(
        (UNSEEN if arguments.unseen else ORIGINS).items(), arguments.tables, strict=True
    ):
        table = pd.read_csv(path)
        table = table.assign(entity=table.get("entity", name))[[*KEY, "year", "month", "value"]]
        cases = [case(table.sort_values([*KEY, "year", "month"]), origin) for origin in origins]
        scores = pd.DataFrame({label: scored(method, cases) for label, method in methods.items()})
        print(f"\n{name}\n{scores.T.round(3).to_string()}", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
