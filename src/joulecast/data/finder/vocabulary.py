"""The words by which headers and units are recognised."""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import lru_cache

from joulecast.data.names import BRACKET, split_bracket


class Role(Enum):
    YEAR = auto()
    DATE = auto()  # may hold the years, if no column is called Year
    MONTH = auto()
    VALUE = auto()
    ENTITY = auto()
    SERIES = auto()  # always part of a series' name
    DIMENSION = auto()  # part of the name where it varies
    UNIT = auto()
    SCALE = auto()  # thousands or millions of the unit
    CODE = auto()
    REMARK = auto()  # never part of a name
    UNKNOWN = auto()


NAMING = (Role.ENTITY, Role.SERIES, Role.DIMENSION)

_PLACE = (
    r"entity|entities|country|countries|nation|economy|region|province|state|territory|geo|geography"
    r"|location|area|ref area|reference area|reporter|reporting country|geopolitical entity|city"
    r"|county|municipality|district|plant|facility|company|firm"
    r"|member state|land|bundesland|pays|país|pais|paese|région|地区|省份|省|省市|国家|区域|城市"
)
_WORDS = {
    Role.YEAR: (
        r"years?|yr|(fiscal|financial|calendar) year|fy|jahre?|ann[ée]es?|años?|ano|anno|jaar|år|rok|год"
        r"|年|年份|年度"
    ),
    Role.DATE: (
        r"time|time period|period|date|observation date|ref date|yyyymm|ds|zeit|datum|fecha|période|时间"
        r"|日期"
    ),
    Role.MONTH: r"month|quarter|monat|mois|mes|月|月份|季度",
    Role.VALUE: (
        r"values?|obs value|observation value|observation|amount|quantity|wert|valeur|valor|值|数值|数据"
    ),
    Role.ENTITY: rf"({_PLACE})(( ?/ ?| or |或)({_PLACE}))*( ?names?| labels?|名称)?",
    Role.SERIES: (
        r"(series|indicators?|variables?|description|title|item|metric|measure|indikator|indicateur|指标|项目)"
        r"( ?names?| labels?|名称)?|unique id"
    ),
    Role.DIMENSION: (
        r"model|scenario|fuel|product|sector|flow|commodity|technology|category|industry|partner"
    ),
    Role.UNIT: (
        r"units?|units? of measure(ment)?|(value )?unit( measure)?( name| label)?|uom"
        r"|einheit|unité|unidad|单位|计量单位"
    ),
    Role.SCALE: r"scale|scalar factor|power ?code|unit mult(iplier)?( label)?",
    Role.REMARK: (
        r"(.* )?(flags?|status|(foot)?notes?|comments?|remarks?|decimals|updated?)( .*)?"
        r"|(column |sort )?order|dguid|coordinate|symbol|terminated|freq|frequency"
        r"|time frequency|dataflow|structure( id| name)?|action|(data )source|filled"
        r"|(year|time|zeit) (code|label)"
        r"|unnamed: \d+|no\.|nr\.?|#|序号|备注|注|数据来源"
    ),
    Role.CODE: r"(.* )?(codes?|id|iso ?[23]?)|iso .*|.*代码",
}
_PATTERNS = {role: re.compile(words) for role, words in _WORDS.items()}

_UNIT = (
    r"[%‰$€£¥]|us\$|per ?cent(age)?|pc|[kmgtpe]?(wh|toe|tce|btu)|[kmgtpe]?[wjt]"
    r"|(exa|peta|tera|giga|mega)?joules?|(kilo|mega|giga|tera)watt(-?hours?)?"
    r"|(kilo|mega|mm)?(tonnes?|tons?)|[kmg]?tco2e?|barrels?|bbl|[km]?b/d|boe|kg(oe|ce)?|[bm]cm|[bt]cf"
    r"|m[3³]|km[2²]?|litres?|liters?|gallons?|met(re|er)s|quad(rillion)?s?|mio|mrd|bn|mn|anzahl|prozent"
    r"|(thousand|[mb]illion|trillion)s?|usd|eur|euros?|cny|rmb|gbp|lcu|yuan|dollars?|index|people"
    r"|persons?|years"
    r"|(?:[十百千万亿]*(吨|元|美元|人|千瓦时|千瓦小时|千瓦|立方米|桶|公里|千克|焦耳?)(标准煤|标煤|标准油)?)"
)
_FILLER = (
    r"per|of|in|at|oil|coal|equivalent|capita|head|day|year|cubic|metric|short|current|constant|prices"
    r"|gdp|co2e?|us|[\d.]+"
)
_UNIT_WORD, _FILLER_WORD = re.compile(_UNIT), re.compile(_FILLER)


@lru_cache(maxsize=65_536)
def role_of(header: str) -> Role:
    """What a column holds, by its header."""
    name, bracket = split_bracket(header.casefold().replace("_", " ").rstrip(":：*").strip())
    if bracket in ("code", "codes"):
        return Role.CODE
    if bracket == "partner":
        return Role.DIMENSION
    role = next((role for role, pattern in _PATTERNS.items() if pattern.fullmatch(name)), Role.UNKNOWN)
    return Role.UNKNOWN if role is not Role.VALUE and bracket and mentions_unit(bracket) else role


def is_unit(written: str) -> bool:
    """Whether the text is a unit and nothing else: `Mt`, `(million tonnes)`, `万吨标准煤`."""
    if written[:1] in "([（" and written[-1:] in ")]）" and written:
        return True
    words = _words(written)
    if words[:1] in (["oil"], ["coal"], ["gdp"], ["co2"], ["co2e"]):  # `Coal (Mt)`, unlike `Mt of coal`
        return False
    return mentions_unit(written) and all(_UNIT_WORD.fullmatch(w) or _FILLER_WORD.fullmatch(w) for w in words)


def is_total_word(written: str) -> bool:
    return bool(re.search(r"\b((sub)?total|sum|average|mean|insgesamt)\b|[合总小]计", written.casefold()))


def mentions_unit(written: str) -> bool:
    return "=100" in written.replace(" ", "") or any(_UNIT_WORD.fullmatch(word) for word in _words(written))


def unit_in(name: str) -> str:
    """`Mt` from `Coal (Mt)`, and nothing from `Coal (including lignite)`."""
    return next((inside.strip() for inside in reversed(BRACKET.findall(name)) if mentions_unit(inside)), "")


def bare_unit(written: str) -> str:
    return written[1:-1].strip() if written[:1] in "([（" and written[-1:] in ")]）" else written


def _words(written: str) -> list[str]:
    return re.findall(r"[%‰€£¥]|[km]?b/d|(?:us)?\$|[^\s%‰$€£¥/,()^*=·-]+", written.casefold())
