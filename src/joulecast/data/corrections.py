"""The user's corrections to what was read, and what is said and done about suspect values."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from joulecast.core.errors import InputError, about
from joulecast.core.panel import NO_ENTITY, Key, Measure, Panel
from joulecast.core.periods import NOUNS, period_span
from joulecast.core.words import count, number, span
from joulecast.data.fiscal import on_fiscal_years
from joulecast.data.gaps import GapRules, cells_note, spread
from joulecast.data.month_corrections import checked_months, month_cells
from joulecast.data.months import months_of
from joulecast.data.names import resolve, unit_aliases
from joulecast.data.spec import Correction
from joulecast.data.stored import observed
from joulecast.data.suspects import Suspect, suspects_in

_ROUNDS = 3  # a mistyped value hides the next, by making leaps look usual


@dataclass(frozen=True, eq=False)
class Checked:
    panel: Panel
    suspects: tuple[Suspect, ...]  # those without a correction, the latest first
    notes: list[str]  # on corrections and gaps


def checked_panel(
    table: pd.DataFrame,
    measures: Mapping[str, Measure],
    rules: GapRules,
    corrections: Sequence[Correction] = (),
    cell: Callable[..., str] = lambda *place: "",
) -> Checked:
    """Builds a table's panel: corrected, with plainly wrong values set aside and its gaps filled.

    `measures` has every series, with its kind. `cell` says where a value stands in its file.
    """
    (keys, first_year, values), months = spread(observed(table)), months_of(table)
    read, corrected, of_months = values.copy(), np.zeros(values.shape, bool), []
    for correction in corrections:
        with about("corrections"):
            wanted = _keys_of(correction, keys, measures)
            of_months.append((correction, month_cells(correction, wanted, months, keys, first_year, read)))
            cells = _cells_of(correction, wanted, keys, first_year, read, bool(of_months[-1][1].any()))
        corrected[cells] = True
        if correction.times is not None:
            values[cells] *= correction.times
        elif correction.value != "keep":
            values[cells] = np.nan if correction.value == "drop" else correction.value
    if np.isnan(values).all():
        raise InputError("These drop every value. Keep some years.", key="corrections")
    changed = corrected & (values != read) & ~np.isnan(np.fmax(values, read))
    notes = cells_note("Corrected or dropped {}, as asked: {}.", changed, keys, first_year)
    suspects: dict[tuple[Key, int, int], Suspect] = {}
    if months:
        checked = checked_months(months, of_months, cell)
        months, values = checked.months, checked.updated_years(keys, first_year, values)
        suspects = {(each.key, each.year, each.period): each for each in checked.suspects}
        if stated := sum(each.months is not None for each in corrections):
            notes.append(f"Made {count(stated, 'correction')} to months or quarters, as asked.")

    rows, names = {key: row for row, key in enumerate(keys)}, {key.series for key in keys}
    signed = {name for name in names if (kind := measures[name].kind) and kind.can_be_negative}
    growing = {name for name in names if (kind := measures[name].kind) and kind.role == "growing"}
    negatives = Counter(keys[row].series for row in np.nonzero(values < 0)[0])
    signed |= {name for name, seen in negatives.items() if seen > 1}  # one may be a stray sign
    for _ in range(_ROUNDS):
        absent = np.isnan(values).sum()
        for found in suspects_in(keys, first_year, values, signed, growing):
            its_years = np.s_[
                rows[found.key], found.year - first_year : found.year - first_year + found.years
            ]
            if not corrected[its_years].any():
                set_aside = found.set_aside and found.years <= rules.longest_gap  # or it would cut the series
                where = cell(found.key, found.year)
                suspects[found.key, found.year, 0] = replace(found, set_aside=set_aside, cell=where)
                values[its_years] = np.nan if set_aside else values[its_years]
        if np.isnan(values).sum() == absent:
            break
    values, filled, gap_notes = rules.fill(keys, first_year, values)
    panel = Panel.of(keys, first_year, values, filled, measures)
    months, fiscal_notes = on_fiscal_years(months, panel)
    latest_first = sorted(suspects.values(), key=lambda each: (-each.year, -each.period))
    return Checked(panel.with_months(months), tuple(latest_first), notes + gap_notes + fiscal_notes)


def _keys_of(correction: Correction, keys: Sequence[Key], measures: Mapping[str, Measure]) -> set[Key]:
    series = resolve("series", correction.series, {key.series for key in keys}, unit_aliases(measures))
    entities = [key.entity for key in keys if key.series == series]
    if correction.entity is not None:
        entities = [resolve("entity", correction.entity, entities)]
    elif len(entities) > 1 and isinstance(correction.value, float):
        raise InputError(
            f"{series} is given for {len(entities):,} entities. Say whose value it is, with entity."
        )
    return {Key(entity, series) for entity in entities}


def _cells_of(
    correction: Correction,
    wanted: set[Key],
    keys: Sequence[Key],
    first_year: int,
    values: np.ndarray,
    has_months: bool,
) -> np.ndarray:
    """Marks the yearly values that a correction is about, and refuses one that is about none."""
    series, (first, last) = min(wanted).series, correction.year
    if correction.months:
        if not has_months:
            raise InputError(
                f"{series} has no such month or quarter in {span(first, last)}. Name one of the data."
            )
        return np.zeros(values.shape, bool)
    years = first_year + np.arange(values.shape[1])
    cells = np.array([key in wanted for key in keys])[:, None] & (years >= first) & (years <= last)
    if not (has_months or (cells & (isinstance(correction.value, float) | ~np.isnan(values))).any()):
        raise InputError(f"{series} has no value in {span(first, last)}. Name a year of the data.")
    return cells


def sentences(
    suspects: Sequence[Suspect], most: int = 3, in_python: bool = False, called: Callable[[Key], str] = str
) -> list[str]:
    """Words the first `most` suspects, each with its cell and its cure, and counts the rest."""
    lines = [f"{finding(each, called(each.key))} {_cure(each, in_python)}" for each in suspects[:most]]
    if rest := suspects[most:]:
        set_aside = sum(each.set_aside for each in rest)
        lines.append(
            f"{count(len(rest), 'more value')} stood out: {set_aside:,} set aside, and the rest used."
        )
    return lines


def finding(suspect: Suspect, name: str) -> str:
    """Says what a suspect value is, and what was done with it."""
    where = f" ({suspect.cell})" if suspect.cell else ""
    when = period_span(*_extent(suspect), suspect.per_year)
    beside = "a usual " * bool(suspect.period) + number(suspect.beside)
    seen = f"{name} is {number(suspect.value)} in {when}{where}, beside {beside}."
    if suspect.set_aside:
        taken = {"zeros": "unreported", "short": "not yet whole", "step": "in another unit"}
        return f"{seen} That was set aside as {taken.get(suspect.kind, 'mistyped')}."
    doubt = {
        "lone": "mistyped",
        "zeros": "unreported",
        "last": "mistyped or in another unit",
        "short": f"for part of the {NOUNS[suspect.per_year]}",
        "step": "in another unit from then on",
    }[suspect.kind]
    return f"{seen} It was used, but may be {doubt}."


def _extent(suspect: Suspect) -> tuple[int, int]:
    """Returns a suspect's first and last year, or the numbers of its first and last period."""
    first = suspect.per_year * suspect.year + max(suspect.period - 1, 0)
    return first, first + suspect.years - 1


def correction_for(suspect: Suspect) -> dict[str, str | int]:
    """Returns the correction that reverses what was done with a suspect value."""
    entity, series = suspect.key
    (first, last), per_year = _extent(suspect), suspect.per_year
    if suspect.kind == "step" and not suspect.period:
        first, last = suspect.since, suspect.year - 1
    when = {"year": (first // per_year, last // per_year)}
    if per_year == 4:
        when["quarter"] = first % 4 + 1, last % 4 + 1
    elif suspect.period:
        when["month"] = first % per_year * 12 // per_year + 1, (last % per_year + 1) * 12 // per_year
    return {
        "series": series,
        **({} if entity == NO_ENTITY else {"entity": entity}),
        **{name: low if low == high else span(low, high) for name, (low, high) in when.items()},
        "value": "keep" if suspect.set_aside else "drop",
    }


def _cure(suspect: Suspect, in_python: bool) -> str:
    """Says how to reverse what was done with a suspect value, in Python or in a study's YAML."""
    correction = correction_for(suspect)
    fields = ", ".join(f"{name}: {json.dumps(each, ensure_ascii=False)}" for name, each in correction.items())
    cure = f"pass corrections={[correction]}" if in_python else f"set data.corrections to [{{{fields}}}]"
    if suspect.set_aside:
        return f"If it is real, {cure}."
    return f"If so, {cure}, or give {'a factor as times' if suspect.kind == 'step' else 'the right value'}."
