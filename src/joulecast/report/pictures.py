"""Charts as image files."""

import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from joulecast.core.charts import Chart, Lines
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
    return _named(charts, each(partial(_image_files, kinds=kinds), charts))


def import_matplotlib() -> None:
    """Loads matplotlib, its writers and the fonts ahead of their use, by drawing an empty chart."""
    _image_files(Lines(name="", title="", frame=pd.DataFrame()), ("svg", "pdf"))


def _image_files(chart: Chart, kinds: Collection[str]) -> tuple[str, dict[str, bytes], str]:
    """Imports matplotlib only in a process that draws, and returns what any other can read without it."""
    from joulecast.report.figures.files import image_files

    title, files, lacking = image_files(chart, kinds)
    return title, files, lacking


def _named(charts: Sequence[Chart], images: Iterator[Any]) -> Iterator[Picture]:
    names, lacking = safe_names(chart.name for chart in charts), ""
    for name, chart, (title, files, missing) in zip(
        steps(names, "Drawing figures"), charts, images, strict=True
    ):
        yield Picture(name, title, chart.caption, files, chart)
        lacking += missing
    if lacking:
        warnings.warn(
            f"No font on this computer has '{''.join(dict.fromkeys(lacking))[:8]}', so figures show boxes "
            "there. Install a Noto font for that script, or give the series a 'label'.",
            stacklevel=2,
        )
