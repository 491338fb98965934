"""One line for each year, across its months."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from joulecast.core.charts import Seasons
from joulecast.core.words import span
from joulecast.report.colours import COLOURS, GREY, INK, tint
from joulecast.report.figures.layout import Plot
from joulecast.report.figures.scales import amount_axis, finite
from joulecast.report.figures.style import DASHES


def draw_seasons(axes: Axes, chart: Seasons) -> Plot:
    places, plot = np.arange(len(chart.frame)), Plot()
    *earlier, latest = chart.frame.columns
    if older := earlier[:-1]:
        lines = axes.plot(places, chart.frame[older], color=tint(GREY, 0.4), linewidth=0.8)
        plot.keys.append((lines[0], span(older[0], older[-1])))
    for year in earlier[-1:]:
        plot.keys.append((axes.plot(places, chart.frame[year], color=INK, linewidth=1, marker=".")[0], year))
    style: dict[str, Any] = {"color": COLOURS[0], "marker": "o"}
    observed = axes.plot(places, chart.frame[latest], linewidth=2, zorder=4, **style)[0]
    plot.keys.append((observed, latest))
    if chart.frame[latest].isna().any():
        rest = axes.plot(places, chart.completed, linestyle=DASHES[2], markerfacecolor="white", **style)[0]
        plot.keys.append((rest, f"{latest}, estimated"))
    axes.set_xticks(places, list(chart.frame.index))
    axes.set_xlim(-0.3, places[-1] + 0.3)
    amount_axis(axes, "y", finite(chart.frame, chart.completed))
    return plot
