"""What tracking and config add to a sweep's job, and how long `joulecast compare` takes on many runs.

    python benchmarks/sweeps.py [--jobs 200] [--runs 1000]

Times are processor seconds of real commands, start-up included, each on a fresh store.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

STUDY = "data: china_energy\ndata.only: [energy_consumption]\nforecaster: drift\n"
# The same jobs and files, without Hydra, MLflow or the ranking.
BARE = """
import sys
from joulecast.data.load import load
from joulecast.report.folder import save
from joulecast.studies.loader import load_study
from joulecast.studies.run import run_study

study = load_study("study.yaml")
dataset = load(study.data)
for seed in range(int(sys.argv[1])):
    save(run_study(study.model_copy(update={"seed": seed}), dataset), f"bare/{seed}", [])
"""
YARDSTICK = "import mlflow, xgboost, statsmodels.api, matplotlib.pyplot"


def measured(*words: str) -> tuple[float, float]:
    """Processor seconds and peak megabytes of one Python process, with the workers that it waits for."""
    process = subprocess.Popen([sys.executable, *words], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {words}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def joulecast(*words: str) -> tuple[float, float]:
    return measured("-m", "joulecast", *words)


@contextlib.contextmanager
def fresh_folder():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("study.yaml").write_text(STUDY)
        yield


def single_runs() -> None:
    imports = min(measured("-c", YARDSTICK)[0] for _ in range(3))
    print(f"Importing mlflow, xgboost, statsmodels and pyplot: {imports:.2f} s")
    print(f"joulecast --help: {joulecast('--help')[0]:.2f} s")
    for experiment in ("china_security", "china_consumption"):
        with fresh_folder():
            seconds, megabytes = joulecast("run", f"experiment={experiment}")
        print(f"{experiment}: {seconds:.2f} s, {seconds / imports:.1f} times the imports, {megabytes:.0f} MB")


def sweeps(jobs: int) -> None:
    with fresh_folder():
        bare = measured("-c", BARE, str(jobs))[0]
    print(f"{jobs} jobs without config or tracking: {bare:.1f} s")
    for launcher in ("basic", "joblib"):
        with fresh_folder():
            sweep = ["run", "-m", "study.yaml", f"seed=range({jobs})", f"hydra/launcher={launcher}"]
            seconds, again = (joulecast(*sweep, "--formats", "none")[0] for _ in range(2))
        print(
            f"{launcher}: {seconds:.1f} s, {(seconds - bare) / jobs:.3f} s more a job; resumed: {again:.1f} s"
        )


def comparison(runs: int) -> None:
    from joulecast.app.store import Store

    with fresh_folder():
        joulecast("run", "study.yaml", "--formats", "none", "--output", "one")
        store = Store()
        (record,) = store.records()
        for at in range(1, runs):
            params = {
                **record.params,
                "forecaster": f"f{at % 10}",
                "tuner": f"t{at // 10 % 10}",
                "seed": str(at // 100),
            }
            store.log(
                replace(record, params=params, metrics={**record.metrics, "mape": 1 + at % 97}), Path("one")
            )
        print(f"compare on {runs:,} runs: {joulecast('compare')[0]:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=200)
    parser.add_argument("--runs", type=int, default=1000)
    args = parser.parse_args()
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MLFLOW_DISABLE_TELEMETRY="true")
    single_runs()
    sweeps(args.jobs)
    comparison(args.runs)
