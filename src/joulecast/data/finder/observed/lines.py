"""From a Layout to TableLines: each combination of labels, with its values on one scale."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from joulecast.core.words import count, listing
from joulecast.data.finder.cells.grid import Grid
from joulecast.data.finder.cells.numbers import Values
from joulecast.data.finder.cells.periods import DATE, FINER_THAN_MONTHS, HALF, QUARTER, period
from joulecast.data.finder.cells.uses import Claim
from joulecast.data.finder.cells.vocabulary import PROJECTION, Role, power_of
from joulecast.data.finder.observed.checks import doubt_values, refuse_overlong_rows, unknown_caption_notes
from joulecast.data.finder.observed.naming import LineNames, name_lines
from joulecast.data.finder.roles.labels import HEADER, HEADINGS, Label, combine, first_of_each
from joulecast.data.finder.roles.layout import Layout
from joulecast.data.finder.tables.extent import SheetTable
from joulecast.data.finder.tables.titles import Titles
from joulecast.data.spec import ReadOptions

_PROJECTED_SHEET = re.compile(r"(?i)^(?!.*(histor|actual)).*\b(projections?|forecasts?|variant)\b")


@dataclass(frozen=True, eq=False)
class TableLines:
    grid: Grid
    names: LineNames
    titles: Titles
    cells: pd.DataFrame  # with the columns of `Observations.cells`
    problems: pd.DataFrame
    understood: list[str]
    skipped: list[str]
    assumed: list[str]  # what a run should mention too
    claims: list[Claim]


def read_lines(table: SheetTable, layout: Layout, titles: Titles, options: ReadOptions) -> TableLines:
    """Reads a table's values as lines. Its steps change `layout.values` and the names in place."""
    refuse_overlong_rows(layout.grid, table.headers, layout.rows.places)
    names, lines = _named_lines(layout, options)
    values = layout.values
    assumed = _infer_decimal_mark(values, lines)
    assumed += _take_units(values, lines, names) + _one_scale(values, lines, names)
    if values.bracketed and (values.numbers < 0).any():
        assumed.append(f"Numbers in brackets, such as {values.bracketed}, are read as negative.")
    for found in (layout.rows.periods, layout.columns.periods):
        for start in found["year"][found["fiscal"]][:1]:
            written, counted = f"{start}-{(start + 1) % 100:02}", start + (options.fiscal_year == "end")
            assumed.append(f"The fiscal year {written} counts as {counted} (--fiscal-year).")
    if not options.layout and not layout.grid.exact:
        doubt_values(layout, lines)
        assumed += unknown_caption_notes(table)
    cells, problems = _with_plain_parts(*_cells(layout, lines, options))
    understood = [
        f"{table.description}, {count(len(lines), 'row')} (--layout, --header-row, --year-column)",
        *[f"entities in {names.entity_source} (--entity-column)"] * bool(names.entity_source),
        f"decimal {'comma' if values.decimal == ',' else 'point'} (--decimal)",
    ]
    for meaning in ("missing", "0"):
        if marks := [f"'{mark}'" for mark, meant in values.marks.items() if mark and meant == meaning]:
            understood.append(f"{listing(marks)} read as {meaning} (--missing, --zero)")
    return TableLines(
        layout.grid, names, titles, cells, problems, understood, layout.skipped, assumed, layout.claims
    )


def _named_lines(layout: Layout, options: ReadOptions) -> tuple[LineNames, np.ndarray]:
    """Returns the names of the table's lines, and each cell's line."""
    down, across = layout.rows, layout.columns
    of_row, of_column = (combine((x.codes for x in axis.labels), len(axis.places)) for axis in (down, across))
    unnamed = not across.labels and not (across.periods["year"] + across.periods["part"]).any()
    of_column = np.arange(len(of_column)) if unnamed else of_column
    rows, columns = first_of_each(of_row), first_of_each(of_column)
    few = 1 < len(columns) <= len(down.labels)
    units = [label for label in down.labels if few and label.where != HEADINGS and label.holds_units]
    units *= len(units) == len(columns)  # one beside each column of values
    labels = [label[np.tile(rows, len(columns))] for label in down.labels if label not in units]
    labels += [Label.of(np.concatenate([x[rows].texts for x in units]), HEADER, "unit", str)] if units else []
    labels += [label[np.repeat(columns, len(rows))] for label in across.labels]
    names = name_lines(labels, len(rows) * len(columns), options.entity_column, layout.grid.exact)
    if unnamed and len(columns) > 1:
        names.series[:] = np.repeat([f"column {layout.grid.letter(c)}" for c in across.places], len(rows))
    return names, of_row.astype(np.int32)[:, None] + (of_column * len(rows)).astype(np.int32)


def _infer_decimal_mark(values: Values, lines: np.ndarray) -> list[str]:
    """Reads `1,020` after `987` as a thousand: a line's plain values are a clue, if they all agree.

    Failing that, decimals would not come in threes many times over, while the small numbers have none.
    """
    if not values.ambiguous:
        return []
    at, readings = np.array(list(values.ambiguous)), np.array(list(values.ambiguous.values()))
    sizes = pd.Series(np.abs(values.numbers).ravel()).replace(0, np.nan)
    doubtful = pd.DataFrame(np.abs(readings)).groupby(lines.flat[at]).min()
    apart = np.log10(doubtful.div(sizes.groupby(lines.ravel()).median(), axis=0).dropna())
    close = (np.abs(apart) < 1).any().to_numpy()
    if close.sum() != 1 and len(at) >= 4 and sizes.max() < 1000:
        close = (np.abs(readings) >= 1000).all(axis=0)
    if close.sum() != 1:
        return []
    values.decimal, values.numbers.flat[at] = ".,"[close.argmax()], readings[:, close.argmax()]
    for index in values.ambiguous:
        del values.problems[index]
    return [f"Took '{values.decimal}' for the decimal mark, by the size of the other values (--decimal)."]


def _take_units(values: Values, lines: np.ndarray, names: LineNames) -> list[str]:
    """Gives a line the unit that its cells are written with. Beside `20%`, both 0.19 and 19 are 19%."""
    seen: dict[int, str] = {}
    for at, unit in values.units.items():
        line = lines.flat[at]
        if seen.setdefault(line, unit) != unit:
            values.problems[at] = f"this value is in {unit}, others in {seen[line]}. Use one unit."
        names.unit[line] = names.unit[line] or unit
    if "%" not in seen.values():
        return []
    signed, scaled = np.zeros(lines.shape, bool), False
    signed.flat[[at for at, unit in values.units.items() if unit == "%"]] = True
    sized = np.flatnonzero(np.abs(values.numbers) > 0)
    for cells in (sized[at] for at in pd.Series(sized).groupby(lines.flat[sized]).indices.values()):
        sizes, marked = np.abs(values.numbers.flat[cells]), signed.flat[cells]
        meet = np.flatnonzero(np.diff(marked))[:1]  # where the two ways of writing first do
        if ((sizes[meet + 1] / sizes[meet]) ** np.where(marked[meet], -1, 1) > 10).any():
            bare, scaled = cells[~marked], True
            values.numbers.flat[bare] = np.round(values.numbers.flat[bare] * 100, 12)
    return ["Fractions in a series with percent signs are read as percentages."] * scaled


def _one_scale(values: Values, lines: np.ndarray, names: LineNames) -> list[str]:
    """Brings a series that is given now in thousands and now in millions to the smaller of them."""
    if len(set(names.scale)) == 1:
        return []
    powers = pd.Series([power_of(scale) for scale in names.scale], dtype=float).dropna()
    keys = [pd.Series(names.series)[powers.index], pd.Series(names.unit)[powers.index]]
    smallest = powers.groupby(keys).transform("idxmin").astype(int)
    factors = np.ones(len(names.scale))
    factors[powers.index] = 10 ** (powers - powers[smallest].to_numpy())
    values.numbers *= factors[lines]
    names.scale[powers.index] = names.scale[smallest]
    changed = listing(dict.fromkeys(name or "the series" for name in names.series[factors != 1]), most=3)
    return [f"The multiplier changes within {changed}; all values are on the smallest."] if changed else []


def _cells(layout: Layout, lines: np.ndarray, options: ReadOptions) -> tuple[pd.DataFrame, pd.DataFrame]:
    grid, values, down, across = layout.grid, layout.values, layout.rows, layout.columns

    def both(field: str) -> np.ndarray:
        by_row, by_column = down.periods[field][:, None], across.periods[field][None, :]
        return np.maximum(*(side if side.any() else side[:1, :1] for side in (by_row, by_column)))

    year = both("year").astype(int) + (both("fiscal") & (options.fiscal_year == "end"))
    status = np.maximum(both("status"), np.int8(PROJECTION * bool(_PROJECTED_SHEET.search(grid.sheet))))
    for label in (label for label in down.labels if label.role is Role.LAST_ACTUAL):
        last = label.each(lambda name: period(name).year or 9999, int)[:, None]
        status = np.where(both("year") > last, np.int8(PROJECTION), status)
    if values.statuses:
        status = np.broadcast_to(status, lines.shape).copy()
        status.flat[list(values.statuses)] = list(values.statuses.values())
    facts = {
        "line": lines,
        "year": year,
        "part": both("part"),
        "status": status * (options.projections == "apart"),
        "value": values.numbers,
        "row": (grid.top + down.places).astype(np.int32)[:, None],
        "column": (grid.left + across.places).astype(np.int32)[None, :],
    }
    facts = {name: np.broadcast_to(fact, lines.shape) for name, fact in facts.items()}
    faulty = sorted(values.problems)
    problems = pd.DataFrame({name: fact.flat[faulty] for name, fact in facts.items()})
    problems["problem"] = pd.Series([values.problems[at] for at in faulty], dtype=object)
    problems["question"] = pd.Series([values.questions.get(at) for at in faulty], dtype=object)
    axes = (0, 1) if (lines[:, 0] == lines[:, -1]).all() else (1, 0)  # one line after another
    present = ~np.isnan(values.numbers).transpose(axes).copy()
    return pd.DataFrame({name: f.transpose(axes)[present] for name, f in facts.items()}, copy=False), problems


def _with_plain_parts(cells: pd.DataFrame, problems: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Decides from a line's other dates whether each stands for a year, a half, a quarter or a month."""
    part, line = cells["part"].to_numpy(), cells["line"].to_numpy()
    if not part.any():
        return cells, problems
    month = np.where(part > DATE, (part - DATE) // 32, np.where(part <= 12, part, 0))
    dated = cells.assign(month=month)[month > 0]
    seen = np.zeros((line.max() + 1, 13), bool)
    seen[line, month] = True
    lines = dated.groupby("line").agg(size=("year", "size"), years=("year", "nunique"), least=("part", "min"))
    size, years, least = lines.reindex(range(len(seen)), fill_value=0).to_numpy().T
    kinds = seen[:, 1:].sum(axis=1)
    one_month = (kinds == 1) & (years > 1) & ~seen[:, 0]
    yearly = np.where(least > DATE, (size < 1.5 * years) | (kinds == 1), one_month)
    yearly &= (years > 1) | yearly[years > 0].all()  # among monthly lines, a lone date is a month
    new = np.where(month > 0, month, part)
    for first, months in ((QUARTER, 3), (HALF, 6)):
        spaced = seen[:, 1:].reshape(len(seen), -1, months).any(axis=1).sum(axis=1) == 1
        new = np.where((spaced & (kinds > 1))[line] & (month > 0), first + (month - 1) // months + 1, new)
    cells = cells.assign(part=np.where(yearly[line] & (month > 0), 0, new))
    days = dated[~yearly[dated["line"]] & (dated["part"] > DATE)].drop_duplicates(["line", "year", "part"])
    impossible = cells[part == QUARTER].assign(problem="its month or quarter is impossible. Correct it.")
    daily = days[days.duplicated(["line", "year", "month"])]
    daily = daily.assign(problem=FINER_THAN_MONTHS)
    return cells, pd.concat([problems, impossible, daily])
