"""From a request to its jobs: every combination, checked, with those that cannot differ run once."""

import math
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

from joulecast.app.comparisons.naming import abridged, cut, distinguishing_keys, label
from joulecast.app.job import Job
from joulecast.app.plugins import Plugin
from joulecast.app.sweeps.overrides import MOST_JOBS, Request, values_of
from joulecast.app.tracking.record import LONGEST_PARAMETER, short
from joulecast.core import words
from joulecast.core.errors import InputError, about, unknown
from joulecast.core.settings import name_of
from joulecast.data.load import Dataset, load
from joulecast.studies.config.composition import REMOVE, Settings
from joulecast.studies.config.groups import TABLES, resolved, setting_names
from joulecast.studies.config.loader import Draft, Origin, covers, read_draft
from joulecast.studies.config.paths import VARIANTS
from joulecast.studies.config.strict_yaml import to_yaml
from joulecast.studies.models import canonical
from joulecast.studies.names import with_data_names
from joulecast.studies.spec import Study


@dataclass(frozen=True)
class JobPlan:
    jobs: tuple[Job, ...]
    combinations: int
    is_sweep: bool
    name: str  # of the sweep

    def described(self) -> str:
        if not self.is_sweep:
            return to_yaml(self.jobs[0].config).rstrip()
        return "\n".join([*(job.name for job in self.jobs), self.size()])

    def size(self) -> str:
        alike = self.combinations - len(self.jobs)
        note = f" ({alike:,} more of the {self.combinations:,} combinations cannot differ from them)"
        return f"{words.count(len(self.jobs), 'job')}{note if alike else ''}."


class _Point(NamedTuple):
    """One combination of a sweep's values, as changes to a draft."""

    draft: Draft
    variant: str
    changes: Settings


def plan(request: Request, plugins: tuple[Plugin, ...] = ()) -> JobPlan:
    typed, points = _typed(request), _all_points(request)
    is_sweep = request.multirun or len(points) > 1
    datasets: dict[str, Dataset] = {}
    jobs: dict[str, Job] = {}
    for point in points:
        draft, study, origin = _checked(point, request)
        with origin.named():
            with about("data") if draft.file else nullcontext():
                dataset = _dataset(study, datasets)
            if dataset:
                with_data_names(study, dataset)  # a misspelt name stops a sweep before its first job
        name = draft.name or draft.settings.get("data", {}).get("name") or "study"
        study = canonical(study) if is_sweep else study
        job = Job(
            name, study, dataset, plugins, variant=point.variant, command=request.command, origin=origin
        )
        jobs.setdefault(job.key, job)
    params = abridged([job.params for job in jobs.values()])
    keys = distinguishing_keys(params)
    asked = " ".join(_asked(key, values) for key, values in typed.items() if values != [REMOVE])
    named = [
        replace(job, name=label(job_params, keys) or asked or job.variant)
        for job, job_params in zip(jobs.values(), params, strict=True)
    ]
    return JobPlan(tuple(named), len(points), is_sweep, f"sweep {asked or ' '.join(keys)}".strip())


def configs(request: Request) -> list[Settings]:
    """Returns the settings of every combination, with their defaults. No data are read."""
    return [resolved(_checked(point, request)[1]) for point in _all_points(request)]


def _checked(point: _Point, request: Request) -> tuple[Draft, Study, Origin]:
    origin = point.draft.origin([*_typed(request), *(["data"] if len(request.sources) > 1 else [])])
    with origin.named():
        draft = point.draft.changed(point.changes | {"sweep": REMOVE})
        return draft, draft.study(), origin


def _typed(request: Request) -> dict[str, list[Any]]:
    return {key: values for key, values in request.axes.items() if key != "experiment"}


def _all_points(request: Request) -> list[_Point]:
    names = [name if name is None else str(name) for name in request.axes.get("experiment", [None])]
    drafts = [read_draft(request.sources, request.library, name) for name in names]
    return [point for draft in drafts for point in _points(draft, _typed(request))]


def _points(draft: Draft, typed: Mapping[str, list[Any]]) -> list[_Point]:
    """Combines the study's sweep with the command line's, which wins where both name a key."""
    with draft.origin(typed).named():
        firsts = {key: each[0] for key, each in typed.items() if key != "variant"}
        sweep = draft.changed(firsts).settings.get("sweep")
        if not isinstance(sweep, dict | None):
            raise InputError("sweep: give each key a list of values, as in {seed: [0, 1, 2]}.")
        swept = dict(sweep or {})
        variants = _variants(swept.pop(VARIANTS, {"": {}}), typed.get("variant"))
        axes = {key: _listed(key, values, draft) for key, values in swept.items()}
        axes |= {
            key: values for key, values in typed.items() if key != "variant" and not covers("sweep", key)
        }
        if (size := len(variants) * math.prod(map(len, axes.values()))) > MOST_JOBS:
            raise InputError(
                f"The sweep has {size:,} combinations, and the limit is {MOST_JOBS:,}. Split it."
            )
        return _without_foreign_settings(
            [
                _Point(draft, variant, (changes or {}) | dict(zip(axes, values, strict=True)))
                for (variant, changes), values in product(variants.items(), product(*axes.values()))
            ]
        )


def _variants(variants: Any, wanted: Sequence[Any] | None) -> Mapping[str, Settings]:
    if not (
        variants and isinstance(variants, dict) and all(isinstance(v, dict | None) for v in variants.values())
    ):
        raise InputError("sweep.variants: name each set of changes, as in {plain: {tuner: none}}.")
    for name in wanted or ():
        if name not in variants:
            raise unknown("variant", name, filter(None, variants))
    return {name: variants[name] for name in wanted or variants}


def _listed(key: str, values: Any, draft: Draft) -> list[Any]:
    if isinstance(values, str) and values.startswith(("range(", "glob(")):
        return values_of(key, values, draft.library)
    if not (values and isinstance(values, list)):
        raise InputError(f"sweep.{key}: give a list of values, as in [a, b], or range(10).")
    return values


def _without_foreign_settings(points: list[_Point]) -> list[_Point]:
    """In `forecaster=svr,arima forecaster.kernel=rbf`, the kernel is for the options that have one."""
    foreign = [_foreign_settings(point) for point in points]
    used = {key for point, keys in zip(points, foreign, strict=True) for key in point.changes.keys() - keys}
    return [
        point._replace(changes={k: v for k, v in point.changes.items() if k not in keys & used})
        for point, keys in zip(points, foreign, strict=True)
    ]


def _foreign_settings(point: _Point) -> set[str]:
    paths = [key.split(".") for key in point.changes]
    paths = [path for path in paths if path[0] in TABLES and path[1:] and path[1] != "name"]
    if not paths:
        return set()
    settings = point.draft.changed(point.changes).composed()
    known = {group: setting_names(group, name_of(settings[group])) for group, *_ in paths}
    return {".".join(path) for path in paths if path[1] not in known[path[0]]}


def _dataset(study: Study, loaded: dict[str, Dataset]) -> Dataset | None:
    if study.data is None:
        return None
    key = repr(study.data)  # a dump leaves out the kinds and stocks
    if key not in loaded:
        loaded[key] = load(study.data)
    return loaded[key]


def _asked(key: str, values: list[Any]) -> str:
    return f"{key}={cut(','.join(short(value, LONGEST_PARAMETER) for value in values))}"
