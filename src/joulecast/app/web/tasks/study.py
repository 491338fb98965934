"""From a document to the study that it stands for, with its data and its fit kept for the next question."""

import json
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from joulecast.app.web.shelf import FILES, Document
from joulecast.core.errors import InputError
from joulecast.core.key import NO_ENTITY
from joulecast.data.finder.source import Source, read_file
from joulecast.data.gather import files_of, gather
from joulecast.data.joining import join
from joulecast.data.load import Dataset, load
from joulecast.data.observations import Observations
from joulecast.data.places import is_total
from joulecast.data.spec import DataSpec, ReadOptions
from joulecast.data.starter import starter_study
from joulecast.policy.spec import LEVELS
from joulecast.studies.config.loader import Draft
from joulecast.studies.config.strict_yaml import parse_yaml
from joulecast.studies.fitted import FittedStudy
from joulecast.studies.spec import Study

Written = dict[str, Any]  # the keys of a study file
QUESTIONS = ("scenarios", "policy_targets", "horizon")
NAMING_OTHERS = ("replaced_by", "through", "switches_to")
FEWEST_INDICATORS = 2
NEEDS_NETWORK = "chronos"


@dataclass(frozen=True, eq=False)
class Basis:
    """A study without its questions, with its data and its fit."""

    written: Written
    study: Study
    dataset: Dataset
    suggested: Written  # the questions of a study that has stated none

    @cached_property
    def fitted(self) -> FittedStudy:
        return FittedStudy.of(self.study, self.dataset)

    @cached_property
    def all_entities(self) -> list[str]:
        assert self.study.data
        return entities_in(join(sources_of(self.study.data), self.study.data.same_entity)[0])

    def questions(self, written: Written) -> tuple[Written, list[str]]:
        """Returns the questions that these data can answer, and the names of the series that they lack.

        The document keeps the rest, for when their country or their series is chosen again.
        """
        panel, written = self.fitted.plan.series, self.suggested | written
        present, lacking, scenarios, targets = set(panel.series_names), [], dict[str, Written](), []
        for scenario, stated in written.get("scenarios", {}).items():
            scenarios[scenario] = {}
            for name, how in stated.items():
                refuse_network(how.get("forecaster"))
                needed = [name, *(other for key in NAMING_OTHERS for other in how.get(key, ()))]
                lacking += [each for each in needed if each not in present]
                if present >= {*needed} and (narrowed := _for_entities(how, panel.entities)):
                    scenarios[scenario][name] = narrowed
        for target in written.get("policy_targets", []):
            needed = [target["series"], *filter(None, [target.get("per")]), *target.get("lever", ())]
            lacking += [each for each in needed if each not in present]
            if present >= {*needed} and (narrowed := _for_entities(target, panel.entities)):
                targets.append(narrowed)
        asked = {"scenarios": scenarios, "policy_targets": targets, "horizon": written.get("horizon", 5)}
        return asked, list(dict.fromkeys(lacking))


def _for_entities(stated: Written, entities: Collection[str]) -> Written | None:
    """Narrows an assumption, a target or a correction to these entities. Returns None if it names none."""
    kept: Written = {key: _only(entities, stated[key]) for key in LEVELS if isinstance(stated.get(key), dict)}
    if isinstance(whose := stated.get("entity"), list):
        kept["entity"] = [each for each in whose if each in entities]
    elif whose and whose not in entities:
        return None
    return stated | kept if all(kept.values()) else None


def entities_in(observations: Observations) -> list[str]:
    return sorted(set(observations.names("entity")) - {NO_ENTITY})


def basis_of(folder: Path, document: Document) -> Basis:
    written = {key: value for key, value in document["study"].items() if key not in QUESTIONS}
    return _basis(folder, json.dumps(written), bool(document.get("guessed")), file_stamps(folder))


def whole_study(folder: Path, document: Document) -> Written:
    """Returns the study whose results the page shows, as a study file would state it."""
    basis = basis_of(folder, document)
    return basis.written | basis.questions(document["study"])[0] | {"title": document["title"]}


@lru_cache(maxsize=4)
def _basis(folder: Path, text: str, guessed: bool, stamps: tuple) -> Basis:
    written = json.loads(text)
    data = written["data"]
    if chosen := data.get("entities"):
        chosen = [*chosen, *written.get("regions", ())]
        for holder, key in ((data, "corrections"), (written, "published")):
            holder[key] = [each for each in holder.get(key, ()) if _for_entities(each, chosen)]
        written["show"] = [each for each in written.get("show", ()) if each in chosen]
    starter: Written = {}
    if guessed:
        written, starter = _with_guessed_structure(folder, written)
    if len(written.get("indicators", ())) < FEWEST_INDICATORS:
        written.pop("index", None)
    study = checked_study(folder, written)
    assert study.data
    dataset = dataset_of(study.data)
    return Basis(written, study, dataset, _suggested(starter, dataset) if guessed else {})


def _suggested(starter: Written, dataset: Dataset) -> Written:
    """Returns the starter's example questions, and a horizon in a round year at least ten away."""
    targets = [each | {"name": f"{each['name']} (an example)"} for each in starter.get("policy_targets", [])]
    horizon = max(starter["horizon"], 5 * math.ceil((dataset.panel.last_year + 10) / 5))
    return {"scenarios": starter.get("scenarios", {}), "policy_targets": targets, "horizon": horizon}


def checked_study(folder: Path, written: Written) -> Study:
    """This is the only way from the page to a study, which may read only its own files and shipped tables."""
    study = Draft().changed(written, folder / FILES).study()
    if study.contest or not study.data:
        raise InputError("This study is a contest of tuners, so it has no forecasts to ask about.")
    if any(Path(file.path).parent != folder / FILES for file in study.data.files):
        raise InputError("A study here reads only the files that were added to it.")
    refuse_network([study.forecaster, study.driver_forecaster, study.compare_with])
    return study


def spec_of(folder: Path, data: Written) -> DataSpec:
    spec = checked_study(folder, {"data": data}).data
    assert spec
    return spec


def refuse_network(choices: Any) -> None:
    if json.dumps(NEEDS_NETWORK) in json.dumps(choices):
        raise InputError("Chronos needs the network, which the app never uses. Choose another forecaster.")


def dataset_of(spec: DataSpec) -> Dataset:
    return load(spec, sources=sources_of(spec))


def sources_of(spec: DataSpec) -> list[Source]:
    """Reads the files, and keeps them, so that choosing another country does not read them again."""
    sources, for_all = [], spec.model_copy(update={"entities": ()})
    for file in files_of(spec):
        path = Path(file.path)
        changed = path.stat().st_mtime_ns if path.exists() else 0
        source = _source(path, changed, for_all.options_of(file).model_dump_json())
        if NO_ENTITY in source.observations.names("entity"):  # the one chosen entity then names it
            source = _source(path, changed, spec.options_of(file).model_dump_json())
        sources.append(source)
    return sources


@lru_cache(maxsize=16)
def _source(path: Path, changed: int, options: str) -> Source:
    return read_file(path, ReadOptions.model_validate_json(options))


def default_entity(observations: Observations) -> str:
    """Picks, among the single places with about the most values, the one whose values are largest."""
    cells = observations.cells
    each = cells["value"].abs().groupby(cells["line"].map(observations.lines["entity"])).agg(["size", "sum"])
    singles = each[[not is_total(name) for name in each.index]]
    each = singles if len(singles) else each
    return str(each["sum"][each["size"] >= 0.9 * each["size"].max()].idxmax())


def file_stamps(folder: Path) -> tuple:
    """Returns a key for caches, which changes when a file is replaced."""
    return tuple(sorted((file.name, file.stat().st_mtime_ns) for file in (folder / FILES).glob("[!.]*")))


def starter_for(dataset: Dataset) -> Written:
    """Returns the study that `joulecast init` would write."""
    return parse_yaml(starter_study(DataSpec.model_validate({}), dataset, Path("study.yaml"))[0])


def _with_guessed_structure(folder: Path, written: Written) -> tuple[Written, Written]:
    """Adds the totals, shares and CO2 of the first chosen country's starter study, and returns that too."""
    data = written["data"]
    spec = spec_of(folder, data)
    table = gather(spec, {}, sources_of(spec)).table
    present, kinds = set(table["series"]), written.get("kinds", {})
    entity = (spec.entities or table["entity"].tolist())[0]
    data["series"] = _only(present, data.get("series", {}))
    data["corrections"] = [each for each in data.get("corrections", []) if each["series"] in present]

    lines = table[table["entity"] == entity]
    names = set(lines["series"])
    corrections = [
        each for each in spec.corrections if each.series in names and each.entity in (None, entity)
    ]
    stated = {"kinds": _only(names, kinds), "corrections": corrections}
    starter = starter_for(load(spec.model_copy(update=stated), lines))
    for name, entry in _only(data["series"], starter["data"]["series"]).items():
        if isinstance(entry, dict):  # the unit of a power mix that has none
            data["series"][name].setdefault("unit", entry["unit"])
    data["derived"] = starter["data"].get("derived", {})
    present |= data["derived"].keys()
    structure = {
        "kinds": starter.get("kinds", {}) | _only(present, kinds),
        "parts": starter.get("parts", {}),
        "indicators": _only(present, written.get("indicators", {})),
    }
    return written | structure, starter


def _only(names: Collection[str], entries: Mapping[str, Any]) -> Written:
    return {name: entry for name, entry in entries.items() if name in names}
