"""Times every feature, through the command line and through Python, on made-up tables.

    python benchmarks/features.py [commands] [python] [scaling]

Times are processor seconds on one thread. The floor is the time to import mlflow, xgboost, statsmodels and
pyplot. `whole_runs.py`, `reading.py`, `tuning.py` and `sweeps.py` go further into their own features.
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from commands import Cost, command, floor, fresh_folder, python, seconds  # first, as it limits the threads

# isort: split
import numpy as np
import pandas as pd

import joulecast
from joulecast.models.registry import FORECASTERS
from joulecast.report.folder import FORMATS

SERIES = ["energy", "gdp", "population", "imports", "co2"]
SIZES = {"small": 1, "large": 400}  # entities, of five series and 40 years each
DIRECTIONS = {"gdp": "higher", "imports": "lower", "co2": "lower", "energy": "lower"}
STUDIES = {
    "forecast": "",
    "index": f"index: entropy\nindicators: {DIRECTIONS}",
    "scenarios": """
target: energy
drivers: [gdp, population]
scenarios: {slow: {gdp: {growth: 1%}}, fast: {gdp: {growth: 4%, give_or_take: 1%}}}
policy_targets: [{name: Cap, series: energy, rises_at_most: 10%, from: 2024, in: 2029}]
""",
    "transition": """
data.derived: {fuels: energy + imports + co2, share: 100 * imports / fuels}
parts: {fuels: [energy, imports, co2]}
regions: {First: [Region 0]}
scenarios:
  exit: {co2: {reaches: 0, in: 2029, replaced_by: energy}}
  law: {share: {falls_by: 20%, in: 2029, through: imports}}
policy_targets: [{name: Budget, series: co2, total_at_most: 1000, from: 2025, in: 2029}]
""",
}


def made_up(entities: int, seed: int = 0) -> pd.DataFrame:
    """Random walks with drift, on the log scale, whose shocks are partly shared within an entity."""
    rng = np.random.default_rng(seed)
    shape = (entities, len(SERIES), 40)
    growth = rng.normal(0.02, 0.015, (*shape[:2], 1)) + rng.normal(0, 0.02, shape)
    growth += rng.normal(0, 0.02, (entities, 1, 40))
    index = pd.MultiIndex.from_product(
        [[f"Region {number}" for number in range(entities)], SERIES, range(1985, 2025)],
        names=["entity", "series", "year"],
    )
    return pd.DataFrame({"value": 100 * np.exp(growth.cumsum(axis=2)).ravel()}, index).reset_index()


def write_inputs() -> None:
    for size, entities in SIZES.items():
        made_up(entities).to_csv(f"{size}.csv", index=False)
        for name, text in STUDIES.items():
            Path(f"{size}_{name}.yaml").write_text(f"data: {size}.csv\n{text}")


def time_commands() -> None:
    unit = floor()
    print(f"The floor is {unit:.2f} s.\n{'':44}{'seconds':>8}{'floors':>8}{'MB':>6}")

    def show(label: str, cost: Cost) -> None:
        print(f"{label:44}{cost.seconds:8.2f}{cost.seconds / unit:8.2f}{cost.megabytes:6.0f}", flush=True)

    with fresh_folder():
        write_inputs()
        lines = ["--help", "inspect small.csv", "inspect large.csv", "init small.csv"]
        for line in [*lines, *(f"run {size}_{name}.yaml" for name in STUDIES for size in SIZES)]:
            show(line, command(*line.split()))
        code = "import features, joulecast; joulecast.forecast(features.made_up(2000), 10)"
        show("Python: forecast 10,000 series", python("-c", f"import sys; sys.path[0] = {HERE!r}; {code}"))


def features(size: str) -> dict[str, Callable[[], object]]:
    history = joulecast.read(f"{size}.csv")
    some = history[history["entity"].isin(history["entity"].unique()[:20])]
    report = joulecast.run(f"{size}_forecast.yaml")
    work: dict[str, Callable[[], object]] = {"read": partial(joulecast.read, f"{size}.csv")}
    for name in (name for name in FORECASTERS if name != "chronos"):  # which needs its extra
        few = name in ("hybrid", "forest", "mlp")
        label = f"forecast: {name}{' (large: 100 series)' * few}"
        work[label] = partial(joulecast.forecast, some if few else history, 5, name)
    work["backtest: auto"] = partial(joulecast.backtest, history, 5)
    work["forecast from drivers"] = partial(joulecast.forecast, history, 5, target="energy")
    work["svr tuned by iwoa (large: 100 series)"] = partial(joulecast.forecast, some, 5, "svr", tuner="iwoa")
    pairs = {
        "gdp": {"imports": 2, "co2": 2, "energy": 2},
        "imports": {"co2": 1, "energy": 1},
        "co2": {"energy": 1},
    }
    needs = {"ahp": {"comparisons": pairs}, "manual": {"weights": dict.fromkeys(DIRECTIONS, 1)}}
    for method in ("entropy", "equal", "critic", "pca", "ahp", "manual"):
        work[f"index: {method}"] = partial(
            joulecast.build_index, history, DIRECTIONS, method, **needs.get(method, {})
        )
    work["robustness: 1,000 draws"] = joulecast.build_index(history, DIRECTIONS).robustness
    work |= {f"study: {name}": partial(joulecast.run, f"{size}_{name}.yaml") for name in STUDIES}
    work["save: CSV"] = partial(report.save, "saved", [])
    return work | {f"save: CSV and {name}": partial(report.save, "saved", [name]) for name in FORMATS}


def time_python() -> None:
    with fresh_folder():
        write_inputs()
        small, large = features("small"), features("large")
        print(f"\n{'Python, imports done':44}{'5 series':>10}{'2,000 series':>14}")
        for label, work in small.items():
            work()
            print(f"{label:44}{seconds(work):10.3f}{seconds(large[label]):14.3f}", flush=True)


def time_scaling() -> None:
    print(f"\n{'Ten times the series':44}{'1,000':>10}{'10,000':>10}{'ratio':>8}")
    few, many = made_up(200), made_up(2000)
    for label, work in {
        "forecast: auto": partial(joulecast.forecast, horizon=5),
        "forecast: arima": partial(joulecast.forecast, horizon=5, forecaster="arima"),
        "backtest: auto": partial(joulecast.backtest, horizon=5),
        "forecast from drivers": partial(joulecast.forecast, horizon=5, target="energy"),
        "index and robustness": lambda history: joulecast.build_index(history, DIRECTIONS).robustness(),
    }.items():
        work(few)
        short, long = seconds(partial(work, few)), seconds(partial(work, many))
        print(f"{label:44}{short:10.2f}{long:10.2f}{long / short:8.1f}", flush=True)

    with fresh_folder():
        for label, study in {
            "scenarios": many_scenarios,
            "drivers": many_drivers,
            "members of a region": many_members,
        }.items():
            study(2)
            short, long = (seconds(partial(study, count)) for count in (10, 100))
            print(f"{f'10 and 100 {label}':44}{short:10.2f}{long:10.2f}{long / short:8.1f}", flush=True)


def many_scenarios(count: int) -> None:
    made_up(3).to_csv("table.csv", index=False)
    scenarios = {
        f"s{n}": {"gdp": {"growth": f"{n / 20}%"}, "imports": {"growth": "1%"}} for n in range(count)
    }
    cap = {"name": "Cap", "series": "energy", "rises_at_most": "10%", "from": 2024, "in": 2029}
    joulecast.run("table.csv", target="energy", scenarios=scenarios, policy_targets=[cap])


def many_drivers(count: int) -> None:
    table = made_up(count + 1).query("series == 'gdp'")
    joulecast.forecast(table.assign(series=table["entity"], entity="A"), 5, target="Region 0")


def many_members(count: int) -> None:
    table = made_up(count)
    table.to_csv("table.csv", index=False)
    joulecast.run("table.csv", regions={"All": list(table["entity"].unique())})


HERE = str(Path(__file__).resolve().parent)
PARTS = {"commands": time_commands, "python": time_python, "scaling": time_scaling}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
