"""Takes a written unit apart: its scale, its known units, its gas and its basis."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache

_PREFIXES = {
    **{"": 0, "kilo": 3, "mega": 6, "giga": 9, "tera": 12, "peta": 15, "exa": 18},
    **{"k": 3, "m": 6, "g": 9, "t": 12, "p": 15, "e": 18},
}
_PREFIXED = {"toe", "tce", "watt_hour", "joule", "watt", "calorie", "tonne"}
_MASS = r"(?:metric )?tonne[sn]?|metric tons?|t"
_OIL, _COAL = (
    r"(?: of)? oil equivalents?",
    r"(?: of)? (?:standard coal(?: equivalents?)?|coal equivalents?|sce)",
)
# Spelling -> (power of ten, unit in units.txt). Of those that fit, the first is taken.
_WORDS: dict[str, tuple[int, str]] = {
    rf"(?:{_MASS}|tons?){_OIL}|toe|tep|吨标准油": (0, "toe"),
    rf"(?:{_MASS}|tons?){_COAL}|tce|t ske|吨标准?煤": (0, "tce"),
    rf"(?:kg|kilograms?){_OIL}|kgoe": (-3, "toe"),
    rf"(?:kg|kilograms?){_COAL}|kgce|千克标准?煤": (-3, "tce"),
    rf"barrels?{_OIL}|boe": (0, "boe"),
    r"kboe": (3, "boe"),
    r"watt ?hours?|wh|瓦小?时": (0, "watt_hour"),
    r"joules?|j|焦耳?": (0, "joule"),
    r"watts?|w(?:el?|p)?|瓦": (0, "watt"),
    r"btus?|british thermal units?": (0, "btu"),
    r"mmbtu": (6, "btu"),
    r"tbtu": (12, "btu"),
    r"quads?(?: btu)?|qbtu": (15, "btu"),
    r"therms?": (5, "btu"),
    r"calories?|cal": (0, "calorie"),
    r"short tons?": (0, "short_ton"),
    r"mmst": (6, "short_ton"),
    r"gg|gigagrams?": (3, "tonne"),
    r"mmm?t(?:ons)?|tg|teragrams?": (6, "tonne"),
    r"pg|petagrams?": (9, "tonne"),
    rf"{_MASS}|吨": (0, "tonne"),
    r"tons?": (0, "ton"),
    r"grams?|g|克": (-6, "tonne"),
    r"cubic met(?:re|er)s?|m3|立方米": (0, "cubic_metre"),
    r"mcm": (6, "cubic_metre"),
    r"bcm|km3": (9, "cubic_metre"),
    r"tcm": (12, "cubic_metre"),
    r"lit(?:re|er)s?": (-3, "cubic_metre"),
    r"kilolit(?:re|er)s?|kl": (0, "cubic_metre"),
    r"megalit(?:re|er)s?": (3, "cubic_metre"),
    r"cubic f(?:ee|oo)t": (0, "cubic_foot"),
    r"mcf": (3, "cubic_foot"),
    r"mmcf": (6, "cubic_foot"),
    r"bcf": (9, "cubic_foot"),
    r"tcf": (12, "cubic_foot"),
    r"barrels?|bbls?|桶": (0, "barrel"),
    r"kbbl": (3, "barrel"),
    r"mm?bbl": (6, "barrel"),
    r"people|persons?|capita|head|inhabitants?|人": (0, "person"),
    r"day|d|[日天]": (0, "day"),
    r"us ?\$|usd|\$|(?:us )?dollars?|美元": (0, "dollar"),
    r"euros?|eur|€": (0, "euro"),
    r"yuan|cny|rmb|元": (0, "yuan"),
    r"gbp|£": (0, "pound"),
    r"%|percent|pc": (-2, ""),
    r"十": (1, ""),
    r"hundred|百": (2, ""),
    r"thousands?|ths|thsd|tsd|千": (3, ""),
    r"万": (4, ""),
    r"lakhs?": (5, ""),
    r"millions?|mio|mn|mln|兆(?=[瓦焦])": (6, ""),  # before anything else, 兆 may be 10^12
    r"crores?": (7, ""),
    r"亿": (8, ""),
    r"billions?|bn|bln|mrd|吉(?=[瓦焦吨])": (9, ""),
    r"trillions?|太(?=[瓦焦])": (12, ""),
    r"quadrillions?|拍(?=[瓦焦])": (15, ""),
    r"艾(?=焦)": (18, ""),
}
_WORD = re.compile(f"(?:{'|'.join(f'({spelling})' for spelling in _WORDS)})(?:(?<![a-z])|(?![a-z]))")
_MEANINGS = list(_WORDS.values())
_POWER = re.compile(r"10\^(-?\d{1,2})|(?:1[, ]?|'(?=000))((?:0,?)+)(?!\d)|(000)s?")
_RAISED = re.compile("(?<=10)[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_SHORTHANDS = {
    r"per cent": "%",
    r"(?<=\w) (?:pc|hab)$": " per capita",
    r"\b(k|mm?|)b(?:/d|p?d)\b": r"\1bbl per day",
    r"\bdaily\b|\ba day\b": " per day",
    r"(?:/ ?|\bper |\ba )(?:year|yr|annum|a)\b|/年|[()]": " ",
}
# M is a thousand or "metric" in the United States, and a million elsewhere.
_AMBIGUOUS = {
    r"\b(?:MT|mt)(?!(?i:oe|ce|ep))": "t for metric tons or Mt for megatonnes",
    r"(?i)\bmbtu": "thousand Btu or MMBtu",
    r"\bM(?i:bbl|b/d|bp?d)|\bmbbl": "thousand barrels or million barrels",
}
# What an amount is counted on: the kind of basis, and the spellings of each.
_BASES = {
    "calorific value": {
        "gross": r"gross calorific value(?: gcv)?|\b(?:gcv|hhv)\b",
        "net": r"net calorific value(?: ncv)?|\b(?:ncv|lhv)\b",
    },
    "prices": {
        "current": r"(?:\bat )?\b(?:current|nominal)\b(?: prices)?",
        "constant": r"(?:\bat )?\b(?:constant|real|chained)\b(?: prices)?",
    },
    "warming potential": {f"AR{n}": rf"(?:gwp ?(?:100)? ?)?ar{n}(?: ?gwp ?(?:100)?)?" for n in (4, 5, 6)},
}
_PRICE_YEAR = re.compile(r"(?:\bat )?\b((?:19|20)\d\d)\b(?: prices)?")
_EQUIVALENT = r"(?:[ -]?(?:equivalents?|equiv|eq|e)\b|当量)?"
GASES = {
    "co2": re.compile(rf"(?i)(?:co[2₂]|carbon dioxide|二氧化碳){_EQUIVALENT}"),
    "carbon": re.compile(r"(?i)(?<=[tg ])c\b|\bcarbon\b(?! dioxide)(?: equivalents?)?|(?<!氧化)碳"),
    "ch4": re.compile(r"(?i)ch[4₄]|methane|甲烷"),
    "n2o": re.compile(r"(?i)n[2₂]o|nitrous oxide"),
}


@dataclass
class Unit:
    """A unit taken apart. The counters give each name's power, which is negative after `per`."""

    exponent: int = 0  # of ten
    known: Counter[str] = field(default_factory=Counter)
    gases: Counter[str] = field(default_factory=Counter)
    unknown: Counter[str] = field(default_factory=Counter)  # such as `car`, which cancels only with itself
    bases: dict[str, str] = field(default_factory=dict)
    equivalent_of: str = ""  # the one gas, if any, that an amount of CO2 equivalent stands for
    clarification: str = ""  # what to write in place of an ambiguous label

    @property
    def is_count(self) -> bool:
        """Whether it counts people or things, as `million` and `thousand cars` do."""
        return not self.clarification and set(self.known) <= {"person"} and self.exponent >= 0


@lru_cache(maxsize=4096)
def parse(label: str) -> Unit:
    both = re.fullmatch(r"(.+) \((.+)\)", label)
    if both and parse(both[1]) == parse(both[2]):  # `Petajoules (PJ)`
        return parse(both[1])
    text = unicodedata.normalize("NFKC", _RAISED.sub(r"^\g<0>", label)).replace("−", "-").replace("_", " ")
    for pattern, clarification in _AMBIGUOUS.items():
        if re.search(pattern, text):
            return Unit(unknown=Counter([label]), clarification=clarification)
    unit, text = Unit(), re.sub(r"(?<!\^)-|(?<=[a-z])\.|,(?!\d)", " ", text.casefold())
    text = " ".join(text.split())
    for short, long in _SHORTHANDS.items():
        text = re.sub(short, long, text)
    for kind, spellings in _BASES.items():
        for basis, spelling in spellings.items():
            text, found = re.subn(spelling, " ", text)
            unit.bases |= {kind: basis} if found else {}
    if year := _PRICE_YEAR.search(text):
        unit.bases = {"prices": "constant", "price year": year[1]} | unit.bases
        text = text.replace(year[0], " ")
    for at, side in enumerate(re.split(r"/|\bper\b", text)):
        _take_side(unit, side, -1 if at else 1)
    if {"toe", "tce"} & set(unit.known):
        unit.bases.setdefault("calorific value", "net")
    return unit


def is_known(label: str) -> bool:
    """Whether every word of the label is understood, and it measures more than days or people."""
    word = re.match(r"[a-z]{3,}(?= )|[a-z]{6,}$", label.casefold())
    if word and not word[0].endswith("c") and not _first_word(word[0]):  # most names end here, and quickly
        return False
    unit = parse(label)
    return not unit.unknown and bool(set(unit.known) - {"day", "person"})


def _take_side(unit: Unit, text: str, sign: int) -> None:
    """Adds the scales, the one unit and the gas that stand on one side of a `per`."""
    gases = [gas for gas, spelling in GASES.items() if spelling.search(text)]
    for gas in gases:
        text = re.sub(r"\b(?:of|in|as) *$", "", GASES[gas].sub(" ", text).rstrip())
    if gases[:1] == ["co2"] and gases[-1] in ("ch4", "n2o"):
        unit.equivalent_of = gases.pop()
    unit.gases.update(dict.fromkeys(gases[-1:], sign))  # CO2-C is carbon
    rest, named = " ".join(text.split()), False
    if not rest:
        unit.unknown[""] += sign
    while (found := _first_word(rest)) and not (named and found[2]):
        length, power, name = found
        unit.exponent += sign * power
        unit.known.update({name: sign} if name else {})
        rest, named = rest[length:].lstrip(" *×"), named or bool(name)
    if rest:
        unit.unknown[rest.removeprefix("of ").removesuffix("s")] += sign


def _first_word(text: str) -> tuple[int, int, str] | None:
    """Returns the length, power of ten and unit of the word that `text` starts with, if it is known."""
    if number := _POWER.match(text):
        return number.end(), int(number[1] or (number[2] or number[3]).count("0")), ""
    for prefix, raised in _PREFIXES.items():
        if text.startswith(prefix) and (word := _WORD.match(text, len(prefix))):
            power, name = _MEANINGS[(word.lastindex or 0) - 1]
            # In front of a gram, m is a thousandth.
            if not prefix or (name in _PREFIXED and (power == 0 or (raised == 3 and power < 0))):
                return word.end(), raised + power, name
    return None
