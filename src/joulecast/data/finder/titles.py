"""What the lines above a table say about it."""

from __future__ import annotations

import re
from dataclasses import dataclass

from joulecast.data.finder.grid import Grid
from joulecast.data.finder.labels import clean
from joulecast.data.finder.vocabulary import Role, bare_unit, is_unit, role_of, unit_in

_REMARK = re.compile(
    r"[*†‡©^]|sep=|https?:|www\.|数据库|数据来源|资料来源|来源|注[：:释]|时间[：:]|\w{3} \w{3} \d"
    r"|((data )?(sources?|extracted|from)|notes?|footnotes?|quelle|stand|(last )?(updated?|changed?)( date)?"
    r"|released?|(report )?generated|downloaded|exported|prepared|created|printed|copyright|contents|back to)"
    r"( ?[:：]|$| (on|at|by|of|from|database|\d))",
    re.IGNORECASE,
)
_TABLE_NUMBER = re.compile(r"(table|tabelle|tableau|表) ?[A-Z]?\d[\d.\-]*[a-z]?[:.]?\s*", re.IGNORECASE)
_YEARS = r"\d{4}([-–/]\d\d)?( ?([-–—~]|to|bis) ?\d{4}([-–/]\d\d)?)年?"
_SENTENCE = re.compile(r" (is|are|was|were|may|has|have) |.{60}\.$")
_LONGEST_TITLE = 120


@dataclass(frozen=True)
class Titles:
    names: list[str]  # what the table could be called, best first
    lines: list[str]  # the plain titles, as they stand
    facts: dict[str, str]  # from lines such as `Partner: Russia`
    unit: str = ""
    entity: str = ""


def is_remark(line: str) -> bool:
    return bool(_REMARK.match(line))


def read_titles(grid: Grid, header: int, corner: str) -> Titles:
    units: list[str] = []
    declared, lines, facts, entity = [], [], {}, ""
    for row in range(max(header - 30, 0), header):
        cells = [cell for cell in grid.texts(row) if cell]
        line = " ".join(cells).lstrip("# ")
        if not line or is_remark(line) or is_remark(cells[0]):
            continue
        key, value = (cells if len(cells) == 2 else [*re.split(" ?[:：] ?", line, maxsplit=1), ""])[:2]
        role = role_of(key) if value else None
        if role is Role.UNIT:
            units.insert(0, value)
        elif role is Role.ENTITY:
            entity = value
        elif role is Role.SERIES or (value and key.casefold().rstrip(": ") == "dataset"):
            declared.append(value)
        elif is_unit(line):
            units.append(bare_unit(line))
        elif len(cells) == 2 and (
            unit := re.fullmatch("(?:单位|units?) ?[:：] ?(.+)", cells[1], re.IGNORECASE)
        ):
            units.insert(0, unit[1])
            lines.append(cells[0])
        elif len(cells) == 2:
            facts[key] = value
        elif role in (None, Role.UNKNOWN, Role.DIMENSION) and len(line) <= _LONGEST_TITLE and len(cells) == 1:
            lines += [] if _SENTENCE.search(line) else [line]
    if is_unit(corner):
        units.insert(0, bare_unit(corner))
    elif corner:
        lines.append(corner)
    numbered = [line for line in lines if _TABLE_NUMBER.match(line)]
    with_unit = [line for line in lines if unit_in(line)]
    names = [name for line in (*declared, *numbered, *with_unit, *lines) if (name := _as_name(line))]
    units += filter(None, map(unit_in, (*declared, *lines)))
    lines = [name for line in (*lines, *declared) if (name := _as_name(line))]
    return Titles(names, lines, facts, units[0] if units else "", entity)


def _as_name(title: str) -> str:
    """Without a table number, a dataset code or a span of years, so that it still holds next year."""
    title = _TABLE_NUMBER.sub("", title, count=1) if _TABLE_NUMBER.match(title) else title
    title = re.sub(rf",? ?[(（]{_YEARS}[)）]|,? ?{_YEARS}| \[\w+_\w+\]", "", title)
    return clean(title.strip(" ,:"))
