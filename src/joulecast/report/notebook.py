"""Report: a Result that displays itself in a notebook, hands out its parts and saves its folder."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

import pandas as pd

from joulecast.core import words
from joulecast.core.errors import unknown
from joulecast.core.result import Result
from joulecast.report.folder import FORMATS, save


class Report(Result):
    @classmethod
    def of(cls, result: Result) -> Report:
        return cls(**{each.name: getattr(result, each.name) for each in fields(Result)})

    def __getitem__(self, name: str) -> pd.DataFrame:
        """A copy of the table `name`, so that changing it leaves the report as it was."""
        if name not in self.tables:
            raise unknown("table", name, self.tables)
        return self.tables[name].frame.copy()

    def __iter__(self) -> Iterable[str]:
        return iter(self.tables)

    def save(self, folder: str | Path, formats: Iterable[str] = FORMATS) -> Path:
        return save(self, folder, formats)

    def __repr__(self) -> str:
        cautions = [f"Caution: {caution}" for caution in self.cautions]
        tables = f"Tables: {words.listing(self.tables, most=20, last=', ')}"
        return "\n".join(filter(None, [self.title, *self.answer, *cautions, tables]))
