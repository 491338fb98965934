"""Joins all the tables of a file under one set of names."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from itertools import compress
from pathlib import PurePath

import numpy as np
import pandas as pd

from joulecast.core.panel import NO_ENTITY
from joulecast.data.finder.cells.vocabulary import is_total_word, power_of, unit_in
from joulecast.data.finder.observed.lines import TableLines
from joulecast.data.finder.observed.naming import NOWHERE, SHEET
from joulecast.data.observations import Observations
from joulecast.data.places import is_place
from joulecast.data.spec import ReadOptions

UNNAMED, FRAME = "unnamed", "the frame"
_FREQUENCY = re.compile(r"(?i)^\d+\w? [-–] |\b(annual|yearly|quarterly|monthly)\b")  # and a sheet's number
_DEFAULT_SHEET = re.compile(r"((sheet|tabelle|feuil|hoja|blad|工作表|data) ?\d*)?", re.IGNORECASE)


def observations_of(tables: list[TableLines], options: ReadOptions) -> Observations:
    captions = _captions(tables)
    entities = _table_entities(tables, captions, options.entity_column)
    stacked = Counter(table.grid.sheet for table in tables)
    pairs = zip(tables, entities, strict=True)
    lines = [
        _lines(table, table_entity, options, stacked[table.grid.sheet] > 1) for table, table_entity in pairs
    ]
    plain = [named.copy() for named in lines] if len(tables) > 1 else []
    for index in _without_main_table(_colliding(tables, lines), tables):
        if caption := captions[index]:
            names = lines[index]["series"]
            lines[index]["series"] = [n if caption in n.split(", ") else f"{n}, {caption}" for n in names]
    _pair_months(tables, plain, captions, lines)
    parts = [
        Observations(named, table.cells, table.problems, table.names.entity_codes, table.names.series_codes)
        for table, named in zip(tables, lines, strict=True)
    ]
    return Observations.joined(parts).with_one_spelling_each().with_one_unit_each()


def _without_main_table(colliding: list[int], tables: list[TableLines]) -> list[int]:
    """Returns the colliding tables to rename: all, unless one is observed and the rest project it."""
    observed = [at for at in colliding if not tables[at].cells["status"].all()]
    main = observed if len(observed) == len({tables[at].grid.sheet for at in colliding}) == 1 else []
    return [at for at in colliding if at not in main]


def _pair_months(
    tables: list[TableLines], plain: list[pd.DataFrame], captions: list[str], lines: list[pd.DataFrame]
) -> None:
    """Names months or quarters in `lines` as the one yearly series that has their `plain` name and unit.

    Of several such, it is the one whose caption differs only as `Annual GWh` does from `Quarterly GWh`.
    """
    in_parts = [bool(table.cells["part"].all()) for table in tables]
    if all(in_parts) or not any(in_parts):
        return
    for table_captions in ([""] * len(tables), captions):
        keys = [
            [
                (_without_frequency(name), unit, _without_frequency(caption))
                for name, unit in zip(of_table["series"], of_table["unit"], strict=True)
            ]
            for of_table, caption in zip(plain, table_captions, strict=True)
        ]
        users: dict[tuple, set[str]] = defaultdict(set)
        for of_table, named, monthly in zip(keys, lines, in_parts, strict=True):
            for key, name in zip(of_table, named["series"], strict=True):
                users[key, monthly].add(name)
        for of_table, named in compress(zip(keys, lines, strict=True), in_parts):
            named["series"] = [
                min(users[key, False]) if len(users[key, False]) == len(users[key, True]) == 1 else name
                for key, name in zip(of_table, named["series"], strict=True)
            ]


def _without_frequency(name: str) -> str:
    return " ".join(_FREQUENCY.sub(" ", name).casefold().split())


def _captions(tables: list[TableLines]) -> list[str]:
    """Returns what tells each table from the others: facts such as `Partner: Russia`, sheet or title."""
    keys = dict.fromkeys(key for table in tables for key in table.titles.facts)
    differing = [key for key in keys if len({table.titles.facts.get(key) for table in tables}) > 1]
    facts = [", ".join(filter(None, map(table.titles.facts.get, differing))) for table in tables]
    sheets = [table.titles.sheet for table in tables]
    titles = ["".join(table.titles.lines[-1:]) for table in tables]
    both = [", ".join(filter(None, pair)) for pair in zip(sheets, titles, strict=True)]
    named_sheets = [sheet if not _DEFAULT_SHEET.fullmatch(sheet) else "" for sheet in sheets]
    options = [facts, named_sheets, titles, sheets, both]
    return max(options, key=lambda captions: len(set(filter(None, captions))))


def _table_entities(tables: list[TableLines], captions: list[str], entity_column: str | None) -> list[str]:
    """Returns the entity of each table, for lines whose labels name none."""
    sheets = [table.titles.sheet for table in tables]
    if entity_column in (SHEET, NOWHERE):
        return sheets if entity_column == SHEET else [""] * len(tables)
    entities = [table.titles.entity for table in tables]
    for names in (captions, sheets):
        if not any(entities) and sum(map(is_place, filter(None, names))) > len(names) / 2:
            entities = names
    return entities


def _lines(table: TableLines, table_entity: str, options: ReadOptions, stacked: bool) -> pd.DataFrame:
    names, titles, grid = table.names, table.titles, table.grid
    sheet = "" if _DEFAULT_SHEET.fullmatch(titles.sheet) else titles.sheet
    candidates = [
        *(titles.lines[::-1] if stacked else titles.names),
        sheet,
        names.last_resort,
        "value" if grid.file == FRAME else PurePath(grid.file).name.partition(".")[0],
    ]
    title = next(name for name in candidates if (name and name != table_entity) or name is candidates[-1])
    series = np.where(names.series == "", UNNAMED if names.series.any() else title, names.series)
    named = set(series) - {UNNAMED}
    for line in np.flatnonzero(series == UNNAMED):
        if is_total_word(names.entity[line]):
            series[line] = min(named) if len(named) == 1 else names.entity[line]
    unit = "" if names.series.any() else unit_in(title)
    # `Barrels` in a name may be short for the table's `Thousand barrels daily`.
    if titles.unit and (title not in titles.names or unit.casefold() in titles.unit.casefold()):
        unit = titles.unit
    units = np.where(names.unit == "", unit, names.unit)
    for scale in filter(None, set(names.scale)):
        if (power := power_of(scale)) != 0:
            shown, scaled = scale if scale.isalpha() or power is None else f"10^{power}", names.scale == scale
            units[scaled] = [f"{shown}, {unit}".rstrip(", ") for unit in units[scaled]]
    nobody = NO_ENTITY if names.entity.any() else table_entity or options.entity or NO_ENTITY
    entity, series = np.where(names.entity == "", nobody, names.entity), options.prefix + series
    about = ", ".join(filter(None, [*titles.lines, sheet]))
    return pd.DataFrame(
        {"entity": entity, "series": series, "unit": units, "place": grid.place, "title": about}, dtype=object
    )


def _colliding(tables: list[TableLines], lines: list[pd.DataFrame]) -> list[int]:
    """Returns the tables that share a series' name, but differ in a value for one entity and period."""
    users = Counter(name for named in lines for name in set(named["series"]))
    if max(users.values()) == 1:
        return []
    every = pd.concat(lines, keys=range(len(lines)))
    parts = (table.cells.assign(table=at) for at, table in enumerate(tables))
    every = every[every["series"].map(users) > 1]
    every = every[[]].assign(**{column: pd.factorize(every[column])[0] for column in ("entity", "series")})
    cells = pd.concat(parts).join(every, on=["table", "line"], how="inner")
    place = ["entity", "series", "year", "part"]
    differing = cells.drop_duplicates([*place, "table"]).drop_duplicates([*place, "value"])
    clashing = differing[differing.duplicated(place)]
    kinds, clashes = (2 * frame["series"] + (frame["part"] > 0) for frame in (cells, clashing))
    return sorted(cells["table"][kinds.isin(clashes).to_numpy()].unique())
