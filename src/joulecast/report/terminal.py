"""The summary in the terminal: the answer first, on about one screen."""

import os
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from joulecast.core import words
from joulecast.core.result import Result, Table
from joulecast.report.cells import Cells, cells, printable
from joulecast.report.names import named_tables

HEADLINE_ROWS = 12
MOST_CAUTIONS = 4
UNLIMITED = 10_000  # columns; piped text is never folded, so that it can be searched


def show(result: Result, folder: str | Path | None = None) -> None:
    console = _console()
    _say(console, result.title, "bold")
    for sentence in result.answer:
        _say(console, sentence)
    _show_cautions(console, result.cautions, hide_some=_page(folder) is not None)
    for name, table in named_tables(result).items():
        if table.headline:
            console.print()
            _print_cells(console, cells(table, HEADLINE_ROWS, f"{name}.csv" if folder else ""))
    console.print()
    for note in result.data_notes[:1]:
        _say(console, note, "dim")
    if folder is not None:
        page = _page(folder)
        _say(console, f"Results: {folder}{os.sep}" + (f" (open {page.name})" if page else ""), fold=False)


def print_table(table: Table) -> None:
    """Every row of one table, with its caption and notes."""
    _print_cells(_console(), cells(table))


def _page(folder: str | Path | None) -> Path | None:
    return next(Path(folder).glob("report.html"), None) if folder is not None else None


def _console() -> Console:
    console = Console(markup=False, emoji=False, highlight=False)
    if not (console.is_terminal or console.is_jupyter):
        console.width = UNLIMITED
    return console


def _say(console: Console, text: str, style: str = "", fold: bool = True) -> None:
    if text:
        console.print(_text(console, text, style), soft_wrap=not fold)


def _text(console: Console, text: str, style: str = "") -> Text:
    """A pipe on Windows may not be able to carry every name."""
    encoded = printable(text).encode(console.encoding, "backslashreplace")
    return Text(encoded.decode(console.encoding), style)


def _show_cautions(console: Console, cautions: tuple[str, ...], hide_some: bool) -> None:
    shown = cautions[:MOST_CAUTIONS] if hide_some and len(cautions) > MOST_CAUTIONS + 1 else cautions
    if shown:
        console.print()
    for caution in shown:
        _say(console, f"Caution: {caution}", "yellow")
    if hidden := len(cautions) - len(shown):
        _say(console, f"The report has {words.count(hidden, 'more caution')}.", "yellow")


def _print_cells(console: Console, table: Cells) -> None:
    _say(console, f"{table.caption} ({table.context})" if table.context else table.caption, "bold")
    rule = box.SIMPLE_HEAD if console.is_terminal else None
    grid = Grid(box=rule, show_edge=False, pad_edge=False, padding=(0, 0 if rule else 1, 0, 1))
    for heading, numeric in zip(table.headings, table.numeric, strict=True):
        grid.add_column(_text(console, heading), justify="right" if numeric else "left", overflow="fold")
    for row in table.rows:
        grid.add_row(*(_text(console, cell) for cell in row))
    console.print(grid)
    for note in table.notes:
        _say(console, note, "dim")
