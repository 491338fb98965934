"""Charts as image files."""

from collections.abc import Sequence
from typing import NamedTuple

from joulecast.core.charts import Chart
from joulecast.core.progress import steps
from joulecast.report.names import safe_names


class Picture(NamedTuple):
    name: str  # of its files, without the suffix
    title: str
    caption: str
    svg: bytes
    png: bytes  # empty unless asked for


def pictures(charts: Sequence[Chart], png: bool = False) -> list[Picture]:
    named = list(zip(safe_names(chart.name for chart in charts), charts, strict=True))
    return [_picture(name, chart, png) for name, chart in steps(named, "Drawing figures")]


def _picture(name: str, chart: Chart, png: bool) -> Picture:
    from joulecast.report.figures.draw import draw

    figure = draw(chart)
    return Picture(name, str(figure.get_label()), chart.caption, figure.svg(), figure.png() if png else b"")
