"""Small panels for the index tests."""

import numpy as np

from joulecast.core.panel import Key, Panel


def over_time(first_year=2000, entity="A", **series):
    return Panel.of([Key(entity, name) for name in series], first_year, np.array([*series.values()], float))


def across(**series):
    """One year of entities e00, e01, ..."""
    keys = [Key(f"e{row:02}", name) for name, values in series.items() for row in range(len(values))]
    return Panel.of(keys, 2020, np.concatenate([*series.values()], dtype=float)[:, None])


def wandering(entities, years, names="abc", seed=0):
    """Positive random walks with drift."""
    keys = [Key(f"e{row:02}", name) for row in range(entities) for name in names]
    random = np.random.default_rng(seed)
    moves = random.normal(random.normal(0, 0.02, (len(keys), 1)), 0.03, (len(keys), years))
    return Panel.of(keys, 2000, random.uniform(50, 100, (len(keys), 1)) * np.exp(moves.cumsum(axis=1)))
