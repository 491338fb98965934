"""Which parts of a total give way when their forecasts do not add up to it."""

import numpy as np

from joulecast.core.arrays import known_mean, ratio
from joulecast.core.constants import DISPLACEMENT
from joulecast.core.forecaster import PointFitted
from joulecast.core.panel import Key

SPAN = 5  # years: over fewer, the weather decides how a part changes
YEARS = 16


def rigidity_of(fitted: PointFitted) -> dict[Key, float]:
    """Returns how firmly each part keeps its forecast when parts are made to add up, from 0 to 1.

    A part gives way if it has met its total's changes or is in decline, unless its share will grow.
    """
    history = fitted.history
    rows = np.flatnonzero(history.total_rows >= 0)
    if not len(rows):
        return {}
    totals = history.total_rows[rows]
    years = np.minimum(history.last_years[rows], history.last_years[totals])[:, None] - np.arange(YEARS)
    part, total = (history.at(each[:, None], years) for each in (rows, totals))
    share = np.nan_to_num(np.abs(ratio(part[:, :1], total[:, :1])))

    part_change, total_change = (values[:, :-SPAN] - values[:, SPAN:] for values in (part, total))
    cross = known_mean(part_change * total_change)
    square = known_mean(np.where(np.isnan(part_change), np.nan, total_change**2))
    marginal = np.where(square > 0, ratio(cross, square), share)  # the part's share of the total's changes
    earlier = known_mean(part[:, 3:11])
    decline = (ratio(earlier - known_mean(part[:, :3]), earlier) / DISPLACEMENT.full_decline).clip(0, 1)

    future = fitted.predict(SPAN)[:, -1:]
    gain = np.log(ratio(np.abs(ratio(future[rows], future[totals])), share).clip(min=1)) / SPAN
    gives_way = np.maximum(marginal.clip(0, 1) ** 2, share * decline)
    flexibility = gives_way * np.exp(-gain / DISPLACEMENT.gain) + DISPLACEMENT.least
    rigidity = 1 - np.fmin(flexibility[:, 0], 1)
    return {history.keys[row]: value for row, value in zip(rows, rigidity.tolist(), strict=True)}
