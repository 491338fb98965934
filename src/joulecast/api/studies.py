"""The functions that take a whole study."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from joulecast.core.errors import InputError, about
from joulecast.data.load import Dataset
from joulecast.models.registry import FORECASTERS, register_forecaster
from joulecast.report.answer import ONE_AT_A_TIME, FittedModel
from joulecast.report.compose import composed
from joulecast.report.notebook import Report
from joulecast.report.progress import progress_bar
from joulecast.studies.config.groups import resolved
from joulecast.studies.config.paths import is_yaml
from joulecast.studies.fitted import FittedStudy
from joulecast.studies.monthly.run import PeriodStudy
from joulecast.studies.run import Findings, run_study
from joulecast.studies.sources import StudySource, dataset_of, study_of
from joulecast.studies.spec import Study


def run(source: StudySource, **overrides: Any) -> Report:
    """Runs a study file, a data file, a shipped experiment or a dict of a study's keys, whose `data` may be a
    frame. Nothing is written until `.save(folder)`.

    `overrides` are keys of the study file, and win over it. `config_dir` names a folder of your own options
    and experiments.
    """

    with _opened(source, overrides) as (study, dataset):
        found = run_study(study, dataset)
        result = composed(study, dataset, found)
    arguments = [
        "study" if isinstance(source, Mapping) else repr(os.fspath(source)),
        *(
            f"**{{{k!r}: {v!r}}}"
            if "." in k
            else f"{k}={'frame' if isinstance(v, pd.DataFrame) else repr(v)}"
            for k, v in overrides.items()
        ),
    ]
    return Report.of(
        replace(result, config=resolved(study), command=f"joulecast.run({', '.join(arguments)})"),
        found.outlook if isinstance(found, Findings) else found if isinstance(found, PeriodStudy) else None,
    )


def fit(source: StudySource, **overrides: Any) -> FittedModel:
    """Fits whatever `run` takes, once. Its `what_if` then answers for any scenarios, targets and horizon."""
    with _opened(source, overrides) as (study, dataset):
        if dataset is None or study.contest:
            raise InputError("A contest of tuners has no forecasts to ask about. Use joulecast.run.")
        fitted = FittedStudy.of(study, dataset)
        fitted.system  # noqa: B018  # fitted now, so that the first question is as quick as the rest
    return FittedModel(fitted)


@contextmanager
def _opened(source: StudySource, overrides: dict[str, Any]) -> Iterator[tuple[Study, Dataset | None]]:
    """Loads the study and its data. While they are in use, an error names the study's file."""

    with ONE_AT_A_TIME:
        written = dict(source) if isinstance(source, Mapping) else {}
        for keys in (written, overrides):
            if not isinstance(model := keys.get("forecaster", ""), str | dict):
                name = getattr(model, "__name__", type(model).__name__).strip("<>")
                keys["forecaster"] = f"own_{name}" if name in FORECASTERS else name
                register_forecaster(keys["forecaster"], model)
        study, frames = study_of(written if isinstance(source, Mapping) else source, overrides)
        file = "" if isinstance(source, Mapping) else os.fspath(source)
        with (
            progress_bar(),
            about(file) if is_yaml(Path(file)) else nullcontext(),
        ):  # a data file names itself
            yield study, dataset_of(study, frames)
