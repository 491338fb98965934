"""Lines over years or steps, and ranks."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from joulecast.core.charts import Lines
from joulecast.report.colours import COLOURS
from joulecast.report.figures.layout import Plot
from joulecast.report.figures.scales import amount_axis, finite, whole_axis
from joulecast.report.figures.style import DASHES, LINE, MARKERS, line_style, width, wrapped

MOST_MARKED_POINTS = 15


def draw_lines(axes: Axes, chart: Lines) -> Plot:
    frame = chart.frame.astype(float).sort_index()
    whole_axis(axes, frame.index.min(), frame.index.max(), most=7 if chart.ranks else 10)
    plot = Plot()
    for place, (label, series) in enumerate(frame.items()):
        style = line_style(place)
        if chart.ranks:  # these are named at their ends, so solid lines do until the colours run out
            style["linestyle"] = DASHES[place // len(COLOURS) % len(DASHES)]
        sparse = len(frame) <= MOST_MARKED_POINTS or series.count() == 1
        marker = MARKERS[place % len(MARKERS)] if sparse else ""
        plot.keys.append((axes.plot(series.index, series, marker=marker, **style)[0], label))
    if chart.ranks:
        return _as_ranks(axes, frame)
    amount_axis(axes, "y", frame, log=chart.log)
    return plot


def _as_ranks(axes: Axes, frame: pd.DataFrame) -> Plot:
    """Puts first place at the top, and names each line at its end."""
    worst = int(finite(frame, [frame.shape[1]]).max())
    plot = Plot(height=max(min(worst * LINE, 480), frame.shape[1] * LINE, 90))
    axes.set_ylim(worst + 0.5, 0.5)
    stride = 1 if worst <= 15 else 5 * int(np.ceil(worst / 60))
    axes.set_yticks(sorted({1, *range(stride, worst + 1, stride)}))
    ends = frame.ffill().iloc[-1].reset_index(drop=True).dropna().sort_values(kind="stable")
    # Tied or close names are pushed apart: down as far as needed, then back up into the plot.
    gaps = np.arange(len(ends)) * (LINE - 1) * worst / plot.height
    places = np.minimum(np.maximum.accumulate(ends.to_numpy() - gaps), worst - gaps.max(initial=0)) + gaps
    for column, place in zip(ends.index, places, strict=True):
        label = wrapped(frame.columns[column], 100, lines=1)
        colour = line_style(column)["color"]
        axes.text(1.01, place, label, transform=axes.get_yaxis_transform(), va="center", color=colour)
        plot.right = max(plot.right, width(label) + 5)
    return plot
