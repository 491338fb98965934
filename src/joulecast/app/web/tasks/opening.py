"""A new document, from a shipped example, from uploads, or from what the command names."""

import hashlib
import json
import math
import shutil
from collections.abc import Sequence
from pathlib import Path

from joulecast.app.web.shelf import FILES, Document, file_name
from joulecast.app.web.tasks.study import checked_study, dataset_of
from joulecast.core.errors import InputError
from joulecast.core.words import listing
from joulecast.data.finder.cells.workbooks import within
from joulecast.studies.config.loader import Draft, read_draft
from joulecast.studies.config.options import Library
from joulecast.studies.config.paths import is_yaml
from joulecast.studies.config.strict_yaml import read_yaml
from joulecast.studies.names import with_data_names
from joulecast.studies.spec import Study

MOST_AT_ONCE = 8  # entities; a study of more is shown one at a time, unless they are summed or compared


def from_example(folder: Path, example: str) -> Document:
    return _document(folder, read_draft([], Library(), example))


def from_command(folder: Path, sources: Sequence[str]) -> Document:
    """Copies in the files that the command names. Whoever can type the command may name any file."""
    experiments = [word.partition("=")[2] for word in sources if word.startswith("experiment=")]
    paths = [word for word in sources if not word.startswith("experiment=")]
    if settings := [word for word in paths if "=" in word and not Path(word).exists()]:
        raise InputError(f"{settings[0]} is no file. The app takes a study, data files or experiment=NAME.")
    draft = read_draft(paths, Library(), *experiments[-1:])
    with draft.origin(()).named():
        names: list[str] = []
        for path in _files_of(draft):
            if not path.is_file():
                raise InputError(f"There is no file {path}. Check its name.")
            within(path.stat().st_size, "bytes", path.name)
            names.append(f"{len(names) + 1}-" * (file_name(path.name) in names) + file_name(path.name))
            shutil.copyfile(path, folder / FILES / names[-1])
        return _document(folder, draft, names)


def from_uploads(folder: Path, files: Sequence[str]) -> Document:
    """A study finds its data among the uploads by their names, whatever folders it names."""
    paths = [folder / FILES / file_name(name) for name in files]
    studies, tables = [p for p in paths if is_yaml(p)], [p.name for p in paths if not is_yaml(p)]
    if not studies:
        return _document(folder, read_draft(list(map(str, paths)), Library()), tables)
    try:
        bases = {base for study in studies for base in _bases(study, studies)}
        leading = [str(study) for study in studies if study.name not in bases]
        draft = read_draft(leading or [str(studies[0])], Library())
    except InputError as error:
        raise InputError(str(error).replace(str(folder / FILES / "x")[:-1], "")) from None
    wanted = [file_name(path.name) for path in _files_of(draft)]
    if lacking := [name for name in wanted if name not in tables]:
        return {"lacking": f"{studies[0].name} reads {listing(lacking)}. Add that too."}
    return _document(folder, draft, wanted)


def _files_of(draft: Draft) -> list[Path]:
    spec = draft.study().data
    return [Path(file.path) for file in spec.files] if spec else []


def _bases(study: Path, uploaded: Sequence[Path]) -> list[str]:
    """Returns the studies that it builds on, which must be shipped or uploaded."""
    written, allowed = read_yaml(study), [*Library().experiments, *(path.name for path in uploaded)]
    defaults = written.get("defaults")
    named = [each for each in defaults if isinstance(each, str)] if isinstance(defaults, list) else []
    bases = [str(base) for base in (written.get("extends"), *named) if base not in (None, "_self_")]
    for base in bases:
        if base not in allowed:
            raise InputError(
                f"{study.name} builds on {base}, which is not among the files. Add it, under that name."
            )
    return bases


def _document(folder: Path, draft: Draft, files: Sequence[str] = ()) -> Document:
    """`files` are the stored names of the draft's files, in order."""
    written = _as_written(draft.study())
    if "data" in written:
        entries = zip(written["data"].get("files", []), files, strict=True)
        written["data"]["files"] = [entry | {"path": name} for entry, name in entries]
    study, guessed = checked_study(folder, written), not draft.file
    view = {"screen": "data" if guessed else "outlook"}
    if guessed:
        written = {"data": written["data"]}
    else:
        assert study.data
        dataset = dataset_of(study.data)
        study, entities = with_data_names(study, dataset), dataset.panel.entities
        written = _as_written(study) | {"data": written["data"]}
        if study.index != "none":
            written["indicators"] = {
                dataset.named(n): each for n, each in written.get("indicators", {}).items()
            }
            view["screen"] = "outlook" if study.target or study.parts else "index"
        if len(entities) > MOST_AT_ONCE and not (study.regions or study.indicators):
            written["data"]["entities"] = [(study.show or entities)[0]]
        elif study.data and study.data.entities:
            written["data"]["entities"] = list(entities)
        if periods := study.periods:  # the outlook is yearly, and its months are a view of it
            written["horizon"], view["by"] = math.ceil(periods.steps / periods.per_year), "period"
        view["scenario"] = study.scenario or next(iter(study.scenarios), "trend")
    digest = hashlib.sha256(json.dumps(written).encode())
    for name in files:
        digest.update((folder / FILES / name).read_bytes())
    title = written.pop("title", "") or draft.name
    return {"title": title, "study": written, "view": view, "guessed": guessed, "origin": digest.hexdigest()}


def _as_written(study: Study) -> dict:
    """Writes a study in one spelling, so that the page need not know the short forms or data options."""
    left_out = {"sweep": True, "scenario": True, "data": {"name"}}
    return study.model_dump(mode="json", exclude_defaults=True, exclude=left_out)  # type: ignore[arg-type]
