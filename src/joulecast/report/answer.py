"""FittedModel and Answer: a study fitted once, and what it says to each question, for Python."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from joulecast.core.errors import unknown
from joulecast.studies.capacity import capacity_of
from joulecast.studies.fitted import FittedStudy
from joulecast.studies.member_gaps import member_gaps
from joulecast.studies.monthly.of_years import period_table
from joulecast.studies.monthly.run import PeriodStudy
from joulecast.studies.outlook import Outlook
from joulecast.studies.spec import TREND
from joulecast.studies.uncertainty import uncertainty

# Paths are worked out on demand and shared between answers, so threads take turns.
ONE_AT_A_TIME = threading.RLock()
MOST_WARNINGS = 3

TABLES: dict[str, Callable[[Outlook], pd.DataFrame]] = {
    "forecast": lambda outlook: outlook.table,
    "targets": lambda outlook: outlook.all_targets,
    "capacity": capacity_of,
    "uncertainty": uncertainty,
    "member_gaps": member_gaps,
    "grade_odds": lambda outlook: outlook.grade_odds,
    "months": lambda outlook: period_table(outlook, 12),
    "quarters": lambda outlook: period_table(outlook, 4),
}
# Of a question with a horizon in months or quarters.
PERIOD_TABLES: dict[str, Callable[[PeriodStudy], pd.DataFrame]] = {"forecast": lambda study: study.table}


@dataclass(frozen=True, eq=False)
class Answer(Mapping[str, pd.DataFrame]):
    """What `what_if` returns: tables by name, such as `answer["forecast"]` and `answer["targets"]`."""

    outlook: Outlook | PeriodStudy

    @property
    def _tables(self) -> Mapping[str, Callable[[Any], pd.DataFrame]]:
        return TABLES if isinstance(self.outlook, Outlook) else PERIOD_TABLES

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            raise unknown("table", name, self._tables)
        with ONE_AT_A_TIME:
            return self._tables[name](self.outlook).copy()

    def __contains__(self, name: object) -> bool:
        return name in self._tables

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def paths(self, series: str, entity: str | None = None, scenario: str = TREND) -> pd.DataFrame:
        """Returns the sample paths behind every band and probability: years down, paths across."""
        with ONE_AT_A_TIME:
            return self.outlook.paths(series, entity, scenario)

    def __repr__(self) -> str:
        return f"Answer for {', '.join(self.outlook.scenarios)}. Tables: {', '.join(self)}"


@dataclass(frozen=True, eq=False, repr=False)
class FittedModel:
    """What `fit` returns. Several threads may ask it questions, and take turns."""

    fitted: FittedStudy

    def what_if(self, scenarios: Any = None, policy_targets: Any = None, horizon: Any = None) -> Answer:
        """Returns forecasts and odds. Each argument replaces the study's, and is written as in a study file.

        A warning names any goal that firm or built plant stands in the way of.
        """
        asked = {"scenarios": scenarios, "policy_targets": policy_targets, "horizon": horizon}
        with ONE_AT_A_TIME:
            found = self.fitted.answer({key: each for key, each in asked.items() if each is not None})
        for scenario, misses in found.missed_goals.items() if isinstance(found, Outlook) else ():
            for miss in misses[:MOST_WARNINGS]:
                warnings.warn(f"Scenario {scenario}: {miss}", stacklevel=2)
        return Answer(found)

    def __repr__(self) -> str:
        return f"A fitted study. {self.fitted.plan.dataset.notes[0]}"
