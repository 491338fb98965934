"""A target's odds if each series comes out low or high, as bars from the odds over all paths."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from joulecast.core.charts import Tornado
from joulecast.report.colours import COLOURS, INK
from joulecast.report.figures.layout import Plot
from joulecast.report.figures.scales import amount_axis, name_axis
from joulecast.report.figures.style import LINE

THICKNESS = 0.38


def draw_tornado(axes: Axes, chart: Tornado) -> Plot:
    rows, plot = np.arange(len(chart.frame)), Plot(labels=(chart.y_label, ""))
    for side, (label, odds) in enumerate(chart.frame.items()):
        places = rows + THICKNESS * (side - 0.5)
        axes.barh(places, odds - chart.base, THICKNESS, chart.base, color=COLOURS[side])
        plot.keys.append((Patch(color=COLOURS[side], lw=0), label))
    axes.axvline(chart.base, color=INK, lw=0.8)
    amount_axis(axes, "x", np.array([0.0, 100.0]), zero=True)
    plot.height = max(len(rows) * (name_axis(axes, list(chart.frame.index)) * (LINE - 1) + 7), 45)
    return plot
