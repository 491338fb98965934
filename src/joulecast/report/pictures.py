"""Charts as image files."""

import warnings
from collections.abc import Collection, Sequence
from typing import NamedTuple

from joulecast.core.charts import Chart
from joulecast.core.progress import steps
from joulecast.report.names import safe_names


class Picture(NamedTuple):
    name: str  # of its files, without the suffix
    title: str
    caption: str
    files: dict[str, bytes]  # by suffix
    chart: Chart


def pictures(charts: Sequence[Chart], kinds: Collection[str] = ("svg",)) -> list[Picture]:
    from joulecast.report.figures.draw import draw

    drawn, lacking = [], ""
    named = list(zip(safe_names(chart.name for chart in charts), charts, strict=True))
    for name, chart in steps(named, "Drawing figures"):
        figure = draw(chart)
        writers = {"png": figure.png, "svg": figure.svg, "pdf": figure.pdf}
        files = {kind: write() for kind, write in writers.items() if kind in kinds}
        drawn.append(Picture(name, str(figure.get_label()), chart.caption, files, chart))
        lacking += figure.lacking
    if lacking:
        warnings.warn(
            f"No font on this computer has '{''.join(dict.fromkeys(lacking))[:8]}', so figures show boxes "
            "there. Install a Noto font for that script, or give the series a 'label'.",
            stacklevel=2,
        )
    return drawn
