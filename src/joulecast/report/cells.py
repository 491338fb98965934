"""A table as people read it: sensible digits, headings with units, and a stated part of a long one."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from rich.cells import cell_len

from joulecast.core import words
from joulecast.core.result import Table
from joulecast.index.forecaster import INDEX_UNIT
from joulecast.report.numbers import CHANGE_DIGITS, bare, figure, scale

HEADINGS = {
    "origin": "data up to",
    "lo80": "80% low",
    "hi80": "80% high",
    "lo95": "95% low",
    "hi95": "95% high",
    "mape": "MAPE",
    "rmse": "RMSE",
    "mae": "MAE",
    "mase": "MASE",
    "r2": "R²",
    "p_holm": "p (Holm)",
    "in_80_band": "in 80% range",
    "in_95_band": "in 95% range",
}
# Where one of these is the same in every row, it is said once, above the table.
CONTEXT = ("entity", "series", "scenario", "origin", "unit", "value_unit", "basis")
TINY = 1e-4  # in a series above 1, an amount under this is shown as 0
PROSE = 24  # characters; a longer cell may be folded anywhere
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Cells:
    caption: str
    context: str
    names: list[str]  # of the columns that are shown
    headings: list[str]
    numeric: list[bool]
    rows: list[tuple[str, ...]]
    notes: list[str]
    keys: int = 1  # how many of the first columns say what a row is about

    @property
    def title(self) -> str:
        return f"{self.caption} ({self.context})" if self.context else self.caption

    def ems(self) -> list[float]:
        """Estimates each column's width on paper, with every text folded."""

        def characters(place: int) -> int:
            texts = {row[place] for row in self.rows}
            unbroken = texts if self.numeric[place] else {word for text in texts for word in text.split()}
            longest = max(map(cell_len, [*self.headings[place].split(), *unbroken]), default=0)
            return max(min(longest, PROSE), PROSE // 2 * any(len(text) > PROSE for text in texts))

        return [0.68 * characters(place) + 1.2 for place in range(len(self.headings))]


def printable(text: object) -> str:
    """Makes one line of `text`, without the control characters that terminals obey and XML forbids."""
    return _CONTROLS.sub(" ", str(text))


def is_numeric(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)


def cells(table: Table, most_rows: int | None = None, rest: str = "", leading: Sequence[str] = ()) -> Cells:
    """Writes a table out as people read it, cut to length as `cut` does."""
    if table.columns:
        table = replace(table, frame=table.frame[[name for name in table.columns if name in table.frame]])
    same = _same_throughout(table.frame)
    table, amounts = _as_spoken(cut(table, most_rows, rest, leading))
    same = [name for name in same if table.frame[name].nunique() < 2]  # as units are said, they may differ
    shared = {name: _texts(table.frame[name].iloc[:1], table)[0] for name in same}
    columns = [(name, column) for name, column in table.frame.infer_objects().items() if name not in shared]
    return Cells(
        caption=printable(table.caption),
        context="; ".join(f"{_heading(name, table)}: {text}" for name, text in shared.items() if text),
        names=[str(name) for name, _ in columns],
        headings=[_heading(str(name), table) for name, _ in columns],
        numeric=[is_numeric(column) for _, column in columns],
        rows=list(
            zip(*(amounts.get(name) or _texts(column, table) for name, column in columns), strict=True)
        ),
        notes=[printable(note) for note in table.notes],
        keys=2 if len(columns) > 3 and not any(is_numeric(column) for _, column in columns[:2]) else 1,
    )


def cut(table: Table, most_rows: int | None, rest: str = "", leading: Sequence[str] = ()) -> Table:
    """Cuts a table to `most_rows`, keeping the `leading` entities first and then the latest years.

    `rest` names the file that holds them all.
    """
    frame = table.frame
    if most_rows is None or len(frame) <= most_rows:
        return table
    wanted = np.zeros(len(frame))
    over_time = "year" in frame and is_numeric(frame["year"]) and not (table.headline or table.by_entity)
    if over_time:
        wanted += frame["year"].to_numpy(float, na_value=0)
    if leading and "entity" in frame:
        wanted += 1e6 * frame["entity"].isin(leading).to_numpy()
    if table.emphasis.best or table.emphasis.significant:  # these go by position
        wanted[:] = 0
    rows = np.sort(np.argsort(-wanted, kind="stable")[:most_rows])
    shown = f"{most_rows:,} of {len(frame):,} rows"
    if rows[-1] < most_rows:
        note = f"The first {shown}."
    else:
        whose = ["the leading entities"] * bool(wanted.min() < 1e6 <= wanted.max())
        note = f"{shown}: {' and '.join(whose + ['the latest years'] * over_time)} are kept."
    note += f" All are in {rest}." if rest else ""
    return replace(table, frame=frame.iloc[rows], notes=(note, *table.notes))


def column_blocks(widths: Sequence[float], room: float, keys: int = 1) -> list[list[int]]:
    """Splits columns into blocks that fit in `room`. Each block repeats the first `keys` columns."""
    blocks: list[list[int]] = []
    for place, width in enumerate(widths):
        if blocks and (place <= keys or sum(widths[each] for each in blocks[-1]) + width <= room):
            blocks[-1].append(place)
        else:
            blocks.append([*range(min(keys, place)), place])
    return blocks


def decimals(column: pd.Series, unit: str = "") -> int | None:
    """Returns the decimal places that suit a whole column, or None if its sizes differ too much."""
    sizes = _sizes(column)
    if _whole(sizes):
        return 0
    largest, smallest = math.floor(math.log10(sizes.max())), math.floor(math.log10(sizes.min()))
    digits = 3 if largest < 0 or (unit == "%" and largest < 2) else 4  # of the largest
    usual = digits - 1 - largest
    needed = 1 - smallest  # two digits of the smallest
    return max(usual, needed, 0) if -4 < largest < 12 and needed <= max(usual + 1, 0) else None


def number_texts(column: pd.Series, unit: str = "") -> list[str]:
    values, sizes, places = column.to_numpy(float, na_value=np.nan), _sizes(column), decimals(column, unit)
    if not _whole(sizes):
        return [_number(value, places) for value in values]
    pattern = "z.0f" if ((sizes >= 1700) & (sizes <= 2300)).all() else "z,.0f"  # years take no separator
    return [format(value, pattern) if math.isfinite(value) else words.number(value) for value in values]


def _sizes(column: pd.Series) -> np.ndarray:
    sizes = np.abs(column.to_numpy(float, na_value=np.nan))
    return sizes[np.isfinite(sizes) & (sizes > 0)]


def _whole(sizes: np.ndarray) -> bool:
    return bool(((sizes == sizes.round()) & (sizes < 1e12)).all())


def _same_throughout(frame: pd.DataFrame) -> list[str]:
    same = [name for name in CONTEXT if name in frame and frame[name].nunique(dropna=False) == 1]
    return same if len(same) < frame.shape[1] else []


def _as_spoken(table: Table) -> tuple[Table, dict[Any, list[str]]]:
    """Returns the table with its units as they are said, and the texts of its amounts in those units."""
    frame, column = table.frame, "value_unit" if "value_unit" in table.frame else "unit"
    names = [name for name in (*table.amounts, *table.changes) if name in frame]
    if not names or column not in frame or frame.empty:
        return table, {}
    units, values = frame[column].astype(object).fillna(""), frame[names].astype(float)
    alike = [units, *(frame[name].astype(str) for name in ("series", "target") if name in frame)]
    sizes = values.abs().max(axis=1).groupby(alike).transform("median").fillna(0)
    scales = list(map(cache(scale), units.tolist(), sizes.tolist()))

    def written(name: str) -> Iterator[str]:
        shown = values[name].mask((values[name].abs() < TINY) & (sizes > 1), 0.0)
        for value, (times, unit, digits) in zip(shown.tolist(), scales, strict=True):
            if math.isnan(value) or unit == INDEX_UNIT:
                yield table.missing if math.isnan(value) else figure(value, unit)
            else:
                yield bare(value * times, CHANGE_DIGITS if name in table.changes else digits)

    said = frame.assign(**{column: [unit for _, unit, _ in scales]})
    return replace(table, frame=said), {name: list(written(name)) for name in names}


def _heading(name: str, table: Table) -> str:
    heading, unit = (
        table.headings.get(name, HEADINGS.get(name, name.replace("_", " "))),
        table.units.get(name),
    )
    return printable(f"{heading} ({unit})" if unit else heading)


def _texts(column: pd.Series, table: Table) -> list[str]:
    if not is_numeric(column):
        labels = table.labels.get(str(column.name), {})
        return [_text(labels.get(value, value) if labels else value) for value in column]
    if column.name in table.odds:
        return [odds_text(value) for value in column.to_numpy(float, na_value=np.nan)]
    texts = number_texts(column, table.units.get(column.name, ""))
    return [
        table.missing if absent else text for text, absent in zip(texts, column.isna().tolist(), strict=True)
    ]


def odds_text(probability: float) -> str:
    if math.isnan(probability):
        return words.number(probability)
    return f"{probability:.0%}" if probability in (0, 1) else words.chance(probability)


def _number(value: float, places: int | None) -> str:
    if places is None or not math.isfinite(value):
        return words.number(value, 4 if 1 <= abs(value) < 1e12 else 3)
    return words.number(value) if abs(value) >= 10_000 else f"{value:z,.{places}f}"


def _text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if pd.isna(value) is True:
        return ""
    return _number(value, None) if isinstance(value, float) else printable(value)
