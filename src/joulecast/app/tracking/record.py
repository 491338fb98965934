"""What is tracked about a run, apart from its files. A change to it needs a new `saved.FORMAT`."""

from __future__ import annotations

import hashlib
import json
import os
import platform
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from joulecast.core.result import METRICS

METRIC_KEYS = (*METRICS, "skill", "evaluations")
INPUT = "input.csv"
NOTES = ".jobs"  # in a sweep's folder
LIBRARIES = (
    "numpy",
    "pandas",
    "scipy",
    "scikit-learn",
    "statsmodels",
    "xgboost",
    "xgboost-cpu",
    "numba",
    "optuna",
    "cmaes",
    "arch",
    "pint",
    "chronos-forecasting",
    "torch",
)
WITH_SETTINGS = ("index", "forecaster", "tuner", "split", "contest")
LONGEST_VALUE = 60
LONGEST_PARAMETER = 6000  # MLflow's limit


@dataclass(frozen=True)
class Record:
    """A run as it is tracked. The tag `job` identifies the work, `data` the input table, `cases` the series
    and years that were scored, and `truth` the values that they were scored against."""

    experiment: str
    name: str
    params: Mapping[str, str]
    tags: Mapping[str, str]
    metrics: Mapping[str, float] = field(default_factory=dict)
    curves: Mapping[str, Sequence[tuple[int, float]]] = field(default_factory=dict)
    started: int = 0  # milliseconds since 1970
    ended: int = 0
    error: str = ""  # the cause, if the run failed
    trace: str = ""  # the traceback, unless the fault was in the input
    run_id: str = ""
    note: str = ""  # the description, in Markdown
    tuned: Mapping[str, str] = field(default_factory=dict)  # what a tuner chose, laid over `params`

    @property
    def formats(self) -> set[str]:
        """The output formats that the store holds for this run."""
        return set(filter(None, self.tags.get("formats", "").split(",")))

    def tagged(self, **tags: str) -> Record:
        return replace(self, tags={**self.tags, **tags})


def formats_in(provenance: bytes) -> set[str]:
    return set(json.loads(provenance).get("formats", ()))


def command_line(words: Sequence[str], windows: bool = os.name == "nt") -> str:
    """Quotes a command for the user's shell. Only double quotes work in both cmd and PowerShell."""
    if not windows:
        return shlex.join(words)
    escaped = [re.sub(r'(\\*)("|\Z)', lambda m: 2 * m[1] + (m[2] and '\\"'), word) for word in words]
    plain = [re.fullmatch(r"[\w.:=+/\\-]+", word) for word in words]
    return " ".join(
        word if bare else f'"{safe}"' for word, safe, bare in zip(words, escaped, plain, strict=True)
    )


def digest(value: Any, length: int = 16) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:length]


@cache
def versions() -> dict[str, str]:
    """Returns the versions of all that can change a number. The hash of the source notices a checkout's
    edits."""
    source = hashlib.sha256()
    package = Path(__file__).parents[2]
    for path in sorted(package.rglob("*.py")):
        if path.relative_to(package).parts[0] not in ("app", "report"):
            source.update(path.read_bytes().replace(b"\r\n", b"\n"))
    found = {"joulecast": metadata.version("joulecast"), "source": source.hexdigest()[:16]}
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found | {"python": platform.python_version()}


def flat_params(config: Mapping[str, Any], longest: int = LONGEST_VALUE) -> dict[str, str]:
    """Flattens a config to MLflow parameters. Only its title and its files' folders are left out."""
    params: dict[str, Any] = {}
    for key, entry in config.items():
        if key == "data":
            params |= _data_params(entry)
        elif key in WITH_SETTINGS and isinstance(entry, dict):
            params |= {key if k == "name" else f"{key}.{k}": value for k, value in entry.items()}
        elif key != "title":
            params[key] = entry
    return {key: short(value, longest) for key, value in params.items()}


def _data_params(data: Mapping[str, Any]) -> dict[str, Any]:
    files = [Path(file["path"]).name for file in data.get("files", ())]
    rest = {f"data.{k}": value for k, value in data.items() if k not in ("name", "example", "files")}
    return {"data": files or data.get("name") or data.get("example")} | rest


def short(value: Any, longest: int = LONGEST_VALUE) -> str:
    """Writes a value in one line. One that is cut ends in a hash, so different values stay different."""
    text = _spelt(value)
    return text if len(text) <= longest else f"{text[: longest - 12]}... #{digest(text, 7)}"


def _spelt(value: Any, nested: bool = False) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_spelt(item, True)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        items = ", ".join(_spelt(item, True) for item in value)
        return f"[{items}]" if nested or not value else items
    return value if isinstance(value, str) else json.dumps(value)
