"""Values that look mistyped, unreported, incomplete or in another unit.

A leap is judged against the series' own yearly changes just before it, so a take-off or a fuel that comes
and goes is left alone. Only a value that the very next ones contradict is set aside.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from joulecast.core.arrays import codes_of, last_true
from joulecast.core.panel import Key

YEARS = 8  # of changes that show what is usual
FEWEST_CHANGES = 3
STEADY = 0.15  # the usual change of a series that has stood still, as capacities do between steps
UNUSUAL = 5.0  # times the usual change
SHOCK = np.log(1.25)  # the least leap that counts, as in a year of which only nine months are in
LONE = np.log(2.0)  # the least for one value amid others
STEP = np.log(2.5)  # and for a lasting step: the smallest common change of unit is 3.6, from TWh to PJ
PLAIN = np.log(5.0)  # no real series leaps up so far for one year, though a crisis can take one down
TAKE_OFF = 50.0  # times the year before, as when a country's first large solar park opens
CALM = 0.15  # the largest usual change around zeros that are taken for placeholders
RECENT = 30  # years; a doubt about an older value hardly touches a forecast
LONGEST_ZEROS = 2  # more years of zeros are a closure

Kind = Literal["lone", "zeros", "last", "short", "step"]


@dataclass(frozen=True)
class Suspect:
    key: Key
    year: int
    kind: Kind
    value: float
    beside: float  # the value of the year before, or else of the year after; for a month, that of its season
    set_aside: bool = False  # plainly wrong; any other may be real, and is used
    years: int = 1  # how many it covers, or how many months or quarters
    since: int = 0  # the series' first year
    cell: str = ""
    period: int = 0  # its first month or quarter, from 1; 0 for a whole year
    per_year: int = 1


def suspects_in(
    keys: Sequence[Key],
    first_year: int,
    values: np.ndarray,
    signed: Collection[str] = (),
    growing: Collection[str] = (),
) -> list[Suspect]:
    """Finds the suspect values. `values` are by key and year, with NaN where there is none.

    `signed` names balances and changes, and `growing` wind, solar and other technologies that take off.
    """
    if values.shape[1] <= FEWEST_CHANGES + 1:
        return []
    with np.errstate(all="ignore"):
        ratios = values[:, 1:] / values[:, :-1]
        changes = np.where(ratios < 0, np.inf, np.log(ratios))  # to or from 0 is infinite as well
    changes[(values[:, 1:] == 0) & (values[:, :-1] == 0)] = np.inf
    rows, columns = np.nonzero((np.abs(changes) > SHOCK) & (values[:, :-1] != 0))
    usual = _usual_change(np.abs(changes), rows, columns)
    leaps = np.abs(changes[rows, columns]) > UNUSUAL * np.where(usual > 0, usual, STEADY)
    rows, columns, usual = rows[leaps], columns[leaps], usual[leaps]
    entities = codes_of(key.entity for key in keys)
    shocks = np.zeros((entities.max() + 1, changes.shape[1]), int)  # falls in each entity and year
    np.add.at(shocks, entities, (changes < -SHOCK) & np.isfinite(changes))
    found: list[Suspect] = []
    for row, column, calm in zip(rows.tolist(), columns.tolist(), usual.tolist(), strict=True):
        key, year = keys[row], first_year + column + 1
        if found and found[-1].key == key and year <= found[-1].year + found[-1].years:
            continue  # the way back from the last one
        alone = shocks[entities[row], column] <= np.isfinite(changes[row, column])
        judged = _judge_leap(key, first_year, values[row], column + 1, calm, bool(alone))
        if key.series in growing:
            judged = (each for each in judged if not _takes_off(each, calm))
        if key.series not in signed and (values[row, : column + 1] < 0).sum() == 0:
            found += judged
        elif calm <= CALM and abs(changes[row, column]) > PLAIN:  # near 0, any ratio is possible
            found += [replace(each, set_aside=False) for each in judged if each.value * each.beside > 0]
    found += (
        each for each in _first_zeros(keys, first_year, values, changes) if each.key.series not in signed
    )
    last_years = first_year + last_true(~np.isnan(values))
    ends = dict(zip(keys, last_years.tolist(), strict=True)) if found else {}
    return [each for each in found if each.set_aside or ends[each.key] - each.year < RECENT]


def _takes_off(suspect: Suspect, usual: float) -> bool:
    """Whether a young technology could have risen so. One that has grown calmly for years is less young."""
    most = np.exp(PLAIN) if 0 < usual <= CALM else TAKE_OFF
    return suspect.kind in ("last", "step") and 0 < suspect.beside < suspect.value < most * suspect.beside


def _first_zeros(
    keys: Sequence[Key], first_year: int, values: np.ndarray, changes: np.ndarray
) -> Iterator[Suspect]:
    """Yields a year or two of zeros before a series that is at its full, steady size at once."""
    starts, firsts = np.isnan(values).argmin(axis=1), (np.nan_to_num(values) != 0).argmax(axis=1)
    for row in np.flatnonzero((firsts > starts) & (firsts - starts <= LONGEST_ZEROS)).tolist():
        start, first = int(starts[row]), int(firsts[row])
        after = np.abs(changes[row, first : first + YEARS // 2])
        if len(after) >= FEWEST_CHANGES and 0 < after.max() <= CALM:
            year, beside = first_year + start, float(values[row, first])
            yield Suspect(keys[row], year, "zeros", 0.0, beside, years=first - start, since=year)


def _usual_change(sizes: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Returns the usual size of a change before each leap; NaN if there are too few.

    It is the second largest, which spares one crisis unless that has just happened.

    In a series' first years, the changes after the leap and its way back stand in.
    """
    padded = np.pad(sizes, ((0, 0), (YEARS, YEARS)), constant_values=np.nan)
    before, after = (
        padded[rows[:, None], YEARS + columns[:, None] + offsets]
        for offsets in (np.arange(-YEARS, 0), np.arange(2, 2 + FEWEST_CHANGES + 1))
    )
    early = (~np.isnan(before)).sum(axis=1, keepdims=True) < FEWEST_CHANGES
    ordered = -np.sort(-np.hstack([before, np.where(early, after, np.nan)]), axis=1)
    known = (~np.isnan(ordered)).sum(axis=1)
    usual = np.where((known > FEWEST_CHANGES + 1) & np.isfinite(ordered[:, 0]), ordered[:, 1], ordered[:, 0])
    return np.where(known >= FEWEST_CHANGES, np.fmax(usual, before[:, -1] / 2), np.nan)


def _judge_leap(
    key: Key, first_year: int, values: np.ndarray, at: int, usual: float, alone: bool
) -> Iterator[Suspect]:
    """Yields what is suspect in the leap to `values[at]`, which is `alone` if no sibling fell with it."""
    known = np.flatnonzero(~np.isnan(values))
    before, value, later = float(values[at - 1]), float(values[at]), values[at + 1 : known[-1] + 1]

    def suspect(kind: Kind, set_aside: bool = False, years: int = 1) -> Suspect:
        return Suspect(
            key, first_year + at, kind, value, before, set_aside, years, first_year + int(known[0])
        )

    def back(after: float) -> bool:
        return after * before > 0 and abs(np.log(after / before)) <= SHOCK + 2 * usual

    if value == 0:
        years = 1 + int(np.append(later != 0, True).argmax())
        if years <= LONGEST_ZEROS and 0 < usual <= CALM:
            if years > len(later):
                yield suspect("zeros", years=years)
            elif back(later[years - 1]):
                yield suspect("zeros", alone, years)
        return
    if value * before < 0:
        if len(later) and back(later[0]) and back(-value):
            yield suspect("lone")  # a stray sign
        return
    leap = float(np.log(value / before))
    if not len(later):
        if leap < 0 or leap > LONE:
            yield suspect("short" if -np.log(8) < leap < 0 else "last")
    elif back(later[0]):
        powers = np.log10(abs(value) / np.sqrt(before * later[0]))
        slipped = round(powers) != 0 and abs(powers - round(powers)) * np.log(10) < SHOCK / 2 + usual
        if leap > PLAIN or (slipped and alone):
            yield suspect("lone", set_aside=True)
        elif leap > LONE or slipped or (leap < -LONE and alone):
            yield suspect("lone")
    elif at - 1 == known[0]:
        if abs(leap) > PLAIN:
            yield Suspect(key, first_year + at - 1, "lone", before, value, since=first_year + at - 1)
    elif abs(leap) > STEP and _is_lasting_step(values[at : at + 1 + FEWEST_CHANGES], leap):
        yield suspect("step")


def _is_lasting_step(values: np.ndarray, leap: float) -> bool:
    with np.errstate(all="ignore"):
        return bool((np.abs(np.log(values[1:] / values[:-1])) < abs(leap) / UNUSUAL).all())
