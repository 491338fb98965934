"""A contest of tuners."""

from joulecast.core.result import Result
from joulecast.report.sections.contest.forecaster import forecaster_section
from joulecast.report.sections.contest.functions import functions_section
from joulecast.studies.contest.functions import FunctionContest
from joulecast.studies.contest.run import Contest


def contest_section(found: Contest) -> Result:
    return functions_section(found) if isinstance(found, FunctionContest) else forecaster_section(found)
