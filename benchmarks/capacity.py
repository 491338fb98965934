"""Wind and solar generation from their true capacity. Usage: python benchmarks/capacity.py POWER CAPACITY

`cases.py` describes the power table. The capacity table is from IRENA's Renewable Capacity Statistics, with a
row for each `country` and `year`, and `wind_gw` and `solar_gw`. A series counts if its generation is over
1 TWh at the origin, and both are above 0 in the eight years up to it. The error is that of the fifth year.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from cases import TECHNOLOGIES

from joulecast.core.capacity import Plant
from joulecast.core.panel import Key, Panel
from joulecast.core.technologies import technology

ORIGINS = [(2014, 2019), (2010, 2012, 2016, 2017)]
PAST, AHEAD = 8, 5


def errors(table: pd.DataFrame, origins: Sequence[int]) -> Iterator[dict[str, float]]:
    for source in TECHNOLOGIES:
        for country, rows in table.set_index("year").groupby("country"):
            for origin in origins:
                years = range(origin - PAST + 1, origin + AHEAD + 1)
                made, stood = values = rows[[source, f"{source}_gw"]].reindex(years).to_numpy().T
                if not (values > 0).all() or made[PAST - 1] <= 1:
                    continue
                history = Panel.of([Key(country, "made"), Key(country, "stood")], years[0], values[:, :PAST])
                plant = Plant.at(history, "made", "stood", technology(source), [country], np.array([origin]))
                forecasts = {
                    "plant in place": plant.generation(stood[None, PAST:])[0, -1],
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
