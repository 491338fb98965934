"""Times whole runs at the sizes and horizons that plans are made on, in every format and with tracking.

    python benchmarks/whole_runs.py WORLD_TABLE [NAME ...]

`cases.py` describes the table. Times are multiples of the floor: the processor time to import mlflow,
xgboost, statsmodels and pyplot. "answer" is by the clock, from the command to the first range that it prints,
so it needs an idle machine. "CPU" includes the run's worker; under `taskset -c 0` there is none. NAME picks
the runs whose label holds it. Without one, the times of `transitions.py` follow.
"""

import sys
from pathlib import Path

from commands import command, floor, fresh_folder  # first, as it limits the threads

# isort: split
import transitions
from features import made_up

EXPERIMENTS = [
    "china_security",
    "china_consumption",
    "china_outlook",
    "china_transition",
    "germany_transition",
]
ENTITIES = 3000  # of four series and 35 years each
STUDIES = {
    "scenarios": """
target: energy
drivers: [gdp, population, co2]
scenarios: {slow: {gdp: {growth: 1%}}, fast: {gdp: {growth: 4%, give_or_take: 1%}}}
policy_targets: [{name: Cap, series: energy, rises_at_most: 10%, from: 2024, in: 2029}]
""",
    "index": "index: entropy\nindicators: {gdp: higher, population: lower, co2: lower, energy: lower}",
}


def write_studies() -> None:
    made_up(ENTITIES).query("series != 'imports' and year >= 1990").to_csv("large.csv", index=False)
    for name, text in STUDIES.items():
        Path(f"{name}.yaml").write_text(f"data: large.csv\n{text}")


def main(world: str, *wanted: str) -> None:
    runs = {name: [f"experiment={name}"] for name in EXPERIMENTS}
    runs["world to 2050"] = [str(Path(world).resolve()), "horizon=2050"]
    runs |= {f"{name}, {ENTITIES:,} entities": [f"{name}.yaml"] for name in STUDIES}
    with fresh_folder():
        write_studies()
        for name in EXPERIMENTS[:2]:  # these make the store, and compile
            command("run", f"experiment={name}", "--formats", "none")
        print(f"The floor is {(unit := floor()):.2f} s.")
        print(f"{'':28}{'answer':>8}{'clock':>8}{'CPU':>8}{'seconds':>9}{'peak MB':>9}{'folder MB':>11}")
        for number, (label, words) in enumerate(runs.items()):
            if wanted and not any(name in label for name in wanted):
                continue
            cost = command("run", *words, "--output", str(number))
            size = sum(path.stat().st_size for path in Path(str(number)).rglob("*") if path.is_file()) / 1e6
            floors = "".join(f"{each / unit:8.2f}" for each in (cost.answered, cost.clock, cost.seconds))
            print(f"{label:28}{floors}{cost.seconds:9.1f}{cost.megabytes:9.0f}{size:11.1f}", flush=True)
    if not wanted:
        transitions.time_questions(unit)
        transitions.time_tables()


if __name__ == "__main__":
    main(*sys.argv[1:])
