"""The first lines in the terminal: the answer, which is printed before the backtests, files and tracking."""

import sys
from contextlib import suppress
from dataclasses import dataclass, replace

from joulecast.core import words
from joulecast.core.result import Result
from joulecast.report.sections.focus import Focus
from joulecast.report.sections.forecast import series_sentences
from joulecast.report.sections.index.outlook import IndexOutlook
from joulecast.report.sections.index.scores import leaders
from joulecast.report.sections.index.view import View
from joulecast.report.sections.naming import Names
from joulecast.report.sections.targets import targets_answer
from joulecast.report.terminal import print_lines
from joulecast.studies.outlook import Outlook


@dataclass
class Opening:
    printed: tuple[str, ...] = ()

    def show(self, outlook: Outlook) -> None:
        """Prints the answer. Odds have no range, so the answer about a target is followed by the forecast."""
        focus = Focus(outlook, Names(outlook.asked))
        odds, forecast = targets_answer(focus), _forecast(focus)
        with_range = [each for each in forecast if "range" in each][:1]
        if said := (*odds, *with_range) if odds else forecast:
            self.printed = tuple(filter(None, (outlook.plan.study.title, *said)))
            # rich exits when a pipe's reader has gone, but the run is still to be saved and tracked.
            with suppress(BrokenPipeError, SystemExit):
                print_lines(self.printed)
                sys.stdout.flush()

    def rest_of(self, result: Result) -> Result:
        if not self.printed:
            return result
        return replace(
            result,
            title="",
            answer=tuple(each for each in result.answer if each not in self.printed),
            findings=tuple(each for each in result.findings if each.text not in self.printed),
        )


def in_brief(result: Result) -> Result:
    doubts = len(result.cautions) + len(result.fixes)
    mention = (f"Read the report's {words.count(doubts, 'caution')} before you quote this.",) * bool(doubts)
    return Result(title=result.title, answer=(*result.answer, *mention))


def _forecast(focus: Focus) -> tuple[str, ...]:
    """Returns sentences on the forecast of the target, or else of the index, or else of the leading
    series."""
    plan = focus.plan
    if plan.index and not plan.study.target:
        if not plan.forecasts_index:
            return ()
        view = View(plan.index, focus.names)
        return (*leaders(view), *IndexOutlook(focus.outlook, view).sentences(view.shown[0]))[:3]
    series = [name for name in focus.series if name in plan.subject.series_names]
    return tuple(series_sentences(focus, series[0]))[:3] if series else ()
