"""Labels: the texts beside or above the values."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from joulecast.data.finder.grid import Grid, sample, text
from joulecast.data.finder.vocabulary import Role, is_unit, role_of
from joulecast.data.names import fold
from joulecast.data.places import is_place

Tidy = Callable[[object], str]
HEADINGS, HEADER = "headings", "header"  # where a label is, if not in a column
_FOOTNOTE = re.compile(r"(?<=\S)( ?[*†‡]+|(?<=\w\w) ?#|( ?\[note \d+\])+)$", re.IGNORECASE)
_PACKED = [
    re.compile(r"(?P<code>[A-Z\d_.\-]+): ?(?P<name>\S.*)"),
    re.compile(r"(?P<name>.+) \[(?P<code>[A-Z\d]+)\]"),
]
_RELATIVE = re.compile("%|change|growth|share|yoy|增速|增长|同比|占比|比重", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Label:
    """One text for each row, or for each column, of a table."""

    codes: np.ndarray
    names: np.ndarray
    where: str  # a column's letter, HEADINGS or HEADER
    header: str = ""
    role: Role = Role.UNKNOWN

    @classmethod
    def of(
        cls, cells: np.ndarray | Sequence[str], where: str, header: str = "", tidy: Tidy | None = None
    ) -> Label:
        codes, distinct = pd.factorize(np.asarray(cells, object), use_na_sentinel=False)
        merged, names = pd.factorize(np.array(list(map(tidy or clean, distinct)), object))
        return cls(merged[codes], names, where, header, role_of(header))

    def __getitem__(self, chosen: np.ndarray) -> Label:
        codes, used = pd.factorize(self.codes[chosen])
        return replace(self, codes=codes, names=self.names[used])

    @property
    def texts(self) -> np.ndarray:
        return self.names[self.codes]

    @property
    def varies(self) -> bool:
        return len(self.names) > 1

    @cached_property
    def examples(self) -> list[str]:
        return [name for name in sample(self.names, 200) if name]

    @property
    def holds_codes(self) -> bool:
        return self.role is Role.CODE or all(
            re.fullmatch(r"[A-Z\d_.,\-]+|[a-z]\d{3,}", name) for name in self.examples
        )

    @property
    def holds_places(self) -> bool:
        known = sum(map(is_place, self.examples))
        return known > len(self.examples) / 2 or known >= max(4, len(self.examples) / 4)

    @property
    def holds_units(self) -> bool:
        return sum(map(is_unit, self.examples)) > len(self.examples) / 2

    def filled_on(self) -> Label:
        """Each blank takes the text before it, as a merged cell shows."""
        return self[last_marked((self.names != "")[self.codes])]

    def respelt(self) -> Label:
        """`china` and `China.` as one name, spelt as it is most often."""
        groups, _ = pd.factorize(np.array([fold(name).rstrip(".") for name in self.names], object))
        if groups.max(initial=0) == len(groups) - 1:
            return self
        order = np.argsort(-np.bincount(self.codes, minlength=len(groups)), kind="stable")
        _, commonest = np.unique(groups[order], return_index=True)
        return replace(self, codes=groups[self.codes], names=self.names[order[commonest]])

    def unpacked(self) -> list[Label]:
        """`DE:Germany` or `Germany [DE]` as a code and a name."""
        for form in _PACKED[: 1 + self.holds_places]:
            if self.examples and all(map(form.fullmatch, self.examples)):
                found = [form.fullmatch(name) or {"code": "", "name": name} for name in self.names]
                code = Label.of([parts["code"] for parts in found], self.where, f"{self.header} code")
                name = Label.of([parts["name"] for parts in found], self.where, self.header)
                return [replace(code, role=Role.CODE)[self.codes], replace(name, role=self.role)[self.codes]]
        return [self]

    def qualified(self) -> Label:
        """A `% change` after each of several series takes that series' name."""
        if len(self.names) == len(self.codes):
            return self
        repeated = np.bincount(self.codes) > 1
        if not all(_RELATIVE.search(name) for name in self.names[repeated]) or repeated[self.codes[0]]:
            return self
        follows, texts = repeated[self.codes], self.texts
        names = np.where(follows, texts[last_marked(~follows)] + ", " + texts, texts)
        return Label.of(names, self.where, self.header)

    def looks_merged(self) -> bool:
        """Whether there are blanks, and no text stands twice in a row."""
        blank = (self.names == "")[self.codes]
        return bool(blank.any() and not blank[0] and not (~blank[1:] & (np.diff(self.codes) == 0)).any())


def clean(cell: object) -> str:
    """A label without its footnote mark."""
    written = text(cell)
    return _FOOTNOTE.sub("", written) if written.endswith(("*", "†", "‡", "#", "]")) else written


def tidying(grid: Grid) -> Tidy:
    return (lambda cell: cell if isinstance(cell, str) else text(cell)) if grid.exact else clean


def last_marked(marks: np.ndarray) -> np.ndarray:
    """For each position, the nearest marked one at or before it; 0 if there is none."""
    return np.maximum.accumulate(np.where(marks, np.arange(len(marks)), 0))


def combine(codes: Iterable[np.ndarray], size: int) -> np.ndarray:
    """A number from 0 up for each distinct combination, in order of appearance."""
    combined = np.zeros(size, np.int64)
    for more in codes:
        if (top := more.max(initial=0)) > 0:
            combined = pd.factorize(combined * (top + 1) + more)[0]
    return combined


def first_of_each(codes: np.ndarray) -> np.ndarray:
    """`codes` are numbered in order of appearance, so each new maximum is a first."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def distinct(labels: Iterable[Label], size: int) -> int:
    return int(combine((label.codes for label in labels), size).max(initial=0)) + 1


def unmerged(labels: list[Label]) -> list[Label]:
    """Label columns with the blanks under merged cells filled."""
    plain = (Role.CODE, Role.REMARK, Role.UNIT, Role.SCALE)
    return [
        label.filled_on() if label.role not in plain and label.looks_merged() else label for label in labels
    ]
