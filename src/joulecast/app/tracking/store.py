"""Records in and out of MLflow."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from joulecast.app.tracking import location  # isort: skip - before MLflow, whose settings it makes

from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param, RunTag
from mlflow.exceptions import MlflowException
from mlflow.utils.credentials import get_default_host_creds
from mlflow.utils.rest_utils import http_request

from joulecast.app.tracking.record import INPUT, Record, formats_in
from joulecast.core import words
from joulecast.core.errors import InputError
from joulecast.report.destination import scratch_folder, write_files
from joulecast.studies.config.saved import FORMAT, PROVENANCE

if TYPE_CHECKING:
    from joulecast.app.job import Job

PREFIX = "joulecast."
PARENT, NOTE = "mlflow.parentRunId", "mlflow.note.content"
CHOSEN = ("final_fit.", "backtest_from_")  # these start the parameters that a tuner chose
PAGE = 5000
LONGEST_NOTE = 5000  # characters; MLflow would cut a longer one
LARGE = 1_000_000  # bytes
KNOCK = 4  # seconds


class Store:
    def __init__(self, only_reading: bool = False) -> None:
        self._file, self.uri = location.database(), location.tracking_uri()
        if self._file and only_reading and not location.is_writable(self._file):
            self.uri = location.readable_copy(self._file)
        elif self._file:
            location.prepare(self._file)
        elif location.is_server():
            # A real request may be slow, so it is patient. This one finds a silent server in seconds.
            server = get_default_host_creds(location.tracking_uri())
            http_request(server, "/health", "GET", max_retries=1, timeout=KNOCK, raise_on_status=False)
        self.client = MlflowClient(self.uri)
        self._ids: dict[str, str] = {}

    def log(self, record: Record, files: Mapping[str, bytes] | None = None, parent: str = "") -> Record:
        """Logs a run, marks it as finished when all else is there, and returns the record with the run's
        id."""
        asked = {key: record.params.get(key) for key in record.tuned if not key.startswith(CHOSEN)}
        record = record.tagged(
            error=record.error[:4000],
            curves=",".join(record.curves),
            asked=json.dumps(asked) if asked else "",
        )
        tags = {PREFIX + key: value for key, value in record.tags.items() if value and key != "parent"}
        tags |= {key: value for key, value in ((PARENT, parent), (NOTE, record.note)) if value}
        experiment = self._experiment_id(record.experiment)
        run_id = self.client.create_run(experiment, record.started, tags, record.name[:200]).info.run_id
        record = replace(record.tagged(parent=parent), run_id=run_id)
        status = "KILLED"  # or an interrupted run would stay RUNNING for ever
        try:
            self._fill(record)
            record = self.add_files(record, files) if files else record
            status = "FAILED" if record.error else "FINISHED"
        finally:
            self.client.set_terminated(run_id, status, record.ended)
        return record

    def _fill(self, record: Record) -> None:
        points = [(key, 0, value) for key, value in record.metrics.items()]
        points += [(key, step, value) for key, curve in record.curves.items() for step, value in curve]
        # The UI's page of a metric opens on a time axis, so the steps are a millisecond apart.
        self.client.log_batch(
            record.run_id,
            metrics=[Metric(key, value, record.ended + step, step) for key, step, value in points],
            params=[Param(key, value) for key, value in {**record.params, **record.tuned}.items()],
        )
        if fingerprint := record.tags.get("data"):
            table = Dataset(
                record.params["data"][:200], fingerprint[:32], "local", json.dumps({"uri": INPUT})
            )
            inputs = [DatasetInput(table, [InputTag("mlflow.data.context", "input")])]
            try:
                self.client.log_inputs(record.run_id, inputs)
            except MlflowException:  # another run has just registered the same table, and now it is found
                self.client.log_inputs(record.run_id, inputs)
        if record.trace:
            self.client.log_text(record.run_id, record.trace, "traceback.txt")

    def add_files(self, record: Record, files: Mapping[str, bytes]) -> Record:
        """Attaches a result folder's files to a run, except large ones that only restate the others."""
        left_out = [name for name, content in files.items() if len(content) > LARGE and _restates(name)]
        self.attach(record.run_id, {name: content for name, content in files.items() if name not in left_out})
        tags = {"formats": ",".join(sorted(record.formats | formats_in(files[PROVENANCE])))}
        tags |= {"left_out": words.listing(left_out, most=20)} if left_out else {}
        self.tag(record.run_id, tags)
        return record.tagged(**tags)

    def attach(self, run_id: str, files: Mapping[str, bytes]) -> None:
        with scratch_folder() as folder:
            write_files(files, folder)
            self.client.log_artifacts(run_id, str(folder))

    def tag(self, run_id: str, tags: Mapping[str, str]) -> None:
        if stated := [RunTag(PREFIX + key, value) for key, value in tags.items() if value]:
            self.client.log_batch(run_id, tags=stated)

    def describe(self, run_id: str, note: str) -> None:
        """Renews our part of a run's description. What the user has written there stays."""
        tags = self.client.get_run(run_id).data.tags
        whole, ours = tags.get(NOTE, ""), tags.get(PREFIX + "note", "")
        renewed = whole.replace(ours, note, 1) if ours and ours in whole else f"{whole}\n\n{note}".lstrip()
        if (note != ours or not whole) and len(renewed) <= LONGEST_NOTE:
            self.client.log_batch(run_id, tags=[RunTag(NOTE, renewed), RunTag(PREFIX + "note", note)])

    def log_model(self, record: Record, job: Job) -> Record:
        from joulecast.app.tracking import model_logging

        if record.tags.get("model"):
            return record
        model_id = model_logging.log(self.client, self._experiment_id(record.experiment), record, job)
        self.tag(record.run_id, {"model": model_id})
        return record.tagged(model=model_id)

    def whole(self, record: Record) -> Record:
        """Returns a finished run's record with its curves, which a search leaves out, to be logged again."""
        curves = {
            key: [(point.step, point.value) for point in self.client.get_metric_history(record.run_id, key)]
            for key in filter(None, record.tags.get("curves", "").split(","))
        }
        metrics = {key: value for key, value in record.metrics.items() if key not in curves}
        return replace(record.tagged(model=""), metrics=metrics, curves=curves)

    def files(self, run_id: str) -> dict[str, bytes]:
        """Returns all of a run's files, or none if they are gone."""
        with scratch_folder() as scratch, suppress(InputError):
            top = self.download(run_id, "", scratch)
            if (top / PROVENANCE).exists():
                return {p.relative_to(top).as_posix(): p.read_bytes() for p in top.rglob("*") if p.is_file()}
        return {}

    def page_of(self, record: Record) -> str:
        """Returns the address of a run within the UI."""
        return f"#/experiments/{self._experiment_id(record.experiment)}/runs/{record.run_id}"

    def begin_sweep(self, experiment: str, key: str, name: str, jobs: Sequence[str]) -> str:
        """Returns the id of the sweep's parent run, which is the same one when the sweep is resumed."""
        ids = [self._experiment_id(experiment)]
        for run in self._search(ids, f"tags.`{PREFIX}sweep` = '{key}'"):
            parent = run.info.run_id
            self.client.update_run(parent, "RUNNING")
            for child in self._search(ids, f"tags.`{PARENT}` = '{parent}' and attributes.status = 'RUNNING'"):
                self.end(child.info.run_id, "KILLED")
            return parent
        tags = {PREFIX + "sweep": key, PREFIX + "format": str(FORMAT)}
        parent = self.client.create_run(ids[0], tags=tags, run_name=name[:200]).info.run_id
        self.client.log_dict(parent, {"jobs": list(jobs)}, "jobs.json")
        return parent

    def end(self, run_id: str, status: str) -> None:
        self.client.set_terminated(run_id, status)

    def experiments(self) -> dict[str, str]:
        found = self.client.search_experiments(max_results=50_000)
        return {each.name: each.experiment_id for each in found}

    def records(self, experiments: Sequence[str] | None = None) -> list[Record]:
        """Returns the finished runs of these experiments or of all, newest first."""
        known = self.experiments()
        names = {known[name]: name for name in experiments or known if name in known}
        runs = self._search(list(names), "attributes.status = 'FINISHED'") if names else ()
        return [
            _record(run, names[run.info.experiment_id]) for run in runs if PREFIX + "job" in run.data.tags
        ]

    @staticmethod
    def is_id(text: str) -> bool:
        return bool(re.fullmatch(r"[0-9a-f]{6,32}", text))

    def find(self, written_id: str) -> tuple[Record, str]:
        """Returns a run and its status, given its id or the start of that."""
        names = {each: name for name, each in self.experiments().items()}
        is_id = self.is_id(written_id)
        runs = list(self._search(list(names), f"attributes.run_id LIKE '{written_id}%'")) if is_id else []
        if len(runs) != 1:
            fault = f"{len(runs)} runs start with" if runs else "There is no run"
            raise InputError(
                f"{fault} '{written_id}' in {location.place()}. `joulecast compare` lists the runs."
            )
        return _record(runs[0], names[runs[0].info.experiment_id]), runs[0].info.status

    def download(self, run_id: str, name: str, folder: Path) -> Path:
        """Downloads one artifact, or with an empty name all of them."""
        (folder / run_id).mkdir(exist_ok=True)
        try:
            return Path(self.client.download_artifacts(run_id, name, str(folder / run_id)))
        except (MlflowException, OSError):
            raise InputError(f"The files of run {run_id} are missing from {location.place()}.") from None

    def _search(self, experiment_ids: list[str], condition: str) -> Iterator[Any]:
        token = None
        while True:
            page = self.client.search_runs(experiment_ids, condition, max_results=PAGE, page_token=token)
            yield from page
            if not (token := page.token):
                return

    def home(self, study: str) -> str:
        """Returns the experiment for a study's new runs: its own, unless MLflow's variables name another."""
        if name := os.environ.get("MLFLOW_EXPERIMENT_NAME"):
            return name
        number = os.environ.get("MLFLOW_EXPERIMENT_ID")
        return self.client.get_experiment(number).name if number else study

    def _experiment_id(self, name: str) -> str:
        name = self.home(name)
        if name not in self._ids:
            if self.client.get_experiment_by_name(name) is None:
                try:
                    root = location.artifact_root(self._file) if self._file else None
                    self.client.create_experiment(
                        name, root, {"mlflow.experimentKind": "custom_model_development"}
                    )
                except MlflowException as error:  # another process may have been quicker
                    if error.error_code != "RESOURCE_ALREADY_EXISTS":
                        raise
            experiment = self.client.get_experiment_by_name(name)
            if experiment.lifecycle_stage == "deleted":
                # MLflow keeps a deleted name taken. The old runs stay in the bin, under another name.
                self.client.restore_experiment(experiment.experiment_id)
                self.client.rename_experiment(
                    experiment.experiment_id, f"{name} ({experiment.experiment_id})"
                )
                self.client.delete_experiment(experiment.experiment_id)
                return self._experiment_id(name)
            self._ids[name] = experiment.experiment_id
        return self._ids[name]


def _record(run: Any, experiment: str) -> Record:
    """Reads an MLflow run. Runs are told apart by what was asked for, so tuned values are set aside again."""
    tags = {key.removeprefix(PREFIX): value for key, value in run.data.tags.items() if key.startswith(PREFIX)}
    asked = json.loads(tags.get("asked", "{}"))
    asked |= {key: None for key in run.data.params if key.startswith(CHOSEN)}
    return Record(
        experiment,
        run.info.run_name,
        {key: value for key, value in (run.data.params | asked).items() if value is not None},
        tags | {"parent": run.data.tags.get(PARENT, "")},
        run.data.metrics,
        started=run.info.start_time,
        ended=run.info.end_time,
        error=tags.get("error", ""),
        run_id=run.info.run_id,
        note=run.data.tags.get(NOTE, ""),
        tuned={key: run.data.params[key] for key in asked if key in run.data.params},
    )


def _restates(name: str) -> bool:
    """Tells whether a file is one that the UI, `compare` and `rerun` all do without."""
    return name in ("history.csv", "iamc.csv") or name.endswith((".xlsx", ".docx", ".svg", ".pdf", ".tex"))
