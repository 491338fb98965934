"""Run among the peers: one statsforecast model on one case, timed from long frame to bands."""

import json
import sys
import time
import warnings

import pandas as pd
from statsforecast import StatsForecast, models


def forecast(name: str, history: pd.DataFrame, horizon: int) -> pd.DataFrame:
    peer = StatsForecast([getattr(models, name)(alias="peer")], freq=1, n_jobs=1)
    return peer.forecast(df=history, h=horizon, level=[80, 95])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    request = json.load(sys.stdin)
    history = pd.DataFrame(request["history"])
    forecast(request["model"], history[history["unique_id"] == 0], request["horizon"])  # to warm up
    started = time.process_time()
    table = forecast(request["model"], history, request["horizon"])
    print(json.dumps({"seconds": time.process_time() - started, "table": table.to_dict("list")}))
