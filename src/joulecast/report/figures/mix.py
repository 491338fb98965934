"""The parts of a total as stacked areas, over history and forecast."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from joulecast.core.charts import Mix
from joulecast.report.colours import GREY, INK, mix_colours
from joulecast.report.figures.layout import Plot
from joulecast.report.figures.scales import amount_axis, finite, whole_axis
from joulecast.report.figures.style import MARKERS


def draw_mix(axes: Axes, chart: Mix) -> Plot:
    frame = chart.frame.astype(float).sort_index().dropna(how="all")
    years, values = frame.index.to_numpy(float), frame.fillna(0).to_numpy()
    plot = Plot(height=190, labels=(chart.x_label or "Year", chart.y_label))
    colours = mix_colours(list(frame.columns), chart.sources)
    # Each side of zero is stacked by itself, so that a part which changes sign crosses no other.
    sides = (values.clip(min=0), values.clip(max=0))
    for side in sides:
        tips = side.cumsum(axis=1)
        for kind in np.flatnonzero(side.any(axis=0)).tolist():
            edges = (tips[:, kind] - side[:, kind], tips[:, kind])
            axes.fill_between(years, *edges, fc=colours[kind], ec="white", lw=0.25)
    plot.keys = [(Patch(color=colours[kind], lw=0), label) for kind, label in enumerate(frame.columns)]
    if (values < 0).any():
        plot.keys.append((axes.plot(years, values.sum(axis=1), color=INK, lw=1)[0], "Total"))
    for marker, (label, points) in zip(cycle(MARKERS), chart.marks.items()):
        plot.keys.append(
            (axes.plot(points, marker, color=INK, mfc="white", ms=5, zorder=6, clip_on=False)[0], label)
        )
    whole_axis(axes, years[0], years[-1], margin=0.01)
    amount_axis(axes, "y", finite(*(side.sum(axis=1) for side in sides), [chart.ceiling]), zero=True)
    if chart.origin is not None and years[0] <= chart.origin < years[-1]:
        axes.axvspan(chart.origin, years[-1], color="white", alpha=0.25, lw=0)
        axes.axvline(chart.origin, color=INK, lw=0.6)
        roomy = (years[-1] - chart.origin) / np.ptp(years) > 0.12
        at, side_of = (chart.origin, "left") if roomy else (years[-1], "right")
        above = axes.get_xaxis_transform()
        axes.text(at, 1.01, "Forecast", transform=above, ha=side_of, va="bottom", color=GREY)
        plot.top = 9
    return plot
