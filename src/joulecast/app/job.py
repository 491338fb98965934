"""One job: a study and its data, run and saved. It knows nothing of MLflow, so that workers never load it."""

from __future__ import annotations

import json
import math
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from joulecast.app.plugins import Plugin, as_options, cause
from joulecast.app.tracking import notes
from joulecast.app.tracking.record import (
    INPUT,
    LONGEST_PARAMETER,
    METRIC_KEYS,
    Record,
    command_line,
    digest,
    flat_params,
    short,
    versions,
)
from joulecast.core import words
from joulecast.core.errors import InputError, unknown
from joulecast.core.grouping import grouped
from joulecast.core.periods import numbered, period_span, periods_a_year
from joulecast.core.result import Result
from joulecast.core.seeding import seeded
from joulecast.data.load import Dataset
from joulecast.data.stored import table_to_csv
from joulecast.evaluation.backtest import CASE
from joulecast.evaluation.comparison import compared_lines
from joulecast.report.compose import composed, result_of
from joulecast.report.destination import write_folder
from joulecast.report.folder import FORMATS, contents
from joulecast.report.pictures import Map
from joulecast.studies.config.groups import resolved
from joulecast.studies.config.loader import Origin
from joulecast.studies.config.saved import FORMAT, PROVENANCE
from joulecast.studies.fitted import FittedStudy
from joulecast.studies.outlook import Outlook
from joulecast.studies.run import findings
from joulecast.studies.spec import Study


@dataclass(frozen=True, eq=False)
class Job:
    experiment: str
    study: Study
    dataset: Dataset | None
    plugins: tuple[Plugin, ...] = ()
    name: str = ""
    variant: str = ""
    command: str = ""
    origin: Origin = field(default_factory=Origin)

    @cached_property
    def config(self) -> dict:
        return resolved(self.study)

    @cached_property
    def params(self) -> dict[str, str]:
        params = {"experiment": self.experiment, **flat_params(self.config, LONGEST_PARAMETER)}
        params["version"] = f"{versions()['joulecast']}+{digest(versions(), 7)}"
        plugins = ", ".join(f"{plugin.path.name} #{plugin.digest[:12]}" for plugin in self.plugins)
        return params | {key: text for key, text in (("variant", self.variant), ("plugins", plugins)) if text}

    @property
    def fingerprint(self) -> str:
        return self.dataset.fingerprint if self.dataset else ""

    @cached_property
    def key(self) -> str:
        """A hash of the job's settings, data, code and libraries. It does not depend on where the files
        lie."""
        data = {key: value for key, value in self.config.get("data", {}).items() if key != "files"}
        code = [versions(), [plugin.digest for plugin in self.plugins]]
        return digest([self.experiment, self.config | {"data": data}, self.fingerprint, code])

    @property
    def provenance(self) -> dict:
        return {
            "format": FORMAT,
            "experiment": self.experiment,
            "name": self.name,
            "data": self.fingerprint,
            "plugins": {plugin.path.name: plugin.digest for plugin in self.plugins},
            "versions": versions(),
        }

    def repeated_from(self, reference: str) -> Job:
        """Returns the job with `joulecast rerun` on a run or a folder as its command."""
        return replace(
            self, command=command_line(["joulecast", "rerun", reference, *as_options(self.plugins)])
        )

    def compute(self, on_outlook: Callable[[Outlook], None] | None = None) -> Result:
        """Runs the study. `on_outlook` gets a yearly study's forecasts and odds before the backtests
        begin."""
        study, dataset = self.study, self.dataset
        with self.origin.named(), seeded(study.seed):  # a plugin of any kind then repeats
            if on_outlook and dataset and not (study.periods or study.contest):
                fitted = FittedStudy.of(study, dataset)
                on_outlook(fitted.what_if())
                result = composed(study, dataset, findings(fitted))
            else:
                result = result_of(study, dataset)
        return replace(result, config=self.config, command=self.command)

    def save(
        self, result: Result, folder: Path, formats: Sequence[str], lead_figure: bool = False, each: Map = map
    ) -> dict[str, bytes]:
        """Writes the result folder and returns its files. With `lead_figure`, only the first figure is
        drawn."""
        provenance = self.provenance | {"formats": list(formats)}
        extra = {PROVENANCE: json.dumps(provenance, indent=2) + "\n", notes.SUMMARY: notes.summary(result)}
        if self.dataset:
            extra[INPUT] = table_to_csv(self.dataset.table)
        if lead_figure:
            result, formats = replace(result, charts=result.charts[:1]), ["figures"]
        files = contents(result, folder, formats, extra, each=each)
        write_folder(files, folder)
        return files

    def finished(self, result: Result, started: int) -> Record:
        metrics = dict.fromkeys(METRIC_KEYS, math.nan) | dict(result.metrics)
        return replace(
            self._record(started, _scoring(result) | {"cautions": notes.cautions_tag(result.cautions)}),
            note=notes.of_run(result),
            tuned=_tuned(result.fitted),
            metrics={key: _defined(value) for key, value in metrics.items()},
            curves={
                name: [(int(step), _defined(value)) for step, value in curve.items()]
                for name, curve in result.curves.items()
            },
        )

    def failed(self, error: BaseException, started: int) -> Record:
        trace = "" if isinstance(error, InputError) else "".join(traceback.format_exception(error))
        return replace(
            self._record(started, {}), error=cause(error), trace=trace, note=notes.of_failure(cause(error))
        )

    def _record(self, started: int, tags: Mapping[str, str]) -> Record:
        own = {
            "format": str(FORMAT),
            "job": self.key,
            "data": self.fingerprint,
            "command": self.command[:4000],
        }
        own |= {f"plugin.{at}": plugin.digest for at, plugin in enumerate(self.plugins)}
        name = self.name or self.experiment
        return Record(self.experiment, name, self.params, {**own, **tags}, started=started, ended=now())


def now() -> int:
    return time.time_ns() // 1_000_000


def formats_named(written: str | None) -> tuple[str, ...]:
    if written is None or written == "all":
        return FORMATS
    names = [] if written == "none" else [name.strip() for name in written.split(",")]
    for name in names:
        if name not in FORMATS:
            raise unknown("format", name, ["all", "none", *FORMATS])
    return tuple(name for name in FORMATS if name in names)


def _tuned(fitted: Mapping[str, Any]) -> dict[str, str]:
    """Returns the settings that the tuner chose, for the final fit and for each of the backtest's fits."""
    names = fitted.get("tuned", {})
    params = {f"forecaster.{name}": "tuned" for name in names}
    params |= {f"final_fit.{name}": short(value, LONGEST_PARAMETER) for name, value in names.items()}
    for origin, lines in grouped((line["origin"], line) for line in fitted.get("backtests", ())).items():
        for name in names:
            params[f"backtest_from_{origin}.{name}"] = short(
                list(dict.fromkeys(line[name] for line in lines)), LONGEST_PARAMETER
            )
    return params


def _defined(value: float | None) -> float:
    return float(value) if value is not None and math.isfinite(value) else math.nan


def _scoring(result: Result) -> dict[str, str]:
    """Returns tags that say what the metrics were measured on, so that unlike runs are never ranked
    together."""
    if "backtest" not in result.tables or result.tables["backtest"].frame.empty:
        return {
            "cases": digest([result.config.get(key) for key in ("contest", "target", "split", "horizon")])
        }
    frame = result.tables["backtest"].frame
    scored, per_year = compared_lines(numbered(frame)), periods_a_year(frame)
    series = scored["series"].unique()
    what = series[0] if len(series) == 1 else words.count(len(series), "series")
    years, origins = (period_span(scored[at].min(), scored[at].max(), per_year) for at in ("year", "origin"))
    return {
        "cases": _hashed(scored[CASE]),
        "truth": _hashed(scored[CASE].assign(actual=scored["actual"].astype("float32"))),
        "scored": f"{what} in {years}, forecast from {origins}",
    }


def _hashed(frame: pd.DataFrame) -> str:
    """Returns a hash of the rows that does not depend on their order."""
    return f"{pd.util.hash_pandas_object(frame, index=False).to_numpy().sum():016x}"
