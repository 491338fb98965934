"""A study and its data become a Result."""

from joulecast.core.result import Result, Table
from joulecast.core.settings import name_of
from joulecast.data.load import Dataset
from joulecast.studies.contest import run_contest
from joulecast.studies.index_study import run_index
from joulecast.studies.names import with_data_names
from joulecast.studies.outlook import run_outlook
from joulecast.studies.spec import Study


def run_study(study: Study, dataset: Dataset | None) -> Result:
    """`dataset` is None only for a contest on test functions."""
    if dataset is None:
        return Result(title=study.title).then(run_contest(study, None))
    study = with_data_names(study, dataset)
    result = Result(title=study.title, data_notes=dataset.notes)
    if study.contest is not None:
        return result.then(run_contest(study, dataset))
    has_index = name_of(study.index) != "none"
    if not has_index or study.target or study.policy_targets or study.parts:
        result = result.then(run_outlook(study, dataset))
    if has_index:
        result = result.then(run_index(study, dataset))
    return result.then(_history(dataset))


def _history(dataset: Dataset) -> Result:
    panel = dataset.panel
    frame = panel.to_long()
    frame["unit"] = frame["series"].map({name: panel.unit(name) for name in panel.series_names})
    return Result(tables={"history": Table(frame, "The data, with derived series and filled years")})
