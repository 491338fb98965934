"""The cost of one evaluation beside mealpy's, on one thread: `python benchmarks/tuning.py`.

Each figure is the median processor time of five whole searches, with compiled code already loaded.
"""

import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from peers import run_peer
from threadpoolctl import threadpool_limits

from joulecast.core.panel import Key
from joulecast.core.shipped import EXAMPLES
from joulecast.models.drivers.training import TrainingData
from joulecast.models.svr import Svr
from joulecast.models.tuned_validation import Validation
from joulecast.tuners.minimize import minimize

REPEATS = 5
TARGET = "energy_consumption"


def ours(search):
    def timed(seed):
        started = time.process_time()
        spent = search(seed).nfev
        return (time.process_time() - started) / spent

    search(0)
    return median(map(timed, range(REPEATS)))


def mealpy(**request):
    return median(run_peer(Path(__file__).with_name("peers_tuning.py"), request | {"repeats": REPEATS}))


def svr(evaluations=300):
    """C and ε of the linear SVR, on China's eight drivers in 1990-2009, over five forward folds."""
    table = pd.read_csv(EXAMPLES / "china_energy.csv", index_col="year").loc[:2009].astype(float)
    drivers = table.drop(columns=[TARGET, "gdp"])
    sample = TrainingData(
        Key("China", TARGET), 2009, table[TARGET].to_numpy(), tuple(drivers), drivers.to_numpy()
    )

    def search(seed):
        validation = Validation(Svr(drivers_as="levels"), [sample])
        return minimize(validation, validation.bounds, "woa", evaluations, seed, vectorized=True)

    box = [each.box for each in Validation(Svr(drivers_as="levels"), [sample]).bounds]
    theirs = mealpy(
        drivers=sample.drivers.tolist(), target=sample.target.tolist(), box=box, evaluations=evaluations
    )
    yield "Tuning the linear SVR", theirs, ours(search), "150x"


def sphere(evaluations=15_000):
    box, offset = [(-100, 100)] * 30, np.random.default_rng(99).uniform(-40, 40, 30)

    def search(vectorized):
        return lambda seed: minimize(
            lambda x: ((x - offset) ** 2).sum(axis=-1), box, "woa", evaluations, seed, vectorized
        )

    theirs = mealpy(offset=offset.tolist(), box=box, evaluations=evaluations)
    yield "WOA on the shifted sphere", theirs, ours(search(True)), "20x"
    yield "  called point by point", theirs, ours(search(False)), ""


if __name__ == "__main__":
    print(f"{'µs an evaluation':28}{'mealpy':>10}{'joulecast':>11}{'ratio':>8}{'target':>8}")
    with threadpool_limits(1):
        for work, theirs, own, target in (*svr(), *sphere()):
            print(f"{work:28}{theirs * 1e6:10,.1f}{own * 1e6:11,.2f}{theirs / own:7.0f}x{target:>8}")
