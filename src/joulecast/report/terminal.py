"""The summary in the terminal: the answer first, on one screen."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from joulecast.core import words
from joulecast.core.result import Result, Table
from joulecast.core.topics import Topic
from joulecast.report.cells import Cells, cells, column_blocks, printable
from joulecast.report.names import named_tables

SCREEN = 40  # lines; a taller window gets more
WHOLE_ROWS = 16  # a headline table up to this length is shown whole
FIRST_ROWS = 10  # and a longer one this far
FEWEST_ROWS = 3  # or this far, on a full screen
MOST_CAUTIONS = 5
DISPENSABLE = (
    Topic.UNCERTAINTY,
    Topic.WHEN,
    Topic.INDEX,
    Topic.GAPS,
    Topic.CHANGES,
    Topic.NEEDS,
    Topic.TRACK,
)
UNLIMITED = 10_000  # columns; piped text is never folded, so that it can be searched
GAP = 2  # between columns
NARROWEST_NAME = 14  # a longer name may be folded to make a table fit


def show(result: Result, folder: str | Path | None = None, above: Sequence[str] = ()) -> None:
    """Prints the summary. `above` are the lines that have been printed already, and that share the screen."""
    console = _console()
    has_page = folder is not None and (Path(folder) / "report.html").exists()
    title = [_text(console, result.title, "bold")] if result.title else []
    warnings = [_text(console, line, "yellow") for line in (*result.fixes, *_cautions(result, has_page))]
    closing = [Text(), *(_text(console, note, "dim") for note in result.data_notes[:1])]
    room = max(console.height if console.is_terminal else 0, SCREEN) - 3  # the folder, the run, the prompt
    room -= len(console.render_lines(Group(*(_text(console, line) for line in above)), pad=False))
    for topics, tables in _ever_less(result, saved=folder is not None):
        said = [_text(console, sentence) for sentence in (*result.answer, *result.on(*topics))]
        middle = [part for table in tables for part in (Text(), _table(console, table))]
        summary = Group(*title, *said, *[Text()] * bool(warnings), *warnings, *middle, *closing)
        if len(console.render_lines(summary, pad=False)) <= room:
            break
    console.print(summary)
    if folder is not None:
        where = f"Results: {folder}{os.sep}" + " (open report.html)" * has_page
        console.print(_text(console, where), soft_wrap=True)


def print_lines(lines: Sequence[str]) -> None:
    console = _console()
    for line in lines:
        console.print(_text(console, line))


def print_table(table: Table) -> None:
    """Prints every row and column of one table, with its caption and notes."""
    console = _console()
    console.print(_table(console, cells(table)))


def _console() -> Console:
    console = Console(markup=False, emoji=False, highlight=False)
    if not (console.is_terminal or console.is_jupyter):
        console.width = UNLIMITED
    return console


def _text(console: Console, text: str, style: str = "") -> Text:
    """Escapes what the console cannot encode, as a pipe on Windows may not carry every name."""
    encoded = printable(text).encode(console.encoding, "backslashreplace")
    return Text(encoded.decode(console.encoding), style)


def _cautions(result: Result, has_page: bool) -> list[str]:
    lines = [f"Caution: {caution}" for caution in result.cautions]
    if not has_page or len(lines) <= MOST_CAUTIONS:
        return lines
    shown = MOST_CAUTIONS - 1
    return [*lines[:shown], f"The report has {words.count(len(lines) - shown, 'more caution')}."]


def _ever_less(result: Result, saved: bool) -> Iterator[tuple[list[Topic], list[Cells]]]:
    """Yields ever shorter summaries. If the results are saved, topics go first, and then tables."""
    usual, *shorter = _ever_shorter(result, saved)
    yield list(Topic), usual
    if saved:
        for dropped in range(1, len(DISPENSABLE) + 1):
            topics = [topic for topic in Topic if topic not in DISPENSABLE[:dropped]]
            yield topics, usual
        yield from ((topics, tables) for tables in shorter)


def _ever_shorter(result: Result, saved: bool) -> Iterator[list[Cells]]:
    """Yields the headline tables and then, if they are saved as well, ever fewer of them."""

    def tables(rows: int, whole: int) -> list[Cells]:
        return [
            cells(table, rows if len(table.frame) > whole else None, f"{name}.csv" * saved, result.leading)
            for name, table in named_tables(result).items()
            if table.headline
        ]

    yield (usual := tables(FIRST_ROWS, WHOLE_ROWS))
    if saved:
        yield from (usual[:kept] for kept in reversed(range(1, len(usual))))
        yield from (tables(FEWEST_ROWS, FEWEST_ROWS)[:1], [])


def _table(console: Console, table: Cells) -> RenderableType:
    widths = [_least_width(table, place) + GAP for place in range(len(table.headings))]
    grids = [_grid(console, table, places) for places in column_blocks(widths, console.width + GAP)]
    return Group(
        _text(console, table.title, "bold"), *grids, *(_text(console, n, "dim") for n in table.notes)
    )


def _least_width(table: Cells, place: int) -> int:
    """Returns a column's least width. Headings may fold between words, long names anywhere, numbers never."""
    longest = max((cell_len(row[place]) for row in table.rows), default=0)
    heading = max(map(cell_len, table.headings[place].split()), default=0)
    return max(
        min(heading, NARROWEST_NAME), longest if table.numeric[place] else min(longest, NARROWEST_NAME)
    )


def _grid(console: Console, table: Cells, places: list[int]) -> Grid:
    columns = [[_text(console, row[place]) for row in (table.headings, *table.rows)] for place in places]
    least = [_least_width(table, place) for place in places]
    widths, spare = list(least), console.width - sum(least) - GAP * (len(places) - 1)
    for first_row in (1, 0):  # spare room goes to names first, then to headings
        for column, texts in enumerate(columns):
            wanted = max((text.cell_len for text in texts[first_row:]), default=0) - widths[column]
            given = max(min(wanted, spare), 0)
            widths[column] += given
            spare -= given
    grid = Grid(box=None, pad_edge=False, header_style="cyan")
    for place, texts, width in zip(places, columns, widths, strict=True):
        grid.add_column(
            texts[0], justify="right" if table.numeric[place] else "left", width=width, overflow="fold"
        )
    for row in zip(*(texts[1:] for texts in columns), strict=True):
        grid.add_row(*row)
    return grid
