"""What each row is in a table whose years run across: a series, a heading, a total or a note."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from joulecast.data.finder.labels import HEADINGS, Label, clean
from joulecast.data.finder.titles import is_remark
from joulecast.data.finder.values import (
    Values,
    is_mistyped_number,
)
from joulecast.data.finder.vocabulary import Role, is_total_word


def classify_rows(
    cells: np.ndarray, columns: np.ndarray, values: Values, labels: list[Label]
) -> tuple[np.ndarray, np.ndarray]:
    """Which rows are series, if only empty ones, and which are headings. The rest are notes."""
    numbers = (~np.isnan(values.numbers)).sum(axis=1)
    used = numbers > 0
    worded = np.zeros(len(cells), bool)
    for at in values.problems:
        row, column = divmod(at, len(columns))
        (used if is_mistyped_number(cells[row, columns[column]]) else worded)[row] = True
    texts = np.array([label.texts for label in labels], object).reshape(len(labels), len(cells)).T
    label_count = (texts != "").sum(axis=1)
    for row in np.flatnonzero((numbers <= 1) & (label_count == 1) & used).tolist():
        used[row] = not is_remark("".join(texts[row]))
    bare = np.flatnonzero(~used & ~worded & (label_count > 0))
    marked = (cells[bare][:, columns] != "").any(axis=1)
    known, headers = set(texts[used].ravel()), {label.header for label in labels}
    last = np.flatnonzero(used).max(initial=-1)
    is_heading = np.zeros(len(cells), bool)
    for row, has_marks in zip(bare.tolist(), marked, strict=True):
        name = "".join(texts[row])
        is_legend = row > last and len(name) <= 2 and (cells[row] != "").sum() == 2
        if is_legend or headers.issuperset(filter(None, texts[row])):
            continue
        if has_marks or (row < last and (label_count[row] > 1 or name in known)):
            used[row] = True
        else:
            is_heading[row] = label_count[row] == 1
    return used, is_heading


def with_totals(labels: list[Label], numbers: np.ndarray) -> list[Label]:
    """A row without a name that adds up those above is called Total, and belongs to none of their groups."""
    if not labels or "" not in labels[0].names:
        return labels
    names = labels[0].texts
    above = np.nancumsum(numbers, axis=0) - numbers
    for row in np.flatnonzero(np.isclose(above, numbers, rtol=1e-3).all(axis=1) & (names == "")):
        others = [name for label in labels[1:] if (name := label.names[label.codes[row]])]
        merged = others and len(set(names[:row]) - {""}) == 1  # one cell, over the parts and their sum
        if row > 1 and not merged and all(map(is_total_word, others)):
            names[row] = "Total"
    return [Label.of(names, labels[0].where, labels[0].header, str), *labels[1:]]


def heading_labels(labels: list[Label], is_heading: np.ndarray) -> list[Label]:
    """The heading over each row, and the one over that where two headings follow each other."""
    if not is_heading.any():
        return []
    names = np.where(is_heading, np.sum([label.texts for label in labels], axis=0), "")
    is_outer = is_heading & np.append(is_heading[1:], False)
    levels = [marks for marks in (is_outer, is_heading & ~is_outer) if marks.any()]
    return [Label.of(np.where(marks, names, ""), HEADINGS).filled_on() for marks in levels]


def indent_parents(cells: np.ndarray) -> list[Label]:
    """For each row, the nearest row above it that is indented less: `Industry` for `  of which coal`."""
    if not any(str(cell)[:1].isspace() for cell in set(cells)):
        return []
    parents: list[str] = []
    open_rows: list[tuple[int, str]] = []
    for name in map(str, cells):
        indent = len(name) - len(name.lstrip())
        open_rows = [(depth, parent) for depth, parent in open_rows if depth < indent]
        parents.append(open_rows[-1][1] if open_rows else "")
        open_rows.append((indent, clean(name)))
    return [replace(Label.of(parents, HEADINGS), role=Role.DIMENSION)]
