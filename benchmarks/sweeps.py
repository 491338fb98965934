"""What tracking and config add to a sweep's job, and how long `joulecast compare` takes on many runs.

    python benchmarks/sweeps.py [--jobs 200] [--runs 1000]

Times are processor seconds of real commands, start-up included, each on a fresh store.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from commands import command, fresh_folder, python

STUDY = "data: china_energy\ndata.only: [energy_consumption]\nforecaster: drift\n"
# The same jobs and files, without Hydra, MLflow or the ranking.
BARE = """
import sys
from joulecast.data.load import load
from joulecast.report.folder import save
from joulecast.studies.config.loader import load_study
from joulecast.report.compose import result_of

study = load_study("study.yaml")
dataset = load(study.data)
for seed in range(int(sys.argv[1])):
    save(result_of(study.model_copy(update={"seed": seed}), dataset), f"bare/{seed}", [])
"""


def sweeps(jobs: int) -> None:
    with fresh_folder():
        Path("study.yaml").write_text(STUDY)
        bare = python("-c", BARE, str(jobs)).seconds
    print(f"{jobs} jobs without config or tracking: {bare:.1f} s")
    for launcher in ("basic", "joblib"):
        with fresh_folder():
            Path("study.yaml").write_text(STUDY)
            sweep = ["run", "-m", "study.yaml", f"seed=range({jobs})", f"hydra/launcher={launcher}"]
            seconds, again = (command(*sweep, "--formats", "none").seconds for _ in range(2))
        print(
            f"{launcher}: {seconds:.1f} s, {(seconds - bare) / jobs:.3f} s more a job; resumed: {again:.1f} s"
        )


def comparison(runs: int) -> None:
    from joulecast.app.tracking.store import Store
    from joulecast.report.destination import read_folder

    with fresh_folder():
        Path("study.yaml").write_text(STUDY)
        command("run", "study.yaml", "--formats", "none", "--output", "one")
        store = Store()
        (record,), files = store.records(), read_folder(Path("one"))
        for at in range(1, runs):
            params = {
                **record.params,
                "forecaster": f"f{at % 10}",
                "tuner": f"t{at // 10 % 10}",
                "seed": str(at // 100),
            }
            store.log(replace(record, params=params, metrics={**record.metrics, "mape": 1 + at % 97}), files)
        print(f"compare on {runs:,} runs: {command('compare').seconds:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=200)
    parser.add_argument("--runs", type=int, default=1000)
    args = parser.parse_args()
    sweeps(args.jobs)
    comparison(args.runs)
