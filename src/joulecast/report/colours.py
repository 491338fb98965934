"""The colours of every figure, static or in a browser."""

import re
from collections.abc import Sequence
from itertools import count

INK, GREY, FAINT = "#1b1f24", "#5c6570", "#e3e6ea"
# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#4d4d4d", "#56b4e9")
# Stacks need more. Each of these differs in lightness from the next.
FILLS = (*COLOURS, "#f0e442", "#332288", "#bbbbbb", "#882255", "#b5e3d0", "#7a6a1e", "#ffc8b8")
LEVEL, RISE, FALL = "#8a929c", COLOURS[1], COLOURS[0]
# Readers of energy charts expect coal to be dark and the sun yellow.
FUELS = {
    "coal|煤": FILLS[5],
    "oil|petroleum|油": FILLS[12],
    "gas|气": FILLS[1],
    "nuclear|核": FILLS[3],
    "hydro|水": FILLS[0],
    "wind|风": FILLS[6],
    "solar|太阳|光伏": FILLS[7],
    "renewable|bio|可再生": FILLS[2],
    "other|其他": FILLS[9],
}


def fill_colour(place: int) -> str:
    """Past the last colour, the same again in paler tints."""
    turn, hue = divmod(place, len(FILLS))
    return tint(FILLS[hue], 0.42**turn)


def tint(colour: str, strength: float) -> str:
    return "#" + bytes(round(255 - strength * (255 - part)) for part in bytes.fromhex(colour[1:])).hex()


def fuel_colours(names: Sequence[str]) -> list[str]:
    """Each fuel's own colour goes to the first part that names it."""
    chosen: dict[int, str] = {}
    for place, name in enumerate(names):
        fitting = (colour for words, colour in FUELS.items() if re.search(words, name, re.IGNORECASE))
        if colour := next((colour for colour in fitting if colour not in chosen.values()), ""):
            chosen[place] = colour
    spare = (colour for colour in map(fill_colour, count()) if colour not in chosen.values())
    return [chosen.get(place) or next(spare) for place in range(len(names))]
