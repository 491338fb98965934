"""A chart's PNG, SVG and PDF files."""

import io
from collections.abc import Collection, Sequence
from typing import NamedTuple

import png
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from joulecast.core.charts import Chart
from joulecast.report.figures.draw import draw
from joulecast.report.figures.layout import INCH
from joulecast.report.figures.strokes import Painter, Stroke, strokes_of
from joulecast.report.figures.style import DPI, house_style

# Without these entries, the same chart gives the same bytes.
LEFT_OUT = {"svg": ("Date", "Creator", "Format", "Type"), "pdf": ("CreationDate", "Creator", "Producer")}


class ImageFiles(NamedTuple):
    title: str
    files: dict[str, bytes]  # by suffix
    lacking: str  # characters that no font has


def image_files(chart: Chart, kinds: Collection[str]) -> ImageFiles:
    """Draws a chart's files. Only the PNG shows the title, which a journal and the page both set as text."""
    figure, files = draw(chart), {}
    with house_style():
        figure.set_dpi(INCH)
        figure.heading.set_visible(False)
        body = strokes_of(figure)
        figure.heading.set_visible(True)
        width, height = figure.get_size_inches()
        if "png" in kinds:
            files["png"] = _png(_sheet([*body, *strokes_of(figure.heading)], width, height))
        untitled = _sheet(body, width, figure.untitled_height)
        for kind in (each for each in LEFT_OUT if each in kinds):
            out, about = io.BytesIO(), dict.fromkeys(LEFT_OUT[kind]) | {"Title": figure.get_label()}
            untitled.savefig(out, format=kind, metadata=about)
            files[kind] = out.getvalue()
    return ImageFiles(str(figure.get_label()), files, figure.lacking)


def _sheet(strokes: Sequence[Stroke], width: float, height: float) -> Figure:
    sheet = Figure((width, height), DPI, frameon=False)
    sheet.add_artist(Painter(strokes))
    return sheet


def _png(sheet: Figure) -> bytes:
    """Writes a PNG with PyPNG. Pillow takes three times as long, since it searches for a filter."""
    canvas = FigureCanvasAgg(sheet)
    canvas.draw()
    width, height = canvas.get_width_height()
    pixels = Image.frombuffer("RGBA", (width, height), canvas.buffer_rgba()).tobytes("raw", "RGB")
    out, per_metre = io.BytesIO(), round(DPI / 0.0254)
    resolution = {"x_pixels_per_unit": per_metre, "y_pixels_per_unit": per_metre, "unit_is_meter": True}
    png.Writer(width, height, greyscale=False, compression=1, **resolution).write_array(out, pixels)
    return out.getvalue()
