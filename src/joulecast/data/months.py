"""Months and quarters: whether they add up or average, and the years that they make."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from joulecast.core.errors import InputError, Question
from joulecast.core.kinds_catalogue import headings_in
from joulecast.core.months import Months
from joulecast.core.panel import Key, Measure, Panel
from joulecast.core.words import listing
from joulecast.data.finder.cells.periods import HALF, QUARTER
from joulecast.data.finder.cells.vocabulary import PROJECTION
from joulecast.data.finder.roles.labels import first_of_each
from joulecast.data.formulas import Formula
from joulecast.data.kinds import measures_with_kinds
from joulecast.data.names import Aliases, resolve
from joulecast.data.projections import marked_years
from joulecast.data.spec import BY_KIND, OTHER_SERIES
from joulecast.data.stored import FURTHER_COLUMNS, TABLE_COLUMNS

_MOST_APART = 1.9  # a yearly value and what its months make; for quarters, 2 is as near a sum as a mean
_FLOWS = {"use", "generation", "production", "emissions", "trade", "change", "balance", "net", "amount"}
_RATE = re.compile(r"(per |/ ?|a )(d|day)\b|daily|\b[km]?bpd\b|^[kMGT]?W$", re.IGNORECASE)


def monthly_setting_for_periods(monthly: Any) -> Any:
    """Returns the setting `monthly` for a run in months or quarters, where it goes by kind unless stated."""
    return {OTHER_SERIES: BY_KIND, **monthly} if isinstance(monthly, dict) else monthly or BY_KIND


def stated_sum_or_mean(
    monthly: str | Mapping[str, str] | None, names: Collection[str], aliases: Aliases | None = None
) -> dict[str, str]:
    """Returns what the setting `monthly` says for each of the series `names` that it covers."""
    written = {OTHER_SERIES: monthly} if isinstance(monthly, str) else dict(monthly or {})
    ways = dict.fromkeys(names, written.pop(OTHER_SERIES)) if OTHER_SERIES in written else {}
    return ways | {resolve("monthly series", name, names, aliases): way for name, way in written.items()}


def to_dataset_table(
    table: pd.DataFrame,
    stated: Mapping[str, str],
    cell: Callable[[Key], str],
    optional: Collection[str] = (),
    option: str = "--monthly {}",
) -> tuple[pd.DataFrame, list[str]]:
    """Turns the table of Observations into that of a Dataset, and also returns notes.

    A series without yearly values gets those of its complete years. It is refused if nothing says how,
    unless it is `optional`.
    """
    if not table["part"].any() and not table["status"].any():
        return table[TABLE_COLUMNS], []
    # Rows are picked by position and names go by their codes: each step on a frame would cost a millisecond.
    series, distinct = pd.factorize(table["series"])
    names = distinct.to_numpy(object)
    key = pd.factorize(pd.factorize(table["entity"])[0] * len(names) + series)[0]
    year, value, part, status = (table[name].to_numpy() for name in ("year", "value", "part", "status"))
    yearly = np.flatnonzero(part == 0)
    kinds, notes = marked_years(table.take(yearly))
    parts, period, per_year = _in_latest_frequency(
        key, year, part, np.flatnonzero((part > 0) & (status < PROJECTION))
    )
    group = pd.factorize(key[parts] * (year.max() + 1) + year[parts])[0]
    firsts, sizes, sums = parts[first_of_each(group)], np.bincount(group), np.bincount(group, value[parts])
    shown: dict[str, str] = {}
    if len(yearly) and len(parts):
        lines = pd.DataFrame(
            {"key": key, "year": year, "series": series, "per_year": per_year, "value": value}
        )
        years = lines.take(firsts).drop(columns="value").assign(mean=sums / sizes, size=sizes)
        shown = {names[code]: way for code, way in _sum_or_mean_by_totals(years, lines.take(yearly)).items()}
    ways = {**stated, **shown}
    if open_names := [name for name in names if ways.get(name) == BY_KIND]:
        units = dict(zip(names, table["unit"].iloc[first_of_each(series)], strict=True))
        ways |= _sum_or_mean_by_kind({name: units[name] for name in open_names})
    way = np.array([ways.get(name, "") for name in names], object)[series]
    known, has_years = way != "", np.isin(key, key[yearly])

    def keys_of(rows: np.ndarray) -> list[Key]:
        rows = rows[np.unique(key[rows], return_index=True)[1]]
        return [Key(table["entity"].iat[row], names[series[row]]) for row in rows]

    spared = np.array([name in optional and bool(len(yearly) or ways) for name in names])[series]
    for lacking in keys_of(parts[~(known | has_years | spared)[parts]][:1]):
        raise InputError(
            f"{cell(lacking)}: {lacking} has months or quarters but no yearly total. Pass "
            f"{option.format('sum')} (for amounts) or {option.format('mean')} (for prices and shares).",
            question=Question("monthly", ("sum", "mean")),
        )
    whole = (sizes == per_year[firsts]) & (known & ~has_years)[firsts]
    made = np.where(way[firsts] == "sum", sums, sums / sizes)[whole]
    values, kinds = np.concatenate([value[yearly], made]), np.concatenate([kinds, [""] * len(made)])
    yearly, unused = np.concatenate([yearly, firsts[whole]]), names[pd.unique(series[parts[~known[parts]]])]
    parts, has_years = parts[known[parts]], np.isin(key, key[yearly])
    short, parts = keys_of(parts[~has_years[parts]]), parts[has_years[parts]]
    if not len(yearly):
        where = f"{cell(short[0])}: " if short else ""
        raise InputError(
            f"{where}no year has all its months or quarters. Add earlier years, or yearly figures."
        )
    used = {name: ways[name] for name in names[pd.unique(series[parts])]}
    notes += _notes(used, shown, unused.tolist(), short, option)

    order = np.lexsort((year[yearly], key[yearly]))
    rows, is_part = np.concatenate([yearly[order], parts]), np.arange(len(yearly) + len(parts)) >= len(yearly)
    columns = {name: table[name].array.take(rows) for name in TABLE_COLUMNS}
    columns["value"] = np.concatenate([values[order], value[parts]])
    if len(parts) or (kinds != "").any():
        kind = pd.array(np.concatenate([kinds[order], way[parts]]), dtype=str)
        further = period[rows] * is_part, np.where(is_part, per_year[rows], 1), kind
        columns |= zip(FURTHER_COLUMNS, further, strict=True)
    return pd.DataFrame(columns, copy=False), notes


def _sum_or_mean_by_kind(units: Mapping[str, str]) -> dict[str, str]:
    """Sums amounts and degree days, and averages stocks, capacities, prices, shares and daily rates."""
    ways = {}
    for name, measure in measures_with_kinds({name: Measure(unit) for name, unit in units.items()}).items():
        headings = headings_in(name)
        level = "level" in headings and headings.isdisjoint(_FLOWS)
        adds = measure.kind and measure.kind.additive and measure.kind.measure != "capacity" and not level
        ways[name] = "sum" if (adds or "accrues" in headings) and not _RATE.search(measure.unit) else "mean"
    return ways


def _in_latest_frequency(
    key: np.ndarray, year: np.ndarray, part: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Keeps those `rows` of a series in both months and quarters that reach further.

    It also returns every row's period, and how many of those make a year.
    """
    per_year = np.select([part > HALF, part > QUARTER], [2, 4], 12)
    period = np.where(part > QUARTER, part % 10, part).astype(int)
    reach = np.zeros(key.max() + 1, int)
    np.maximum.at(reach, key[rows], ((year * 12 + period * 12 // per_year) * 100 + per_year)[rows])
    return rows[reach[key[rows]] % 100 == per_year[rows]], period, per_year


def _sum_or_mean_by_totals(years: pd.DataFrame, yearly: pd.DataFrame) -> dict[int, str]:
    """Returns "sum" or "mean", by the code of each series whose yearly values lie near one of them.

    Complete years with a yearly value are compared; failing those, any months with the nearest year.
    """
    totals = yearly[["key", "year", "value"]].assign(its_year=yearly["year"]).sort_values("year")
    pairs = pd.merge_asof(years.sort_values("year"), totals, on="year", by="key", direction="nearest")
    pairs = pairs[(pairs["value"] * pairs["mean"] > 0) & ((pairs["year"] - pairs["its_year"]).abs() <= 3)]
    exact = (pairs["size"] == pairs["per_year"]) & (pairs["year"] == pairs["its_year"])
    pairs = pairs[exact | ~pairs["series"].isin(pairs["series"][exact])]
    as_mean = np.log(pairs["value"] / pairs["mean"])
    misses = pd.DataFrame({"sum": as_mean - np.log(pairs["per_year"]), "mean": as_mean}).abs()
    misses = misses.groupby(pairs["series"]).median()
    return dict(misses[misses.min(axis=1) < np.log(_MOST_APART)].idxmin(axis=1))


def _notes(
    used: Mapping[str, str], shown: Collection[str], unused: Collection[str], short: list[Key], option: str
) -> list[str]:
    notes = []
    for way, by_totals in sorted({(way, name in shown) for name, way in used.items()}):
        names = [name for name in used if (used[name], name in shown) == (way, by_totals)]
        notes.append(
            f"A year is the {way} of its months or quarters for {listing(names, most=3)}"
            f"{', as the yearly values show' * by_totals}."
        )
    if len(unused):
        notes.append(
            f"Left out the months or quarters of {listing(unused, most=3)}: nothing shows how they make a "
            f"year. Pass {option.format('sum')} or {option.format('mean')}."
        )
    if short:
        notes.append(f"Left out, without a complete year: {listing(short, most=3)}.")
    return notes


def months_of(table: pd.DataFrame) -> Months:
    """Returns the months and quarters of a Dataset's table."""
    if "kind" not in table:
        return Months()
    parts = table[table["period"] > 0]
    return Months.from_long(parts.assign(summed=parts["kind"] == "sum"))


def with_derived_months(panel: Panel, formulas: Mapping[str, Formula]) -> Panel:
    """Gives months to each sum or remainder of series that have them. A ratio's would not make its years."""
    for name, formula in formulas.items() if panel.months else ():
        months = panel.months
        keys = [key for key in panel.keys if key.series == name and not formula.looks_back]
        rows = np.array(
            [[months.rows.get(Key(key.entity, used), -1) for key in keys] for used in formula.names], int
        )
        if not rows.size:
            continue
        by_row = months.summed, months.per_year, months.shifts
        alike = np.all([(rows >= 0) & (each[rows] == each[rows[0]]) for each in by_row], axis=(0, 1))
        inputs = months.values[rows].reshape(len(rows), len(keys), -1, 12)
        per_mean = np.where(months.summed[rows[0]], 12, 1)[:, None]
        values, of_years = (
            formula(dict(zip(formula.names, each, strict=True)))
            for each in (inputs, per_mean * inputs.mean(axis=-1))
        )
        agree = np.isclose(per_mean * values.mean(axis=-1), of_years, rtol=1e-6, atol=0)
        kept = alike & agree.any(axis=1) & (agree | np.isnan(of_years)).all(axis=1)
        values = values.reshape(len(keys), -1)[kept]
        made = Months(
            tuple(compress(keys, kept)), months.first_year, values, *(each[rows[0, kept]] for each in by_row)
        )
        panel = panel.with_months(months.merged(made))
    return panel
