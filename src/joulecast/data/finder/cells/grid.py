"""A rectangle of cells, and the way back to where each one stands in the file."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.types import is_scalar

from joulecast.core.errors import InputError, Question

# Invisible characters, and the spaces that justify a Chinese name: 北 京
_PADDING = re.compile("[\ufeff\u200b]|(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])")
_NOTE = re.compile(r"[(\[]?([a-z]|\d\d?|[*†‡]+)(?:[\]).:/]? |(?<=[*†‡\])]))(?:= )?(\D.{3,})")


@dataclass(frozen=True, eq=False)
class Grid:
    cells: np.ndarray  # of objects: text, numbers and dates; "" where empty
    file: str
    sheet: str = ""
    delimiter: str = ""  # of a text file
    widths: np.ndarray | None = None  # in a text file, how many cells each line of the file has
    exact: bool = False  # a program wrote the names, so nothing in them is decoration
    top: int = 0  # a part of a sheet remembers its corner
    left: int = 0

    @classmethod
    def of_frame(cls, frame: pd.DataFrame, name: str) -> Grid:
        """Lays out a frame as a spreadsheet would show it, with its column names on top."""
        levels = [frame.columns.get_level_values(level) for level in range(frame.columns.nlevels)]
        cells = np.vstack([*(level.to_numpy(object) for level in levels), frame.to_numpy(object)])
        cells[pd.isna(cells)] = ""
        for column in np.flatnonzero(frame.dtypes == "object"):  # a list in a cell is no value and no name
            cells[:, column] = [cell if is_scalar(cell) else "" for cell in cells[:, column]]
        return cls(cells, name, exact=True)

    @property
    def place(self) -> str:
        return f"{self.file}, sheet '{self.sheet}'" if self.sheet else self.file

    @cached_property
    def legend(self) -> list[str]:
        """The lines where a sheet may explain its marks."""
        rows = (list(filter(None, map(text, row))) for row in (*self.cells[:15, :4], *self.cells[-40:, :4]))
        return [" ".join(row) for row in rows if 0 < len(row) < 4]

    @cached_property
    def notes(self) -> dict[str, str]:
        """What each footnote says, by its mark."""
        return {note[1]: note[2] for note in map(_NOTE.fullmatch, self.legend) if note}

    def part(self, top: int = 0, left: int = 0, right: int | None = None) -> Grid:
        return replace(self, cells=self.cells[top:, left:right], top=self.top + top, left=self.left + left)

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Returns the cells of rising `rows` and `columns`, without a copy if they are unbroken."""
        return self.cells[as_slice(rows)][:, as_slice(columns)]

    def texts(self, row: int) -> list[str]:
        return [text(cell) for cell in self.cells[row]]

    def letter(self, column: int) -> str:
        return letter(self.left + column)

    def fault(self, row: int, column: int, problem: str, question: Question | None = None) -> InputError:
        cell = address(self.top + row, self.left + column)
        return InputError(f"{self.place}, cell {cell}: {problem}", question=question)


def as_slice(rising: np.ndarray) -> np.ndarray | slice:
    unbroken = len(rising) and rising[-1] - rising[0] == len(rising) - 1
    return slice(rising[0], rising[-1] + 1) if unbroken else rising


def text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    written = " ".join(str(cell).split())
    return written if written.isascii() else _PADDING.sub("", unicodedata.normalize("NFC", written))


def letter(column: int) -> str:
    """Returns a column's name in a spreadsheet: 0 is A, 26 is AA."""
    return (letter(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def address(row: int, column: int) -> str:
    return f"{letter(column)}{row + 1}"


def sample(cells: np.ndarray, size: int) -> np.ndarray:
    """Returns up to `size` cells, evenly spread."""
    return cells[np.linspace(0, len(cells) - 1, size).astype(int)] if len(cells) > size else cells


def last_marked(marks: np.ndarray) -> np.ndarray:
    """Returns the nearest marked position at or before each one; 0 if there is none."""
    return np.maximum.accumulate(np.where(marks, np.arange(len(marks)), 0))
