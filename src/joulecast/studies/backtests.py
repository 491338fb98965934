"""How the study's models would have done from past origins: on its series, and on its index."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from joulecast.core.forecaster import Forecaster
from joulecast.core.months import Months
from joulecast.core.panel import Panel
from joulecast.core.settings import name_of
from joulecast.evaluation.backtest import Backtest, backtest
from joulecast.evaluation.splits import make_split
from joulecast.index.forecaster import APPROACHES, INDEX, IndexForecaster
from joulecast.models.base import Model
from joulecast.models.under_way import has_year_under_way
from joulecast.studies.accuracy import BASELINES, WITHOUT_MONTHS, Accuracy, accuracy, accuracy_of_models
from joulecast.studies.models import is_tuned
from joulecast.studies.plan import Plan
from joulecast.system.model import System
from joulecast.uncertainty.calibrated import Calibrated


@dataclass(frozen=True, eq=False)
class Backtests:
    series: Accuracy | None  # None if the study is about its index alone
    index: Accuracy | None  # under the study's approach
    approaches: Mapping[str, Backtest]  # by model: the index under each approach, and the first's indicators


def backtests(plan: Plan, models: Mapping[str, Model]) -> Backtests:
    """Backtests every model. One run of the chosen model serves both the series and the index."""
    study, (chosen, model), *_ = plan.study, *models.items()
    about_series = study.target or not plan.index or _asks_about_series(plan)
    series = list(plan.subject.series_names) if about_series else []
    of_index = [*APPROACHES.values(), *plan.sources] if plan.forecasts_index else []
    if not (series or of_index):
        return Backtests(None, None, {})
    own = _run(
        plan, plan.forecaster(model, refit_index=True), model, [*series, *of_index], given_drivers=True
    )
    of_series = _of_series(plan, models, own.only(series)) if series else None
    if not (plan.index and of_index):
        return Backtests(of_series, None, {})
    label = name_of(study.driver_forecaster) if study.target else chosen
    tests = {
        label: replace(own.only(of_index), conditional=None, evaluations=0 if series else own.evaluations)
    }
    route = APPROACHES[plan.index.method.route]
    scored = {label: tests[label].renamed(route, INDEX)}
    for name, rival in models.items():
        if name != label and (name in BASELINES or not study.target):
            # A baseline extends the index's own history, so skill means the same under every approach.
            # But only the indicators have months, and it must know those as well as any other model.
            plain = name in BASELINES and (bool(study.target) or not plan.history.months)
            forecaster = plan.forecaster(rival, refit_index=True)
            assert isinstance(forecaster, IndexForecaster)
            if plain:
                forecaster = replace(forecaster, system=System(rival, seed=study.seed), direct_only=True)
            tests[name] = _run(
                plan, forecaster, rival, [APPROACHES["direct"]] if plain else [*APPROACHES.values()]
            )
            scored[name] = tests[name].renamed(APPROACHES["direct"] if plain else route, INDEX)
    return Backtests(of_series, accuracy(scored, lambda name: INDEX), tests)


def _asks_about_series(plan: Plan) -> bool:
    study = plan.study
    return bool(study.parts or study.links or any(each.series != INDEX for each in study.policy_targets))


def _of_series(plan: Plan, models: Mapping[str, Model], own: Backtest) -> Accuracy:
    (chosen, model), *rivals = models.items()
    names, tests = list(plan.subject.series_names), {chosen: own}
    for label, rival in rivals:
        tests[label] = _run(plan, rival_of(plan, rival), rival, names, given_drivers=True)
    if has_year_under_way(plan.history):
        tests[chosen + WITHOUT_MONTHS] = _run(plan, plan.system(model), model, names, with_months=False)
    return accuracy_of_models(tests, plan.study.score_with, plan.history.unit)


def rival_of(plan: Plan, model: Model) -> Forecaster:
    """Returns a rival model as a forecaster. It gets the whole graph only if it can use the other series.

    The months of one series reach others through the graph, so with months every model gets all of it.
    """
    if (plan.structure.links and model.uses_drivers) or plan.history.months:
        return plan.system(model)
    return Calibrated(model, plan.study.seed)


def _run(
    plan: Plan,
    forecaster: Forecaster,
    model: Model,
    series: list[str],
    given_drivers: bool = False,
    with_months: bool = True,
) -> Backtest:
    study = plan.study
    driven = given_drivers and study.target in plan.structure.links and model.uses_drivers
    in_graph = isinstance(forecaster, IndexForecaster) or (
        isinstance(forecaster, System) and forecaster.structure.related
    )
    panel = _needed(plan, model, series) if in_graph else plan.subject
    return backtest(
        forecaster,
        panel if with_months else panel.with_months(Months()),
        make_split(study.split),
        plan.ahead,
        series=series,
        years=plan.lead,
        size=len(plan.history),
        drivers=plan.drivers if driven else (),
        summarise=is_tuned(study) or (plan.forecasts_index and not model.pools_series),
    )


def _needed(plan: Plan, model: Model, series: list[str]) -> Panel:
    """Returns the series to fit. A model that takes each on its own needs only those behind the scored
    ones."""
    if model.pools_series or plan.study.target:
        return plan.history
    return plan.history.select(
        plan.whole_structure.graph.needed_for([*series, *plan.sources * bool(plan.index)])
    )
