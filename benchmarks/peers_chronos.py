"""Run in a Python with chronos-forecasting: Chronos-2 on one case, learning across its series."""

import json
import sys
import time

import pandas as pd
import torch
from chronos import Chronos2Pipeline

LEVELS = {"forecast": 0.5, "lo80": 0.1, "hi80": 0.9, "lo95": 0.025, "hi95": 0.975}

if __name__ == "__main__":
    torch.set_num_threads(1)
    request = json.load(sys.stdin)
    series = [
        each.to_numpy("float32") for _, each in pd.DataFrame(request["history"]).groupby("unique_id")["y"]
    ]
    pipeline = Chronos2Pipeline.from_pretrained(request["model"], device_map="cpu")
    settings = {"prediction_length": request["horizon"], "quantile_levels": list(LEVELS.values())}
    pipeline.predict_quantiles(series[:1], **settings)  # to warm up
    started = time.process_time()
    quantiles, _ = pipeline.predict_quantiles(series, cross_learning=True, **settings)
    table = pd.DataFrame(torch.cat([each[0] for each in quantiles]).numpy(), columns=list(LEVELS))
    print(json.dumps({"seconds": time.process_time() - started, "table": table.to_dict("list")}))
