"""Wind and solar generation from their true capacity. Usage: python benchmarks/capacity.py POWER CAPACITY

`cases.py` describes the power table. The capacity table is from IRENA's Renewable Capacity Statistics, with a
row for each `country` and `year`, and `wind_gw` and `solar_gw`. A series counts if its generation is over
1 TWh at the origin, and both are above 0 in the eight years up to it. The error is that of the fifth year.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
from cases import TECHNOLOGIES

import joulecast

ORIGINS = [(2014, 2019), (2010, 2012, 2016, 2017)]
PAST, AHEAD = 8, 5


def errors(table: pd.DataFrame, origins: Sequence[int]) -> Iterator[dict[str, float]]:
    for source in TECHNOLOGIES:
        for _, rows in table.set_index("year").groupby("country"):
            for origin in origins:
                years = range(origin - PAST + 1, origin + AHEAD + 1)
                made, stood = values = rows[[source, f"{source}_gw"]].reindex(years).to_numpy().T
                if not (values > 0).all() or made[PAST - 1] <= 1:
                    continue
                name, capacity = f"{source}_generation_twh", f"{source}_capacity_gw"
                frame = pd.DataFrame({"year": years, name: made, capacity: stood})
                future = frame[["year", capacity]][PAST:]
                lines = joulecast.forecast(frame[:PAST], AHEAD, target=name, future=future)
                forecasts = {
                    "auto": lines.loc[lines["series"] == name, "forecast"].iloc[-1],
                    "in step with capacity": made[PAST - 1] * stood[-1] / stood[PAST - 1],
                }
                yield {name: 100 * abs(value / made[-1] - 1) for name, value in forecasts.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("power_table", type=Path)
    parser.add_argument("capacity_table", type=Path)
    arguments = parser.parse_args()
    table = pd.read_csv(arguments.power_table).merge(pd.read_csv(arguments.capacity_table))
    for origins in ORIGINS:
        found = pd.DataFrame(errors(table, origins))
        print(
            f"From {origins}: mean error in percent, {len(found)} cases\n{found.mean().round(2).to_string()}"
        )


if __name__ == "__main__":
    main()
