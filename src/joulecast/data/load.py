"""From a study's `data:` entry to its Panel."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from joulecast.core.errors import InputError, Question, about
from joulecast.core.panel import LONG_COLUMNS, NO_ENTITY, Key, Measure, Panel
from joulecast.core.periods import NOUNS, period_name
from joulecast.core.words import count, listing, span
from joulecast.data.conversion import converted
from joulecast.data.corrections import checked_panel
from joulecast.data.derived import with_inputs
from joulecast.data.finder.source import Source
from joulecast.data.formulas import Formula, in_dependency_order
from joulecast.data.gaps import GapRules, usual_gap
from joulecast.data.gather import Gathered, gather
from joulecast.data.kinds import measures_with_kinds, with_kinds
from joulecast.data.left_out import sheets_of, summary
from joulecast.data.months import with_derived_months
from joulecast.data.names import matches, resolve
from joulecast.data.places import is_total
from joulecast.data.projections import MARKS
from joulecast.data.spec import DataSpec, Declared
from joulecast.data.stocks import under_known_names, with_stocks_and_derived
from joulecast.data.stored import fingerprint, observed
from joulecast.data.suspects import Suspect

_MOST_ENDS = 4  # last years that a note lists


@dataclass(frozen=True, eq=False)
class Dataset:
    panel: Panel  # gaps filled, derived series included
    formulas: Mapping[str, Formula]  # in dependency order
    notes: tuple[str, ...]  # the first says what was read
    # All that was read, after choosing and joining: entity, series, year, value, unit, and, if there are
    # months or projections, `stored.FURTHER_COLUMNS`; and `title`, if one decided a kind.
    table: pd.DataFrame
    # Where the value of a key in a year stands: `my.xlsx, sheet 'Coal', cell C7`. Empty for stored data.
    cell: Callable[[Key, int], str] = lambda key, year: ""
    faults: tuple[str, ...] = ()  # why some sheets or series were left out
    suspects: tuple[Suspect, ...] = ()  # the latest first

    @cached_property
    def observed(self) -> pd.DataFrame:
        """The rows of `table` that are observed values for whole years."""
        return observed(self.table)

    @cached_property
    def projections(self) -> pd.DataFrame:
        """The publisher's estimates and projections after the last observed years, as a long frame."""
        marked = self.table["kind"].isin(MARKS) if "kind" in self.table else []
        return self.table.loc[marked, LONG_COLUMNS]

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.table)

    def named(self, series: str, role: str = "series") -> str:
        """Returns the panel's name for a series as a user typed it: `coal` finds `Coal (Mt)`.

        Pass every name from a study or the command line through this: target, drivers, indicators.
        """
        units = {name: [f"{name} ({self.panel.unit(name)})"] for name in self.panel.series_names}
        if self.faults and not matches(series, self.panel.series_names, units):
            raise InputError("\n".join([f"No {role} '{series}' was read.", *self.faults[:3]]))
        return resolve(role, series, self.panel.series_names, units)


def load(spec: DataSpec, table: pd.DataFrame | None = None, sources: Sequence[Source] = ()) -> Dataset:
    """Reads the files, or takes `sources`, or the `table` of an earlier Dataset, in their place."""
    formulas = spec.formulas()
    dataset = prepare(spec, formulas, gather(spec, formulas, sources) if table is None else Gathered(table))
    if dataset.panel.lengths.max() == 1 and (gap := usual_gap(dataset.observed)) and table is None:
        raise InputError(
            f"The data have a value only every {gap + 1} years. Pass --longest-gap {gap}, or set "
            f"longest_gap: {gap} under data, to fill the years between in a straight line.",
            question=Question("longest_gap", (gap,)),
        )
    return dataset


def prepare(spec: DataSpec, formulas: Mapping[str, Formula], gathered: Gathered) -> Dataset:
    """Turns a gathered table into a Dataset: converted, corrected, filled, and with derived series."""
    names = [*gathered.table["series"].unique(), *formulas]
    stocks = under_known_names(spec.stocks, names)
    formulas = _under_known_names(formulas, list(dict.fromkeys([*names, *stocks])))
    if spec.only:
        needed = with_inputs((name for wanted in spec.only for name in matches(wanted, names)), formulas)
        formulas = {name: formula for name, formula in formulas.items() if name in needed}
    rules = GapRules(spec.longest_gap, spec.fill_ends)
    declared: dict[str, Declared] = {**spec.series, **spec.derived}
    read, formulas, units, unit_notes = converted(gathered.table, formulas, spec)
    table = observed(read)
    measures = _measures(dict.fromkeys(stocks, "") | units, declared, spec, _titles(gathered))
    # `only` may have left out a series whose kind is stated.
    stated = {name: kind for name, kind in spec.kinds.items() if not spec.only or matches(name, measures)}
    checked = checked_panel(
        read, measures_with_kinds(measures, stated), rules, spec.corrections, gathered.cell
    )
    panel, derived_notes = with_stocks_and_derived(checked.panel, stocks, formulas, rules)
    panel = with_derived_months(panel, formulas)
    ranges = {name: entry.between for name, entry in declared.items() if entry.between}
    panel = panel.between({name: ends for name, ends in ranges.items() if name in panel.series_names})
    panel = with_kinds(panel, stated)
    read = _with_deciding_titles(read, panel)
    extent = contents(table) + _months_to(panel)
    first = f"Read {gathered.origin}: {extent}. {summary(sheets_of(gathered))}".rstrip()
    notes = [first, *gathered.notes, *unit_notes, *checked.notes]
    notes += [*derived_notes, *_zeros_note(panel), *_totals_note(panel), *_ends_note(panel)]
    return Dataset(panel, formulas, tuple(notes), read, gathered.cell, gathered.faults, checked.suspects)


def contents(table: pd.DataFrame) -> str:
    """Describes a table as `3 series for China, 1990-2024`."""
    entities = list(table["entity"].unique())
    whose = entities[0] if len(entities) == 1 else count(len(entities), "entity")
    series = count(table["series"].nunique(), "series")
    years = span(table["year"].min(), table["year"].max())
    return f"{series}, {years}" if entities == [NO_ENTITY] else f"{series} for {whose}, {years}"


def _under_known_names(formulas: Mapping[str, Formula], names: list[str]) -> dict[str, Formula]:
    """Renames the formulas' series as the data name them, so that `coal` finds `Coal (TWh)`."""
    renamed = {}
    for name, formula in formulas.items():
        others = [other for other in names if other != name]
        with about(f"derived.{name}"):
            found = {used: resolve("series", used, others) for used in formula.names if matches(used, others)}
        renamed[name] = formula.renamed(found)
    return in_dependency_order(renamed)


def _months_to(panel: Panel) -> str:
    if not (months := panel.months):
        return ""
    ends = months.ends + months.shifts
    per_year = int(months.per_year[ends.argmax()])
    return f", with {NOUNS[per_year]}s to {period_name(int(ends.max()) * per_year // 12, per_year)}"


def _measures(
    units: Mapping[str, str], declared: Mapping[str, Declared], spec: DataSpec, titles: Mapping[str, str]
) -> dict[str, Measure]:
    in_file = {name: entry.name for name, entry in spec.series.items() if entry.name}
    return {
        name: Measure(
            unit,
            label=declared[name].label if name in declared else "",
            name_in_file=in_file.get(name, ""),
            title=titles.get(name, ""),
        )
        for name, unit in units.items()
    }


def _titles(gathered: Gathered) -> dict[str, str]:
    """Returns the title of the table that each series came from."""
    lines = gathered.chosen.lines if gathered.chosen else gathered.table
    if "title" not in lines:
        return {}
    titles = lines[lines["title"].fillna("") != ""].groupby("series")["title"].first().to_dict()
    return titles | {short: titles.get(name, "") for short, name in gathered.file_names.items()}


def _with_deciding_titles(table: pd.DataFrame, panel: Panel) -> pd.DataFrame:
    """Stores each title that decided a kind with the data, so that a run repeats without the file."""
    titles = {n: panel.measure(n).title for n in panel.series_names if "title" in panel.kind(n).known_from}
    return table.assign(title=table["series"].map(titles).fillna("").astype(str)) if titles else table


def _zeros_note(panel: Panel) -> list[str]:
    """Warns of zeros at a series' end, which some offices write for a country that they do not report."""
    sizes = np.abs(np.nan_to_num(panel.values))
    rows = np.arange(len(panel))
    doubtful = np.zeros(len(panel), bool)
    for values, size in ((panel.values, sizes), (panel.values[:, ::-1], sizes[:, ::-1])):
        first = (size > 0).argmax(axis=1)
        zeros = first - np.isnan(values).argmin(axis=1)
        doubtful |= (zeros >= 3) & (size[rows, first] > np.maximum(size.max(axis=1) / 2, 5))  # not rounding
    if not doubtful.any():
        return []
    named = listing((panel.keys[row] for row in np.flatnonzero(doubtful)), most=3)
    return [f"Zeros at one end jump to full size in {named}. If 0 means not reported, pass --missing 0."]


def _totals_note(panel: Panel) -> list[str]:
    totals = [entity for entity in panel.entities if is_total(entity)]
    if not totals or len(panel.entities) == 1:
        return []
    return [f"Totals among the entities, which overlap the others: {listing(totals)}. --entity chooses."]


def _ends_note(panel: Panel) -> list[str]:
    ends = np.unique(panel.last_years)[::-1]
    if len(ends) == 1:
        return []
    phrases = []
    for end in ends[:_MOST_ENDS]:
        keys = [panel.keys[row] for row in np.flatnonzero(panel.last_years == end)]
        names = listing((_shortest(key, panel) for key in keys), most=3)
        phrases.append(f"{end} for {f'{len(keys):,} series' if end == ends[0] and len(keys) > 3 else names}")
    if len(ends) > _MOST_ENDS:
        phrases.append(f"earlier for {(panel.last_years <= ends[_MOST_ENDS]).sum():,} more")
    return [f"Series end in different years, and each forecast starts from its own: {'; '.join(phrases)}."]


def _shortest(key: Key, panel: Panel) -> str:
    """Returns as much of a key as tells it from the others."""
    if len(panel.entities) == 1:
        return key.series
    return key.entity if len(panel.series_names) == 1 else str(key)
