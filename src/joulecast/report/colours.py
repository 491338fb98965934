"""The colours of every figure, static or in a browser."""

from collections.abc import Collection, Mapping
from itertools import chain, count

INK, GREY, FAINT = "#1b1f24", "#5c6570", "#e3e6ea"
# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#4d4d4d", "#56b4e9")
# Stacks need more. Each of these differs in lightness from the next.
FILLS = (*COLOURS, "#f0e442", "#332288", "#bbbbbb", "#882255", "#b5e3d0", "#7a6a1e", "#ffc8b8")
LEVEL, RISE, FALL = "#8a929c", COLOURS[1], COLOURS[0]
# Readers of energy charts expect coal to be dark and the sun yellow.
SOURCES = {
    "coal": FILLS[5],
    "fossil": FILLS[5],
    "oil": FILLS[12],
    "gas": FILLS[1],
    "nuclear": FILLS[3],
    "hydro": FILLS[0],
    "wind": FILLS[6],
    "solar": FILLS[7],
    "renewables": FILLS[2],
    "bioenergy": FILLS[2],
    "other_renewables": FILLS[2],
}


def fill_colour(place: int) -> str:
    """Returns the colour at a place in a stack. Past the last, the colours repeat in paler tints."""
    turn, hue = divmod(place, len(FILLS))
    return tint(FILLS[hue], 0.42**turn)


def tint(colour: str, strength: float) -> str:
    return "#" + bytes(round(255 - strength * (255 - part)) for part in bytes.fromhex(colour[1:])).hex()


def mix_colours(names: Collection[str], sources: Mapping[str, str]) -> list[str]:
    """Gives each part a colour. A source's own colour goes to its first part."""
    chosen: dict[int, str] = {}
    for place, name in enumerate(names):
        if (colour := SOURCES.get(sources.get(name, ""))) and colour not in chosen.values():
            chosen[place] = colour
    spare = (
        each
        for each in chain([FILLS[9]] * bool(chosen), map(fill_colour, count()))
        if each not in chosen.values()
    )
    return [chosen.get(place) or chosen.setdefault(place, next(spare)) for place in range(len(names))]
