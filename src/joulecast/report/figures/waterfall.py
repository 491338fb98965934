"""Levels, and the changes that lead from each to the next."""

import math

import numpy as np
from matplotlib.axes import Axes

from joulecast.core import words
from joulecast.core.charts import Waterfall
from joulecast.report.colours import FALL, GREY, LEVEL, RISE
from joulecast.report.figures.layout import Plot, turned
from joulecast.report.figures.scales import amount_axis, name_axis, signed
from joulecast.report.figures.style import LINE, width

THICKNESS = 0.7


def draw_waterfall(axes: Axes, chart: Waterfall) -> Plot:
    if not chart.steps:
        return Plot(height=45)
    values = np.nan_to_num([step.value for step in chart.steps], posinf=0, neginf=0)
    label, other = turned(chart)
    times, unit = words.spoken_unit(label, np.abs(values).max())
    values = values * times
    starts = np.nan_to_num(chart.starts, posinf=0, neginf=0) * times
    ends, rows = starts + values, np.arange(len(values))
    levels = [step.is_level for step in chart.steps]
    colours = np.where(levels, LEVEL, np.where(values > 0, RISE, FALL))
    axes.barh(rows, values, THICKNESS, starts, color=colours)
    axes.vlines(ends[:-1], rows[:-1] - THICKNESS / 2, rows[1:] + THICKNESS / 2, color=GREY, lw=0.5)
    amount_axis(axes, "x", [starts, ends], zero=True)
    lines = name_axis(axes, [step.label for step in chart.steps])
    places = max(3 - math.floor(math.log10(np.abs(values).max() or 1)), 0)
    texts = [
        signed(f" {value:{'' if is_level else '+'}z,.{places}f}")
        for value, is_level in zip(values, levels, strict=True)
    ]
    for row, text in enumerate(texts):
        axes.text(max(starts[row], ends[row]), row, text, va="center")
    return Plot(len(rows) * (lines * (LINE - 1) + 7), right=max(map(width, texts)), labels=(unit, other))
