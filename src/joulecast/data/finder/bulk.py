"""The usual forms of numbers, converted many at a time. The rest stay NaN, to be looked at one by one."""

from __future__ import annotations

from math import nan
from typing import Any

import numpy as np

from joulecast.data.finder.grid import sample

FLAG_LETTERS = "bcdefinprsuvz"  # not k, m or t, which could be a scale or a unit
_BATCH = 500  # cells converted in one call, which one odd cell spoils
_FORMS = {
    ".": r"(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?",
    ",": r"(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?",
    None: r"\d+",
}


def usual_numbers(cells: np.ndarray, decimal: str | None, all_text: bool) -> np.ndarray:
    if decimal == "." and np.isnan(_floats(sample(cells, 100))).sum() < 3:
        texts = cells.tolist() if all_text else [cell for cell in cells if isinstance(cell, str)]
        if "_" not in "".join(texts):  # Python would read the typo 1_0 as 10
            return _floats(cells)
    if all_text:
        return _from_texts(cells, decimal)
    is_text = np.array([isinstance(cell, str) for cell in cells], bool)
    numbers = np.empty(len(cells))
    numbers[is_text], numbers[~is_text] = _from_texts(cells[is_text], decimal), _floats(cells[~is_text])
    return numbers


def _floats(cells: np.ndarray) -> np.ndarray:
    numbers = np.empty(len(cells))
    for start in range(0, len(cells), _BATCH):
        batch = slice(start, start + _BATCH)
        try:
            numbers[batch] = cells[batch]
        except (ValueError, TypeError, OverflowError):
            numbers[batch] = [_float_or_nan(cell) for cell in cells[batch]]
    return numbers


def _float_or_nan(cell: Any) -> float:
    try:
        return float(cell)
    except (ValueError, TypeError, OverflowError):
        return nan


def _from_texts(cells: np.ndarray, decimal: str | None) -> np.ndarray:
    import pyarrow as pa
    import pyarrow.compute as pc

    texts = pa.array(cells, pa.string())
    usual = pc.match_substring_regex(texts, rf"^-?{_FORMS[decimal]}( [{FLAG_LETTERS}]{{0,3}}|\*)?$")
    usual = pc.and_not(usual, pc.ends_with(texts, "bn"))
    digits = pc.ascii_rtrim(texts.filter(usual), f" *{FLAG_LETTERS}")
    for old, new in ((".", ""), (",", ".")) if decimal == "," else ((",", ""),):
        if len(digits) and old.encode() in digits.buffers()[2].to_pybytes():  # looking is quicker
            digits = pc.replace_substring(digits, old, new)
    numbers = np.full(len(cells), nan)
    numbers[usual.to_numpy(zero_copy_only=False)] = digits.cast(pa.float64()).to_numpy()
    return numbers
