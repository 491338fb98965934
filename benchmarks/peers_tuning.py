"""mealpy's side of tuning.py. It runs in the peers' environment."""

import json
import sys
import time
import warnings

import numpy as np
from mealpy import WOA, FloatVar
from sklearn.model_selection import TimeSeriesSplit, cross_val_score
from sklearn.preprocessing import minmax_scale
from sklearn.svm import LinearSVR


def seconds_per_evaluation(f, bounds, evaluations, seed):
    calls = 0

    def counted(x):
        nonlocal calls
        calls += 1
        return f(x)

    low, high = zip(*bounds, strict=True)
    problem = {"obj_func": counted, "bounds": FloatVar(lb=low, ub=high), "minmax": "min", "log_to": None}
    started = time.process_time()
    WOA.OriginalWOA(epoch=evaluations // 30 - 1, pop_size=30).solve(problem, seed=seed)
    return (time.process_time() - started) / calls


def svr_error(request):
    # Scaled once and left unconverged at the default 1,000 iterations: both save the peer time.
    drivers, target = minmax_scale(request["drivers"]), minmax_scale(request["target"])
    folds = TimeSeriesSplit(5, test_size=2)

    def error(x):
        model = LinearSVR(C=10 ** x[0], epsilon=x[1], random_state=0)
        return -cross_val_score(model, drivers, target, cv=folds, scoring="neg_mean_absolute_error").mean()

    return error


def sphere(request):
    offset = np.array(request["offset"])
    return lambda x: ((x - offset) ** 2).sum()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    request = json.load(sys.stdin)
    f = svr_error(request) if "drivers" in request else sphere(request)
    seeds = range(request["repeats"])
    print(json.dumps([seconds_per_evaluation(f, request["box"], request["evaluations"], s) for s in seeds]))
