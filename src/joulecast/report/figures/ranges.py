"""A middle value and its range for each name."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from joulecast.core.charts import Ranges
from joulecast.report.colours import COLOURS, tint
from joulecast.report.figures.layout import Plot, turned
from joulecast.report.figures.scales import amount_axis, name_axis, whole_axis
from joulecast.report.figures.style import LINE

MOST_LISTED_YEARS = 5


def draw_ranges(axes: Axes, chart: Ranges) -> Plot:
    if consecutive_years(chart.frame.index):
        return _over_years(axes, chart, pd.to_numeric(chart.frame.index))
    values = chart.frame[["low", "middle", "high"]].to_numpy(float)
    places = np.arange(len(values))
    amount_axis(axes, "x", values)
    lines = name_axis(axes, list(chart.frame.index))
    plot = Plot(height=max(len(values) * (lines * (LINE - 1) + 4), 45), labels=turned(chart))
    low, middle, high = values.T
    axes.hlines(places, low, high, color=tint(COLOURS[0], 0.5), lw=3)
    axes.plot(middle, places, "o", color=COLOURS[0], ms=4.5, clip_on=False)
    return plot


def consecutive_years(names: pd.Index) -> bool:
    years = pd.to_numeric(names, errors="coerce")
    return len(years) > MOST_LISTED_YEARS and bool((np.diff(years) == 1).all())


def _over_years(axes: Axes, chart: Ranges, years: pd.Index) -> Plot:
    """Draws the ranges as a band, since time reads from left to right."""
    low, middle, high = chart.frame[["low", "middle", "high"]].to_numpy(float).T
    whole_axis(axes, years.min(), years.max())
    amount_axis(axes, "y", [low, middle, high])
    band = axes.fill_between(years, low, high, color=COLOURS[0], alpha=0.25, lw=0)
    (line,) = axes.plot(years, middle, color=COLOURS[0])
    return Plot(keys=[(line, "Median"), (band, "Range")], labels=("Year", chart.x_label or chart.y_label))
