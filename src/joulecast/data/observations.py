"""Values as they were read, each with the cell that it came from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from joulecast.core.arrays import last_true
from joulecast.core.errors import InputError, Question
from joulecast.core.panel import Key
from joulecast.core.settings import Years
from joulecast.core.unit_labels import parse
from joulecast.core.words import count, listing, span
from joulecast.data.finder.cells.grid import address
from joulecast.data.finder.cells.periods import FINER_THAN_MONTHS, part_name
from joulecast.data.names import Aliases

NAMING = ["entity", "series", "unit"]
NO_COLUMN = -1  # of a value from a long frame, where the row says enough
_MOST_UNREPORTED = 4  # years
_PARTS = 100  # more than any `part`


@dataclass(frozen=True, eq=False)
class Observations:
    """The values that were read, in *lines*: runs of cells with one entity, series and unit.

    Choosing and renaming change only `lines`. Faults are raised last, and only for what was chosen.
    """

    lines: pd.DataFrame  # entity, series, unit, place, and for a file title; the index numbers the lines
    cells: pd.DataFrame  # line, year, part (as of a Period), status, value, row, column
    problems: pd.DataFrame  # the same, with a `problem` and maybe a `question` in place of a value
    entity_codes: Aliases = field(default_factory=dict)
    series_codes: Aliases = field(default_factory=dict)

    @classmethod
    def joined(cls, parts: Sequence[Observations]) -> Observations:
        if len(parts) == 1:
            return parts[0]
        starts = np.cumsum([0, *(part.lines.index.max() + 1 for part in parts)])

        def stacked(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
            shifted = [f.assign(line=f["line"] + start) for f, start in zip(frames, starts, strict=False)]
            return pd.concat([frame for frame in shifted if len(frame)] or shifted[:1], ignore_index=True)

        return cls(
            pd.concat(
                p.lines.set_axis(p.lines.index + start) for p, start in zip(parts, starts, strict=False)
            ),
            stacked(part.cells for part in parts),
            stacked(part.problems for part in parts),
            _merged(part.entity_codes.items() for part in parts),
            _merged(part.series_codes.items() for part in parts),
        )

    def names(self, column: str) -> list[str]:
        return list(self.lines[column].unique())

    def where(self, column: str, names: Iterable[str]) -> Observations:
        return replace(self, lines=self.lines[self.lines[column].isin(list(names))])

    def with_entities_renamed(self, new_names: Mapping[str, str]) -> Observations:
        """Renames entities, and keeps their old names as codes."""
        lines = self.lines.assign(entity=self.lines["entity"].map(lambda name: new_names.get(name, name)))
        moved = ((new_names.get(name, name), codes) for name, codes in self.entity_codes.items())
        old = ((new, [name]) for name, new in new_names.items())
        return replace(self, lines=lines, entity_codes=_merged([moved, old]))

    def with_one_spelling_each(self) -> Observations:
        """Merges `germany` into `Germany`. Names with values for the same year, as `CO` and `Co`, stay."""
        lines = self.lines
        for column in NAMING:
            forms = {name: name.casefold() for name in set(lines[column].tolist())}
            if len(set(forms.values())) == len(forms):
                continue
            folded = lines[column].map(forms)
            cells = self.cells[["line", "year", "part"]].join(lines[NAMING].assign(folded=folded), on="line")
            place = [*(name for name in NAMING if name != column), "folded", "year", "part"]
            spellings = cells.drop_duplicates([*place, column])
            distinct = spellings.loc[spellings.duplicated(place), "folded"]
            usual = cells.groupby("folded")[column].agg(lambda names: names.value_counts().index[0])
            alike = folded.isin(usual.index) & ~folded.isin(distinct)
            if column == "unit":  # one entity's MT may be tonnes where another's Mt is a million of them
                has_usual = (lines[column] == folded.map(usual)).groupby(lines["entity"]).transform("any")
                alike &= has_usual | ~folded.isin(
                    [forms[name] for name in forms if parse(name).clarification]
                )
            lines = lines.assign(**{column: lines[column].mask(alike, folded.map(usual))})
        return replace(self, lines=lines)

    def with_one_unit_each(self) -> Observations:
        """Splits a series that comes in several units into one for each: `Coal (TJ)`, `Coal (ktoe)`."""
        lines = self.lines
        pairs = set(zip(lines["series"].tolist(), lines["unit"].tolist(), strict=True))
        if len(pairs) == len(dict(pairs)):
            return self
        units = lines["unit"].mask(lines["unit"] == "").groupby(lines["series"])
        several = (units.transform("nunique") > 1) & (lines["unit"] != "")
        series = lines["series"].mask(several, lines["series"] + " (" + lines["unit"] + ")")
        unit = lines["unit"].mask(units.transform("nunique") == 1, units.transform("first"))
        return replace(self, lines=lines.assign(series=series, unit=unit))

    def during(self, years: Years) -> Observations:
        if years.first is None and years.last is None:
            return self
        first, last = years.first or 0, years.last or 9999
        problems = self.problems[self.problems["year"].between(first, last)]
        return replace(self, cells=self.cells[self.cells["year"].between(first, last)], problems=problems)

    def table(self) -> pd.DataFrame:
        """Returns a long frame with `unit`, `part` and `status`, in the file's order and oldest first."""
        self._raise_problems()
        cells, at, stamps = self._chosen
        order = slice(None) if (np.diff(stamps) > 0).all() else self._without_repeats()
        texts = {column: pd.Series(self.lines[column], dtype=str).array.take(at[order]) for column in NAMING}
        numbers = {column: cells[column].to_numpy()[order] for column in ("year", "value", "part", "status")}
        return pd.DataFrame(texts | numbers, copy=False)

    def faults_by_line(self) -> pd.Series:
        """Words the first bad cell or contradiction of each line that has any."""
        problems = self.problems[self.problems["line"].isin(self.lines.index)].drop_duplicates("line")
        worded = {row.line: f"{self._cell(row)}: {row.problem}" for row in problems.itertuples()}
        clashes = self._repeats()[1]
        firsts = self._chosen[0]["line"].iloc[self._order[clashes + 1]]
        once = ~firsts.duplicated().to_numpy()
        return pd.Series(
            dict(zip(firsts[once], map(self._clash, clashes[once]), strict=True)) | worded, dtype=object
        )

    def without_unreported_zeros(self) -> tuple[Observations, list[str]]:
        """Drops the zeros with which some offices fill unreported years for all entities, with a note.

        That shows as a series whose total falls from near its highest to nothing, in its last few years.
        """
        if self.cells["value"].to_numpy().all() or self.lines["entity"].nunique() < 2:
            return self, []
        codes, names = pd.factorize(self.lines["series"])
        of_line = np.full(self.lines.index.max() + 1, -1)
        of_line[self.lines.index] = codes
        series, year = of_line[self.cells["line"]], self.cells["year"].to_numpy() - self.cells["year"].min()
        sizes, width = self.cells["value"].abs() * (self.cells["part"] == 0), year.max() + 1
        totals, nonzero, given = (
            np.bincount(series * width + year, weights, len(names) * width).reshape(-1, width)
            for weights in (sizes, sizes > 0, self.cells["part"] == 0)
        )
        last, end = (last_true(counts > 0) for counts in (nonzero, given))
        then = np.arange(len(names)), last
        sudden = (totals[then] >= totals.max(axis=1) * 0.7) & (nonzero[then] > 1)
        unreported = sudden & (last < end) & (end <= last + _MOST_UNREPORTED)
        dropped = unreported[series] & (year > last[series]) & (self.cells["value"] == 0)
        if not dropped.any():
            return self, []
        years = self.cells["year"][dropped]
        return replace(self, cells=self.cells[~dropped]), [
            f"Every entity has 0 in {span(years.min(), years.max())} for "
            f"{listing(names[unreported], most=3)}, which is taken as not reported. --zero 0 keeps them."
        ]

    def cells_in(self, place: str) -> tuple[np.ndarray, np.ndarray]:
        """Returns the rows and columns of the values on one sheet."""
        on_sheet = self.cells["line"].isin(self.lines.index[self.lines["place"] == place]).to_numpy()
        return self.cells["row"].to_numpy()[on_sheet], self.cells["column"].to_numpy()[on_sheet]

    def cell_of(self, key: Key, year: int | None = None, part: int = 0) -> str:
        """Says where a value stands in its file, or returns "" if there is none.

        Without a `part` it is the year's value, or the first of its months; without a year, the series' first
        value.
        """
        cells, _, stamps = self._chosen
        if key not in self._keys:
            return ""
        low = _stamp(self._keys[key], year or 0, part)
        first = np.searchsorted(stamps, low, sorter=self._order)
        reach = 1 if part else _PARTS if year else _stamp(1, 0, 0)
        if first == len(stamps) or stamps[self._order[first]] >= low + reach:
            return ""
        return self._place(*(cells[name].iat[self._order[first]] for name in ("line", "row", "column")))

    @cached_property
    def _keys(self) -> dict[tuple[str, str], int]:
        return {pair: number for number, pair in enumerate(dict.fromkeys(self._pairs))}

    @cached_property
    def _pairs(self) -> list[tuple[str, str]]:
        return list(zip(self.lines["entity"].tolist(), self.lines["series"].tolist(), strict=True))

    @cached_property
    def _chosen(self) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
        """The cells of `lines`, the position of each one's line, and a number for its key and period."""
        lines = self.lines
        position = np.full(max(self.cells["line"].to_numpy().max(initial=0), lines.index.max()) + 1, -1)
        position[lines.index] = np.arange(len(lines))
        at = position[self.cells["line"].to_numpy()]
        cells, at = (self.cells, at) if at.min(initial=0) >= 0 else (self.cells[at >= 0], at[at >= 0])
        keys = np.fromiter(map(self._keys.get, self._pairs), np.int64)
        return cells, at, _stamp(keys[at], cells["year"].to_numpy(), cells["part"].to_numpy())

    @cached_property
    def _order(self) -> np.ndarray:
        return np.argsort(self._chosen[2], kind="stable")

    def _raise_problems(self) -> None:
        problems = self.problems[self.problems["line"].isin(self.lines.index)]
        if len(problems):
            rows = list(problems.drop_duplicates("problem")[:3].itertuples())
            question = asked if isinstance(asked := getattr(rows[0], "question", None), Question) else None
            once = question and question.option != "missing"  # one answer cures them all
            shown = [f"{self._cell(row)}: {row.problem}" for row in rows[: 1 if once else None]]
            rest = 0 if rows[0].problem == FINER_THAN_MONTHS else len(problems) - len(shown)
            more = [f"There are problems in {count(rest, 'more cell')}."] * bool(rest)
            raise InputError("\n".join(shown + more), question=question)

    def _repeats(self) -> tuple[np.ndarray, np.ndarray]:
        """Returns the places in `_order` of the cells that the next one repeats, and of those it contradicts.

        A month that one line gives twice is most likely a slip for another, even with the same value.
        """
        cells, at, stamps = self._chosen
        repeats = np.flatnonzero(np.diff(stamps[self._order]) == 0)
        first, second = self._order[repeats], self._order[repeats + 1]
        values, parts = cells["value"].to_numpy(), cells["part"].to_numpy()
        differ = ~np.isclose(values[first], values[second], rtol=1e-12, atol=0)
        return repeats, repeats[differ | ((parts[first] > 0) & (at[first] == at[second]))]

    def _without_repeats(self) -> np.ndarray:
        """Returns the cells' order, with a repeated value once. Two different values are refused."""
        repeats, clashes = self._repeats()
        if len(clashes):
            raise InputError(self._clash(clashes[0]))
        return np.delete(self._order, repeats + 1)

    def _clash(self, index: int) -> str:
        first, second = self._chosen[0].iloc[self._order[index : index + 2]].itertuples()
        line, other = self.lines.loc[first.line], self.lines.loc[second.line]
        values = "values" if first.value == second.value else "different values"
        cure = "Delete one, or give them different names."
        if line["place"] != other["place"]:
            cure = "Delete one, choose a --sheet, or give one file a 'prefix' in the study."
        return (
            f"{Key(line['entity'], line['series'])} has two {values} for "
            f"{part_name(first.year, first.part)}: {first.value:.12g} ({self._cell(first)}) and "
            f"{second.value:.12g} ({self._cell(second)}). {cure}"
        )

    def _cell(self, cell: Any) -> str:
        return self._place(cell.line, cell.row, cell.column)

    def _place(self, line: int, row: int, column: int) -> str:
        place = self.lines["place"][line]
        return f"{place}, position {row}" if column == NO_COLUMN else f"{place}, cell {address(row, column)}"


def _stamp(key: Any, year: Any, part: Any) -> Any:
    return (key * 10_000 + year) * _PARTS + part


def _merged(groups: Iterable[Iterable[tuple[str, Iterable[str]]]]) -> dict[str, set[str]]:
    merged: dict[str, set[str]] = defaultdict(set)
    for group in groups:
        for name, codes in group:
            merged[name].update(codes)
    return dict(merged)
