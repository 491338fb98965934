"""Charts as image files."""

import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from joulecast.core.charts import Chart
from joulecast.core.progress import steps
from joulecast.report.names import safe_names

Map = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]  # `map`, or one that uses other cores


class Picture(NamedTuple):
    name: str  # of its files, without the suffix
    title: str
    caption: str
    files: dict[str, bytes]  # by suffix
    chart: Chart


def pictures(
    charts: Sequence[Chart], kinds: Collection[str] = ("svg",), each: Map = map
) -> Iterator[Picture]:
    """Draws the charts as files with the suffixes `kinds`. They are waited for only when they are read."""
    from joulecast.report.figures.files import image_files

    return _named(charts, each(partial(image_files, kinds=kinds), charts))


def _named(charts: Sequence[Chart], images: Iterator[Any]) -> Iterator[Picture]:
    names, lacking = safe_names(chart.name for chart in charts), ""
    for name, chart, image in zip(steps(names, "Drawing figures"), charts, images, strict=True):
        yield Picture(name, image.title, chart.caption, image.files, chart)
        lacking += image.lacking
    if lacking:
        warnings.warn(
            f"No font on this computer has '{''.join(dict.fromkeys(lacking))[:8]}', so figures show boxes "
            "there. Install a Noto font for that script, or give the series a 'label'.",
            stacklevel=2,
        )
