"""FittedStudy: a study's data, structure and forecaster, fitted once for any number of questions."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from joulecast.core.once import once
from joulecast.core.settings import checked
from joulecast.data.load import Dataset
from joulecast.models.base import Model
from joulecast.studies.checks import check_plan, check_questions
from joulecast.studies.limits import signed_series
from joulecast.studies.models import point_models
from joulecast.studies.monthly.run import PeriodStudy
from joulecast.studies.names import with_data_names
from joulecast.studies.outlook import Outlook, outlook
from joulecast.studies.plan import Plan
from joulecast.studies.questions import Questions
from joulecast.studies.spec import Study
from joulecast.system.model import SystemFit


@dataclass(frozen=True, eq=False)
class FittedStudy:
    plan: Plan

    @classmethod
    def of(cls, study: Study, dataset: Dataset) -> FittedStudy:
        """Refuses a study that cannot be run. The models are fitted when they are first needed."""
        plan = Plan(with_data_names(study, dataset), dataset)
        check_plan(plan)
        return cls(plan)

    @cached_property
    def models(self) -> dict[str, Model]:
        """The models by label: the chosen forecaster first, and then its rivals."""
        return point_models(self.plan.study)

    @cached_property
    def system(self) -> SystemFit:
        return self.plan.forecaster(next(iter(self.models.values()))).fit(self.plan.history)

    def what_if(self, changes: Mapping[str, Any] | None = None, break_even: bool = True) -> Outlook:
        """Answers in years. `changes` replace the study's `scenarios`, `policy_targets` or `horizon`."""
        if changes or not break_even:
            return self._outlook(self._changed(changes), break_even)
        return self._as_written

    @cached_property
    def _as_written(self) -> Outlook:
        return self._outlook(self.plan.study)

    def _outlook(self, study: Study, break_even: bool = True) -> Outlook:
        dataset = self.plan.dataset
        fitted = self._with_signed(frozenset(signed_series(study, dataset)))
        asked = Questions(fitted.plan, study, break_even)
        check_questions(asked)
        return outlook(asked, fitted.system)

    def answer(self, changes: Mapping[str, Any] | None = None) -> Outlook | PeriodStudy:
        """Answers as `what_if` does, or by month or quarter if the horizon is in those."""
        study = self._changed(changes)
        if periods := study.periods:
            return PeriodStudy(study, self.plan.dataset, periods)
        return self._outlook(study) if changes else self._as_written

    def _changed(self, changes: Mapping[str, Any] | None) -> Study:
        study = self.plan.study
        if not changes:
            return study
        chosen = {"scenario": None} if "scenarios" in changes else {}
        return with_data_names(checked(Study, {**dict(study), **chosen, **changes}), self.plan.dataset)

    @once
    def _with_signed(self, signed: frozenset[str]) -> FittedStudy:
        """Returns the study fitted so that these series may be negative, as some questions need."""
        plan = self.plan
        return self if signed == plan.signed else FittedStudy(Plan(plan.study, plan.dataset, signed))
