"""What was understood in a file, in words."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable

import pandas as pd
from rich.cells import cell_len

from joulecast.core.panel import NO_ENTITY, Key, Panel
from joulecast.core.words import count, listing, number, span
from joulecast.data.corrections import sentences
from joulecast.data.gather import Gathered
from joulecast.data.kinds import with_kinds
from joulecast.data.left_out import places, sheets_of
from joulecast.data.load import prepare
from joulecast.data.spec import DataSpec
from joulecast.data.stored import observed
from joulecast.data.totals import find_totals

SHOWN = 30  # series, entities or remarks, unless everything is asked for
_WIDEST_NAME = 70  # a longer name is not cut, but the others are not padded to it


def account(spec: DataSpec, gathered: Gathered, everything: bool = False) -> str:
    """Returns the text that `joulecast inspect` prints."""
    most = len(gathered.table) + SHOWN if everything else SHOWN
    dataset = prepare(spec, {}, gathered)
    first, *notes = dataset.notes
    several_files = len(gathered.sources) > 1
    understood = [f"{s.name}: " * several_files + line for s in gathered.sources for line in s.understood]
    skipped = [f"{s.name}: " * several_files + line for s in gathered.sources for line in s.skipped]
    sections = {
        "Series": _series(
            observed(gathered.table), _further_periods(gathered.table), _kinds(dataset.panel), most
        ),
        "Entities": _entities(gathered, most),
        "Understood (each option overrides its guess)": _cut(understood, most),
        "Skipped": _cut(skipped + _empty_series(gathered), most),
        "Numbers left out": _cut(places(sheets_of(gathered)), most),
        "Suspect values": sentences(dataset.suspects, most=most),
        "Notes": notes,
    }
    blocks = ["\n  ".join([title, *lines]) for title, lines in sections.items() if lines]
    return "\n\n".join([first, *blocks]).translate(dict.fromkeys([*range(10), *range(11, 32)], "?"))


def _kinds(panel: Panel) -> dict[str, str]:
    """Returns each series' kind as `init` would write it, which uses the totals in the file."""
    panel = with_kinds(panel, None, find_totals(panel, panel.series_names))
    return {name: str(panel.kind(name)) for name in panel.series_names}


def _further_periods(table: pd.DataFrame) -> dict[str, str]:
    """Says how far each series' months, quarters or projections reach."""
    if "kind" not in table:
        return {}
    rest = table[table["kind"] != ""].sort_values(["year", "period"]).drop_duplicates("series", keep="last")
    forms = {1: "{kind}s to {year}", 2: "halves to {year}-H{period}", 4: "quarters to {year}-Q{period}"}
    rows = rest.to_dict("records")
    return {r["series"]: forms.get(r["per_year"], "months to {year}-{period:02}").format(**r) for r in rows}


def _series(table: pd.DataFrame, further: dict[str, str], kinds: dict[str, str], most: int) -> list[str]:
    each = table.groupby(["series", "entity"], sort=False)["year"].agg(["min", "max", "size"])
    gaps = (each["max"] - each["min"] + 1 - each["size"]).groupby("series", sort=False).sum()
    by_series = table.groupby("series", sort=False)
    facts = by_series.agg(
        unit=("unit", "first"),
        first=("year", "min"),
        last=("year", "max"),
        entities=("entity", "nunique"),
        low=("value", "min"),
        high=("value", "max"),
    )
    rows = [["name", "unit", "kind", "years", "entities", "gaps", "values", "also"]] + [
        [
            name,
            f.unit,
            kinds.get(name, ""),
            span(f.first, f.last),
            f"{f.entities:,}",
            f"{gaps[name]:,}",
            f"{number(f.low)} to {number(f.high)}",
            further.get(name, ""),
        ]
        for name, f in zip(facts.index[:most], facts.itertuples(), strict=False)
    ]
    return [*_aligned(rows), *_more(len(facts) - most)]


def _entities(gathered: Gathered, most: int) -> list[str]:
    names = list(gathered.table["entity"].unique())
    if names == [NO_ENTITY]:
        return [f"None is named, so results say '{NO_ENTITY}'. --entity gives a name."]
    codes = gathered.chosen.entity_codes if gathered.chosen else {}
    labels = [" = ".join([name, *sorted(set(codes.get(name, ())) - {name})]) for name in names[:most]]
    joined = " ".join(label.replace(" ", "\0") + ";" for label in labels).rstrip(";")
    lines = textwrap.wrap(joined, 100, break_long_words=False, break_on_hyphens=False)
    return [*(line.replace("\0", " ") for line in lines), *_more(len(names) - most)]


def _empty_series(gathered: Gathered) -> list[str]:
    if gathered.chosen is None:
        return []
    lines = gathered.chosen.lines
    empty = lines[~lines.index.isin(gathered.chosen.cells["line"].unique())]
    keys = list(map(Key, empty["entity"], empty["series"]))
    return [f"{count(len(keys), 'series')} without values: {listing(keys, most=3)}"] if keys else []


def _aligned(rows: list[list[str]]) -> Iterable[str]:
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    widths = [min(max(map(cell_len, column)), _WIDEST_NAME) for column in columns]
    for row in zip(*columns, strict=True):
        yield "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()


def _cut(lines: list[str], most: int) -> list[str]:
    return [*lines[:most], *_more(len(lines) - most)]


def _more(hidden: int) -> list[str]:
    return [f"and {hidden:,} more (--all lists them)"] if hidden > 0 else []
