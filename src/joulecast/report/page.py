"""The report as one HTML file that needs nothing else, and as a notebook's output."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from importlib.resources import files as package_files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from joulecast.core.result import Result, Table
from joulecast.core.topics import Topic
from joulecast.report.cells import PROSE, cells, column_blocks, printable
from joulecast.report.chart_data import chart_data, chart_script
from joulecast.report.legend import legend
from joulecast.report.lookup import lookup
from joulecast.report.names import named_tables
from joulecast.report.pictures import Picture

WHOLE_ROWS = 80  # a table up to this length is shown whole
WHOLE_ENTITY_ROWS = 300  # or this, if it has a line for each entity: the page must read without its script
FIRST_ROWS = 20  # and a longer one this far
OPEN_ROWS = 40  # a longer table starts folded
MOST_NOTES = 100
PAPER_EMS = 68  # the width of A4 within its margins, at 7 pt
SCRIPTS = ("lookup.js", "page.js")


def page(result: Result, pictures: Sequence[Picture], files: Sequence[str] = ()) -> str:
    """Renders the page. `files` are those beside it, which it links to."""
    tables = named_tables(result)
    choices, drawn = lookup(result, tables), {each.name: chart_data(each.chart) for each in pictures}
    templates = package_files("joulecast.report") / "templates"
    script = chart_script() * bool(choices or any(drawn.values()))
    script += "".join((templates / name).read_text("utf-8") for name in SCRIPTS)
    return _render(
        "page.html",
        result,
        pictures,
        tables=[_table(f"{name}.csv", table, result) for name, table in tables.items()],
        saved=True,
        files=files,
        lookup=choices,
        drawn=drawn,
        script=script,
        script_hash=hashlib.sha256(script.encode()).digest(),
    )


def fragment(result: Result, pictures: Sequence[Picture]) -> str:
    """Renders the page's content without its script, to sit inside another page."""
    tables = [_table(f'["{name}"]', table, result) for name, table in result.tables.items()]
    return _render("report.html", result, pictures, tables=tables, saved=False, files=(), lookup=None)


def _render(template: str, result: Result, pictures: Sequence[Picture], **content: Any) -> str:
    fixed = {
        "most_notes": MOST_NOTES,
        "prose": PROSE,
        "topics": list(Topic),
        "legend": legend(result),
        "version": version("joulecast"),
    }
    title = result.title or "Results"
    return (
        _templates()
        .get_template(template)
        .render(fixed | content, result=result, title=title, pictures=pictures)
    )


def _table(source: str, table: Table, result: Result) -> dict[str, Any]:
    length, whole = len(table.frame), WHOLE_ENTITY_ROWS if table.by_entity else WHOLE_ROWS
    shown = cells(table, FIRST_ROWS if length > whole else None, source, result.leading)
    ems = shown.ems()
    return {
        "source": source,
        "length": length,
        "featured": table.featured,
        "headline": table.headline,
        "topic": table.topic,
        "open": (table.headline or table.featured) and len(shown.rows) <= OPEN_ROWS,
        "cells": shown,
        "ems": ems,
        "blocks": column_blocks(ems, PAPER_EMS, shown.keys),
    }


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
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment
