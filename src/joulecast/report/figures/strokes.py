"""A figure's paths and texts, placed once and then painted in any format.

Placing the ticks, the legend and the text is most of matplotlib's work, and it repeats that for each format.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, cast

from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

Paint = Callable[[RendererBase, GraphicsContextBase, Affine2D], None]  # the last takes points to pixels
Stroke = tuple[GraphicsContextBase, Paint]


def strokes_of(artist: Artist) -> list[Stroke]:
    """Records what `artist` draws. Its figure must have 72 dots an inch, so that lengths are in points."""
    recorder = _Recorder()
    artist.draw(recorder)
    return recorder.strokes


class Painter(Artist):
    """Paints recorded strokes, at the resolution of the figure that it is added to."""

    def __init__(self, strokes: Sequence[Stroke]) -> None:
        super().__init__()
        self.strokes = strokes

    def draw(self, renderer: RendererBase) -> None:
        scale = Affine2D().scale(cast(float, renderer.points_to_pixels(1.0)))
        for recorded, paint in self.strokes:
            pen = renderer.new_gc()
            pen.copy_properties(recorded)
            if (clip := recorded.get_clip_rectangle()) is not None:
                pen.set_clip_rectangle(clip.transformed(scale))
            paint(renderer, pen, scale)


class _Recorder(RendererBase):
    """Keeps each path, set of markers and text. matplotlib reduces all else in our figures to those."""

    def __init__(self) -> None:
        super().__init__()
        self.strokes: list[Stroke] = []

    def _keep(self, pen: GraphicsContextBase, paint: Paint) -> None:
        copy = GraphicsContextBase()  # an artist changes its pen between calls
        copy.copy_properties(pen)
        self.strokes.append((copy, paint))

    def draw_path(self, gc: Any, path: Any, transform: Any, rgbFace: Any = None) -> None:
        place = transform.frozen()
        self._keep(gc, lambda renderer, pen, scale: renderer.draw_path(pen, path, place + scale, rgbFace))

    def draw_markers(
        self, gc: Any, marker_path: Any, marker_trans: Any, path: Any, trans: Any, rgbFace: Any = None
    ) -> None:
        size, place = marker_trans.frozen(), trans.frozen()

        def paint(renderer: RendererBase, pen: GraphicsContextBase, scale: Affine2D) -> None:
            renderer.draw_markers(pen, marker_path, size + scale, path, place + scale, rgbFace)

        self._keep(gc, paint)

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        def paint(renderer: RendererBase, pen: GraphicsContextBase, scale: Affine2D) -> None:
            across, up = scale.transform((x, y))
            down = renderer.get_canvas_width_height()[1] - up
            renderer.draw_text(pen, across, down if renderer.flipy() else up, s, prop, angle)

        self._keep(gc, paint)

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> tuple[float, float, float]:
        return _measured(s, prop)

    def flipy(self) -> bool:
        return False


@lru_cache(maxsize=4096)
def _measured(text: str, font: FontProperties) -> tuple[float, float, float]:
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)
