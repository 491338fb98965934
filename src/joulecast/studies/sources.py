"""A study and its data, from a file, an experiment's name or a dict."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

import pandas as pd

from joulecast.data.frames import read_frame
from joulecast.data.load import Dataset, load
from joulecast.data.spec import FileSpec
from joulecast.studies.config.loader import Draft, load_study
from joulecast.studies.config.options import Library
from joulecast.studies.spec import Study

StudySource = str | os.PathLike | Mapping[str, Any]


def study_of(source: StudySource, overrides: Mapping[str, Any]) -> tuple[Study, list[pd.DataFrame]]:
    """Returns the study, and any frames that stand in the place of its files, as `data` or as its `files`."""
    written, frames = _without_frames(source) if isinstance(source, Mapping) else (source, [])
    changes, given = _without_frames(overrides)
    if given and not changes["data"]:  # a bare frame takes the place of the files alone
        changes |= {"data.files": changes.pop("data") or []}
    if not isinstance(written, dict):
        return load_study(written, **changes), given
    folders = [folder] if (folder := changes.pop("config_dir", None)) else []
    return Draft(library=Library.of(folders)).changed(written).changed(changes).study(), given or frames


def _without_frames(written: Mapping[str, Any]) -> tuple[dict[str, Any], list[pd.DataFrame]]:
    data = written.get("data")
    settings, files = (dict(data), data.get("files")) if isinstance(data, Mapping) else ({}, data)
    frames = list(files) if isinstance(files, list | tuple) else [files]
    if not frames or not all(isinstance(each, pd.DataFrame) for each in frames):
        return dict(written), []
    settings.pop("files", None)
    return {**written, "data": settings}, frames


def dataset_of(study: Study, frames: list[pd.DataFrame]) -> Dataset | None:
    if (spec := study.data) is None:
        return None
    return load(
        spec, sources=[read_frame(frame, spec.options_of(FileSpec.model_validate(""))) for frame in frames]
    )
