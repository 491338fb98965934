"""A chart as the JSON that templates/charts.js draws, for figures that answer to the pointer."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from joulecast.core import charts
from joulecast.core.fans import BANDED, CLOSE_UP_YEARS
from joulecast.core.periods import NAMES
from joulecast.index.forecaster import INDEX_UNIT
from joulecast.report import colours, numbers
from joulecast.report.cells import printable

Json = dict[str, Any]
MOST_ROWS = 40  # of bars, and
MOST_PARTS = 21  # of lines or parts; a larger chart is drawn only as a picture, which cuts it to size
FAR = 1e300  # JSON has no infinity


@cache
def chart_script() -> str:
    """Returns the source of Chart.js and of charts.js, which defines `drawChart(element, data)`."""
    names = ("vendor/chart.umd.min.js", "charts.js")
    return "\n".join((files("joulecast.report") / "templates" / name).read_text("utf-8") for name in names)


def chart_data(chart: charts.Chart) -> Json | None:
    """Returns the chart's JSON, or None for a chart that is only drawn as a picture."""
    frame = getattr(chart, "frame", pd.DataFrame([0]))
    rows = 0 if _by_year(frame) else len(frame)
    if type(chart) not in _DATA or frame.empty or rows > MOST_ROWS or frame.shape[1] > MOST_PARTS:
        return None
    data = _DATA[type(chart)](chart)
    return data and {"title": printable(chart.title), **data}


def scale(unit: str, size: float, is_index: bool = False) -> Json:
    """Returns what to multiply values of about `size` by, their unit then, and their rounding."""
    times, said, digits = numbers.scale(unit, size)
    if is_index or unit == INDEX_UNIT:
        rounding = dict.fromkeys(("minimumFractionDigits", "maximumFractionDigits"), numbers.INDEX_DECIMALS)
        return {"times": 1, "unit": "", "rounding": rounding}
    return {"times": times, "unit": printable(said), "rounding": {"maximumSignificantDigits": digits}}


def zones(grades: Iterable[charts.Zone]) -> list[tuple[str, float, float]]:
    ordered = sorted(grades, key=lambda zone: zone.low)
    return [(printable(zone.label), max(zone.low, -FAR), min(zone.high, FAR)) for zone in ordered]


def fan_look(per_year: int = 1) -> Json:
    periods = [name[:3] for name in NAMES.get(per_year, [""])]
    return {
        "kind": "fan",
        "colours": colours.COLOURS,
        "periods": periods,
        "closeUp": CLOSE_UP_YEARS * per_year,
    }


def _numbers(values: Any) -> list:
    array = np.asarray(values, float)
    return np.where(np.isfinite(array), array, None).tolist()  # type: ignore[call-overload]


def _size(*values: Any) -> float:
    sizes = np.abs(np.concatenate([np.ravel(np.asarray(each, float)) for each in (0, *values)]))
    return float(sizes[np.isfinite(sizes)].max(initial=0))


def _points(series: pd.Series | None) -> list:
    return [] if series is None else _numbers(np.column_stack([series.index, series.to_numpy(float)]))


def _lines(lines: Iterable[tuple[Any, pd.Series]]) -> list[Json]:
    return [{"label": printable(label), "points": _points(line)} for label, line in lines]


def _forecasts(frames: Iterable[tuple[str, pd.DataFrame]], first: int = 0) -> list[Json]:
    return [
        {
            "label": printable(label),
            "place": place,
            "points": _numbers(own.reindex(columns=["year", *BANDED])),
        }
        for place, (label, own) in enumerate(frames, first)
        if len(own)
    ]


def _fan(chart: charts.Fan) -> Json:
    size = _size(chart.history, *(frame["forecast"] for frame in chart.forecasts.values()))
    return {
        **fan_look(chart.per_year),
        **scale(chart.y_label, size, bool(chart.zones)),
        "observed": _points(chart.history.dropna()),
        "since": _points(chart.outturn),
        "forecasts": _forecasts(chart.forecasts.items()),
        "lines": _lines(chart.lines.items()),
        "goals": [{"label": printable(label), "points": [_numbers(at)]} for label, *at in chart.goals],
        "zones": zones(chart.zones),
    }


def _differences(chart: charts.Differences) -> Json:
    size = _size(*(frame["forecast"] for frame in chart.scenarios.values()))
    paths = _forecasts(chart.scenarios.items(), first=1)  # the colours that they have in a fan
    return {**fan_look(), **scale(chart.y_label, size), "forecasts": paths}


def _plain_lines(chart: charts.Lines) -> Json:
    axis = {"log": chart.log, "reverse": chart.ranks, "xLabel": printable(chart.x_label)}
    lines = _lines(chart.frame.items())
    return {**fan_look(), **scale(chart.y_label, _size(chart.frame)), **axis, "lines": lines}


def _curves(chart: charts.Curves) -> Json | None:
    """Returns None unless the chart has only plain lines over years."""
    lines = [*chart.lines.items(), *chart.guides.items()]
    if chart.points or chart.shaded or chart.log_x or not all(_by_year(line) for _, line in lines):
        return None
    size = _size(*(line for _, line in lines))
    return {**fan_look(), **scale(chart.y_label, size), "lines": _lines(lines), "guides": len(chart.guides)}


def _by_year(values: pd.Series | pd.DataFrame) -> bool:
    return pd.api.types.is_integer_dtype(values.index)


def _parts(frame: pd.DataFrame, fills: Sequence[str]) -> list[Json]:
    return [
        {"label": printable(label), "colour": colour, "values": _numbers(values)}
        for (label, values), colour in zip(frame.items(), fills, strict=True)
    ]


def _mix(chart: charts.Mix) -> Json:
    frame = chart.frame.sort_index().dropna(how="all").fillna(0)
    return {
        "kind": "mix",
        **scale(chart.y_label, _size(frame.sum(axis=1))),
        "years": _numbers(frame.index),
        "parts": _parts(frame, colours.mix_colours(list(frame.columns), chart.sources)),
        "marks": _lines(chart.marks.items()),
        "origin": chart.origin,
        "ceiling": float(chart.ceiling),
    }


def _bar_data(labels: Iterable[Any], parts: list[Json], unit: str, size: float, **look: Any) -> Json:
    return {
        "kind": "bars",
        **scale(unit, size),
        "labels": list(map(printable, labels)),
        "parts": parts,
        **look,
    }


def _bars(chart: charts.Bars) -> Json:
    frame = chart.frame
    parts = _parts(frame, [colours.fill_colour(place) for place in range(frame.shape[1])])
    upright = _by_year(frame)
    unit = chart.y_label or chart.x_label
    return _bar_data(frame.index, parts, unit, _size(frame), stacked=chart.stacked, upright=upright)


def _waterfall(chart: charts.Waterfall) -> Json:
    values, starts, fills = [step.value for step in chart.steps], chart.starts, []
    for step in chart.steps:
        fills.append(colours.LEVEL if step.is_level else colours.RISE if step.value > 0 else colours.FALL)
    part = {"label": "", "colour": fills, "values": _numbers(values), "starts": _numbers(starts)}
    return _bar_data((step.label for step in chart.steps), [part], chart.y_label, _size(values))


def _tornado(chart: charts.Tornado) -> Json:
    parts = _parts(chart.frame, colours.COLOURS[:2])
    return _bar_data(chart.frame.index, parts, chart.y_label, 100, base=chart.base, limits=[0, 100])


_DATA: dict[type[charts.Chart], Callable[[Any], Json | None]] = {
    charts.Curves: _curves,
    charts.Fan: _fan,
    charts.Differences: _differences,
    charts.Lines: _plain_lines,
    charts.Mix: _mix,
    charts.Bars: _bars,
    charts.Waterfall: _waterfall,
    charts.Tornado: _tornado,
}
