"""The usual rivals, on primary energy five years ahead. Usage: python benchmarks/rivals.py WORLD_TABLE

`cases.py` describes the table, and `drivers.py` the cases. The forms of GM(1,N) and of the SVR were chosen
on primary energy from 2004, 2009 and 2014, so electricity is scored too.
"""

import argparse
from pathlib import Path

import pandas as pd
from cases import KEY, Case, read_world
from drivers import HORIZON, Task

import joulecast

MODELS = {name: name for name in ("naive", "auto", "arimax", "grey_drivers", "lssvm", "svr")}
MODELS |= {"svr on levels": {"name": "svr", "drivers_as": "levels"}}
TASKS = {
    "Energy from GDP": Task("primary_energy_consumption_ej", ["gdp_bn_usd2015"], (2009, 2014, 2019)),
    "Electricity from GDP and population": Task(
        "electricity_generation_twh", ["gdp_bn_usd2015", "population"], (2006, 2011, 2016)
    ),
}


def errors(case: Case, target: str, model: str | dict, known: bool) -> pd.Series:
    future = case.outturn[case.outturn["series"] != target] if known else None
    table = joulecast.forecast(case.history, HORIZON, model, target=target, future=future)
    lines = table.merge(case.outturn[case.outturn["series"] == target], on=[*KEY, "year"])
    return 100 * (lines["forecast"] / lines["value"] - 1).abs()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("world_table", type=Path)
    table = read_world(parser.parse_args().world_table)
    for name, task in TASKS.items():
        cases = list(task.cases(table))
        mapes = {
            f"drivers {'known' if known else 'forecast'}": {
                label: pd.concat(errors(case, task.target, model, known) for case in cases).mean()
                for label, model in MODELS.items()
            }
            for known in (False, True)
        }
        count = sum(case.history["entity"].nunique() for case in cases)
        print(f"\n{name}: MAPE over {count} cases\n{pd.DataFrame(mapes).round(2).to_string()}", flush=True)


if __name__ == "__main__":
    main()
