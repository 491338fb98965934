"""Which cells of a table are the best."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from joulecast.core.result import Cell
from joulecast.evaluation.metrics import shortfall


def best_in_columns(frame: pd.DataFrame, metrics: Iterable[str]) -> list[Cell]:
    by_column = {
        name: shortfall(frame[name], name.removeprefix("index_")).to_numpy(float) for name in metrics
    }
    return [(int(row), name) for name, values in by_column.items() for row in _lowest(values)]


def lowest_in_rows(frame: pd.DataFrame) -> list[Cell]:
    """Returns each row's lowest cells. The index of `frame` holds the rows' positions in the table."""
    rows = zip(frame.index, frame.to_numpy(float), strict=True)
    return [(row, frame.columns[at]) for row, values in rows for at in _lowest(values)]


def _lowest(values: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.isclose(values, np.fmin.reduce(values, initial=np.inf), rtol=1e-9, atol=0))
