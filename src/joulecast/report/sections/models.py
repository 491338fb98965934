"""What was done for each series, and which series got no forecast or no test."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from joulecast.core.forecaster import ModelSummary
from joulecast.core.panel import Key
from joulecast.core.result import Result, Table
from joulecast.core.settings import name_of
from joulecast.core.words import count, listing
from joulecast.evaluation.metrics import SERIES
from joulecast.index.forecaster import APPROACHES
from joulecast.models.tuned import TRIALS
from joulecast.report.sections.naming import Names
from joulecast.report.sections.tuning import tuning_section
from joulecast.studies.models import is_tuned
from joulecast.studies.run import Findings
from joulecast.studies.spec import Study
from joulecast.uncertainty.paths import PATHS

METHOD = (
    f"Bands and odds are read off {PATHS:,} sample paths, which are calibrated on the model's past errors "
    "and move together as far as the series' past errors did.",
    "In each backtest, everything is fitted again on the years known at its start.",
)


def models_section(found: Findings, names: Names) -> Result:
    study, fitted, quoted = found.plan.study, found.outlook.fitted, found.outlook.quoted
    system, inner = fitted.system, {APPROACHES["indicators"], APPROACHES["combined"]}
    others = found.model if system.model == found.chosen else name_of(study.driver_forecaster)
    labels = {
        name: found.model if each == found.chosen else "auto" for name, each in system.link_models.items()
    }
    lines = [
        (*key, labels.get(key.series, others), summary)
        for key, summary in fitted.summaries().items()
        if key in quoted.rows and key.series not in inner
    ]
    for label, fit in found.rivals.items():
        lines += [(*key, label, each) for key, each in fit.summaries().items() if key.series == study.target]
    skipped = {
        key: why for key, why in quoted.skipped.items() if key.series in found.plan.history.series_names
    }
    cautions = (*_undefined(found, names), *_untested(found, names))
    tuning = tuning_section(study, fitted.summaries(), found.backtests.series or found.backtests.index)
    return (
        what_was_done(study, lines, skipped, names)
        .then(Result(cautions=cautions, method=METHOD))
        .then(tuning)
    )


def what_was_done(
    study: Study,
    lines: Sequence[tuple[str, str, str, ModelSummary]],
    skipped: Mapping[Key, str],
    names: Names,
) -> Result:
    """Tabulates `lines`, each of which holds an entity, a series, its forecaster and what that did."""
    frame = pd.DataFrame(
        [(*line[:3], line[3].words) for line in lines], columns=[*SERIES, "forecaster", "what_it_did"]
    )
    tables = {"models": Table(frame, "What was done for each series")}
    if reasons := [(*key, why) for key, why in skipped.items()]:
        tables["skipped"] = Table(pd.DataFrame(reasons, columns=[*SERIES, "why"]), "Not forecast")
    parameters = [
        {"entity": entity, "series": series, "forecaster": label}
        | {name: value for name, value in summary.parameters.items() if name != TRIALS}
        for entity, series, label, summary in lines
    ]
    cautions = (*_skipped(reasons, names), *_idle_tuner(study))
    return Result(cautions=cautions, tables=tables, fitted={"series": parameters})


def _skipped(reasons: list[tuple[str, str, str]], names: Names) -> Iterator[str]:
    for entity, series, why in reasons[:3]:
        yield f"No forecast for {names.key(Key(entity, series))}. {why}"
    if len(reasons) > 3:
        yield f"{count(len(reasons), 'series')} in all have none; skipped.csv says why."


def _idle_tuner(study: Study) -> Iterator[str]:
    if name_of(study.tuner) != "none" and not is_tuned(study):
        model, tuner = name_of(study.forecaster), name_of(study.tuner)
        yield f"{model} declares no search ranges, so {tuner} was not used."


def _keys(table: pd.DataFrame) -> list[Key]:
    return [Key(*key) for key in table[SERIES].drop_duplicates().to_numpy()]


def _some(keys: list[Key], names: Names) -> str:
    return listing(map(names.key, keys), most=3)


def _undefined(found: Findings, names: Names) -> Iterator[str]:
    frame = found.outlook.frame
    if keys := _keys(found.plan.horizon.within(frame[frame["forecast"].isna()])):
        yield f"Years are left out where the formula is undefined on the forecast: {_some(keys, names)}."


def _untested(found: Findings, names: Names) -> Iterator[str]:
    scored, quoted = found.backtests.series, found.outlook.quoted
    tested = set(_keys(scored.chosen_backtest.frame)) if scored else set()
    if tested and (
        keys := [key for key in found.plan.subject.keys if key in quoted.rows and key not in tested]
    ):
        yield f"No backtest covers {_some(keys, names)}: too few years, or none that are recent."
