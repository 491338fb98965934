"""Names of places, which tell a column of entities from a column of series."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

from joulecast.data.countries import country_of
from joulecast.data.names import split_bracket

_TOTAL = re.compile(
    r"(total|all|other|rest of)( .*)?|.* (total|countries|income|members|states \(.*)|.*\(.*excl.*\)"
    r"|world|wld|global|(of which: )?(non-)?(oecd|opec)\b.*"
    r"|(european union|euro area|eu|ea)([ _-]?\d+.*| [-–—] .*)?|eurozone|g-?(7|20)|asean|brics|cis"
    r"|apec|efta|mena|european economic area|(non-)?annex [ib]"
    r"|(ida|ibrd)( .*)?|.*(small states|demographic dividend|economies|situations|\(hipc\))"
    r"|.*un classification"
    r"|(sub-saharan |((north|south|east|west)(ern)?[ -]?)+|central |middle |latin |\S+ (&|and) \S+ )?"
    r"(africa|americas?|asia|europe)"
    r"( pacific| (&|and) .*| (eastern|western) and .*)?"
    r"|oceania|eurasia|caribbean|persian gulf|middle east(,? .*)?|arab world|insgesamt|gesamt|welt|monde"
    r"|全国|全球|世界|合计|总计|전국|欧盟|[东中西]部(地区)?"
)
_CALLED_SO = re.compile(r"\w ([Cc]ounty|[Pp]rovince|[Pp]refecture|län|fylke|область|край|округ)$")
_SUFFIX = re.compile(
    "(省|市|(壮族|回族|维吾尔)?自治区|特别行政区|[県府]|(?<=東京)都|(특별|광역)?(자치)?[시도])$"
)


def is_total(entity: str) -> bool:
    """Whether an entity, such as World or 全国, is a sum of others."""
    folded = entity.casefold()
    bare = split_bracket(folded)[0]  # `G20 (Ember)` names its source
    return bare != "south africa" and bool(_TOTAL.fullmatch(folded) or _TOTAL.fullmatch(bare))


def is_place(label: str) -> bool:
    name = split_bracket(label)[0].removeprefix("Total ").removeprefix("Other ")
    if is_province(name) or country_of(name) or country_of(name.split(",")[0]) or name == "USSR":
        return True
    return is_total(name) and not re.search("total|all|other|rest|income|gesamt|[合总]计", name.casefold())


def is_province(label: str) -> bool:
    """Whether the label is known as a state or a province."""
    return (
        label in _places()
        or bool(_CALLED_SO.search(label))
        or _SUFFIX.sub("", label.replace(" ", "").casefold()) in _places()
    )


@cache
def _places() -> frozenset[str]:
    """Returns the provinces: codes as they are, since `or` is not Oregon, and names folded."""
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    names = [name.strip() for line in lines if not line.startswith("#") for name in line.split(",")]
    return frozenset(n if n.isupper() and n.isascii() else n.replace(" ", "").casefold() for n in names if n)
