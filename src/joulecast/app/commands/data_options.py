"""The command-line options that choose data and override the reader's guesses."""

from __future__ import annotations

import argparse
import re
from typing import TYPE_CHECKING, Any

from joulecast.core.errors import InputError

if TYPE_CHECKING:
    from joulecast.data.spec import DataSpec

_MANY: dict[str, Any] = {"action": "append"}
# flag -> its key in a study's `data:` entry, its help, and what else argparse needs
_CHOOSING: dict[str, tuple[str, str, dict[str, Any]]] = {
    "--series": ("only", "keep this series; repeat for more", _MANY | {"metavar": "NAME"}),
    "--entity": (
        "entities",
        "keep this country or region, or name it if the file names none; repeat for more",
        _MANY | {"metavar": "NAME"},
    ),
    "--years": ("years", "keep these years: 2005-2022, 2005- or :2022", {"metavar": "FROM-TO"}),
    "--same-entity": (
        "same_entity",
        "labels of one entity, as in Germany=DE=DEU",
        _MANY | {"metavar": "A=B"},
    ),
    "--longest-gap": ("longest_gap", "the most years in a row to interpolate", {"type": int, "metavar": "N"}),
    "--fill-ends": (
        "fill_ends",
        "also fill short gaps at either end",
        {"action": "store_const", "const": True},
    ),
}
_OVERRIDING: dict[str, tuple[str, str, dict[str, Any]]] = {
    "--sheet": ("sheet", "read this sheet, by name or number; repeat for more", _MANY | {"metavar": "NAME"}),
    "--encoding": ("encoding", "such as utf-8, gbk, cp1250 or utf-16-le", {"metavar": "NAME"}),
    "--delimiter": ("delimiter", "one character, or tab", {"metavar": "CHAR"}),
    "--decimal": ("decimal", "the decimal mark: . or ,", {"metavar": "MARK"}),
    "--layout": ("layout", "the way that the years run", {"choices": ["across", "down"]}),
    "--header-row": ("header_row", "the row with the column names, from 1", {"type": int, "metavar": "N"}),
    "--year-column": ("year_column", "the column of years, by name or letter", {"metavar": "NAME"}),
    "--entity-column": (
        "entity_column",
        "where the entities are: a column's name or letter, or headings, header, sheet or none",
        {"metavar": "NAME"},
    ),
    "--missing": ("missing", "a further mark for no value, such as 0 or -999", _MANY | {"metavar": "MARK"}),
    "--zero": ("zero", "a mark that means 0, as in --zero=-", _MANY | {"metavar": "MARK"}),
    "--fiscal-year": ("fiscal_year", "count 2019-20 by its start or its end", {"choices": ["start", "end"]}),
    "--monthly": (
        "monthly",
        "sum or mean: how months or quarters make a year; repeat as NAME=mean for single series",
        _MANY | {"metavar": "HOW"},
    ),
    "--projections": (
        "projections",
        "keep years marked as estimates or projections apart, or take them as observed",
        {"choices": ["apart", "observed"]},
    ),
}


def add_files(parser: argparse.ArgumentParser) -> None:
    text = "CSV, TSV, xlsx, xls, ods, Parquet or Stata, also in a zip or gzip; several are joined"
    parser.add_argument("files", nargs="+", metavar="FILE", help=text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for title, options in (("choosing data", _CHOOSING), ("overriding the reader's guesses", _OVERRIDING)):
        group = parser.add_argument_group(title)
        for flag, (key, text, more) in options.items():
            group.add_argument(flag, dest=f"data_{key}", help=text, **more)


def data_settings(args: argparse.Namespace) -> dict[str, Any]:
    """Returns the options that were given, as keys to lay over a study's `data:` entry."""
    keys = [key for key, _, _ in (_CHOOSING | _OVERRIDING).values()]
    settings = {key: value for key in keys if (value := getattr(args, f"data_{key}", None)) is not None}
    if "years" in settings:
        settings["years"] = _years(settings["years"])
    if "same_entity" in settings:
        settings["same_entity"] = [[n.strip() for n in names.split("=")] for names in settings["same_entity"]]
    if "monthly" in settings:
        pairs = (written.rpartition("=") for written in settings["monthly"])
        by_series = {name.strip() or "*": how.strip() for name, _, how in pairs}
        settings["monthly"] = by_series["*"] if list(by_series) == ["*"] else by_series
    return settings


def data_spec(args: argparse.Namespace) -> DataSpec:
    """Returns the data settings of a command that takes data files and no study."""
    from joulecast.core.settings import checked
    from joulecast.data.spec import DataSpec

    for file in args.files:
        if file.lower().endswith((".yaml", ".yml")):
            raise InputError(f"{file} is a study. Name its data files here, or use `joulecast run {file}`.")
    return checked(DataSpec, {"files": args.files, **data_settings(args)})


def _years(written: str) -> dict[str, int]:
    match = re.fullmatch(r"(\d{4})?\s*(?:-|–|:|\.\.)\s*(\d{4})?", written.strip())
    if not match or not any(match.groups()):
        raise InputError(f"--years takes a span such as 2005-2022, 2005- or :2022, not '{written}'.")
    return {key: int(year) for key, year in zip(("from", "to"), match.groups(), strict=True) if year}
