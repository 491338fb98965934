"""Reads a study's files, joins them, and keeps what the study chose."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from joulecast.core.errors import InputError, unknown
from joulecast.core.panel import NO_ENTITY, Key
from joulecast.core.settings import Years
from joulecast.core.shipped import EXAMPLES
from joulecast.core.words import listing, span
from joulecast.data.countries import country_of
from joulecast.data.derived import with_inputs
from joulecast.data.finder.cells.uses import Use
from joulecast.data.finder.cells.vocabulary import SCENARIO
from joulecast.data.finder.source import Source, read_file
from joulecast.data.formulas import Formula
from joulecast.data.joining import countries_in, join
from joulecast.data.months import stated_sum_or_mean, to_dataset_table
from joulecast.data.names import Aliases, matches, resolve
from joulecast.data.observations import Observations
from joulecast.data.spec import DataSpec, FileSpec


@dataclass(frozen=True, eq=False)
class Gathered:
    table: pd.DataFrame  # with the columns of `Dataset.table`
    sources: Sequence[Source] = ()
    chosen: Observations | None = None
    notes: tuple[str, ...] = ()
    file_names: Mapping[str, str] = field(
        default_factory=dict
    )  # short name -> the file's name for the series
    years: Years | None = None  # the years that the study chose

    @property
    def faults(self) -> tuple[str, ...]:
        return tuple(fault for source in self.sources for fault in source.faults)

    def cell(self, key: Key, year: int | None = None, part: int = 0) -> str:
        in_file = Key(key.entity, self.file_names.get(key.series, key.series))
        return self.chosen.cell_of(in_file, year, part) if self.chosen else ""

    @property
    def origin(self) -> str:
        return listing(self.sources) or "the stored data"


def gather(spec: DataSpec, formulas: Mapping[str, Formula], sources: Sequence[Source] = ()) -> Gathered:
    """Reads the files, or takes `sources` in their place, and returns one table of what the study chose."""
    files = spec.files if sources else files_of(spec)
    sources = sources or [read_file(Path(file.path), spec.options_of(file)) for file in files]
    if not spec.series and not spec.only:
        sources = [_without_faulty_series(_without_scenarios(source), spec) for source in sources]
    everything, notes = join(sources, spec.same_entity)
    everything = _with_months_of_other_series(everything, spec)
    chosen = everything
    if spec.entities:
        chosen = chosen.where("entity", (_entity(wanted, everything, sources) for wanted in spec.entities))
    faults = [fault for source in sources for fault in source.faults]
    try:
        short_names = _short_names(spec, formulas, everything)
    except InputError as error:
        raise InputError("\n".join([str(error), *faults[:3]])) from None
    if short_names:
        chosen = chosen.where("series", short_names.values())
    table = chosen.during(spec.years).table() if len(chosen.lines) else pd.DataFrame()
    if not len(table):
        if len(chosen.lines) > 0 and not chosen.cells["line"].isin(chosen.lines.index).any():
            keys = map(Key, chosen.lines["entity"], chosen.lines["series"])
            raise InputError(f"The data have no values for {listing(keys, most=3)}. Choose another series.")
        years = everything.cells["year"]
        raise InputError(
            f"No values are left after choosing entities, series and years. The data cover "
            f"{span(years.min(), years.max())}; `joulecast inspect` shows each series."
        )
    notes += faults + [line for source in sources for line in source.assumed]
    if spec.entities and (empty := set(chosen.names("entity")) - set(table["entity"].unique())):
        notes.append(f"No values for {listing(sorted(empty))}.")
    notes += _partial_entities_note(chosen) if len(sources) > 1 else []
    if short_names:
        table, more_notes = _under_short_names(table, short_names, spec)
        notes += more_notes
    gathered = Gathered(table, sources, chosen, file_names=short_names, years=spec.years)
    stated = _sum_or_mean(spec, files, gathered, everything) if table["part"].any() else {}
    workbooks = [source for source in sources if source.unchosen_sheets and not short_names]
    optional = {name for source in workbooks for name in source.observations.names("series")}
    table, more_notes = to_dataset_table(table, stated, gathered.cell, optional)
    return replace(gathered, table=table, notes=tuple(dict.fromkeys(notes + more_notes)))


def _without_faulty_series(source: Source, spec: DataSpec) -> Source:
    """Leaves out the series with faults in a workbook that has a sound sheet, with a note on each sheet."""
    if not source.unchosen_sheets:
        return source
    lines, faults = source.observations.lines, source.observations.during(spec.years).faults_by_line()
    doubtful = lines.loc[faults.index]
    if not len(faults) or lines["place"].isin(doubtful["place"]).all():
        return source
    keys = pd.MultiIndex.from_frame(lines[["entity", "series"]])
    sound = lines[~keys.isin(keys[lines.index.isin(faults.index)])]
    notes = [
        f"Left out {listing(map(Key, some['entity'], some['series']), most=3)}. {faults[some.index[0]]}"
        for _, some in doubtful.groupby("place", sort=False)
    ]
    kept = source.keeping(replace(source.observations, lines=sound), Use.DOUBTFUL) if len(sound) else None
    return replace(kept, faults=source.faults + notes) if kept else source


def _without_scenarios(source: Source) -> Source:
    """Leaves out a publisher's projections that stand beside the history as series of their own."""
    lines, cells = source.observations.lines, source.observations.cells
    if not (marked := cells["status"].to_numpy() == SCENARIO).any():
        return source
    projected = lines.index.isin(cells["line"][marked].unique())
    note = (
        f"Left out the projections {listing(lines['series'][projected].unique(), most=3)}. "
        "--series takes one in, and --projections observed all."
    )
    kept = source.keeping(replace(source.observations, lines=lines[~projected]), Use.SCENARIO)
    return replace(kept, assumed=[*source.assumed, note])


def _with_months_of_other_series(observations: Observations, spec: DataSpec) -> Observations:
    """Puts the series that an entry's `months` names under its yearly series, whatever its unit."""
    lines, names = observations.lines, observations.names("series")
    for short, entry in spec.series.items():
        if entry.months:
            aliases = _series_aliases(observations)
            yearly, monthly = (
                resolve("series", n, names, aliases) for n in (entry.name or short, entry.months)
            )
            unit, moved = lines["unit"][lines["series"] == yearly].iloc[0], lines["series"] == monthly
            lines = lines.assign(
                series=lines["series"].mask(moved, yearly), unit=lines["unit"].mask(moved, unit)
            )
            cells = observations.cells
            yearly_too = cells["line"].isin(lines.index[moved]) & (cells["part"] == 0)
            observations = replace(observations, lines=lines, cells=cells[~yearly_too])
    return observations


def _sum_or_mean(
    spec: DataSpec, files: Sequence[FileSpec], gathered: Gathered, everything: Observations
) -> dict[str, str]:
    """Returns "sum" or "mean" by series, as the study says for all files and then for single ones."""
    aliases = {name: list(codes) for name, codes in _series_aliases(everything).items()}
    for short, name in gathered.file_names.items():
        aliases[name].append(short)
    ways = stated_sum_or_mean(spec.monthly, everything.names("series"), aliases)
    for file, source in zip(files, gathered.sources, strict=False):
        ways |= stated_sum_or_mean(file.monthly, source.observations.names("series"), aliases)
    return ways | {short: ways[name] for short, name in gathered.file_names.items() if name in ways}


def files_of(spec: DataSpec) -> Sequence[FileSpec]:
    if spec.files:
        return spec.files
    if spec.example is None:
        raise InputError("There are no data. Name a file, as in `joulecast run my.xlsx`, or set data.files.")
    shipped = sorted(path.name for path in EXAMPLES.glob("*.csv"))
    if spec.example not in shipped:
        raise unknown("example", spec.example, shipped)
    return [FileSpec.model_validate(EXAMPLES / spec.example)]


def _entity(wanted: str, observations: Observations, sources: Sequence[Source]) -> str:
    names = observations.names("entity")
    if names == [NO_ENTITY] != [wanted]:
        raise InputError(
            "The data name no entity. Give one name for it, or say where they are with --entity-column."
        )
    if not matches(wanted, names, observations.entity_codes):  # Germany, where the file says DE
        code = country_of(wanted)
        labels = (name for source in sources for name, its in countries_in(source).items() if its == code)
        wanted = next(labels, wanted)
    return resolve("entity", wanted, names, observations.entity_codes)


def _short_names(
    spec: DataSpec, formulas: Mapping[str, Formula], observations: Observations
) -> dict[str, str]:
    """Maps each chosen series' name to its name in the file. It is empty if all are kept as they are."""
    if not spec.series and not spec.only:
        return {}
    names, aliases = observations.names("series"), _series_aliases(observations)
    short_names = {name: name for name in names} if not spec.series else {}
    for short, entry in spec.series.items():
        wanted = entry.name or short
        by_unit = matches(f"{wanted} ({entry.unit})", names) if entry.unit and wanted not in names else []
        short_names[short] = by_unit[0] if by_unit else resolve("series", wanted, names, aliases)
    if not spec.only:
        return short_names
    known_as = {short: [name, *aliases[name]] for short, name in short_names.items()}
    wanted_names = [resolve("series", wanted, [*short_names, *formulas], known_as) for wanted in spec.only]
    needed = {found for name in with_inputs(wanted_names, formulas) for found in matches(name, short_names)}
    return {short: name for short, name in short_names.items() if short in needed} or short_names


def _series_aliases(observations: Observations) -> Aliases:
    first = observations.lines.drop_duplicates("series")
    return {
        name: [f"{name} ({unit})", *observations.series_codes.get(name, ())]
        for name, unit in zip(first["series"], first["unit"], strict=True)
    }


def _under_short_names(
    table: pd.DataFrame, short_names: Mapping[str, str], spec: DataSpec
) -> tuple[pd.DataFrame, list[str]]:
    rows, notes = table.groupby("series").indices, []
    units = {}
    for short, name in short_names.items():
        if name not in rows:
            notes.append(f"No values for {name}.")
            continue
        in_file, declared = (
            table["unit"].iloc[rows[name][0]],
            spec.series[short].unit if spec.series else None,
        )
        units[short] = in_file if declared is None else declared
        if in_file and declared and in_file.casefold() != declared.casefold():
            notes.append(
                f"{short} is labelled '{declared}' where the file says '{in_file}'. Nothing is converted."
            )
    picked = [rows[short_names[short]] for short in units]
    sizes = [len(part) for part in picked]
    renamed = table.iloc[np.concatenate(picked)].reset_index(drop=True)
    texts = {"series": list(units), "unit": list(units.values())}
    return renamed.assign(**{k: pd.Series(v).repeat(sizes).array for k, v in texts.items()}), notes


def _partial_entities_note(chosen: Observations) -> list[str]:
    lines = chosen.lines
    sizes = lines.groupby("entity", sort=False)["series"].nunique()
    partial = sizes.index[sizes < sizes.max()]
    if not len(partial):
        return []
    return [f"Not in every file: {listing(partial)}. --same-entity joins labels that differ."]
