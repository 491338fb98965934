"""Labels: the texts beside or above the values."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from joulecast.data.finder.cells.grid import Grid, last_marked, sample, text
from joulecast.data.finder.cells.vocabulary import (
    RELATIVE,
    Role,
    clean,
    is_total_word,
    is_unit,
    role_of,
    unit_in,
)
from joulecast.data.names import fold
from joulecast.data.places import is_place

HEADINGS, HEADER = "headings", "header"  # where a label is, if not in a column
_CODE = re.compile(r"[A-Z\d_.,\-]+|[a-z]\d{3,}")
_CODE_FIRST = re.compile(r"(?P<code>[A-Z\d_.\-]+): ?(?P<name>\S.*)")
_CODE_LAST = re.compile(r"(?P<name>.+) \[(?P<code>[A-Z\d]+)\]")
_NOTED = re.compile(r"(.*?[^\W\d]{2}\)?)(?: ([a-z]|\d\d?)(?: \d\d?)*| ?\(([a-z]|\d\d?)\)|(?<=[a-z]{3})(\d))")


@dataclass(frozen=True, eq=False)
class Label:
    """One text for each row, or for each column, of a table."""

    codes: np.ndarray
    names: np.ndarray
    where: str  # a column's letter, HEADINGS or HEADER
    header: str = ""
    role: Role = Role.UNKNOWN
    merged: bool = False  # written once over several rows, as a level of a hierarchy

    @classmethod
    def of(cls, cells: np.ndarray | Sequence, where: str, header: str = "", tidy: Callable = clean) -> Label:
        codes, distinct = pd.factorize(np.asarray(cells, object), use_na_sentinel=False)
        return cls(codes, distinct, where, header, role_of(header)).renamed(map(tidy, distinct))

    @classmethod
    def typed(cls, grid: Grid, cells: np.ndarray, where: str, header: str = "") -> Label:
        """Reads labels that a person typed, without a dash for nothing or the marks of footnotes."""
        if grid.exact:
            return cls.of(cells, where, header, lambda cell: cell if isinstance(cell, str) else text(cell))
        label = cls.of(cells, where, header, lambda cell: "" if cell in ("-", "–", "—") else clean(cell))
        found = filter(None, map(_NOTED.fullmatch, label.names if grid.notes else ()))
        noted = {match[0]: match[1] for match in found if match[match.lastindex or 0] in grid.notes}
        bare = [str(noted.get(name, name)) for name in label.names]
        return label.renamed(bare) if len(set(bare)) == len(bare) else label

    def renamed(self, names: Iterable[str]) -> Label:
        merged, distinct = pd.factorize(np.array(list(names), object))
        codes = self.codes if len(distinct) == len(merged) else merged[self.codes]
        return replace(self, codes=codes, names=distinct)

    def __getitem__(self, chosen: np.ndarray) -> Label:
        codes, used = pd.factorize(self.codes[chosen])
        return replace(self, codes=codes, names=self.names[used])

    def each(self, test: Callable[[str], object], kind: type = bool) -> np.ndarray:
        """Applies a function to each text, calling it once for each distinct one."""
        return np.array(list(map(test, self.names)), kind)[self.codes]

    @property
    def texts(self) -> np.ndarray:
        return self.names[self.codes]

    @property
    def varies(self) -> bool:
        return len(self.names) > 1

    @cached_property
    def examples(self) -> list[str]:
        return [name for name in sample(self.names, 200) if name]

    @cached_property
    def holds_codes(self) -> bool:
        return self.role is Role.CODE or all(map(_CODE.fullmatch, self.examples))

    @cached_property
    def holds_places(self) -> bool:
        known, size = sum(map(is_place, self.examples)), len(self.examples)
        most = known > size / 2 and not self.holds_units  # TJ is Tajikistan too
        return most or (known >= max(4, size / 4) and not self.holds_codes)

    @property
    def holds_units(self) -> bool:
        return self.role is Role.UNIT or sum(map(is_unit, self.examples)) > len(self.examples) / 2

    def filled_forward(self) -> Label:
        """Returns the label with each blank replaced by the text before it."""
        return self[last_marked(self.each(bool))]

    def respelt(self) -> Label:
        """Merges `china` and `China.` into one name, spelt as it is most often."""
        folded = [fold(name, keep_case=self.role is Role.UNIT).rstrip(".") for name in self.names]
        if len(set(folded)) == len(folded):
            return self
        rarest_first = np.argsort(-np.bincount(self.codes), kind="stable")[::-1]
        usual = {folded[at]: self.names[at] for at in rarest_first}
        return self.renamed(map(usual.__getitem__, folded))

    def unpacked(self) -> list[Label]:
        """Splits `DE:Germany` or `Germany [DE]` into a code and a name, and `TJ,DE` into two labels."""
        headers, examples = self.header.split(","), self.examples
        if len(headers) > 1 and 2 * sum(n.count(",") == len(headers) - 1 for n in examples) > len(examples):
            parts = np.array([(name.split(",") + [""] * len(headers))[: len(headers)] for name in self.names])
            labels = (replace(self, header=header, role=role_of(header)) for header in headers)
            return [label.renamed(map(text, names)) for label, names in zip(labels, parts.T, strict=True)]
        for form in (_CODE_FIRST, _CODE_LAST) if examples else ():
            if all(map(form.fullmatch, examples)) and (form is _CODE_FIRST or self.holds_places):
                found = [form.fullmatch(name) or {"code": "", "name": name} for name in self.names]
                role = self.role if self.role is Role.REMARK else Role.CODE
                code = replace(self, header=f"{self.header} code", role=role)
                return [code.renamed(f["code"] for f in found), self.renamed(f["name"] for f in found)]
        return [self]


def combine(codes: Iterable[np.ndarray], size: int) -> np.ndarray:
    """Numbers each distinct combination of codes from 0 up, in order of appearance."""
    combined = np.zeros(size, np.int64)
    for more in codes:
        if (top := int(more.max(initial=0))) > 0:
            combined = pd.factorize(combined * (top + 1) + more)[0]
    return combined


def first_of_each(codes: np.ndarray) -> np.ndarray:
    """Returns where each code first stands. The codes must be numbered in order of appearance."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def distinct(labels: Iterable[Label], *also: np.ndarray) -> int:
    """Counts the distinct combinations of the labels and of the codes `also`."""
    codes = [*also, *(label.codes for label in labels)]
    return int(combine(codes, len(codes[0])).max()) + 1 if codes else 1


def with_parents(labels: list[Label]) -> list[Label]:
    """Adds a label that ties recurring names, such as `% change`, to the last name that does not recur.

    A single name that stands twice is more likely a slip.
    """
    named = [label for label in labels if label.where != HEADINGS and not label.holds_units]
    if not named:
        return labels
    lines = combine((label.codes for label in labels), len(named[0].codes))
    recurs, texts = np.bincount(lines)[lines] > 1, named[-1].texts
    names = set(texts[recurs])
    meant = all(map(RELATIVE.search, names)) or recurs.sum() > 2
    if not names or recurs[0] or not meant or "" in names or any(map(is_total_word, names)):
        return labels
    parents = Label.of(np.where(recurs, texts[last_marked(~recurs)], ""), named[-1].where)
    return [x for label in labels for x in ([parents, label] if label is named[-1] else [label])]


def unmerged(labels: list[Label], stamps: np.ndarray) -> list[Label]:
    """Fills each blank that means "the same again", as under a merged cell. Labels come outermost first.

    A table that writes a text again in the next row has no such blanks there or further in. `stamps` number
    the periods along the labels.
    """
    if not any("" in label.names for label in labels):
        return labels
    starts = np.zeros(len(stamps), bool)  # where an outer label begins anew
    repeats = False  # whether an outer label is ever written again
    labels = list(labels)
    for at, label in enumerate(labels):
        written = label.each(bool)
        again = written & ~starts & (np.diff(label.codes, prepend=-1) == 0)
        if label.role in (Role.CODE, Role.REMARK, Role.SCALE) or written.all() or again.any():
            repeats |= bool(again.any()) and label.role is not Role.CODE
            continue
        plausible = (written[0] or label.where == HEADER) and not repeats
        if label.holds_units:
            if plausible and (starts.any() or written.mean() <= 0.5):
                has_unit = np.any(
                    [other.each(_has_own_unit) for other in labels if other is not label], axis=0
                )
                labels[at] = label[np.where(has_unit, np.arange(len(stamps)), last_marked(written))]
        elif at < len(labels) - 1 or stamps.any():
            if label.role is Role.ENTITY or (label.where != HEADER and label.holds_places):
                named = written & ~label.each(is_total_word)
                plausible &= (named[:-1] & ~written[1:]).sum() * 2 > named.sum()  # else a blank is nowhere
            filled = label[last_marked(written | starts)]
            if plausible or distinct([filled, *labels], stamps) > distinct(labels, stamps):
                labels[at], starts = replace(filled, merged=True), starts | written
    return labels


def _has_own_unit(name: str) -> bool:
    return bool(unit_in(name) or RELATIVE.search(name))
