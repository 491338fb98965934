"""A study and its data become findings: figures and flags, which `report` chooses from and puts in words."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from joulecast.core.forecaster import Fitted
from joulecast.data.load import Dataset
from joulecast.models.base import Model
from joulecast.studies.accuracy import BASELINES
from joulecast.studies.backtests import Backtests, backtests, rival_of
from joulecast.studies.contest.run import Contest, run_contest
from joulecast.studies.decomposition import decomposition
from joulecast.studies.fits import Fits, fits
from joulecast.studies.fitted import FittedStudy
from joulecast.studies.index_checks import Approaches, approaches, other_methods
from joulecast.studies.limits import Binding, bindings
from joulecast.studies.links import LinkFindings, link_findings
from joulecast.studies.monthly.run import PeriodStudy
from joulecast.studies.names import with_data_names
from joulecast.studies.outlook import Outlook
from joulecast.studies.plan import Plan
from joulecast.studies.spec import Study
from joulecast.studies.under_way import UnderWay, year_under_way


@dataclass(frozen=True, eq=False)
class Findings:
    plan: Plan
    model: str  # the chosen forecaster's label
    chosen: Model
    outlook: Outlook
    backtests: Backtests
    links: LinkFindings | None
    rivals: Mapping[str, Fitted]  # other models of the target, by label
    rival_paths: Mapping[str, pd.DataFrame]
    fits: Fits | None = None  # if the study asks for diagnostics

    @cached_property
    def decomposition(self) -> pd.DataFrame:
        return decomposition(self.outlook)

    @cached_property
    def robustness(self) -> pd.DataFrame | None:
        return other_methods(self.plan.index, self.plan.study.seed) if self.plan.index else None

    @cached_property
    def approaches(self) -> Approaches:
        assert self.backtests.index
        return approaches(self.backtests.approaches, self.backtests.index.backtests["naive"])

    @cached_property
    def under_way(self) -> UnderWay | None:
        return year_under_way(self.outlook)

    @property
    def bindings(self) -> list[Binding]:
        """Where limits shape the series that the study is about or judges. A formula has its inputs'
        limits."""
        plan = self.plan
        names = {*plan.subject.series_names, *(each.series for each in plan.study.policy_targets)}
        history = plan.history.select(names - set(plan.structure.graph.worked_out))
        return bindings(self.outlook.table, history, set().union(*plan.structure.parts.values()))

    @property
    def evaluations(self) -> float:
        """The number of evaluations that tuning took, in all fits."""
        tested = (
            each.metrics["evaluations"] for each in (self.backtests.series, self.backtests.index) if each
        )
        return sum(tested) + sum(each.evaluations for each in self.outlook.fitted.summaries().values())


def run_study(study: Study, dataset: Dataset | None) -> Findings | Contest | PeriodStudy:
    """Runs a study of any kind. `dataset` is None only for a contest on test functions."""
    if dataset is None:
        return run_contest(study, None)
    if periods := study.periods:
        return PeriodStudy(with_data_names(study, dataset), dataset, periods)
    if study.contest is not None:
        return run_contest(with_data_names(study, dataset), dataset)
    return findings(FittedStudy.of(study, dataset))


def findings(fitted: FittedStudy) -> Findings:
    plan, study, models, ahead = fitted.plan, fitted.plan.study, fitted.models, fitted.what_if()
    chosen, *others = models
    # Without a target the figures are of many series, and the other models stay in the backtest.
    shown = [label for label in others if study.target and (label not in BASELINES or study.forecast_from)]
    rivals = {label: rival_of(plan, models[label]).fit(plan.history) for label in shown}
    paths = {
        label: plan.horizon.within(fit.forecast(ahead.asked.steps).without_paths().to_frame())
        for label, fit in rivals.items()
    }
    return Findings(
        plan,
        chosen,
        models[chosen],
        ahead,
        backtests(plan, models),
        link_findings(ahead),
        rivals,
        paths,
        fits(plan, models) if study.diagnostics else None,
    )
