"""Times questions to a fitted study, and a transition's features at their usual size and ten times that.

    python benchmarks/transitions.py [questions] [tables] [runs]

Times are processor seconds on one thread, on made-up countries. `questions` and `tables` go through Python
with the imports done, and `runs` through the command line, with every file written and tracked.
"""

import statistics
import sys
import time
from functools import partial
from pathlib import Path

from commands import command, floor, fresh_folder, seconds  # first, as it limits the threads

# isort: split
import numpy as np
import pandas as pd
import yaml

import joulecast

# TWh in the first year, and the growth a year.
SOURCES = {
    "coal": (150, -0.02),
    "gas": (80, 0.01),
    "oil": (15, -0.03),
    "nuclear": (60, 0.0),
    "hydro": (30, 0.0),
    "wind": (2, 0.14),
    "solar": (0.2, 0.22),
}
FURTHER_TABLES = ("capacity", "uncertainty", "member_gaps")
YEARS = np.arange(2000, 2025)
EXIT = {"exit": {"coal": {"reaches": 0, "in": 2035}}}
LAW = {"law": {"renewable_share": {"reaches": 70, "in": 2035}}}
TARGETS = [
    {"name": "Share", "series": "renewable_share", "at_least": 50, "in": 2030},
    {"name": "CO2", "series": "co2", "falls_by": "45%", "from": 2005, "in": 2030},
]


def countries(count: int) -> pd.DataFrame:
    """A power mix with the capacity of wind and solar, and a fleet of electric cars, for each."""
    rng, frames = np.random.default_rng(0), []
    for number in range(count):
        table = {
            name: first * np.exp(rng.normal(0, 0.5) + rng.normal(growth, 0.04, len(YEARS)).cumsum())
            for name, (first, growth) in {**SOURCES, "ev_sales": (0.001, 0.25)}.items()
        }
        table |= {"wind_capacity": table["wind"] / 2.2, "solar_capacity": table["solar"] / 1.1}
        frames.append(pd.DataFrame({"entity": f"Country {number}", "year": YEARS, **table}))
    return pd.concat(frames)


def transition(count: int, scenarios: int = 1, targets: int = 2) -> dict:
    countries(count).to_csv(file := f"countries_{count}.csv", index=False)
    units = dict.fromkeys(SOURCES, "TWh") | {
        "wind_capacity": "GW",
        "solar_capacity": "GW",
        "ev_sales": "million",
    }
    derived = {
        "power": {"formula": " + ".join(SOURCES), "unit": "TWh"},
        "renewable_share": {"formula": "100 * (hydro + wind + solar) / power", "unit": "%"},
        "co2": {"formula": "0.95 * coal + 0.4 * gas + 0.7 * oil", "unit": "Mt"},
    }
    exits = {f"exit {n}": {"coal": {"falls_by": f"{99 - n}%", "in": 2035}} for n in range(1, scenarios)}
    goals = [TARGETS[0] | {"name": f"Share {n}", "at_least": 50 + n / 2} for n in range(2, targets)]
    return {
        "data": {"files": [file], "series": {n: {"unit": u} for n, u in units.items()}, "derived": derived},
        "horizon": 2040,
        "parts": {"power": list(SOURCES)},
        "stocks": {"ev_stock": {"inflow": "ev_sales", "life": 15}},
        "regions": {"Union": [f"Country {number}" for number in range(count)]},
        "scenarios": EXIT | exits,
        "policy_targets": TARGETS + goals,
    }


def by_month(count: int) -> dict:
    """Fifteen years of `count` seasonal series, forecast for 24 months."""
    rng, months = np.random.default_rng(0), np.arange(180)
    seasons = rng.uniform(0, 0.3, (count, 1)) * np.cos(
        np.pi * (months + rng.integers(12, size=(count, 1))) / 6
    )
    values = 100 * np.exp(seasons + rng.normal(0.001, 0.02, seasons.shape).cumsum(axis=1))
    table = {"year": 2010 + months // 12, "month": months % 12 + 1}
    table |= {f"series {number}": each for number, each in enumerate(values)}
    pd.DataFrame(table).to_csv(file := f"months_{count}.csv", index=False)
    return {"data": {"files": [file], "monthly": "sum"}, "horizon": "24 months"}


def studies() -> dict[str, tuple[dict, dict]]:
    """Each at its usual size, and at ten times that."""
    return {
        "5 and 50 countries": (transition(5), transition(50)),
        "4 and 40 scenarios": (transition(2, scenarios=4), transition(2, scenarios=40)),
        "4 and 40 targets": (transition(2, targets=4), transition(2, targets=40)),
        "50 and 500 series by month": (by_month(50), by_month(500)),
    }


def time_questions(unit: float) -> None:
    model = joulecast.fit("germany_transition")
    goals = [
        {"name": "Share", "series": "renewable_share", "at_least": 80, "in": 2030},
        {"name": "Budget", "series": "co2", "total_at_most": 6000, "from": 2025, "in": 2045},
    ]

    def ask(year: int) -> object:
        answer = model.what_if({"exit": {"power_coal": {"reaches": 0, "in": year}}}, goals)
        return answer["forecast"], answer["targets"]

    first, *later = (seconds(partial(ask, year)) / unit for year in range(2030, 2040))
    print(f"\nwhat_if on germany_transition: {statistics.median(later):.3f} floors; the first, {first:.3f}.")
    with fresh_folder():
        study = transition(5)
        _, plain, law = (
            seconds(partial(joulecast.run, study, scenarios=s)) for s in (EXIT, EXIT, EXIT | LAW)
        )
    print(f"A scenario on a derived share: {law:.2f} s, {law / plain:.2f} times the study without it.")


def time_tables() -> None:
    print(f"\n{'Python, seconds':44}{'usual':>8}{'x10':>8}{'ratio':>8}")
    with fresh_folder():
        for label, pair in studies().items():
            for table, (few, many) in pd.DataFrame(map(_table_seconds, pair)).items():
                print(f"{f'{label}: {table}':44}{few:8.2f}{many:8.2f}{many / few:8.1f}", flush=True)


def _table_seconds(study: dict) -> dict[str, float]:
    """The forecast's time includes reading, fitting and the odds."""
    start = time.process_time()
    answer = joulecast.fit(study).what_if()
    answer["forecast"]
    times = {"forecast": time.process_time() - start}
    return times | {name: seconds(partial(answer.get, name)) for name in FURTHER_TABLES if name in answer}


def time_runs() -> None:
    print(f"\n{'Command line, seconds':44}{'usual':>8}{'x10':>8}{'ratio':>8}{'x10 MB':>8}")
    with fresh_folder():
        command("run", "experiment=china_outlook", "--formats", "none")  # makes the store
        for label, pair in studies().items():
            for size, study in enumerate(pair):
                Path(f"{size}.yaml").write_text(yaml.safe_dump(study, sort_keys=False))
            few, many = command("run", "0.yaml"), command("run", "1.yaml")
            times = f"{few.seconds:8.1f}{many.seconds:8.1f}{many.seconds / few.seconds:8.1f}"
            print(f"{label:44}{times}{many.megabytes:8.0f}", flush=True)


PARTS = {"questions": lambda: time_questions(floor()), "tables": time_tables, "runs": time_runs}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
