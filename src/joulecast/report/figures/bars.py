"""Bars: upright over years, lying down beside names."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch

from joulecast.core.charts import Bars
from joulecast.core.words import spoken_unit
from joulecast.report.cells import decimals, number_texts
from joulecast.report.colours import GREY, fill_colour
from joulecast.report.figures.layout import Plot, turned
from joulecast.report.figures.scales import amount_axis, finite, name_axis, whole_axis
from joulecast.report.figures.style import LINE, width

THICKNESS = 0.76  # of the room between two categories


def draw_bars(axes: Axes, chart: Bars) -> Plot:
    frame = chart.frame.astype(float)
    upright = pd.api.types.is_integer_dtype(frame.index)
    along, beside = turned(chart)
    if not upright:  # the values written at the bars must be on the scale of the axis
        times, along = spoken_unit(along, np.abs(finite(frame)).max(initial=0))
        frame = frame * times
    places = frame.index.to_numpy(float) if upright else np.arange(len(frame), dtype=float)
    bases, tips = _spans(np.nan_to_num(frame.to_numpy(), posinf=0, neginf=0), chart.stacked)
    abreast = 1 if chart.stacked else frame.shape[1]
    plot = Plot(labels=None if upright else (along, beside))
    for kind, label in enumerate(frame.columns):
        near = places + THICKNESS * (kind % abreast / abreast - 0.5)
        far, base, tip = near + THICKNESS / abreast, bases[:, kind], tips[:, kind]
        corners = np.array([(near, base), (near, tip), (far, tip), (far, base)]).transpose(2, 0, 1)
        shapes = list(corners if upright else corners[..., ::-1])
        axes.add_collection(PolyCollection(shapes, fc=fill_colour(kind), ec="white", lw=0.25), autolim=False)
        if frame.shape[1] > 1:
            plot.keys.append((Patch(color=fill_colour(kind), lw=0), label))
    amount_axis(axes, "y" if upright else "x", tips, zero=True)
    (axes.axhline if upright else axes.axvline)(0, color=GREY, lw=0.6, clip_on=False)
    if upright:
        whole_axis(axes, places.min(), places.max(), margin=0.7)
        return plot
    row = max(name_axis(axes, list(frame.index)) * (LINE - 1) + 4, abreast * 5 + 4)
    plot.height = max(len(frame) * row, 45)
    if frame.shape[1] == 1:
        plot.right = _write_values(axes, frame.iloc[:, 0], tips[:, 0])
    return plot


def _spans(values: np.ndarray, stacked: bool) -> tuple[np.ndarray, np.ndarray]:
    """Returns where each bar starts and ends. Gains stack one way from zero, and losses the other."""
    if not stacked:
        return np.zeros_like(values), values
    tips = np.where(values < 0, values.clip(max=0).cumsum(axis=1), values.clip(min=0).cumsum(axis=1))
    return tips - values, tips


def _write_values(axes: Axes, values: pd.Series, tips: np.ndarray) -> float:
    largest = values.abs().max()
    if 0 < largest < 1 and (places := decimals(pd.Series([largest]))):  # a bar shows no finer difference
        written = [f"{value:z.{places}f}" if np.isfinite(value) else "n/a" for value in values]
    else:
        written = number_texts(values)
    texts = [f" {text}".replace("-", "−") for text in written]
    for place, (text, tip) in enumerate(zip(texts, tips, strict=True)):
        axes.text(max(tip, 0), place, text, va="center", color=GREY)
    return max(map(width, texts))
