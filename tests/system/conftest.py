import pytest

from joulecast.core.settings import checked
from joulecast.data.load import load
from joulecast.studies.fitted import FittedStudy
from joulecast.studies.spec import Study


@pytest.fixture(scope="session")
def outlook():
    """Return a function that gives a study's forecasts and odds from a long frame, without backtests."""

    def run(history, derived=None, **written):
        study = checked(Study, {"data": {"files": ["none.csv"], "derived": derived or {}}, **written})
        dataset = load(study.data, history.assign(unit=history.get("unit", "")))
        return FittedStudy.of(study, dataset).what_if()

    return run
