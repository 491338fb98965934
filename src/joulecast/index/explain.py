"""Why the index is where it is: its dimensions, and each indicator's part in its level and its change."""

import numpy as np
import pandas as pd

from joulecast.core.arrays import last_true
from joulecast.core.errors import InputError
from joulecast.index.rules.base import dimensions
from joulecast.index.scored import Scored


def subindices(scored: Scored) -> pd.DataFrame:
    """Returns the index of each dimension alone, with the dimension's share of the weight."""
    fitted_index, scores = scored.fitted_index, scored.scores[scored.cells]
    groups = {
        name: at for name, at in dimensions(fitted_index.indicators).items() if fitted_index.weights[at].any()
    }
    shares, values = np.empty(len(groups)), np.empty((len(scores), len(groups)))
    for column, members in enumerate(groups.values()):
        shares[column] = fitted_index.weights[members].sum()
        values[:, column] = fitted_index.aggregation(
            scores[:, members], fitted_index.weights[members] / shares[column]
        )
    return _long(scored.matrix.frame(scored.cells), "dimension", list(groups), weight=shares, subindex=values)


def contributions(scored: Scored, cells: np.ndarray) -> pd.DataFrame:
    """Returns each indicator's part in the index of the marked `cells`.

    `contribution` adds up to the index, `shortfall` to 1 less the index, and `obstacle` to 1. The obstacle
    degree is an indicator's share of the way still to go; a score above 1 has none left.
    """
    aggregation, weights = scored.fitted_index.aggregation, scored.fitted_index.weights
    scores = scored.scores[cells]
    worst, best = np.zeros_like(scores), np.ones_like(scores)
    shortfall = aggregation.change(scores, best, weights)
    to_go = np.maximum(shortfall, 0)
    total = to_go.sum(axis=1, keepdims=True)
    return _long(
        scored.matrix.frame(cells),
        "indicator",
        list(scored.matrix.names),
        value=scored.matrix.values[cells],
        score=scores,
        contribution=aggregation.change(worst, scores, weights)
        + aggregation(worst, weights)[:, None] * weights,
        shortfall=shortfall,
        obstacle=to_go / np.where(total > 1e-12, total, np.inf),
    )


def change(scored: Scored, first: int | None, last: int | None) -> pd.DataFrame:
    """Returns each indicator's part in the change between two years, by default the first and last."""
    matrix = scored.matrix
    start, end = _marks(scored, first), _marks(scored, last)
    starts, ends = start.argmax(axis=1), last_true(end)
    rows = np.flatnonzero(start.any(axis=1) & end.any(axis=1) & (starts != ends))
    before, after = scored.scores[rows, starts[rows]], scored.scores[rows, ends[rows]]
    periods = {
        "entity": pd.Index(matrix.entities).take(rows),
        "from": matrix.years[starts[rows]],
        "to": matrix.years[ends[rows]],
    }
    parts = scored.fitted_index.aggregation.change(before, after, scored.fitted_index.weights)
    names = list(matrix.names)
    return _long(pd.DataFrame(periods), "indicator", names, score_from=before, score_to=after, change=parts)


def _marks(scored: Scored, year: int | None) -> np.ndarray:
    cells = scored.cells if year is None else scored.cells & (scored.matrix.years == year)
    if not cells.any():
        covered = scored.matrix.span(scored.cells)
        raise InputError(f"The index has no score in {year} to measure a change by. It covers {covered}.")
    return cells


def _long(lines: pd.DataFrame, column: str, names: list[str], **values: np.ndarray) -> pd.DataFrame:
    """Repeats each line for each name, and adds `values`, which are by line and name."""
    shape = (len(lines), len(names))
    frame = lines.take(np.arange(len(lines)).repeat(len(names))).reset_index(drop=True)
    frame[column] = pd.Index(names).take(np.tile(np.arange(len(names)), len(lines)))
    return frame.assign(**{name: np.broadcast_to(cells, shape).ravel() for name, cells in values.items()})
