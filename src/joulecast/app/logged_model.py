"""A study as an MLflow model. It stores the config and the data, and refits when it is asked to predict."""

from __future__ import annotations

import json
import warnings
from importlib import metadata
from pathlib import Path
from typing import Any

import mlflow.pyfunc
import pandas as pd
from mlflow.entities import LoggedModelOutput
from mlflow.models import Model

from joulecast.app.job import Job
from joulecast.app.plugins import load_files
from joulecast.app.tracking.record import INPUT, LIBRARIES, Record, versions
from joulecast.core.errors import InputError
from joulecast.core.panel import NO_ENTITY
from joulecast.core.settings import checked
from joulecast.data.derived import with_inputs
from joulecast.data.load import Dataset, load
from joulecast.data.read import read
from joulecast.data.stored import table_from_csv, table_to_csv, with_kinds
from joulecast.report.destination import scratch_folder, write_files
from joulecast.studies.config.saved import CONFIG
from joulecast.studies.config.strict_yaml import read_yaml, to_yaml
from joulecast.studies.names import with_data_names
from joulecast.studies.plan import Plan
from joulecast.studies.run import forecast
from joulecast.studies.spec import Study

NAME = "model"
# MLflow runs this to load the model, in the place of a pickle.
LOADER = b"""\
import mlflow

from joulecast.app.logged_model import StudyModel

mlflow.models.set_model(StudyModel())
"""
KEY = ["entity", "series", "year"]


class StudyModel(mlflow.pyfunc.PythonModel):
    def load_context(self, context: Any) -> None:
        folder = Path(context.artifacts["study"])
        load_files([str(path) for path in sorted(folder.glob("plugins/*/*"))])
        study = checked(Study, read_yaml(folder / CONFIG))
        assert study.data
        self.dataset = load(study.data, table_from_csv((folder / INPUT).read_bytes().decode()))
        self.study = with_data_names(study, self.dataset)

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        """The forecast table, with the values of a long frame laid over the stored ones."""
        study, dataset = _updated(self.study, self.dataset, pd.DataFrame(model_input))
        return forecast(_without_overtaken(Plan(study, dataset))).table.reset_index(drop=True)


def _updated(study: Study, dataset: Dataset, frame: pd.DataFrame) -> tuple[Study, Dataset]:
    if frame.empty:
        return study, dataset
    table = with_kinds(dataset.table)
    units = table.drop_duplicates("series").set_index("series")["unit"]
    rows = with_kinds(_matched(read(frame), dataset).assign(unit=lambda rows: rows["series"].map(units)))
    links = Plan(study, dataset).structure.links
    drivers = {name for link in links.values() for name in link.drivers} - links.keys()
    if origin := study.forecast_from:
        late = rows[rows["year"] > origin]
        if len(late) and set(late["series"]) <= drivers:  # assumptions, for a forecast from the same year
            table, origin = table[table["year"] <= origin], None
        elif len(late.merge(table, on=[*KEY, "value"])) < len(late):  # news, which must not be held back
            origin = None
    history = pd.concat([table[table["kind"] == ""], rows])
    explained = with_inputs(links, dataset.formulas)
    last_year = history.loc[history["series"].isin(set(explained) - drivers), "year"].max()
    rows["kind"] = rows["kind"].mask(rows["series"].isin(drivers) & (rows["year"] > last_year), "projection")
    table = pd.concat([table, rows]).drop_duplicates([*KEY, "period", "per_year"], keep="last")
    assert study.data
    updated = load(study.data, table.sort_values([*KEY, "period"], ignore_index=True))
    return study.model_copy(update={"forecast_from": origin}), updated


def _without_overtaken(plan: Plan) -> Plan:
    """A scenario for 2025 cannot be run once 2025 is history, but the others can."""
    for name, assumptions in plan.study.scenarios.items():
        alone = plan.study.model_copy(update={"scenarios": {name: assumptions}, "scenario": None})
        try:
            Plan(alone, plan.dataset).scenarios  # noqa: B018
        except InputError as error:
            warnings.warn(f"This scenario is left out. {error}", stacklevel=2)
            rest = {other: each for other, each in plan.study.scenarios.items() if other != name}
            plan = Plan(plan.study.model_copy(update={"scenarios": rest}), plan.dataset)
    return plan


def _matched(rows: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """The values under the study's names. Derived series are worked out anew."""
    if len(entities := dataset.table["entity"].unique()) == 1:
        rows = rows.assign(entity=rows["entity"].replace(NO_ENTITY, entities[0]))
    rows = rows.assign(series=rows["series"].map({name: dataset.named(name) for name in set(rows["series"])}))
    if len(rows := rows[~rows["series"].isin(list(dataset.formulas))]) == 0:
        raise InputError("The frame has only derived series. Give the series that they are made from.")
    return rows


def log(client: Any, experiment_id: str, record: Record, job: Job) -> str:
    """The id of the new model, which `runs:/ID/model` also finds."""
    assert job.dataset
    files = {CONFIG: to_yaml(job.config).encode(), INPUT: table_to_csv(job.dataset.table).encode()}
    files |= {f"plugins/{at:03}/{each.path.name}": each.source for at, each in enumerate(job.plugins)}
    logged = client.create_logged_model(
        experiment_id, NAME, record.run_id, params={**record.params, **record.tuned}
    )
    status = "FAILED"
    try:
        with scratch_folder() as scratch:
            write_files(
                {"model.py": LOADER} | {f"study/{name}": body for name, body in files.items()}, scratch
            )
            mlflow.pyfunc.save_model(
                scratch / NAME,
                python_model=str(scratch / "model.py"),
                artifacts={"study": str(scratch / "study")},
                pip_requirements=_requirements(),
                mlflow_model=Model(run_id=record.run_id, model_id=logged.model_id),
            )
            client.log_model_artifacts(logged.model_id, str(scratch / NAME))
        client.log_outputs(record.run_id, [LoggedModelOutput(logged.model_id, step=0)])
        status = "READY"
    finally:
        client.finalize_logged_model(logged.model_id, status)
    return logged.model_id


def _requirements() -> list[str]:
    """joulecast by where it was installed from, since its name alone may find another's package."""
    origin = json.loads(metadata.distribution("joulecast").read_text("direct_url.json") or "{}")
    source = origin.get("url")
    if vcs := origin.get("vcs_info"):
        source = f"{vcs['vcs']}+{source}@{vcs['commit_id']}"
    own = f"joulecast @ {source}" if source else f"joulecast=={versions()['joulecast']}"
    return [own, *(f"{name}=={versions()[name]}" for name in LIBRARIES if name in versions())]
