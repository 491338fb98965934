"""Ticks and their labels."""

import math
import re
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, Formatter, FuncFormatter, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from joulecast.core.words import LARGE, spoken_unit
from joulecast.report.figures.style import wrapped

NAME_ROOM = 135  # points
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Amounts(Formatter):
    """Writes ticks with thousands separators and shared decimals, and never with an offset to be added."""

    times = 1.0

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        ticks = np.asarray(values, float) * self.times
        largest = np.abs(ticks).max(initial=0)
        if not 1e-4 <= largest < 1e15:
            return [signed(f"{tick:z.6g}") for tick in ticks]
        scale, word = next(((s, f" {w}") for s, w in LARGE if largest >= max(s, 5e6)), (1, ""))
        ticks = ticks / scale
        slack = 1e-3 * (np.diff(ticks).min() if len(ticks) > 1 else largest / scale)
        places = next((n for n in range(12) if np.abs(ticks.round(n) - ticks).max() <= slack), 12)
        return [signed(f"{tick:z,.{places}f}{word}") if tick or not word else "0" for tick in ticks]


def finite(*arrays: ArrayLike) -> np.ndarray:
    values = np.concatenate([np.asarray(array, float).ravel() for array in arrays])
    return values[np.isfinite(values)]


def amount_axis(axes: Axes, along: str, values: ArrayLike, log: bool = False, zero: bool = False) -> None:
    """Scales the axis `along` ("x" or "y") to show `values`, and zero too if bars stand on it."""
    shown, axis = finite(values, [0] if zero else []), getattr(axes, f"{along}axis")
    positive = shown[shown > 0]
    if log and positive.size and shown.min() >= 0 and positive.max() > 10 * positive.min():
        _log_axis(axes, along, positive, has_zero=shown.min() == 0)
    else:
        low, high = (shown.min(), shown.max()) if shown.size else (0, 1)
        spread = high - low if high - low > 1e-9 * abs(high) else abs(high) or 1
        bottom = 0 if 0 <= low < 0.2 * high else low - 0.05 * spread
        axes.set(**{f"{along}lim": (bottom, high + 0.05 * spread)})
        whole = bool((shown == shown.round()).all())
        most = 8 if along == "y" else 5
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=3))
        axis.set_major_formatter(Amounts())
    axis.grid(True)


def whole_axis(axes: Axes, first: float, last: float, margin: float = 0.0, most: int = 10) -> None:
    """Puts years, or other whole numbers, along the bottom. `most` limits the ticks."""
    margin = margin or max(0.02 * (last - first), 0.15)
    axes.set_xlim(first - margin, last + margin)
    axes.xaxis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    pattern = "{:z,.0f}" if last >= 3000 else "{:z.0f}"
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: pattern.format(value)))


def name_axis(axes: Axes, names: Sequence[object], lines: int = 2) -> int:
    """Gives each name a row, the first at the top. Returns the lines of text that a row must hold."""
    labels = [wrapped(name, NAME_ROOM, lines) for name in names]
    axes.set_yticks(range(len(labels)), labels, linespacing=1.05)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0, pad=6)
    axes.spines["left"].set_visible(False)
    return max(label.count("\n") + 1 for label in labels)


def tick_labels(axis: Axis) -> list[str]:
    low, high = sorted(axis.get_view_interval())
    places = list(axis.get_majorticklocs())
    labels = axis.get_major_formatter().format_ticks(places)
    return [label for place, label in zip(places, labels, strict=True) if low <= place <= high]


def spoken_label(axis: Axis, label: str) -> str:
    """An axis in `10^4 tce` is put in billion tce, as the sentences have it."""
    if isinstance(formatter := axis.get_major_formatter(), Amounts):
        formatter.times, label = spoken_unit(label, np.abs(axis.get_view_interval()).max())
    return with_powers(label)


def with_powers(label: str) -> str:
    """Writes a unit's `10^4` as `10⁴`."""
    return re.sub(r"(?<=\b10)\^(-?\d+)", lambda power: power[1].translate(_RAISED), label)


def _log_axis(axes: Axes, along: str, positive: np.ndarray, has_zero: bool) -> None:
    low, high = math.log10(positive.min()), math.log10(positive.max())
    spread = high - low
    low, high = max(low - (0.15 if has_zero else 0.05) * spread, -307), min(high + 0.05 * spread, 307)
    if spread < 2.5:
        ticks = [m * 10.0**e for e in range(math.floor(low), math.ceil(high)) for m in (1, 2, 5)]
    else:
        powers = MaxNLocator(6, steps=[1, 2, 5, 10], integer=True).tick_values(low, high)
        ticks = [10.0**power for power in powers if low <= power <= high]
    plain = low > -5 and high < 7
    getattr(axes, f"set_{along}scale")("log")
    axes.set(**{f"{along}lim": (10**low, 10**high)})
    axis = getattr(axes, f"{along}axis")
    axis.set_major_locator(FixedLocator(ticks))
    axis.set_minor_locator(NullLocator())
    if not plain:
        axis.set_tick_params(labelfontfamily="DejaVu Sans")  # it has every raised digit
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.7g}" if plain else _power(value)))


def _power(value: float) -> str:
    mantissa, exponent = f"{value:.0e}".split("e")
    return with_powers(f"{mantissa}×10^{int(exponent)}".removeprefix("1×"))


def signed(text: str) -> str:
    return text.replace("-", "−")
