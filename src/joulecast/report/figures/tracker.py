"""Targets: where each stands, where it must get to, where it is heading, and the odds."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from joulecast.core.charts import TargetTracker
from joulecast.report.cells import odds_text
from joulecast.report.colours import COLOURS, FAINT, GREY, INK, tint
from joulecast.report.figures.layout import Plot
from joulecast.report.figures.scales import amount_axis, finite, name_axis, signed
from joulecast.report.figures.style import LINE, width, wrapped
from joulecast.report.numbers import bare, scale

MARKS = ["latest", "goal", "forecast", "lo80", "hi80"]
MOST_UNEVEN = 8  # the largest row over the smallest, past which a shared axis would hide the small ones
WIDEST = (("low", "min"), ("high", "max"))
VALUES_ROOM = 225  # points


def draw_tracker(axes: Axes, chart: TargetTracker) -> Plot:
    frame = chart.frame.reindex(columns=[*MARKS, "probability", "unit"])
    values, units = frame[MARKS].to_numpy(float), frame["unit"].astype(object).fillna("").tolist()
    rows, shared = np.arange(len(frame), dtype=float), _alike(values, units)
    row_height = max(name_axis(axes, list(frame.index)) * (LINE - 1) + 4, 0 if shared else 2 * LINE + 8)
    plot = Plot(height=max(len(frame) * row_height, 30), top=LINE, labels=(units[0] if shared else "", ""))
    if shared:
        amount_axis(axes, "x", values)
    else:
        for row, (_, line) in enumerate(frame.iterrows()):
            said = wrapped(_values(line, units[row]), VALUES_ROOM, lines=1, size=7.5)
            axes.text(0, row + 0.24, said, va="center", color=GREY, size=7.5)
        values, rows = _each_to_its_own_scale(values), rows - 0.16
        axes.set(xlim=(-0.02, 1.02), xticks=[])
        axes.spines["bottom"].set_visible(False)
    latest, goal, forecast, low, high = values.T
    axes.hlines(rows, *axes.get_xlim(), color=FAINT, lw=0.5, zorder=0)
    band = axes.hlines(rows, low, high, color=tint(COLOURS[0], 0.35), lw=5)
    plot.keys = [
        (axes.plot(latest, rows, "o", color=INK, mfc="white", ms=4.5, zorder=4, clip_on=False)[0], "Latest"),
        (axes.plot(forecast, rows, "o", color=COLOURS[0], ms=4.5, clip_on=False)[0], "Forecast"),
        (band, "80% range"),
        (axes.plot(goal, rows, "|", color=COLOURS[1], ms=11, mew=2, zorder=5, clip_on=False)[0], "Goal"),
    ]
    if np.isnan(goal).all():  # as for a peak
        plot.keys.pop()
    odds = [odds_text(chance) for chance in frame["probability"].to_numpy(float)]
    for place, text in zip(rows, odds, strict=True):
        axes.text(1.03, place, text, transform=axes.get_yaxis_transform(), va="center")
    axes.text(1.03, 1, "Odds", transform=axes.transAxes, va="bottom", color=GREY)
    plot.right = max(map(width, [*odds, "Odds"])) + 10
    return plot


def _alike(values: np.ndarray, units: list[str]) -> bool:
    sizes = finite(np.fmax.reduce(np.abs(values), axis=1))
    return len(set(units)) == 1 and sizes.max(initial=0) <= MOST_UNEVEN * sizes.min(initial=np.inf)


def _each_to_its_own_scale(values: np.ndarray) -> np.ndarray:
    """Scales each target's rows from 0 to 1. Rows with one latest value and goal are one target's."""
    targets = pd.DataFrame(values).groupby([0, 1], dropna=False).ngroup().to_numpy()
    ends = pd.DataFrame({"low": np.fmin.reduce(values, axis=1), "high": np.fmax.reduce(values, axis=1)})
    low, high = (ends.groupby(targets)[[end]].transform(way).to_numpy() for end, way in WIDEST)
    return (values - low) / np.where(high > low, high - low, 1)


def _values(line: pd.Series, unit: str) -> str:
    known = line[MARKS[:3]].astype(float).dropna()
    times, said, digits = scale(unit, known.abs().max() if len(known) else 0)
    parts = ", ".join(f"{name} {signed(bare(value * times, digits))}" for name, value in known.items())
    return f"{parts} ({said})" if said and parts else parts
