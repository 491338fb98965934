"""A contest of tuners, on the test functions or on the study's forecaster."""

from joulecast.core.errors import InputError
from joulecast.core.result import Result
from joulecast.core.settings import name_of
from joulecast.data.load import Dataset
from joulecast.studies.contest_forecaster import forecaster_contest
from joulecast.studies.contest_functions import function_contest
from joulecast.studies.groups import shipped_options
from joulecast.studies.spec import Study


def run_contest(study: Study, dataset: Dataset | None) -> Result:
    contest = study.contest
    assert contest is not None
    chosen = [("forecaster", study.forecaster), *(("tuner", each) for each in (study.tuner, *contest.tuners))]
    if any(name_of(choice) not in shipped_options(group) for group, choice in chosen):
        contest = contest.model_copy(update={"workers": 1})  # other processes have not loaded the plugin
    if not contest.needs_data:
        return function_contest(contest, study.tuner, study.seed)
    if dataset is None:
        raise InputError("contest.task: tuning a forecaster needs data. Name a file or a data=... option.")
    return forecaster_contest(contest, study, dataset)
