"""A chart, drawn."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from joulecast.core.charts import (
    Bars,
    Chart,
    CriticalDifference,
    Curves,
    Differences,
    Fan,
    Heatmap,
    Lines,
    Mix,
    Ranges,
    Seasons,
    TargetTracker,
    Tornado,
    Waterfall,
)
from joulecast.report.colours import FILLS, GREY
from joulecast.report.figures.bars import draw_bars
from joulecast.report.figures.critical_difference import draw_critical_difference
from joulecast.report.figures.curves import draw_curves
from joulecast.report.figures.differences import draw_differences
from joulecast.report.figures.fan import draw_fan
from joulecast.report.figures.fonts import borrow_fonts
from joulecast.report.figures.heatmap import draw_heatmap
from joulecast.report.figures.layout import Drawing, Plot, lay_out
from joulecast.report.figures.lines import draw_lines
from joulecast.report.figures.mix import draw_mix
from joulecast.report.figures.ranges import consecutive_years, draw_ranges
from joulecast.report.figures.seasons import draw_seasons
from joulecast.report.figures.style import house_style
from joulecast.report.figures.tornado import draw_tornado
from joulecast.report.figures.tracker import draw_tracker
from joulecast.report.figures.waterfall import draw_waterfall

DRAWERS: dict[type[Chart], Callable[[Axes, Any], Plot]] = {
    Fan: draw_fan,
    Lines: draw_lines,
    Bars: draw_bars,
    Heatmap: draw_heatmap,
    Ranges: draw_ranges,
    Curves: draw_curves,
    Seasons: draw_seasons,
    CriticalDifference: draw_critical_difference,
    Mix: draw_mix,
    Tornado: draw_tornado,
    Waterfall: draw_waterfall,
    TargetTracker: draw_tracker,
    Differences: draw_differences,
}
Framed = Lines | Bars | Heatmap | Ranges | Mix | TargetTracker
MOST_NAMES = 60
MOST_KINDS = 21  # of line or bar: past this, styles repeat


def draw(chart: Chart) -> Drawing:
    chart = legible(chart)
    with house_style():
        figure = Drawing()
        axes = figure.add_axes((0, 0, 1, 1))
        empty = isinstance(chart, Framed) and chart.frame.isna().all(axis=None)
        lay_out(figure, axes, chart, _draw_nothing(axes) if empty else DRAWERS[type(chart)](axes, chart))
        figure.lacking = borrow_fonts(figure)
    return figure


def legible(chart: Chart) -> Chart:
    """Cuts a chart to what one figure can hold. Its title then says so."""
    if not isinstance(chart, Framed):
        return chart
    names, kinds = chart.frame.shape
    if names > MOST_NAMES and not _runs_along_years(chart):
        kept = MOST_NAMES if names < 5 * MOST_NAMES else MOST_NAMES // 3  # of so many, a few show as much
        title = f"{chart.title} (the first {kept} of {names:,})"
        chart = replace(chart, title=title, frame=chart.frame.iloc[:kept])
    stacked = isinstance(chart, Mix) or (isinstance(chart, Bars) and chart.stacked)
    if stacked and kinds > MOST_KINDS:  # a stack must keep its height
        largest = chart.frame.abs().sum().rank(method="first", ascending=False).to_numpy() < len(FILLS)
        rest = chart.frame.loc[:, ~largest].sum(axis=1).rename(f"The other {(~largest).sum():,}")
        return replace(chart, frame=pd.concat([chart.frame.loc[:, largest], rest], axis=1))
    most = MOST_NAMES if isinstance(chart, Lines) and chart.ranks else MOST_KINDS
    if isinstance(chart, Lines | Bars) and kinds > most:
        title = f"{chart.title} (the first {most} of {kinds:,})"
        chart = replace(chart, title=title, frame=chart.frame.iloc[:, :most])
    return chart


def _runs_along_years(chart: Framed) -> bool:
    if isinstance(chart, Ranges):
        return consecutive_years(chart.frame.index)
    return isinstance(chart, Lines | Mix) or (
        isinstance(chart, Bars) and chart.frame.index.dtype.kind in "iu"
    )


def _draw_nothing(axes: Axes) -> Plot:
    axes.set_axis_off()
    axes.text(0.5, 0.5, "No values to show", ha="center", va="center", color=GREY)
    return Plot(height=45)
