"""How the forecaster did on the past, beside another that the user wants to try."""

from pathlib import Path
from typing import Any

from joulecast.app.web.plain import plain
from joulecast.app.web.shelf import Document
from joulecast.app.web.tasks.shown import chart, table
from joulecast.app.web.tasks.study import basis_of, checked_study, whole_study
from joulecast.core.result import Result
from joulecast.report.sections.accuracy import accuracy_section
from joulecast.report.sections.focus import Focus
from joulecast.report.sections.index.backtest import track_record
from joulecast.report.sections.index.view import View
from joulecast.report.sections.naming import Names
from joulecast.report.sections.trust import trust_section
from joulecast.studies.fitted import FittedStudy
from joulecast.studies.run import findings


def backtest(folder: Path, document: Document, rival: str = "") -> list[dict[str, Any]]:
    """Returns a block of results for the index and one for the series, if each was tested."""
    written = whole_study(folder, document)
    del written["scenarios"]  # no backtest has any
    written["compare_with"] = [*written.get("compare_with", ()), *filter(None, [rival])]
    found = findings(FittedStudy.of(checked_study(folder, written), basis_of(folder, document).dataset))
    plan, names = found.plan, Names(found.outlook.asked)
    focus, results = Focus(found.outlook, names), {}
    if found.backtests.index and plan.index:
        results["The index"] = track_record(found, View(plan.index, names), leads=True)
    if tested := found.backtests.series:
        trust = trust_section(tested, names, focus.entities, focus.asked_about)
        results["The series"] = trust.then(accuracy_section(tested, plan.ahead))
    return [_block(title, result, names) for title, result in results.items()]


def _block(title: str, result: Result, names: Names) -> dict[str, Any]:
    shown = [result.tables[name] for name in ("accuracy", "errors_by_series") if name in result.tables]
    return {
        "title": title,
        "answer": [*result.on(), *result.details[:1]],
        "cautions": list(map(plain, result.cautions)),
        "tables": [table(names.labelled(each)) for each in shown],
        "charts": [chart(each) for each in result.charts if each.name == "backtest_error"],
    }
