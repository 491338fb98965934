"""How often the 95% model confidence set shuts out a model that is as good as the rest, by simulation.

Usage: python benchmarks/confidence_set.py [SAMPLES]
"""

import sys
from itertools import product

import numpy as np
import pandas as pd

from joulecast.evaluation.ranks import LEVEL, confidence_set

# Losses by series and model. Every model has the same mean.
LOSSES = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "heavy tails": lambda rng, shape: rng.standard_t(3, shape),
    "skewed": lambda rng, shape: np.log(np.abs(rng.normal(size=shape))),
    "unequal spreads": lambda rng, shape: rng.normal(size=shape) * np.geomspace(0.1, 1, shape[1]),
    "related models": lambda rng, shape: rng.normal(size=shape).cumsum(axis=1),
}


def main() -> None:
    samples, rng, lines = int(sys.argv[1]) if sys.argv[1:] else 1000, np.random.default_rng(0), {}
    for series, models in product((10, 20, 50), (3, 5, 8)):
        draws = {name: [draw(rng, (series, models)) for _ in range(samples)] for name, draw in LOSSES.items()}
        line = {
            name: np.mean([confidence_set(pd.DataFrame(losses)).min() < LEVEL for losses in each])
            for name, each in draws.items()
        }
        worse = np.eye(models)[0] * np.sqrt(2)  # by one standard deviation of a difference
        found = [confidence_set(pd.DataFrame(losses + worse))[0] < LEVEL for losses in draws["normal"]]
        lines[series, models] = line | {"finds a worse one": np.mean(found)}
    print((100 * pd.DataFrame(lines).T).rename_axis(["series", "models"]).round(1).to_string())


if __name__ == "__main__":
    main()
