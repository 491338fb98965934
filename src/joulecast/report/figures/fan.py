"""History, forecasts with their bands, targets and grades."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from joulecast.core import words
from joulecast.core.charts import Fan, Goal, Zone
from joulecast.core.fans import CLOSE_UP_YEARS
from joulecast.core.periods import NAMES, period_name
from joulecast.report.colours import COLOURS, GREY, INK, tint
from joulecast.report.figures.layout import Plot
from joulecast.report.figures.scales import amount_axis, finite, whole_axis
from joulecast.report.figures.style import SIZE, line_style, width, wrapped

BANDS = ((80, 0.2, 0.31), (95, 0.14, 0.14))  # level, opacity, and the tint that the overlap gives
GOAL_MARKERS = "DsP^vX"
ZONE_ROOM = 70  # points


def draw_fan(axes: Axes, chart: Fan) -> Plot:
    plot = Plot(height=200, labels=(chart.x_label or "Year" * (chart.per_year == 1), chart.y_label))
    chart = _close_up(chart)
    history = _every_year(chart.history)
    years = finite(
        history.index,
        *(frame["year"] for frame in chart.forecasts.values()),
        *(series.index for series in _others(chart)),
        [goal.year for goal in chart.goals],
    )
    first, last = (years.min(), years.max()) if years.size else (0, 1)
    step = max(last - first, 10) / 70  # between the whiskers of rival forecasts
    whole_axis(axes, first, last + step * max(len(chart.forecasts) - 1, 0))
    if chart.per_year > 1:
        _period_ticks(axes, int(first), int(last), chart.per_year)
    amount_axis(axes, "y", _extent(chart))

    if len(history):
        lone = history.notna() & history.shift().isna() & history.shift(-1).isna()
        dots: dict[str, Any] = {"marker": "o", "markevery": lone.to_numpy()} if lone.any() else {}
        plot.keys.append((axes.plot(history.index, history, color=INK, zorder=4, **dots)[0], "Observed"))
    if chart.outturn is not None and len(chart.outturn):
        (later,) = axes.plot(chart.outturn.index, chart.outturn, "o", color=INK, mfc="white", zorder=6)
        plot.keys.append((later, "Observed since"))
    _draw_forecasts(axes, chart, history, step, plot)
    for place, (label, series) in enumerate(chart.lines.items(), max(len(chart.forecasts), 1)):
        line = axes.plot(
            series.index, series, lw=1.0, zorder=5, marker="o" * (len(series) == 1), **line_style(place)
        )
        plot.keys.append((line[0], label))
    for place, goal in enumerate(chart.goals):
        plot.keys.append((_draw_goal(axes, goal, place, history), goal.label))
    if chart.zones:
        plot.right = _draw_zones(axes, chart.zones, plot.height)
    return plot


def _period_ticks(axes: Axes, first: int, last: int, per_year: int) -> None:
    """Puts ticks at the first month or quarter of each year, or of fewer years on a long axis."""
    apart = per_year * (1 + (last - first) // (9 * per_year))
    ticks = range(first + -first % apart, last + 1, apart)
    axes.set_xticks(ticks, [f"{NAMES[per_year][0][:3]} {tick // per_year}" for tick in ticks])


def _close_up(chart: Fan) -> Fan:
    """Drops early history, which would leave no room to tell scenarios and targets apart."""
    if (
        chart.zones
        or chart.per_year > 1
        or chart.history.empty
        or not (chart.goals or len(chart.forecasts) > 1)
    ):
        return chart
    ahead = max(map(len, chart.forecasts.values()), default=0)
    since = chart.history.index.max() - max(CLOSE_UP_YEARS, 2 * ahead)
    return replace(chart, history=chart.history[chart.history.index >= since])


def _every_year(history: pd.Series) -> pd.Series:
    """Adds the missing years as NaN, so that the line breaks there."""
    known = history.dropna().astype(float)
    return known.reindex(range(int(known.index.min()), int(known.index.max()) + 1)) if len(known) else known


def _others(chart: Fan) -> list[pd.Series]:
    return [*chart.lines.values(), *([] if chart.outturn is None else [chart.outturn])]


def _extent(chart: Fan) -> np.ndarray:
    """Returns the values that must be in view. A 95% band may run off the plot rather than flatten the
    rest."""
    frames = list(chart.forecasts.values())
    core = finite(
        chart.history,
        *_others(chart),
        *(frame.reindex(columns=["forecast", "lo80", "hi80"]) for frame in frames),
        [goal.value for goal in chart.goals],
    )
    if not (frames and core.size):
        return core
    outer, spread = finite(frames[0].reindex(columns=["lo95", "hi95"])), np.ptp(core)
    return finite(core, outer.clip(core.min() - spread, core.max() + spread))


def _draw_forecasts(axes: Axes, chart: Fan, history: pd.Series, step: float, plot: Plot) -> None:
    whisker_years = set()
    for place, (label, frame) in enumerate(chart.forecasts.items()):
        path = _from_origin(frame, history)
        dot = "o" * (len(path) == 1)
        (line,) = axes.plot(path.index, path["forecast"], lw=1.6, marker=dot, zorder=5, **line_style(place))
        plot.keys.append((line, label))
        if not place:
            plot.keys += _draw_bands(axes, path)
        elif len(path) and np.isfinite(ends := path[["lo80", "hi80"]].iloc[-1]).all():
            at = path.index[-1] + step * place
            axes.plot([at, at], ends, color=line.get_color(), lw=1.2, marker="_", zorder=5)
            whisker_years.add(path.index[-1])
    if when := [period_name(each, chart.per_year) for each in sorted(whisker_years)]:
        sample = Line2D([], [], color=GREY, ls="", marker="|", ms=9, mew=1.2)
        plot.keys.append((sample, f"80% range in {words.listing(when)}"))


def _draw_bands(axes: Axes, path: pd.DataFrame) -> list[tuple[Patch, str]]:
    keys = []
    for level, opacity, seen in BANDS:
        low, high = path[f"lo{level}"], path[f"hi{level}"]
        if not (high > low).any():
            continue
        if len(path) == 1:
            axes.vlines(path.index, low, high, color=COLOURS[0], alpha=opacity, lw=8)
        else:
            axes.fill_between(path.index, low, high, color=COLOURS[0], alpha=opacity, lw=0, zorder=2)
        keys.append((Patch(color=tint(COLOURS[0], seen), lw=0), f"{level}% range"))
    return keys


def _from_origin(frame: pd.DataFrame, history: pd.Series) -> pd.DataFrame:
    """Returns the forecast by year, opening from the last observation if that is the year before."""
    path = frame.set_index("year").reindex(columns=["forecast", "lo80", "hi80", "lo95", "hi95"]).astype(float)
    if len(path) and (origin := path.index.min() - 1) in history.dropna().index:
        path.loc[origin] = history[origin]
    return path.sort_index()


def _draw_goal(axes: Axes, goal: Goal, place: int, history: pd.Series) -> Line2D:
    left, _ = axes.get_xlim()
    start = history.index[-1] if len(history) and history.index[-1] < goal.year - 1 else left
    (line,) = axes.plot(
        [start, goal.year],
        [goal.value] * 2,
        color=INK,
        linestyle=(0, (1, 2)),
        lw=0.8,
        marker=GOAL_MARKERS[place % len(GOAL_MARKERS)],
        markevery=[1],
        ms=4.5,
        zorder=7,
    )
    return line


def _draw_zones(axes: Axes, zones: tuple[Zone, ...], height: float) -> float:
    """Shades every other grade, names each beside the plot, and returns the room that the names take."""
    bottom, top = axes.get_ylim()
    axes.yaxis.grid(False)
    room = 0.0
    for place, zone in enumerate(sorted(zones, key=lambda zone: zone.low)):
        low, high = max(zone.low, bottom), min(zone.high, top)
        if low >= high:
            continue
        if place % 2:
            axes.axhspan(low, high, color="#f0f1f3", lw=0, zorder=0)
        lines = int((high - low) / (top - bottom) * height / SIZE)
        if lines:
            cramped = lines < 3 and width(zone.label) > ZONE_ROOM  # then the name without its meaning
            label = wrapped(zone.label.partition(" (")[0] if cramped else zone.label, ZONE_ROOM, 2 - cramped)
            beside = axes.get_yaxis_transform()
            axes.text(1.012, (low + high) / 2, label, transform=beside, va="center", color=GREY)
            room = max(room, width(label) + 5)
    return room
