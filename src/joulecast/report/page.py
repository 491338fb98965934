"""The report as one HTML file that needs nothing else, and as a notebook's output."""

import base64
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from rich.cells import cell_len

from joulecast.core.result import Result, Table
from joulecast.report.cells import Cells, cells, printable
from joulecast.report.names import named_tables
from joulecast.report.pictures import Picture

WHOLE_ROWS = 80  # a table up to this length is shown whole
FIRST_ROWS = 20  # and a longer one this far
MOST_NOTES = 100
PROSE = 24  # characters; a longer cell may be folded anywhere


def page(result: Result, pictures: Sequence[Picture]) -> str:
    return _render("page.html", result, pictures, saved=True)


def fragment(result: Result, pictures: Sequence[Picture]) -> str:
    """The same content, to sit inside another page."""
    return _render("report.html", result, pictures, saved=False)


def _render(template: str, result: Result, pictures: Sequence[Picture], saved: bool) -> str:
    tables = named_tables(result) if saved else result.tables
    shown = [_table(f"{name}.csv" if saved else f'["{name}"]', table) for name, table in tables.items()]
    return (
        _templates()
        .get_template(template)
        .render(
            result=result,
            title=result.title or "Results",
            pictures=pictures,
            tables=sorted(shown, key=lambda table: not table["headline"]),
            most_notes=MOST_NOTES,
            prose=PROSE,
            saved=saved,
            version=version("joulecast"),
        )
    )


def _table(source: str, table: Table) -> dict[str, Any]:
    length = len(table.frame)
    shown = cells(table, FIRST_ROWS if length > WHOLE_ROWS else None, source)
    return {
        "source": source,
        "length": length,
        "headline": table.headline,
        "cells": shown,
        "ems": _ems(shown),
    }


def _ems(table: Cells) -> int:
    """About how wide the table is with every text folded. Paper cannot scroll, so print shrinks it to fit."""

    def characters(place: int) -> int:
        texts = [table.headings[place], *(row[place] for row in table.rows)]
        unbroken = [*(word for text in texts for word in text.split()), *texts[1:] * table.numeric[place]]
        return min(max(map(cell_len, unbroken), default=0), PROSE)

    return round(sum(0.7 * characters(place) + 1.1 for place in range(len(table.headings)))) + 1


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("joulecast.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    environment.filters["printable"] = printable
    return environment
