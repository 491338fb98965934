"""Names by years, with colour for the value."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from joulecast.core.charts import Heatmap
from joulecast.report.figures.layout import Plot
from joulecast.report.figures.scales import Amounts, name_axis, tick_labels, whole_axis
from joulecast.report.figures.style import LINE, width, wrapped

SCALE_HEIGHT = 150  # points, at most
SHADES = 48  # each is a box of the colour scale


def draw_heatmap(axes: Axes, chart: Heatmap) -> Plot:
    first, last = int(chart.frame.columns.min()), int(chart.frame.columns.max())
    frame = chart.frame.astype(float).reindex(columns=range(first, last + 1))
    mesh = axes.pcolormesh(
        np.arange(first, last + 2) - 0.5,
        np.arange(len(frame) + 1) - 0.5,
        np.ma.masked_invalid(frame.to_numpy()),
        cmap=colormaps["viridis"].resampled(SHADES),
        edgecolors="face",  # or viewers of the SVG show seams between the cells
        linewidth=0.2,
    )
    whole_axis(axes, first, last, margin=0.5, most=6)
    name_axis(axes, list(frame.index), lines=1)
    plot = Plot(height=max(len(frame) * (LINE - 0.5), 90), labels=(chart.x_label or "Year", chart.y_label))
    tall = min(SCALE_HEIGHT / plot.height, 1)
    place = axes.inset_axes((1.03, 1 - tall, 0.03, tall))
    scale = axes.figure.colorbar(mesh, cax=place, ticks=MaxNLocator(5, steps=[1, 2, 5, 10]), format=Amounts())
    label = wrapped(chart.scale_label, tall * plot.height)
    scale.set_label(label)
    assert scale.solids
    scale.solids.set(edgecolor="face", linewidth=0.2)
    scale.outline.set_visible(False)
    plot.right = 30 + max(map(width, tick_labels(place.yaxis)), default=0) + LINE * len(label.splitlines())
    return plot
