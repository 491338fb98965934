"""The room around a plot, worked out from the width of its text.

matplotlib's own layout engines draw a figure once more to measure it, which doubles the cost.
"""

import io
import math
from dataclasses import dataclass, field

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from joulecast.core.charts import Chart
from joulecast.report.cells import printable
from joulecast.report.figures.scales import spoken_label, tick_labels
from joulecast.report.figures.style import LINE, SIZE, house_style, width, wrapped

INCH = 72
WIDTH = 140 / 25.4 * INCH  # 140 mm: a journal's column and a half, and still legible on a phone
EDGE = 5
TITLE_SIZE = 10


@dataclass
class Plot:
    """What a drawing asks of the layout. Lengths are in points."""

    height: float = 180
    right: float = 0  # beside the plot, for labels or a colour scale
    top: float = 0
    keys: list[tuple[Artist, object]] = field(default_factory=list)  # the legend
    labels: tuple[str, str] | None = None  # along the bottom and up the side, if not as the chart has them


class Drawing(Figure):
    """A figure that a notebook shows without pyplot."""

    heading: Text
    untitled_height: float  # in inches
    lacking: str  # characters that no font has

    def png(self, dpi: int) -> bytes:
        """Saves the figure as it is now, with any change that a user has made to it."""
        out = io.BytesIO()
        with house_style():
            self.savefig(out, format="png", dpi=dpi)
        return out.getvalue()

    def _repr_png_(self) -> bytes:
        return self.png(dpi=130)


def turned(chart: Chart) -> tuple[str, str]:
    """Returns the axis labels of a chart with names down its side. A lone label belongs along the bottom."""
    return (chart.x_label, chart.y_label) if chart.x_label else (chart.y_label, "")


def lay_out(figure: Drawing, axes: Axes, chart: Chart, plot: Plot) -> None:
    x_text, y_text = map(
        spoken_label, (axes.xaxis, axes.yaxis), plot.labels or (chart.x_label, chart.y_label)
    )
    y_label = wrapped(y_text, plot.height + LINE, lines=3)
    ticks = max(map(width, tick_labels(axes.yaxis)), default=0) + 7
    overhang = max(map(width, tick_labels(axes.xaxis)), default=0) / 2
    left = EDGE + max(_height(y_label) + 4 * bool(y_label) + ticks, overhang)
    across = WIDTH - left - EDGE - max(plot.right, overhang)
    x_label = wrapped(x_text, across)
    legend = _legend(figure, plot.keys, left)
    bottom = EDGE + legend + _height(x_label) + LINE + 8
    body = bottom + plot.height + plot.top + EDGE + 2
    title = wrapped(chart.title, WIDTH - 2 * EDGE, lines=3, size=TITLE_SIZE)
    total = body + _height(title) * TITLE_SIZE / SIZE + EDGE + 2

    figure.set_size_inches(WIDTH / INCH, total / INCH)
    figure.set_label(printable(chart.title))
    figure.untitled_height = body / INCH
    figure.heading = figure.text(EDGE / WIDTH, 1 - EDGE / total, title, size=TITLE_SIZE, va="top")
    axes.set_position((left / WIDTH, bottom / total, across / WIDTH, plot.height / total))
    axes.set_xlabel(x_label)
    axes.set_ylabel(y_label)
    # Fixed places spare matplotlib from measuring every tick label again at each drawing.
    axes.xaxis.set_label_coords(0.5, -(LINE + 8) / plot.height)
    axes.yaxis.set_label_coords(-(ticks + 4) / across, 0.5)
    axes.set_title("", y=1)


def _height(text: str) -> float:
    return LINE * len(text.splitlines())


def _legend(figure: Drawing, keys: list[tuple[Artist, object]], left: float) -> float:
    """Puts the legend under the plot, in as few rows as fit, and returns its height."""
    if not keys:
        return 0
    labels = [wrapped(label, WIDTH - 2 * EDGE - 3 * SIZE, lines=1) for _, label in keys]
    widths = [width(label) + 4 * SIZE for label in labels]  # with the sample and the gaps
    for rows in range(1, len(keys) + 1):
        columns = math.ceil(len(keys) / rows)
        short, longer = divmod(len(keys), columns)  # matplotlib fills the first columns fuller
        starts = [column * short + min(column, longer) for column in range(columns + 1)]
        needed = sum(max(widths[starts[c] : starts[c + 1]]) for c in range(columns)) - 1.4 * SIZE
        if needed <= WIDTH - 2 * EDGE:
            break
    figure.legend(
        [handle for handle, _ in keys],
        labels,
        ncols=columns,
        loc="lower left",
        bbox_to_anchor=(max(min(left, WIDTH - EDGE - needed), EDGE) / INCH, EDGE / INCH),
        bbox_transform=figure.dpi_scale_trans,
    )
    return rows * (LINE + 0.5) + 4
