"""Layout: a block of values, with a period and labels for each of its rows and columns."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from joulecast.core.panel import LONG_COLUMNS
from joulecast.core.words import listing
from joulecast.data.finder.cells.grid import Grid, text
from joulecast.data.finder.cells.numbers import Values, is_number
from joulecast.data.finder.cells.periods import FINER_THAN_MONTHS, QUARTER, part_of_year, periods, stamps_of
from joulecast.data.finder.cells.uses import Claim
from joulecast.data.finder.cells.vocabulary import (
    FINER_COLUMN,
    OBSERVED,
    PROJECTION,
    SCENARIO,
    TIMES,
    Role,
    is_target,
    is_total_word,
    status_of,
)
from joulecast.data.finder.roles.claims import claims_of
from joulecast.data.finder.roles.columns import Columns, classify_columns
from joulecast.data.finder.roles.labels import HEADER, Label, distinct, unmerged, with_parents
from joulecast.data.finder.roles.rows import Rows, classify_rows
from joulecast.data.finder.tables.extent import SheetTable
from joulecast.data.gaps import spans
from joulecast.data.spec import ReadOptions

_HISTORY = re.compile(r"(?i)histor(y|ic|ical)|actuals?|observed")


@dataclass(frozen=True, eq=False)
class Axis:
    """The rows or the columns of a block. A cell's period is its row's and its column's together."""

    places: np.ndarray  # in the grid
    periods: np.ndarray
    labels: list[Label]


@dataclass(frozen=True, eq=False)
class Layout:
    grid: Grid
    rows: Axis
    columns: Axis
    values: Values
    skipped: list[str]
    claims: list[Claim]


def lay_out(table: SheetTable, options: ReadOptions) -> Layout | None:
    grid = table.grid
    if not len(table.body) or not len((columns := classify_columns(table, options)).values):
        return None
    if not len((rows := classify_rows(table, columns, options)).data):
        return None
    _refuse_weeks_and_days(table, rows.data)
    labels = _row_labels(table, columns, rows)
    down = _with_labels_as_periods(Axis(rows.data, rows.periods, labels))
    across = _with_labels_as_periods(Axis(columns.values, columns.periods, columns.above))
    used = {table.year_column, *columns.values, *columns.labels}
    unused = [c for c in range(len(table.names)) if c not in used and any(grid.cells[rows.data[:200], c])]
    named = listing(grid.letter(c) + (f" ({table.names[c]:.40})" if table.names[c] else "") for c in unused)
    skipped = [
        *_skipped_rows(grid, np.arange(table.top), "titles"),
        *_skipped_rows(grid, rows.notes, "notes"),
        *[f"column{'s' * (len(unused) > 1)} {named}: neither a year's values nor names"] * bool(unused),
    ]
    return Layout(grid, down, across, rows.values, skipped, claims_of(table, columns, rows, labels))


def _row_labels(table: SheetTable, columns: Columns, rows: Rows) -> list[Label]:
    grid, labels = table.grid, []
    standard = set(LONG_COLUMNS[1:]) <= set(table.names) and not grid.exact  # as joulecast writes them
    for column in columns.labels:
        cells, about = grid.cells[rows.data, column], (grid.letter(column), table.names[column])
        label = Label.of(cells, *about, text) if standard else Label.typed(grid, cells, *about)
        labels += ([label] if standard or grid.exact else label.unpacked()) if any(label.names) else []
    stamps = stamps_of(rows.periods)
    if table.year_column is None:
        labels = _with_totals(labels, rows.values.numbers)
    labels = labels if grid.exact else unmerged(labels, stamps * (table.year_column is not None))
    respelt = labels if grid.exact else [label.respelt() for label in labels]
    # `CO2` and `co2` are two names if both have a value for one year.
    if respelt != labels and distinct(respelt, stamps) == distinct(labels, stamps):
        labels = respelt
    return with_parents(rows.headings + labels) if table.year_column is None else rows.headings + labels


def _with_totals(labels: list[Label], numbers: np.ndarray) -> list[Label]:
    """Names a nameless row that adds up those above Total, so that it joins none of their groups."""
    if not labels or "" not in labels[0].names:
        return labels
    names = labels[0].texts
    above = np.nancumsum(numbers, axis=0) - numbers
    for row in np.flatnonzero(np.isclose(above, numbers, rtol=1e-3).all(axis=1) & (names == "")):
        others = [name for label in labels[1:] if (name := label.names[label.codes[row]])]
        merged = others and len(set(names[:row]) - {""}) == 1  # one cell, over the parts and their sum
        if row > 1 and not merged and all(map(is_total_word, others)):
            names[row] = "Total"
    return [Label.of(names, labels[0].where, labels[0].header, str), *labels[1:]]


def _with_labels_as_periods(axis: Axis) -> Axis:
    """Moves labels that give a month or a status into the periods, and drops those that are remarks."""
    found, labels = axis.periods.copy(), []
    for label in axis.labels:
        if (parts := _parts(label, found)) is None:
            labels.append(label)
        else:
            found["part"] = np.where(parts > 0, parts, found["part"])
    for label in labels[::-1]:
        others = [other for other in labels if other is not label and other.role is not Role.REMARK]
        if label.role is Role.REMARK or _is_remark(label, others, found):
            labels.remove(label)
            found["status"] = np.maximum(found["status"], _statuses(label))
        elif _sets_projections_beside_history(label):
            found["status"] = np.where(_statuses(label) == PROJECTION, SCENARIO, found["status"])
    return Axis(axis.places, found, labels)


def _statuses(label: Label) -> np.ndarray:
    """Returns the status that each text marks. Of single letters only f counts, and F in SDMX's columns."""
    if _names_scenarios(label):
        return label.each(lambda name: PROJECTION if name and not _HISTORY.fullmatch(name) else OBSERVED, int)
    flags = dict.fromkeys("fF" if "obs" in label.header.casefold() else "f", PROJECTION)
    return label.each(lambda name: (_status(name) if len(name) > 1 else flags.get(name)) or 0, int)


def _status(name: str) -> int | None:
    """Returns the status that a name marks. `Projection-STEPS` is a projection too."""
    projected = is_target(name) or re.match(r"(?i)(projections?|forecasts?) ?[-–:(]", name)
    return PROJECTION if projected else status_of(name)


def _holds_statuses(label: Label) -> bool:
    return label.varies and (_names_scenarios(label) or None not in map(_status, label.examples))


def _sets_projections_beside_history(label: Label) -> bool:
    """Tells whether a label names a history and its projections. A target is a series like any other."""
    if not _holds_statuses(label) or OBSERVED not in map(status_of, label.examples):
        return False
    return _names_scenarios(label) or not any(map(is_target, label.examples))


def _names_scenarios(label: Label) -> bool:
    """Whether a column of scenarios has the history too, so that all the others are projections."""
    return label.header.casefold() == "scenario" and any(map(_HISTORY.fullmatch, label.names))


def _parts(label: Label, found: np.ndarray) -> np.ndarray | None:
    """Returns the months or quarters that a label holds, or None. `QUARTER` marks an impossible one."""
    if label.role in (Role.MONTH, *TIMES):
        prefix = "q" if label.header.casefold().startswith(("q", "tri", "季")) else ""
        dates = zip(label.names, periods(label.names)["part"], strict=True)
        known = {name: part or part_of_year(prefix * is_number(name) + name) for name, part in dates}
        if len(set(found["year"][label.texts == "13"])) == 1:  # a slip, where a yearly total would recur
            known["13"] = None
        if any(known.values()) or not label.varies:
            return label.each(lambda name: QUARTER if known[name] is None else known[name], int)
    parts = [None if name.isdecimal() else part_of_year(name) for name in label.names[:40]]
    fits = label.role is Role.UNKNOWN and None not in parts and len(set(parts) - {0}) > 2
    return label.each(part_of_year, int) if fits and len(parts) < 40 else None


def _is_remark(label: Label, others: list[Label], found: np.ndarray) -> bool:
    """Whether a label changes along a series without telling series apart, as `estimated` does."""
    statuses = _holds_statuses(label)
    unnamed = label.role in (Role.UNKNOWN, Role.CODE)
    if not label.varies or not found["year"].any() or not (statuses or unnamed):
        return False
    if (label.where == HEADER and not statuses) or label.holds_places or label.holds_units:
        return False
    if distinct([*others, label]) == distinct(others):
        return False
    is_id = len(label.names) == len(found) > 3 and found["year"].min() < found["year"].max()
    return is_id or distinct([*others, label], stamps_of(found)) == distinct(others, stamps_of(found))


def _skipped_rows(grid: Grid, rows: np.ndarray, why: str) -> list[str]:
    """Returns a line for `inspect` on those of `rows` that are not empty."""
    rows = rows[(grid.cells[rows] != "").any(axis=1)]
    return [f"row{'s' * (len(rows) > 1)} {spans(grid.top + rows + 1)}: {why}"] if len(rows) else []


def _refuse_weeks_and_days(table: SheetTable, rows: np.ndarray) -> None:
    """Refuses a column of weeks, days or hours that counts up, unlike a tariff called Day."""
    for column in (c for c, name in enumerate(table.names) if FINER_COLUMN.fullmatch(name)):
        counts = {text(cell) for cell in table.grid.cells[rows[:5000], column]}
        counts_up = counts >= {"1", "2", "3", "4"} and all(map(str.isdecimal, counts))
        if table.year_column is not None and counts_up:
            raise table.grid.fault(rows[0], column, FINER_THAN_MONTHS)
