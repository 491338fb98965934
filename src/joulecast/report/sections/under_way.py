"""The year under way, in a sentence, a table and a figure of its months."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from joulecast.core import words
from joulecast.core.charts import Seasons
from joulecast.core.panel import Key
from joulecast.core.periods import NAMES, NOUNS
from joulecast.core.result import Result, Table
from joulecast.models.under_way import SAME_SOURCE, Method
from joulecast.report.numbers import figure, figures
from joulecast.report.sections.focus import Focus
from joulecast.report.sections.naming import Names, capitalised
from joulecast.studies.under_way import UnderWay

YEARS_DRAWN = 6
REASONS = ["change_to_come", "change_latest", "last_year_off_season", "own_change"]  # for sentences only
METHODS = {
    Method.SEASONS: "the missing months follow the seasons of earlier years, on the level and slope of the "
    "latest months",
    Method.SAME_MONTHS: "there are too few years of months to tell seasons, so each missing month is the "
    "same month a year before, moved by most of the change so far",
    Method.PRO_RATA: "no earlier months show seasons or the level of their source, so the missing months "
    "are taken at the last year's rate, and move towards this year's as more come in",
}


def under_way_section(under_way: UnderWay | None, focus: Focus) -> Result:
    if under_way is None:
        return Result()
    frame, names = _in_order(under_way.frame, focus), focus.names
    used, unused = frame[frame["method"] != Method.UNUSED], frame[frame["method"] == Method.UNUSED]
    apart = frame[(frame[["level_gap", "growth_gap"]].abs() > 100 * SAME_SOURCE).any(axis=1)]
    quoted = [line for _, line in used.head(1).iterrows()]
    return Result(
        answer=tuple(
            _sentence(line, _periods(under_way, line), names) + _why_opposite(line) for line in quoted
        ),
        details=tuple(_agreement(line, names) for _, line in apart.head(1).iterrows()),
        cautions=(*_cautions(used, unused, names), *_overruled(under_way, names)),
        tables={"under_way": _table(frame.drop(columns=REASONS), len(apart) > 0)},
        charts=tuple(_chart(under_way, line, names) for line in quoted),
        method=tuple(_method(used, names)),
    )


def _in_order(frame: pd.DataFrame, focus: Focus) -> pd.DataFrame:
    """Sorts the lines by the report's series, then by its leading entities, and then by size."""
    frame = focus.leaders_first(frame.sort_values("estimate", key=abs, ascending=False, kind="stable"))
    places = {name: place for place, name in enumerate(focus.series)}
    return frame.sort_values("series", key=lambda each: each.map(places), kind="stable", ignore_index=True)


def _key(line: pd.Series) -> Key:
    return Key(line["entity"], line["series"])


def _several(lines: pd.DataFrame, names: Names) -> str:
    return words.listing(map(names.key, map(Key, lines["entity"], lines["series"])), most=3)


def beside(percent: float) -> str:
    """Says `2.1% above`, `2.1% below` or `level with`."""
    return (
        "level with" if abs(percent) < 0.05 else f"{abs(percent):.1f}% {'above' if percent > 0 else 'below'}"
    )


def _periods(under_way: UnderWay, line: pd.Series) -> list[str]:
    """Returns the names of the months or quarters, from the first of the series' year."""
    months, per_year = under_way.estimates.months, line["per_year"]
    return np.roll(NAMES[per_year], -months.shifts[months.rows[_key(line)]] * per_year // 12).tolist()


def _why_opposite(line: pd.Series) -> str:
    """Says why the year is estimated to move the other way than its months so far, if it is."""
    so_far, change, noun = line["change_so_far"], line["change"], NOUNS[line["per_year"]]
    if not so_far * change < 0 or min(abs(so_far), abs(change)) < 0.05:
        return ""
    before, text = line["year"] - 1, f" That is {beside(change)} {line['year'] - 1} all the same"
    if line["own_change"] * change <= 0:
        return f"{text}: it has to add up with the other series of its total or formula."
    if not line["change_to_come"] * change > 0:
        return f"{text}: some {noun}s of the two years are missing, and were estimated."
    text += f": the {noun}s to come are put {beside(line['change_to_come'])} those of {before}"
    # Of the two reasons, the one that pulls further in the estimate's direction.
    latest, odd = np.nan_to_num(
        np.sign(change) * np.array([line["change_latest"], -line["last_year_off_season"]])
    )
    if max(latest, odd) <= 0:
        return f"{text}, since the change so far is taken to be a passing swing."
    if latest >= odd:
        return f"{text}, since the latest three months were {beside(line['change_latest'])} a year before."
    return f"{text}, which were {beside(line['last_year_off_season'])} their usual part of the year."


def _sentence(line: pd.Series, periods: list[str], names: Names) -> str:
    noun, unit, year, many = NOUNS[line["per_year"]], line["unit"], line["year"], line["periods_in"]
    state = "has no yearly figure yet" if line["last_period"] == line["per_year"] else "is under way"
    last = periods[line["last_period"] - 1]
    text = f"{year} {state}, and {names.key(_key(line))} has {words.count(many, noun)} in, to {last}"
    if not np.isnan(line["change_so_far"]):
        text += f": {beside(line['change_so_far'])} the same {noun}{'s' * (many > 1)} of {year - 1}"
    band = figures([line["lo80"], line["hi80"]], unit)
    return f"{text}. The year is estimated at {figure(line['estimate'], unit)} (80% range {band})."


def _agreement(line: pd.Series, names: Names) -> str:
    gap = line["growth_gap"]
    growth = "" if np.isnan(gap) else f", and their growth differed by {gap:.1f} points a year"
    return (
        f"Over {words.count(line['years_compared'], 'year')}, the {NOUNS[line['per_year']]}s of "
        f"{names.key(_key(line))} lay {beside(line['level_gap'])} its yearly figures{growth}."
    )


def _cautions(used: pd.DataFrame, unused: pd.DataFrame, names: Names) -> Iterator[str]:
    if len(simple := used[used["method"] != Method.SEASONS]):
        yield (
            f"There are too few years of months to tell the seasons of {_several(simple, names)}. "
            f"The year under way is found by a simpler method: {words.listing(simple['method'].unique())}."
        )
    if len(unused):
        yield (
            f"The months of {_several(unused, names)} are not used: they disagree with the yearly figures. "
            "Check that both measure the same thing."
        )


def _overruled(under_way: UnderWay, names: Names) -> Iterator[str]:
    for scenario, series, year in under_way.overruled:
        yield (
            f"What {names.scenario(scenario)} states for {names.series(series)} in {year} is not used: that "
            "year is estimated from the months that are in."
        )


def _method(used: pd.DataFrame, names: Names) -> Iterator[str]:
    for method, lines in used.groupby("method"):
        whose = f", for {_several(lines, names)}," * (len(lines) < len(used))
        yield f"In the year under way{whose} {METHODS[Method(str(method))]}."
    if len(used):
        yield (
            "The months' growth carries the yearly series to that year. Later years start from there, path "
            "by path, and so do scenarios. In backtests every model, the baselines too, knows the months up "
            "to the same date."
        )


def _table(frame: pd.DataFrame, other_sources: bool) -> Table:
    nouns = frame["per_year"].map(NOUNS).unique()
    agreement = ("years_compared", "level_gap", "growth_gap") * other_sources
    notes = ["The change so far is on the same months a year before."]
    if other_sources:
        notes.append(
            "Over the years compared, the level gap is how far the months lay above the yearly figures, and "
            "the growth gap is the mean absolute difference in yearly growth."
        )
    shown = ("entity", "series", "year", "periods_in", "change_so_far", "estimate", "lo80", "hi80", "unit")
    return Table(
        frame,
        "The year under way",
        {"change_so_far": "%", "level_gap": "%", "growth_gap": "points"},
        tuple(notes),
        featured=True,
        by_entity=True,
        columns=(*shown, "method", *agreement),
        headings={"periods_in": f"{nouns[0]}s in"} if len(nouns) == 1 else {},
    )


def _chart(under_way: UnderWay, line: pd.Series, names: Names) -> Seasons:
    key, per_year, year = _key(line), line["per_year"], line["year"]
    months, ticks = under_way.estimates.months, [name[:3] for name in _periods(under_way, line)]
    lines = months.take([key]).to_long()
    frame = lines[lines["year"] > year - YEARS_DRAWN].pivot(index="period", columns="year", values="value")
    row = months.rows[key]
    periods = under_way.estimates.completed[row].reshape(per_year, -1)
    return Seasons(
        name="year_under_way",
        title=f"{capitalised(names.title(key))}, by {NOUNS[per_year]}",
        caption=f"{year} so far, and the estimate of its other {NOUNS[per_year]}s, beside earlier years.",
        y_label=line["unit"],
        frame=frame.reindex(range(1, per_year + 1)).set_axis(ticks),
        completed=pd.Series(periods.sum(axis=1) if months.summed[row] else periods.mean(axis=1), ticks),
    )
