"""Reads pandas frames, long or wide."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from joulecast.core.errors import InputError
from joulecast.core.kinds import StatedKinds
from joulecast.core.panel import NO_ENTITY, Measure, Panel
from joulecast.core.settings import checked
from joulecast.core.words import listing
from joulecast.data.corrections import checked_panel, sentences
from joulecast.data.finder.cells.files import with_index_as_columns
from joulecast.data.finder.cells.grid import Grid
from joulecast.data.finder.cells.periods import QUARTER
from joulecast.data.finder.cells.vocabulary import FINER_COLUMN, Role, role_of
from joulecast.data.finder.cells.workbooks import Opened
from joulecast.data.finder.observed.sheets import FRAME
from joulecast.data.finder.roles.labels import combine, first_of_each
from joulecast.data.finder.source import Source, read_grids
from joulecast.data.gaps import GapRules
from joulecast.data.kinds import measures_with_kinds, with_kinds
from joulecast.data.months import stated_sum_or_mean, to_dataset_table
from joulecast.data.observations import NO_COLUMN, Observations
from joulecast.data.spec import Corrections, ReadOptions
from joulecast.data.stored import TABLE_COLUMNS

_PARTS = {"quarter": (QUARTER, 4), "month": (0, 12)}  # a column -> the `part` before its first, and how many


def to_panel(
    frame: pd.DataFrame | pd.Series,
    on_gaps: Callable[[str], None] | None = None,
    monthly: Any = None,
    corrections: Any = (),
    kinds: Any = None,
) -> Panel:
    """Returns the panel of a long or wide frame, under the default rules.

    `on_gaps` is called with a note on suspect values, and on what was corrected, filled or left out.
    """
    options = checked(ReadOptions, {"monthly": monthly})
    observations = read_frame(frame, options).observations
    table = observations.table()
    if not len(table):
        raise InputError("The frame has no values. Pass one with the columns entity, series, year and value.")
    stated = stated_sum_or_mean(options.monthly, observations.names("series"))
    in_parts = table["series"].array[table["part"].to_numpy() > 0].unique()
    table, _ = to_dataset_table(table, stated, observations.cell_of, option='monthly="{}"')
    lines = observations.lines[observations.lines["unit"] != ""]
    units = dict(zip(lines["series"], lines["unit"], strict=True))
    kinds = checked(StatedKinds, kinds or {}, "kinds")
    measures = measures_with_kinds(
        {name: Measure(units.get(name, "")) for name in observations.names("series")}, kinds
    )
    made = checked_panel(table, measures, GapRules(), checked(Corrections, corrections, "corrections"))
    panel, notes = made.panel, [*sentences(made.suspects, in_python=True), *made.notes]
    if unused := sorted(set(in_parts.tolist()) - {key.series for key in panel.months.keys}):
        notes.append(
            f"Left out the months or quarters of {listing(unused, most=3)}. They need a whole year, and "
            'monthly="sum" or monthly="mean" unless yearly values on their level show which.'
        )
    if on_gaps and notes:
        on_gaps(" ".join(notes))
    return with_kinds(panel, kinds)


def read_frame(frame: pd.DataFrame | pd.Series, options: ReadOptions) -> Source:
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("value" if frame.name is None else frame.name)
    if not isinstance(frame, pd.DataFrame):
        raise InputError(
            f"Expected a pandas frame, not {type(frame).__name__}. joulecast.read(path) makes one."
        )
    frame = with_index_as_columns(frame)
    plain = not options.model_dump(exclude_defaults=True, exclude={"entity", "monthly"})
    if plain and (columns := _long_columns(frame)):
        return Source(FRAME, _long_observations(columns, options.entity or NO_ENTITY))
    return read_grids(FRAME, Opened([_grid(frame)], f"{len(frame):,} rows"), options)


def _long_columns(frame: pd.DataFrame) -> dict[str, pd.Series] | None:
    """Returns the standard columns, if the frame is long and its years and values are plain numbers."""
    names = [str(name).strip().casefold() for name in frame.columns]
    if any(map(FINER_COLUMN.fullmatch, names)):  # the reader says how to bring those
        return None
    standard = {*TABLE_COLUMNS, *_PARTS}
    columns = {name: frame.iloc[:, at] for at, name in enumerate(names) if name in standard}
    complete = {"entity", "series"} <= set(columns) or set(names) <= {*standard, "filled"}
    if not complete or not {"year", "value"} <= set(columns) or len(set(names)) < len(names):
        return None
    figures = [columns[name] for name in ("year", "value", *_PARTS) if name in columns]
    numeric = all(is_numeric_dtype(column) and not is_bool_dtype(column) for column in figures)
    return columns if numeric and not (columns["year"] > 9999).any() else None


def _long_observations(columns: dict[str, pd.Series], entity: str) -> Observations:
    years, values = (columns[name].to_numpy(float, na_value=np.nan) for name in ("year", "value"))
    rows = np.flatnonzero(~np.isnan(values))
    for row in rows[~((years[rows] >= 0) & (years[rows] == np.floor(years[rows])))][:1]:
        raise InputError(f"The frame, position {row}: {years[row]:g} is not a year. Use whole years.")
    parts = np.zeros(len(rows), np.int16)
    for name in (name for name in _PARTS if name in columns):
        numbers, (start, most) = columns[name].to_numpy(float, na_value=np.nan)[rows], _PARTS[name]
        given = ~np.isnan(numbers)  # a row without one holds the whole year
        for at in np.flatnonzero(given & ~np.isin(numbers, range(1, most + 1)))[:1]:
            raise InputError(
                f"The frame, position {rows[at]}: {numbers[at]:g} is no {name}. Use 1 to {most}."
            )
        parts[given] = start + numbers[given]
    codes, texts = {}, {}
    for name, default in (("entity", entity), ("series", "value"), ("unit", "")):
        found, distinct = pd.factorize(columns[name]) if name in columns else (np.full(len(values), -1), [])
        if name in columns and name != "unit" and (found[rows] < 0).any():
            raise InputError(f"The frame, position {rows[found[rows].argmin()]}: no {name}. Fill it in.")
        codes[name] = found[rows] + 1
        texts[name] = np.array([default, *map(str, np.asarray(distinct))], object)
    line = combine(codes.values(), len(rows))
    firsts = first_of_each(line)
    lines = pd.DataFrame(
        {name: texts[name][codes[name][firsts]] for name in codes} | {"place": FRAME}, dtype=object
    )
    cells = pd.DataFrame(
        {
            "line": line,
            "year": years[rows].astype(int),
            "part": parts,
            "status": np.int8(0),
            "value": values[rows],
            "row": rows,
            "column": NO_COLUMN,
        }
    )
    problems = cells[np.isinf(values[rows])].assign(
        problem="the value is infinite. Correct it, or make it NaN."
    )
    return Observations(lines, cells, problems).with_one_unit_each()


def _grid(frame: pd.DataFrame) -> Grid:
    grid, levels = Grid.of_frame(frame, FRAME), frame.columns.names
    if len(levels) > 1 and all(levels) and role_of(str(grid.cells[0, 0])) is Role.YEAR:
        grid.cells[: len(levels), 0] = levels  # which level holds the entities
    return grid
