"""Points and lines over any quantity."""

import numpy as np
from matplotlib.axes import Axes

from joulecast.core.charts import Curves
from joulecast.report.colours import GREY, INK
from joulecast.report.figures.layout import Plot
from joulecast.report.figures.scales import amount_axis, finite, whole_axis
from joulecast.report.figures.style import MARKERS, line_style


def draw_curves(axes: Axes, chart: Curves) -> Plot:
    everything = [*chart.points.values(), *chart.lines.values(), *chart.guides.values()]
    along = finite(*(series.index for series in everything))
    if chart.log_x or (along != np.round(along)).any():
        amount_axis(axes, "x", along, log=chart.log_x)
    else:
        whole_axis(axes, along.min(), along.max())
    amount_axis(axes, "y", finite(*everything))
    plot = Plot()
    for label, series in chart.points.items():
        plot.keys.append((axes.plot(series, "o", color=INK, ms=3, zorder=3)[0], label))
        if chart.stems:
            axes.vlines(series.index, 0, series, color=INK, lw=0.8)
            axes.axhline(0, color=GREY, lw=0.6)
    for place, (label, series) in enumerate(chart.lines.items()):
        marker = MARKERS[place % len(MARKERS)] if not chart.points or series.count() == 1 else ""
        plot.keys.append((axes.plot(series, marker=marker, **line_style(place))[0], label))
    for label, series in chart.guides.items():
        plot.keys.append((axes.plot(series, color=GREY, lw=0.8, ls="--")[0], label))
    if chart.shaded:
        label, first, last = chart.shaded
        plot.keys.append((axes.axvspan(first - 0.5, last + 0.5, color=GREY, alpha=0.12, lw=0), label))
    return plot
