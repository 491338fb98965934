"""A run's study saved as an MLflow model, which `app.logged_model` loads."""

from __future__ import annotations

import shutil
import warnings
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import mlflow.pyfunc
from mlflow.entities import LoggedModelOutput
from mlflow.models import Model, ModelSignature
from mlflow.types.schema import AnyType, ColSpec, Schema
from packaging.requirements import Requirement

from joulecast.app.job import Job
from joulecast.app.tracking.record import INPUT, Record
from joulecast.core.forecast import BANDS
from joulecast.core.shipped import CONF, EXPERIMENTS
from joulecast.data.stored import table_to_csv
from joulecast.report.destination import scratch_folder, write_files
from joulecast.studies.config.saved import CONFIG
from joulecast.studies.config.strict_yaml import to_yaml

NAME = "model"
# MLflow runs this to load the model, in the place of a pickle.
LOADER = b"""\
import atexit, importlib.util, pathlib, shutil, sys, tempfile

import mlflow

# Where joulecast is not installed, the copy that came with the model serves.
if not getattr(importlib.util.find_spec("joulecast"), "origin", None):
    sys.path.append(folder := tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    shutil.unpack_archive(pathlib.Path(__file__).with_name("code") / "joulecast.zip", folder)

from joulecast.app.logged_model import StudyModel

mlflow.models.set_model(StudyModel())
"""
# MLflow would refuse whole numbers for a double, and a column of blanks for a string.
INPUTS = {"series": "string", "year": "long"}
INPUTS |= dict.fromkeys(("entity", "month", "quarter", "value", "unit"), AnyType())
OUTPUTS = dict.fromkeys(("entity", "series", "scenario"), "string") | {"year": "long"}
OUTPUTS |= dict.fromkeys(("forecast", *BANDS), "double")
SIGNATURE = ModelSignature(
    Schema([ColSpec(kind, name, required=False) for name, kind in INPUTS.items()]),  # a frame may be empty
    Schema([ColSpec(kind, name) for name, kind in OUTPUTS.items()]),
)


def log(client: Any, experiment_id: str, record: Record, job: Job) -> str:
    """Logs the job as a model that `runs:/ID/model` finds, and returns the model's id."""
    assert job.dataset
    config = to_yaml(job.config)
    files = {CONFIG: config.encode(), INPUT: table_to_csv(job.dataset.table).encode()}
    files |= {f"plugins/{at:03}/{each.path.name}": each.source for at, each in enumerate(job.plugins)}
    logged = client.create_logged_model(
        experiment_id, NAME, record.run_id, params={**record.params, **record.tuned}
    )
    status = "FAILED"
    try:
        with scratch_folder() as scratch, warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*input example")  # to try one would take another fit
            write_files(
                {"model.py": LOADER} | {f"study/{name}": body for name, body in files.items()}, scratch
            )
            mlflow.pyfunc.save_model(
                scratch / NAME,
                python_model=str(scratch / "model.py"),
                artifacts={"study": str(scratch / "study")},
                code_paths=[_packed(scratch)],
                signature=SIGNATURE,
                pip_requirements=_requirements("chronos" if "chronos" in config else ""),
                mlflow_model=Model(run_id=record.run_id, model_id=logged.model_id),
            )
            client.log_model_artifacts(logged.model_id, str(scratch / NAME))
        client.log_outputs(record.run_id, [LoggedModelOutput(logged.model_id, step=0)])
        status = "READY"
    finally:
        client.finalize_logged_model(logged.model_id, status)
    return logged.model_id


def _packed(folder: Path) -> str:
    """Zips joulecast as a wheel lays it out, for machines where it is not installed."""
    copy, compiled = folder / "joulecast", shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(__file__).parents[2], copy, ignore=compiled)
    for shipped in (CONF, EXPERIMENTS):
        shutil.copytree(shipped, copy / shipped.name, dirs_exist_ok=True)
    return shutil.make_archive(str(copy), "zip", folder, copy.name)


def _requirements(extra: str) -> list[str]:
    """Returns joulecast's requirements with that extra, pinned to the versions in use."""
    pins = []
    for each in map(Requirement, metadata.requires("joulecast") or ()):
        if not each.marker or each.marker.evaluate({"extra": extra}):
            with suppress(metadata.PackageNotFoundError):
                pins.append(f"{each.name}=={metadata.version(each.name)}")
    return list(dict.fromkeys(pins))
