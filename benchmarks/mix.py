"""The power mix, five and ten years ahead. Usage: python benchmarks/mix.py POWER_TABLE

`cases.py` describes the table. One country is forecast in each call, with `generation` as the total of its
six sources. Hydro's and nuclear's errors are in percent of actual generation. *Mix* is half the sum of the
absolute errors in the six shares.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
from cases import SOURCES, TOTAL

import joulecast

ORIGINS = (2004, 2009, 2014, 2019)
HORIZONS = (5, 10)


def errors(forecast: pd.Series, actual: pd.Series) -> dict[str, float]:
    shares = forecast[SOURCES] / forecast[TOTAL] - actual[SOURCES] / actual[TOTAL]
    firm = {name: 100 * abs(forecast[name] - actual[name]) / actual[TOTAL] for name in ("hydro", "nuclear")}
    return firm | {"mix": 50 * shares.abs().sum()}


def scored(table: pd.DataFrame, origins: Sequence[int]) -> Iterator[dict]:
    for _, rows in table.dropna().groupby("country"):
        actual = rows.set_index("year")[[TOTAL, *SOURCES]]
        for origin in (year for year in origins if year in actual.index and len(actual.loc[:year]) >= 3):
            lines = joulecast.forecast(actual.loc[:origin], max(HORIZONS), parts={TOTAL: SOURCES})
            made = lines.pivot(index="year", columns="series", values="forecast")
            for years in (each for each in HORIZONS if origin + each in actual.index):
                models = {"auto": made.loc[origin + years], "last year's value": actual.loc[origin]}
                for model, forecast in models.items():
                    yield {"model": model, "years": years, **errors(forecast, actual.loc[origin + years])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("power_table", type=Path)
    parser.add_argument("--origins", nargs="+", type=int, default=ORIGINS)
    arguments = parser.parse_args()
    cases = pd.DataFrame(scored(pd.read_csv(arguments.power_table), arguments.origins)).groupby(
        ["model", "years"]
    )
    print(cases.mean().round(2).assign(cases=cases.size()).to_string())


if __name__ == "__main__":
    main()
