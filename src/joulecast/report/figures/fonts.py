"""The figures' fonts, and the system's for any script that those lack."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from pylopdf_fonts_zh_cn import sans_path

FONTS = ["Noto Sans SC", "DejaVu Sans"]


@cache
def add_font(path: str = str(sans_path())) -> None:
    font_manager.fontManager.addfont(path)


@cache
def is_covered(character: str) -> bool:
    fonts = (font_manager.get_font(font_manager.findfont(name)) for name in FONTS)
    return character.isascii() or any(font.get_char_index(ord(character)) for font in fonts)


def borrow_fonts(figure: Figure) -> str:
    """Gives each text the system fonts that it needs. Returns the texts' characters that no font has."""
    lacking = ""
    for text in figure.findobj(Text):
        found = {each: _system_font(each) for each in text.get_text() if not is_covered(each)}
        if borrowed := dict.fromkeys(filter(None, found.values())):
            text.set_fontfamily([*FONTS, *borrowed])
        lacking += "".join(each for each, font in found.items() if not font)
    return lacking


@cache
def _system_font(character: str) -> str:
    for path in _system_paths():
        with suppress(RuntimeError, OSError):  # FreeType cannot open every font
            font = FT2Font(path)
            # macOS has a font that draws a box for every character.
            if font.scalable and font.get_char_index(ord(character)) and "LastResort" not in path:
                add_font(path)
                return font.family_name
    return ""


@cache
def _system_paths() -> list[str]:
    return sorted(
        font_manager.findSystemFonts(), key=lambda path: ("Sans" not in path, "Regular" not in path, path)
    )
