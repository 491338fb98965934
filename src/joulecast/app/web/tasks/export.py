"""The exports: the study file, and a tracked run of it."""

import io
import shutil
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from joulecast.app import cli
from joulecast.app.web.plain import plain
from joulecast.app.web.shelf import FILES, RUNS, Document
from joulecast.app.web.tasks.study import Written, whole_study
from joulecast.core.errors import InputError
from joulecast.report.names import safe_names
from joulecast.studies.config.strict_yaml import to_yaml
from joulecast.studies.spec import Study

NAME_WORDS = 5  # of the title
FORMATS = "page,word,workbook"


def study_file(folder: Path, document: Document) -> dict[str, Any]:
    """Returns the study as YAML, which expects its data files beside it."""
    study, name = whole_study(folder, document), _name(document)
    heading = f"# A joulecast study. Keep its data files beside it.\n# Run it with: joulecast run {name}\n"
    files = [file["path"] for file in study["data"].get("files", ())]
    return {"name": name, "text": heading + _text(study), "files": files}


def tracked_run(folder: Path, document: Document) -> dict[str, Any]:
    """Runs `joulecast run` on the study as it stands, and returns where the results are."""
    study = whole_study(folder, document)
    files = [file | {"path": f"../../{FILES}/{file['path']}"} for file in study["data"].get("files", ())]
    (folder / RUNS).mkdir(exist_ok=True)
    run = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=folder / RUNS))
    file, results = run / _name(document), run / "results"
    file.write_text(_text(study | {"data": study["data"] | {"files": files}}), "utf-8")
    typed = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
        cli.main(["run", str(typed), "--output", str(results), "--formats", FORMATS])
    trouble = errors.getvalue().replace("joulecast: ", "").replace(f"{typed}: ", "").strip()
    if not results.exists():
        shutil.rmtree(run)
        raise InputError(trouble)
    return {"path": results.relative_to(folder).as_posix(), "folder": str(results), "trouble": plain(trouble)}


def _name(document: Document) -> str:
    words = document["title"].lower().replace("'", "").split()[:NAME_WORDS]
    return f"{safe_names([' '.join(words)])[0]}.yaml"


def _text(study: Written) -> str:
    """Writes the keys in the manual's order, without those that are empty."""

    def stated(entries: Written) -> Written:
        return {key: value for key, value in entries.items() if value not in ({}, [])}

    ordered = {key: study[key] for key in Study.model_fields if key in study}
    return to_yaml(stated(ordered | {"data": stated(study["data"])}))
