"""Values for months, quarters and dates, as years."""

from __future__ import annotations

import pandas as pd

from joulecast.core.words import count
from joulecast.data.finder.periods import DATE, HALF, QUARTER
from joulecast.data.spec import Reading

_NO_TOTAL = (
    "this series has months, quarters or days but no yearly total. Download yearly figures, or pass "
    "--monthly sum (for amounts) or --monthly mean (for prices and shares)."
)
_NO_WHOLE_YEAR = "no year of this series has all 12 months, 4 quarters or 2 halves. Download yearly figures."


def to_years(
    cells: pd.DataFrame, problems: pd.DataFrame, reading: Reading
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The cells and problems without their `part` column, and notes."""
    notes = []
    if cells["part"].any():
        parts = cells["part"].mask(_is_yearly_date(cells), 0)
        has_totals = cells["line"].isin(cells["line"][parts == 0])
        if left_out := int((has_totals & (parts > 0)).sum()):
            notes.append(
                f"Used the yearly totals, and left out {count(left_out, 'value')} for parts of years."
            )
        monthly, cells = cells[~has_totals], cells[parts == 0]
        if len(monthly):
            made, unmade, said = _aggregate(monthly, reading.monthly)
            cells, problems = pd.concat([cells, made]), pd.concat([problems, unmade])
            notes += said
    return cells.drop(columns="part"), problems.drop(columns="part"), notes


def _is_yearly_date(cells: pd.DataFrame) -> pd.Series:
    """A date, or one month, stands for its year if its series seldom has another in the same year."""
    dated = cells[cells["part"] > 0]
    in_year = dated.groupby(["line", "year"])["part"].nunique()
    lines = dated.groupby("line").agg(
        least=("part", "min"), kinds=("part", "nunique"), years=("year", "nunique")
    )
    alone = (in_year == 1).groupby("line").mean() > 2 / 3
    beside_totals = lines.index.isin(cells["line"][cells["part"] == 0])
    yearly = alone & (
        (lines["least"] >= DATE) | ((lines["kinds"] == 1) & (lines["years"] > 1) & ~beside_totals)
    )
    return cells["line"].isin(yearly.index[yearly])


def _aggregate(cells: pd.DataFrame, how: str | None) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Whole years from their parts, the problems that stand in the way, and a note."""
    firsts = cells.drop_duplicates("line").assign(year=0)  # year 0: no choice of years avoids it
    if how is None:
        return cells[:0], firsts.assign(problem=_NO_TOTAL), []
    cells = cells.drop_duplicates(["line", "year", "part", "value"])
    twice = cells[cells.duplicated(["line", "year", "part"])]
    years = cells.groupby(["line", "year"], as_index=False).agg(
        size=("part", "size"),
        part=("part", "min"),
        value=("value", how),
        row=("row", "first"),
        column=("column", "first"),
    )
    most = years.groupby("line")["size"].transform("max")
    dated = most.where(most.isin([2, 4, 12]))
    needed = (
        dated.mask(years["part"] < DATE, 2).mask(years["part"] < HALF, 4).mask(years["part"] < QUARTER, 12)
    )
    whole = years[years["size"] == needed].drop(columns="size")
    problems = [
        twice.assign(problem="a second, different value for the same month or quarter. Delete one of them."),
        firsts[~firsts["line"].isin(whole["line"])].assign(problem=_NO_WHOLE_YEAR),
    ]
    short = (
        f", and left out {count(len(years) - len(whole), 'incomplete year')}"
        if len(whole) < len(years)
        else ""
    )
    return whole, pd.concat(problems), [f"Took the {how} of each year's months or quarters{short}."]
