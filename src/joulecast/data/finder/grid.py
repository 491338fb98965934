"""A rectangle of cells, and the way back to where each one stands in the file."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import numpy as np

from joulecast.core.errors import InputError

# Invisible characters, and the spaces that justify a Chinese name: 北 京
_PADDING = re.compile("[\ufeff\u200b]|(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])")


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

    @property
    def place(self) -> str:
        return f"{self.file}, sheet '{self.sheet}'" if self.sheet else self.file

    def part(self, top: int = 0, left: int = 0, right: int | None = None) -> Grid:
        return replace(self, cells=self.cells[top:, left:right], top=self.top + top, left=self.left + left)

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The cells of rising `rows` and `columns`. Slicing, where it serves, copies nothing."""
        return self.cells[_as_slice(rows)][:, _as_slice(columns)]

    def texts(self, row: int) -> list[str]:
        return [text(cell) for cell in self.cells[row]]

    def letter(self, column: int) -> str:
        return letter(self.left + column)

    def fault(self, row: int, column: int, problem: str) -> InputError:
        return InputError(f"{self.place}, cell {address(self.top + row, self.left + column)}: {problem}")


def _as_slice(rising: np.ndarray) -> np.ndarray | slice:
    unbroken = len(rising) and rising[-1] - rising[0] == len(rising) - 1
    return slice(rising[0], rising[-1] + 1) if unbroken else rising


def text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    written = " ".join(str(cell).split())
    return written if written.isascii() else _PADDING.sub("", written)


def letter(column: int) -> str:
    """A column's name in a spreadsheet: 0 is A, 26 is AA."""
    return (letter(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def address(row: int, column: int) -> str:
    return f"{letter(column)}{row + 1}"


def sample(cells: np.ndarray, size: int) -> np.ndarray:
    """Up to `size` cells, evenly spread."""
    return cells[np.linspace(0, len(cells) - 1, size).astype(int)] if len(cells) > size else cells
