"""Repeatable results from a user's code that draws on the global random generators."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seeds numpy's and Python's global generators, and puts their states back afterwards."""
    numpys, pythons = np.random.get_state(), random.getstate()
    np.random.seed(seed % 2**32)
    random.seed(int(seed))
    try:
        yield
    finally:
        np.random.set_state(numpys)
        random.setstate(pythons)
