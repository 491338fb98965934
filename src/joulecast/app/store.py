"""Records in and out of MLflow."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from joulecast.app import location  # isort: skip - before MLflow, whose settings it makes

from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param
from mlflow.exceptions import MlflowException
from mlflow.utils.credentials import get_default_host_creds
from mlflow.utils.rest_utils import http_request

from joulecast.app.record import FORMAT, INPUT, Record
from joulecast.core.errors import InputError
from joulecast.report.folder import written

PREFIX = "joulecast."
PARENT, NOTE = "mlflow.parentRunId", "mlflow.note.content"
PAGE = 5000
KNOCK = 4  # seconds


class Store:
    def __init__(self) -> None:
        self._file = location.database()
        if self._file:
            location.prepare(self._file)
        elif location.is_server():
            # A real request may be slow, so it is patient. This one finds a silent server in seconds.
            server = get_default_host_creds(location.tracking_uri())
            http_request(server, "/health", "GET", max_retries=1, timeout=KNOCK, raise_on_status=False)
        self.client = MlflowClient(location.tracking_uri())
        self._ids: dict[str, str] = {}

    def log(self, record: Record, folder: Path | None = None, parent: str = "") -> str:
        """The new run's id. It is marked as finished last, when everything else is there."""
        tags = {PREFIX + key: value for key, value in record.tags.items() if value and key != "answer"}
        tags |= {PARENT: parent} if parent else {}
        tags |= {PREFIX + "error": record.error[:4000]} if record.error else {}
        tags[NOTE] = _as_markdown(record.error or record.tags.get("answer", ""))
        experiment = self._experiment_id(record.experiment)
        run_id = self.client.create_run(experiment, record.started, tags, record.name[:200]).info.run_id
        status = "KILLED"  # or an interrupted run would stay RUNNING for ever
        try:
            self._fill(run_id, record, folder)
            status = "FAILED" if record.error else "FINISHED"
        finally:
            self.client.set_terminated(run_id, status, record.ended)
        return run_id

    def _fill(self, run_id: str, record: Record, folder: Path | None) -> None:
        points = [(key, 0, value) for key, value in record.metrics.items()]
        points += [(key, step, value) for key, curve in record.curves.items() for step, value in curve]
        self.client.log_batch(
            run_id,
            metrics=[Metric(key, value, record.ended, step) for key, step, value in points],
            params=[Param(key, value) for key, value in record.params.items()],
        )
        if fingerprint := record.tags.get("data"):
            table = Dataset(record.params["data"], fingerprint[:32], "local", json.dumps({"uri": INPUT}))
            self.client.log_inputs(run_id, [DatasetInput(table, [InputTag("mlflow.data.context", "input")])])
        if folder:
            self.attach(run_id, folder, written(folder))
        if record.trace:
            self.client.log_text(run_id, record.trace, "traceback.txt")

    def attach(self, run_id: str, folder: Path, names: Sequence[str]) -> None:
        for name in names:
            self.client.log_artifact(run_id, str(folder / name), name.rpartition("/")[0] or None)

    def begin_sweep(self, experiment: str, key: str, name: str, jobs: Sequence[str]) -> str:
        """The sweep's parent run, which is the same one when the sweep is resumed. It holds no metrics."""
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
        """The finished runs of these experiments or of all, newest first."""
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
        """A run and its status, by its id or the start of it."""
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
        """One artifact, or with an empty name all of them."""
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

    def _experiment_id(self, name: str) -> str:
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
    tags = {key.removeprefix(PREFIX): value for key, value in run.data.tags.items() if key.startswith(PREFIX)}
    return Record(
        experiment,
        run.info.run_name,
        run.data.params,
        tags | {"parent": run.data.tags.get(PARENT, "")},
        run.data.metrics,
        started=run.info.start_time,
        error=tags.get("error", ""),
        run_id=run.info.run_id,
    )


def _as_markdown(text: str) -> str:
    """The UI renders a run's description as Markdown, and this one holds users' names."""
    return re.sub(r"[\\`*_\[\]<>!#|~&]", lambda match: f"&#{ord(match[0])};", text[:1500])[:4900]
