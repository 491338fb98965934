"""A study's findings, chosen from and put in words: the Result that every format renders."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from joulecast.core.fans import Fans
from joulecast.core.result import MOST_IN_ANSWER, Result, Table, findings
from joulecast.core.topics import Topic
from joulecast.data.load import Dataset
from joulecast.index.forecaster import INDEX
from joulecast.report.sections.accuracy import accuracy_section
from joulecast.report.sections.capacity import capacity_section
from joulecast.report.sections.contest import contest_section
from joulecast.report.sections.data import data_section
from joulecast.report.sections.decomposition import factors_section
from joulecast.report.sections.differences import differences_section
from joulecast.report.sections.drivers import drivers_section
from joulecast.report.sections.fits import fits_section
from joulecast.report.sections.focus import Focus
from joulecast.report.sections.forecast import fans_of, forecast_section, forecast_table
from joulecast.report.sections.gaps import gaps_section
from joulecast.report.sections.index.backtest import track_record
from joulecast.report.sections.index.decomposition import decomposition_section, index_changes
from joulecast.report.sections.index.outlook import outlook_section
from joulecast.report.sections.index.scores import leaders, scores_section
from joulecast.report.sections.index.sensitivity import sensitivity_section
from joulecast.report.sections.index.view import View
from joulecast.report.sections.limits import limits_section, with_suspects
from joulecast.report.sections.mixes import mixes_section
from joulecast.report.sections.models import models_section
from joulecast.report.sections.naming import Names
from joulecast.report.sections.needs import needs_section, uncertainty_section
from joulecast.report.sections.outturn import against_outturn
from joulecast.report.sections.periods import months_section, period_run_sections
from joulecast.report.sections.published import published_section
from joulecast.report.sections.scenarios import scenarios_section
from joulecast.report.sections.targets import targets_section
from joulecast.report.sections.trust import trust_section
from joulecast.report.sections.under_way import under_way_section
from joulecast.studies.contest.run import Contest
from joulecast.studies.monthly.of_years import years_by_period
from joulecast.studies.monthly.run import PeriodStudy
from joulecast.studies.plan import Plan
from joulecast.studies.questions import Questions
from joulecast.studies.run import Findings, run_study
from joulecast.studies.spec import Study


def result_of(study: Study, dataset: Dataset | None) -> Result:
    return composed(study, dataset, run_study(study, dataset))


def composed(study: Study, dataset: Dataset | None, found: Findings | Contest | PeriodStudy) -> Result:
    opening = Result(title=study.title, data_notes=dataset.notes if dataset else ())
    suspects = dataset.suspects if dataset else ()
    if isinstance(found, Contest):
        return with_suspects(opening.then(contest_section(found)), suspects)
    if isinstance(found, PeriodStudy):
        yearly = found.study.model_copy(update={"horizon": 1})
        names = Names(Questions(Plan(yearly, found.dataset), yearly))
        return with_suspects(opening.then(period_run_sections(found, names)), suspects, names.title)
    focus = Focus(found.outlook, Names(found.outlook.asked))
    return with_suspects(opening.then(_findings(found, focus)), suspects, focus.names.key, focus.rests_on)


def _findings(found: Findings, focus: Focus) -> Result:
    """The answer is about the policy targets, or else the target, the index or the series, in that order.

    The backtest of what does not lead has its tables and metrics under names such as `index_accuracy`.
    """
    plan, names = found.plan, focus.names
    fans, view = fans_of(focus, found.rival_paths), View(plan.index, names) if plan.index else None
    series = _series(found, focus, fans)
    if view is None:
        ahead, behind = [series], [_tested(found, focus, leads=True)]
    elif plan.study.target:
        index, make_up = _index(found, view, fans, INDEX)
        ahead, behind = [series, index], [_tested(found, focus, leads=True), make_up]
    else:
        index, make_up = _index(found, view, fans, "")
        ahead, behind = [index, series], [make_up, _marked(_tested(found, focus, leads=False), "series")]
    if view and focus.asked.targets:  # the first figure is that of the first target
        ahead = [index, series] if focus.asked.targets[0].series == INDEX else [series, index]
    ahead.insert(1, under_way_section(found.under_way, focus))
    targets = targets_section(focus)
    sections = [
        forecast_table(found.outlook),
        *ahead,
        published_section(focus),
        limits_section(found.bindings, focus),
        targets,
        differences_section(focus),
        needs_section(focus),
        gaps_section(focus),
        mixes_section(focus),
        capacity_section(focus),
        factors_section(focus, found.decomposition),
        uncertainty_section(focus),
        *behind,
        months_section(years_by_period(plan.history, found.outlook.table, plan.structure.parts), focus),
        drivers_section(focus, found.links),
        scenarios_section(found.outlook, names),
        models_section(found, names),
        fits_section(found.fits, focus),
        data_section(plan.panel),
    ]
    result = _joined(sections)
    answer = targets.answer or result.answer[:MOST_IN_ANSWER]
    return replace(
        result,
        answer=answer,
        odds=targets.odds or result.odds,
        findings=(*findings(Topic.OUTLOOK, (s for s in result.answer if s not in answer)), *result.findings),
        tables={name: names.labelled(table) for name, table in result.tables.items()},
        fans=replace(fans, changes=index_changes(view)) if view else fans,
        leading=tuple(view.shown if view and not plan.study.target else focus.entities),
        metrics={**result.metrics, "evaluations": found.evaluations},
    )


def _joined(sections: Sequence[Result]) -> Result:
    return reduce(Result.then, (replace(each, metrics=_without_effort(each)) for each in sections))


def _without_effort(section: Result) -> dict[str, float]:
    return {name: value for name, value in section.metrics.items() if not name.endswith("evaluations")}


def _series(found: Findings, focus: Focus, fans: Fans) -> Result:
    if (tested := found.backtests.series) is None:
        return Result()
    forecasts = forecast_section(focus, fans, tested.by_series[tested.chosen] if tested.tested else None)
    return forecasts.then(against_outturn(focus.names, found.outlook.table, found.rival_paths))


def _tested(found: Findings, focus: Focus, leads: bool) -> Result:
    if (tested := found.backtests.series) is None:
        return Result()
    plain = trust_section(tested, focus.names, focus.entities, focus.asked_about, in_words=leads)
    return plain.then(accuracy_section(tested, found.plan.ahead, subject="" if leads else "the series"))


def _index(found: Findings, view: View, fans: Fans, mark: str) -> tuple[Result, Result]:
    """Returns two results: where the index stands and is heading, and its track record and make-up."""
    ahead, here = outlook_section(found, view, fans), scores_section(view)
    tested = track_record(found, view, not mark) if len(found.outlook.grade_odds) else Result()
    # Its tables and cautions come before the forecast's; the fan comes before its charts.
    first = Result(answer=leaders(view), tables=here.tables, cautions=here.cautions, method=here.method)
    if mark and found.plan.forecasts_index:
        table = found.outlook.table
        lines = table[table["series"].isin([INDEX, *found.plan.sources])].reset_index(drop=True)
        ahead = ahead.then(
            Result(tables={"forecast": Table(lines, "Forecasts of the index and its indicators")})
        )
    if mark:
        ahead, tested = _marked(ahead, mark), _marked(tested, mark)
    make_up = [
        replace(here, tables={}),
        decomposition_section(view),
        sensitivity_section(view, found.robustness),
    ]
    return first.then(ahead), reduce(Result.then, make_up, tested)


def _marked(result: Result, mark: str) -> Result:
    def marked(name: str) -> str:
        return name if name.startswith((mark, "grade")) else f"{mark}_{name}"

    return replace(
        result,
        tables={marked(name): table for name, table in result.tables.items()},
        charts=tuple(replace(chart, name=marked(chart.name)) for chart in result.charts),
        metrics={marked(name): value for name, value in result.metrics.items()},
        curves={marked(name): curve for name, curve in result.curves.items()},
    )
