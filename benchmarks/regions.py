"""Whether a region's bands allow for the shocks that its members share.

    python benchmarks/regions.py WORLD_TABLE

`cases.py` describes the table. Groups of about ten countries (neighbours, drawn at random, or alike in size)
are each made a region and backtested five years ahead from ten origins. The sum's bands are set beside the
members' own.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from cases import read_world
from commands import fresh_folder

import joulecast

SERIES = ["primary_energy_consumption_ej", "co2_mt", "electricity_generation_twh"]
MEMBERS, GROUPS = 10, 6
NEIGHBOURS = {
    "Mid-Europe": "Austria, Belgium, Czechia, France, Germany, Hungary, Italy, Netherlands, Poland, Spain",
    "Western Europe": "Austria, Belgium, Denmark, France, Germany, Italy, Netherlands, Poland, Spain, Sweden",
    "Europe's rim": "Bulgaria, Finland, Greece, Ireland, Norway, Portugal, Romania, Sweden, Switzerland",
    "Asia": "Bangladesh, Indonesia, Japan, Malaysia, Pakistan, Philippines, South Korea, Taiwan, Thailand",
    "Latin America": "Argentina, Brazil, Chile, Colombia, Ecuador, Mexico, Peru, Venezuela",
}


def coverage(table: pd.DataFrame, members: list[str]) -> pd.Series:
    with fresh_folder():
        table[table["entity"].isin(members)].to_csv("group.csv", index=False)
        tested = joulecast.run("group.csv", regions={"Region": members})["backtest"]
    whose = np.where(tested["entity"] == "Region", "Sum", "Members")
    inside = {f"{b}%": tested["actual"].between(tested[f"lo{b}"], tested[f"hi{b}"]) for b in (80, 95)}
    return 100 * pd.DataFrame(inside).groupby(whose).mean().unstack()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("world_table", type=Path)
    table = read_world(parser.parse_args().world_table)[["entity", "year", *SERIES]].dropna()
    table = table[table["year"] >= 1990]
    by_entity = table.groupby("entity")[SERIES[0]]
    countries = list(by_entity.mean()[by_entity.size() == by_entity.size().max()].sort_values().index)
    drawn = np.random.default_rng(0).permutation(countries).tolist()
    groups = {name: members.split(", ") for name, members in NEIGHBOURS.items()}
    for kind, order in {"Random": drawn, "Alike in size": countries[::-1]}.items():
        groups |= {f"{kind} {n + 1}": order[n * MEMBERS : (n + 1) * MEMBERS] for n in range(GROUPS)}
    found = pd.DataFrame({name: coverage(table, members) for name, members in groups.items()}).T
    print(pd.concat([found, found.mean().to_frame("Mean").T]).round(1).to_string())


if __name__ == "__main__":
    main()
