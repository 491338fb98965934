"""How far each scenario takes a series from its trend."""

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from joulecast.core.charts import Differences
from joulecast.report.colours import GREY, INK, tint
from joulecast.report.figures.layout import Plot
from joulecast.report.figures.scales import amount_axis, finite, whole_axis
from joulecast.report.figures.style import line_style

MOST_BANDS = 2  # more would hide one another


def draw_differences(axes: Axes, chart: Differences) -> Plot:
    plot = Plot(height=160, labels=(chart.x_label or "Year", chart.y_label))
    columns = ["forecast", "lo80", "hi80"][: 3 if len(chart.scenarios) <= MOST_BANDS else 1]
    paths = {name: each.set_index("year").reindex(columns=columns) for name, each in chart.scenarios.items()}
    years = finite([], *(path.index for path in paths.values()))
    whole_axis(axes, *((years.min(), years.max()) if years.size else (0, 1)))
    amount_axis(axes, "y", finite([], *paths.values()), zero=True)
    plot.keys.append((axes.axhline(0, color=INK, lw=0.8, clip_on=False), "Trend"))
    for place, (label, path) in enumerate(paths.items(), 1):  # the colours that they have in a fan
        style = line_style(place)
        plot.keys.append(
            (axes.plot(path["forecast"], lw=1.6, marker="o" * (len(path) == 1), **style)[0], label)
        )
        if "lo80" in path and (path["hi80"] > path["lo80"]).any():
            axes.fill_between(path.index, path["lo80"], path["hi80"], color=style["color"], alpha=0.15, lw=0)
    if axes.collections:
        plot.keys.append((Patch(color=tint(GREY, 0.25), lw=0), "80% range"))
    return plot
