"""The words by which headers, units and projections are recognised."""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import lru_cache

from joulecast.core.unit_labels import is_known
from joulecast.data.finder.cells.grid import text
from joulecast.data.names import BRACKET, split_bracket

# A value's status, as its publisher marks it. A scenario is a projection with a name of its own.
OBSERVED, ESTIMATE, PROJECTION, SCENARIO = range(4)
RELATIVE = re.compile(r"%|change|growth|share|ratio\b|yoy|增速|增长|同比|占比|比重", re.IGNORECASE)
FINER_COLUMN = re.compile(r"(?i)(iso[ _]?)?week|day([ _]of[ _]\w+)?|hour|woche|tag|stunde|semaine|jour|heure")


class Role(Enum):
    YEAR = auto()
    DATE = auto()  # may hold the years, if no column is called Year
    MONTH = auto()
    LAST_ACTUAL = auto()  # the year after which a row holds estimates and projections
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
TIMES = (Role.YEAR, Role.DATE)

_PLACE = (
    r"entit(y|ies)|countr(y|ies)|nation|economy|r[ée]gi[oó]n[es]?|provinc(es?|ias?)|states?|territory|geo"
    r"|geograph(y|ic area|ies)|location|(ref |reference |geo )?area|reporter|reporting country|party|city"
    r"|geopolitical entity|county|municipality|district|prefecture|local authority|plant|facility|company"
    r"|firm|unique id|member state|(bundes)?(land|länder)|kanton|canton|gemeinden?|kreise?|pays|commune|uf"
    r"|d[ée]partement|pa[ií]s|paese|territorio|estado|municipios?|distritos?|secciones|total nacional|fylke"
    r"|comunidad(es)?( y ciudades)? autónomas?|regio'?s?|kommune?|län|województwo|страна|регион|地[区域]"
    r"|省份?|省市|国家?|区域|城市|都道府県|(시도|시군구|지역|국가|행정구역)별?"
)
_NAME = r"( ?(names?|labels?|description|名称))?"
_WORDS = {
    Role.YEAR: (
        r"(fiscal |financial |calendar |report(ing)? |ref |data )?years?|yr|fy|jahre?|ann[ée]es?|años?"
        r"|ann?o|jaar|år|vuosi|rok|yıl|год|年[份度次]?|연도|년도"
    ),
    Role.DATE: (
        r"time( period)?|period(en|o)?|p[ée]r[ií]od[eo]|(observation |ref )?date|yyyymm|ds|zeit|datum"
        r"|fecha|tid|时间|日期|時間軸|시점"
    ),
    Role.MONTH: r"months?|quarters?|qtr|monat|quartal|mois|trimestre|m[eê]s|月份?|季度",
    Role.LAST_ACTUAL: r"estimates start after|(last|latest) (actual|historical)( annual)?( data| year)?",
    Role.VALUE: r"(obs(ervation)? )?values?|observation|amount|quantity|wert|val(eur|ore?)|v4 \d|数?值|数据",
    Role.ENTITY: rf"(libell[eé] |nom |name of )?({_PLACE})(( ?/ ?| or | and |或)({_PLACE}))*{_NAME}",
    Role.SERIES: (
        r"(series|indicators?|var(iables?)?|description|title|item|metric|measure|subject descriptor|libellé"
        r"|(value |statistikk)variab(le|el)|indi(kator|cateur|cador)|onderwerp|指标|项目|表章項目|항목)"
        + _NAME
    ),
    Role.DIMENSION: r"model|scenario|fuel|product|sector|flow|commodity|technology|category|industry|partner",
    Role.UNIT: (
        r"units?( of measure(ment)?)?|(value )?unit( measure)?( name| label)?|uom"
        r"|(maß)?einheit|unité|unità|unidade?|(计量)?单位|単位|단위"
    ),
    Role.SCALE: r"scale|scalar factor|magnitude|power ?code|(unit )?mult(iplier)?( label)?",
    Role.REMARK: (
        r"(.* )?(flags?|status|(foot)?notes?|comments?|remarks?|decimals|updated?)( .*)?"
        r"|(column |sort )?order|dguid|coordinate|symbol|terminated|freq|frequency"
        r"|time frequency|dataflow|structure( id| name)?|action|(data )source|filled|publication date"
        r"|(year|time|zeit) (code|label)|unnamed: \d+|no\.|nr\.?|#|序号|备注|注|数据来源"
    ),
    Role.CODE: (
        r"(.* )?(codes?|id|iso ?[23]?|m49|fips|sic|nace|naics|isic|c[oó]digo)|(iso\d*|code?) .*|.*代码"
        r"|(series|state|sector|plant|.*type)id|vector|source key"
    ),
}
_PATTERNS = {role: re.compile(words) for role, words in _WORDS.items()}
_STATUSES = {
    OBSERVED: r"actuals?|histor(y|ic|ical)|outturn|observed|final|rev(ised)?|prov(isional)?|prel(im\w*)?",
    ESTIMATE: r"e|est|estimate[ds]?|estimation|schätzung|估计",
    PROJECTION: r"f|fc|proj|project(ed|ions?)|forecasts?( value)?|outlook|plan|prognose|prévisions?|预测",
}
STATUS_WORD = "|".join(_STATUSES.values())
# These are also the names of series and headings, so they are a status only where they caption a year.
_TARGET = re.compile(
    r"((policy|national|official|government|interim) )?(targets?|goals?)"
    r"|planned|ziele?|objectifs?|objetivos?|目标"
)
_SCALES = {"unit": 0, "ten": 1, "hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}

_UNIT_WORD = re.compile(
    r"[%‰$€£¥]|us\$|per ?cent(age)?|pc|[kmgtpe천千]?(wh|toe|tep|tce|btu)|mm(btu|t)|[kmgtpe]?[wjt]|[kmg]w[ep]"
    r"|(exa|peta|tera|giga|mega)?joules?|(kilo|mega|giga|tera)watts?(-?hours?)?"
    r"|(kilo|mega|mm)?(tonne[sn]?|tons?)|[kmg]?tc(o[2₂](eq?)?)?|gg|barrels?|[km]?bbl|[km]?b/d"
    r"|boe|kg(oe|ce)?|[bm]cm|(mm|[bmt])cf|m[3³]|km[2²]?|lit(re|er)s?|gallons?|met(re|er)s|feet"
    r"|quad(rillion)?s?|mio|mrd|mill?|mld|bl?n|ml?n|th?sd?|thous|lakh|crore|anzahl|aantal|prozent|usd|eur|euros?"
    r"|(hundred|thousand|[mb]illion|trillion)s?|cny|rmb|gbp|lcu|cents|yuan|dollars?|index|people|persons?|years"
    r"|[十百千万亿]*(吨|元|美元|人|千瓦时|千瓦小时|千瓦|立方米|桶|公里|千克|焦耳?)(标准煤|标煤|标准油)?"
)
_FILLER_WORD = re.compile(
    r"per|of|in|at|en|oil|coal|equivalents?|eq|capita|head|day|year|yr|daily|cubic|metric|short|current"
    r"|constant|prices|gdp|co[2₂]e?|us|carbon|hours?|[\d.'³⁶⁹]+"
)
_FOOTNOTE = re.compile(
    r"(?<=\S)(?:,? ?(?:[*†‡]+|\[(?:[Nn]ote )?[a-z\d]{1,2}(?:, ?[a-z\d]{1,2})*\]"
    r"|(?<![\d⁰¹²³⁴-⁹⁻])(?<!\b[kNS]m)(?<!\b[mM])[⁰¹²³⁴-⁹]+"
    r"|(?<=\w\w) ?#|(?<=\))\d(?:,\d)*|(?<=[^\W\d] )\d/))+$"
)
_MAY_END_IN_MARK = re.compile(r"[*†‡#\]/⁰¹²³⁴-⁹]$|\d\)$|[),]\d$")
_REMARK = re.compile(
    r"[*†‡©^]|sep=|https?:|www\.|数据库|数据来源|资料来源|来源|注[：:释]|时间[：:]|\w{3} \w{3} \d"
    r"|((data )?(sources?|extracted|from)|notes?|footnotes?|quelle|stand|(last )?(updated?|changed?)( date)?"
    r"|released?|(report )?generated|downloaded|exported|prepared|created|printed|copyright|contents|back to)"
    r"( ?[:：]|$| (on|at|by|of|from|database|\d))",
    re.IGNORECASE,
)
_WORD_BREAK = re.compile(r"^[a-z]+\.(?=[A-Z])|(?<=[a-z]{2})(?=[A-Z][a-z]|ID$)|_|(?<=[a-z])\.(?=[A-Za-z])")
_TRAILING_UNIT = re.compile(  # after a mere space, only what cannot be the end of a name
    r",? [ie]n |, | [-–] |__|(?<=[^\W\d]{3})(?<! [Pp]er) "
    r"(?=([kMGT]Wh?|[MGTPE]J|[kM]t(oe)?|MMcf|Bcf|([Tt]housand|[MmBb]illion|[Tt]rillion) \w+)\b)"
)


@lru_cache(maxsize=65_536)
def role_of(header: str) -> Role:
    """Returns what a column holds, by its header, even `data.GeoCode` or `REF_AREA: Reference area`."""
    if packed := re.fullmatch(r"([A-Z][A-Z\d_]+): ?(.+)", header):
        return min(map(role_of, packed.groups()), key=lambda role: role is Role.UNKNOWN)
    name, bracket = split_bracket(_WORD_BREAK.sub(" ", header).casefold().rstrip(":：*").strip())
    if bracket in ("code", "codes", "partner"):
        return Role.DIMENSION if bracket == "partner" else Role.CODE
    role = next((role for role, pattern in _PATTERNS.items() if pattern.fullmatch(name)), Role.UNKNOWN)
    return Role.UNKNOWN if role not in (Role.VALUE, *TIMES) and mentions_unit(bracket) else role


def clean(cell: object) -> str:
    """Returns a label without its bullets and footnote marks."""
    written = text(cell)
    if written.startswith(("·", "•", ".")):
        written = re.sub(r"^[·•. ]+(?=[^\W\d])", "", written)
    if written[-1:].isalpha() or not _MAY_END_IN_MARK.search(written[-3:]):
        return written
    bare = _FOOTNOTE.sub("", written)
    return written if unit_in(written[len(bare) :]) else re.sub(r"^([^()]*[^\W\d]) ?\d\)$", r"\1", bare)


def status_of(written: str) -> int | None:
    word = written.casefold().strip(" .()[]*")
    return next((status for status, words in _STATUSES.items() if re.fullmatch(words, word)), None)


def status_of_caption(caption: str) -> int | None:
    """Returns the status that a caption gives a year. `Policy target` and `Plan (Mt)` mark projections."""
    bare = split_bracket(caption)[0]
    return PROJECTION if is_target(bare) or status_of(bare) == PROJECTION else status_of(caption)


def is_target(written: str) -> bool:
    """Tells whether a text is `Target`, `Policy goal` or the like, and nothing else."""
    return bool(_TARGET.fullmatch(written.casefold().strip(" .()[]*")))


def power_of(scale: str) -> int | None:
    """Returns a scale's power of ten: 6 for `6`, `Millions` or `million`."""
    word = scale.casefold().removesuffix(".0")
    return int(word) if re.fullmatch(r"-?\d\d?", word) else _SCALES.get(word.removesuffix("s"))


def is_unit(written: str) -> bool:
    """Whether the text is a unit and nothing else: `Mt`, `(million tonnes)`, `万吨标准煤`."""
    if bare_unit(written) != written:
        return True
    words = _words(written)
    if words[:1] in (["oil"], ["coal"], ["gdp"], ["co2"], ["co2e"]):  # `Coal (Mt)`, unlike `Mt of coal`
        return False
    plain = all(_UNIT_WORD.fullmatch(word) or _FILLER_WORD.fullmatch(word) for word in words)
    return mentions_unit(written) if plain else _converts(written)


def is_remark(line: str) -> bool:
    return bool(_REMARK.match(line))


def is_total_word(written: str) -> bool:
    return bool(re.search(r"\b((sub)?total|sum|average|mean|insgesamt)\b|[合总小]计", written.casefold()))


def mentions_unit(written: str) -> bool:
    if re.search(r"= ?100|^[a-z]+s per \w+$", written):
        return True
    return any(map(_UNIT_WORD.fullmatch, _words(written))) or _converts(written)


def _converts(written: str) -> bool:
    """Whether the text is a known unit. A single letter is more likely a footnote's mark than a gram."""
    return 1 < len(written) < 60 and is_known(written)


def unit_in(name: str) -> str:
    """Returns `Mt` for `Coal (Mt)`, `Coal, Mt` or `Coal in Mt`, and "" for `Coal (including lignite)`."""
    bracketed = (inside.strip() for inside in reversed(BRACKET.findall(name)) if mentions_unit(inside))
    cuts = _TRAILING_UNIT.finditer(name)
    cuts = (cut for cut in cuts if cut[0] != " " or not mentions_unit(name[: cut.start()].split()[-1]))
    tails = (name[cut.end() :].split(". ")[0].rstrip(".") for cut in cuts)
    found = next(bracketed, "") or next((t for t in tails if mentions_unit(t) and is_unit(t)), "")
    return found or name * name.startswith("% ")


def bare_unit(written: str) -> str:
    return match[1].strip() if (match := BRACKET.fullmatch(written)) else written


def _words(written: str) -> list[str]:
    return re.findall(r"[%‰€£¥]|[km]?b/d|(?:us)?\$|[^\s%‰$€£¥/,()^*=·-]+", written.casefold())
