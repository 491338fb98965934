"""A middle value and its range for each name."""

import numpy as np
from matplotlib.axes import Axes

from joulecast.core.charts import Ranges
from joulecast.report.figures.layout import Plot
from joulecast.report.figures.scales import amount_axis, name_axis
from joulecast.report.figures.style import COLOURS, LINE, tint


def draw_ranges(axes: Axes, chart: Ranges) -> Plot:
    values = chart.frame[["low", "middle", "high"]].to_numpy(float)
    places = np.arange(len(values))
    amount_axis(axes, "x", values, log=chart.log)
    lines = name_axis(axes, list(chart.frame.index))
    plot = Plot(height=max(len(values) * (lines * (LINE - 1) + 4), 45), turned=True)
    edge, _ = axes.get_xlim()
    low, middle, high = np.maximum(values, edge).T
    axes.hlines(places, low, high, color=tint(COLOURS[0], 0.5), lw=3)
    axes.plot(middle, places, "o", color=COLOURS[0], ms=4.5, clip_on=False)
    if (off := values[:, 0] < edge).any():  # a logarithmic axis has no place for zero
        (arrow,) = axes.plot(low[off], places[off], "<", color=COLOURS[1], ms=5.5, clip_on=False)
        plot.keys.append((arrow, "Reaches zero, which is off this scale"))
    return plot
