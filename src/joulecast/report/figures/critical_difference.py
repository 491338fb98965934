"""The critical-difference diagram of Demšar (2006), with a row for each name."""

import numpy as np
from matplotlib.axes import Axes

from joulecast.core.charts import CriticalDifference
from joulecast.report.colours import COLOURS, GREY, INK
from joulecast.report.figures.layout import Plot
from joulecast.report.figures.scales import name_axis, whole_axis
from joulecast.report.figures.style import LINE

BAR_GAP = 0.5  # rows


def draw_critical_difference(axes: Axes, chart: CriticalDifference) -> Plot:
    ranks = chart.ranks.sort_values(kind="stable")
    values, rows = ranks.to_numpy(), np.arange(len(ranks))
    groups = joined(values, chart.distance)
    bottom = len(ranks) + BAR_GAP * len(groups)
    whole_axis(axes, 1, len(ranks))
    lines = name_axis(axes, [f"{name} ({rank:.2f})" for name, rank in ranks.items()])
    axes.set(xlim=(0.9, len(ranks) + 0.1), ylim=(bottom, -0.6))
    axes.vlines(values, rows, bottom, color=GREY, lw=0.6)
    plot = Plot(height=(bottom + 0.6) * (lines * (LINE - 1) + 4))
    plot.keys.append((axes.plot(values, rows, "o", color=COLOURS[0], ms=4.5)[0], "Mean rank"))
    bars = [
        axes.plot(values[list(ends)], [len(ranks) + BAR_GAP * place] * 2, color=INK, lw=3, marker="s", ms=2)
        for place, ends in enumerate(groups)
    ]
    plot.keys += [(bar, "Cannot be told apart") for (bar,) in bars[:1]]
    return plot


def joined(ranks: np.ndarray, distance: float) -> list[tuple[int, int]]:
    """Returns the first and last place of each longest run of sorted `ranks` that spans at most
    `distance`."""
    lasts, firsts = np.unique(np.searchsorted(ranks, ranks + distance, side="right") - 1, return_index=True)
    return [(int(first), int(last)) for first, last in zip(firsts, lasts, strict=True) if last > first]
