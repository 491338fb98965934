"""How every figure looks, and how much room its text takes."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.textpath import text_to_path

from joulecast.report.cells import printable
from joulecast.report.colours import COLOURS, FAINT, GREY, INK
from joulecast.report.figures.fonts import FONTS, add_font, is_covered

DASHES = ("-", (0, (5, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)))
MARKERS = "os^Dv"
SIZE = 8.5  # of text, in points
LINE = 1.4 * SIZE
DPI = 300

_SETTINGS: dict[Any, Any] = {
    "font.family": FONTS,
    "font.size": SIZE,
    "text.color": INK,
    "text.parse_math": False,  # a name may hold dollar signs
    "text.hinting": "no_hinting",  # so that text is as wide in the PNG as in the SVG
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.4,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0,
    "legend.columnspacing": 1.4,
    "legend.handlelength": 2.0,
    "legend.handletextpad": 0.6,
    "legend.labelspacing": 0.3,
    "savefig.dpi": DPI,
    "svg.fonttype": "path",  # outlines need no font on the reader's machine
    "svg.hashsalt": "joulecast",  # the same chart gives the same bytes
    **{f"{axis}tick.color": GREY for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    **{f"{axis}tick.major.size": 3 for axis in "xy"},
    **{f"{axis}tick.major.pad": 3 for axis in "xy"},
}
# The Chinese font draws these as wide as a character.
_NARROWED = str.maketrans("‘’“”", "''\"\"")


@contextmanager
def house_style() -> Iterator[None]:
    """Gives figures one look whatever the user's own matplotlib settings, and then restores those."""
    add_font()
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if "backend" not in key}
    with matplotlib.rc_context(), warnings.catch_warnings():
        # `pictures` says this once.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        matplotlib.rcParams.update({k: v for k, v in defaults.items() if matplotlib.rcParams[k] != v})
        matplotlib.rcParams.update(_SETTINGS)
        yield


def line_style(place: int) -> dict[str, Any]:
    """Returns a line's colour and dashes, so that it survives a monochrome printer."""
    return {"color": COLOURS[place % len(COLOURS)], "linestyle": DASHES[place % len(DASHES)]}


def width(text: str, size: float = SIZE) -> float:
    """Returns the width of the text's longest line, in points."""
    return size * max(sum(map(_advance, line)) for line in text.split("\n"))


def wrapped(text: object, room: float, lines: int = 2, size: float = SIZE) -> str:
    """Folds `text` to `room` points. If `lines` cannot hold it, its middle is left out."""
    rest = printable(text).translate(_NARROWED).strip()
    folded: list[str] = []
    while len(folded) < lines - 1 and width(rest, size) > room:
        end = _fitting(rest, room / size)
        space = rest.rfind(" ", end // 4, end + 1)
        end = space if space > 0 else end
        folded.append(rest[:end])
        rest = rest[end:].lstrip()
    if width(rest, size) > room:
        half = (room - width("...", size)) / size / 2
        rest = f"{rest[: _fitting(rest, half)]}...{rest[-_fitting(rest[::-1], half) :]}"
    return "\n".join([*folded, rest])


def _fitting(text: str, ems: float) -> int:
    """Counts how many of the first characters fit, and at least one."""
    for place, character in enumerate(text):
        ems -= _advance(character)
        if ems < 0:
            return max(place, 1)
    return len(text)


@lru_cache(maxsize=4096)
def _advance(character: str) -> float:
    if not is_covered(character):
        return 1.0
    font = font_manager.FontProperties(family=FONTS, size=1)

    def measured(text: str) -> float:
        return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]

    return measured(f"|{character}|") - measured("||")
