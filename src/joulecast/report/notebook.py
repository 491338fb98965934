"""Report: a Result that displays itself in a notebook, hands out its parts and saves its folder."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from joulecast.core import words
from joulecast.core.errors import InputError, unknown
from joulecast.core.result import Result
from joulecast.core.settings import field_values
from joulecast.core.topics import Topic
from joulecast.report.folder import FORMATS, save
from joulecast.report.names import safe_names
from joulecast.report.pictures import pictures

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from joulecast.studies.monthly.run import PeriodStudy
    from joulecast.studies.outlook import Outlook


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Report(Result):
    """What `run` returns. It displays itself in a notebook.

    `report["forecast"]` is any table, as a frame. `answer` and `cautions` hold the sentences, `metrics` the
    errors, and `figures` the matplotlib figures by name.
    """

    outlook: Outlook | PeriodStudy | None = None  # a contest has none

    @classmethod
    def of(cls, result: Result, outlook: Outlook | PeriodStudy | None = None) -> Report:
        return cls(**field_values(result), outlook=outlook)

    def paths(self, series: str, entity: str | None = None, scenario: str = "trend") -> pd.DataFrame:
        """Returns the sample paths behind every band and probability: years down, paths across."""
        if self.outlook is None:
            raise InputError("A contest of tuners has no forecasts, and so no paths.")
        return self.outlook.paths(series, entity, scenario)

    def __getitem__(self, name: str) -> pd.DataFrame:
        """Returns a copy of the table `name`, so that changing it leaves the report as it was."""
        if name not in self.tables:
            raise unknown("table", name, self.tables)
        return self.tables[name].frame.copy()

    def __iter__(self) -> Iterator[str]:
        return iter(self.tables)

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """matplotlib figures, by the name of their files. Changing one does not change what `save` writes."""
        from joulecast.report.figures.draw import draw

        names = safe_names(chart.name for chart in self.charts)
        return {name: draw(chart) for name, chart in zip(names, self.charts, strict=True)}

    def save(self, folder: str | Path, formats: Iterable[str] = FORMATS) -> Path:
        """Writes the folder that the command line writes."""
        return save(self, folder, formats)

    def _repr_html_(self) -> str:
        from joulecast.report.page import fragment

        return fragment(self, list(pictures(self.charts)))

    def __repr__(self) -> str:
        cautions = [f"Caution: {caution}" for caution in self.cautions]
        tables = f"Tables: {words.listing(self.tables, most=20, last=', ')}"
        said = [self.title, *self.answer, *self.on(Topic.OUTLOOK, Topic.TRUST), *self.fixes, *cautions]
        return "\n".join(filter(None, [*said, tables]))
