"""A study as an MLflow model. It stores the config and the data, and refits when it is asked to predict.

Stored models import `StudyModel` from this module by name.
"""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import Any

import mlflow.pyfunc
import pandas as pd

from joulecast.app.plugins import load_files
from joulecast.app.tracking.record import INPUT
from joulecast.core import units
from joulecast.core.errors import InputError, about
from joulecast.core.panel import NO_ENTITY
from joulecast.core.settings import checked
from joulecast.data.derived import with_inputs
from joulecast.data.frames import read_frame
from joulecast.data.gather import gather
from joulecast.data.load import Dataset, load
from joulecast.data.periods import read_periods
from joulecast.data.spec import DataSpec, FileSpec
from joulecast.data.stored import past_years, table_from_csv, with_further_columns
from joulecast.studies.config.saved import CONFIG, read_config
from joulecast.studies.fitted import FittedStudy
from joulecast.studies.names import with_data_names
from joulecast.studies.plan import Plan
from joulecast.studies.questions import Questions
from joulecast.studies.spec import Study

KEY = ["entity", "series", "year"]


class StudyModel(mlflow.pyfunc.PythonModel):
    def load_context(self, context: Any) -> None:
        folder = Path(context.artifacts["study"])
        load_files([str(path) for path in sorted(folder.glob("plugins/*/*"))])
        study = checked(Study, read_config(folder / CONFIG))
        assert study.data
        self.dataset = load(study.data, table_from_csv((folder / INPUT).read_bytes().decode()))
        self.study = with_data_names(study, self.dataset)

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        """Lays the values of a long frame over the stored ones, refits, and returns the forecast table."""
        study, frame = self.study, pd.DataFrame(model_input)
        if study.periods:
            fitted = FittedStudy.of(study, _with_periods(study, self.dataset, frame))
        else:
            fitted = FittedStudy(_without_overtaken(Plan(*_updated(study, self.dataset, frame))))
        return fitted.answer().table.reset_index(drop=True)


def _updated(study: Study, dataset: Dataset, frame: pd.DataFrame) -> tuple[Study, Dataset]:
    if frame.empty:
        return study, dataset
    table = with_further_columns(dataset.table)
    rows = with_further_columns(_converted(_matched(_read(frame), dataset), table))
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


def _with_periods(study: Study, dataset: Dataset, frame: pd.DataFrame) -> Dataset:
    """Returns the stored data with the frame's months or quarters laid over them."""
    if frame.empty:
        return dataset
    table, per_year = dataset.table, 12 if "month" in frame and frame["month"].notna().any() else 4
    rows = _converted(_matched(read_periods(frame, per_year), dataset), table)
    ways = table[table["period"] > 0].drop_duplicates("series").set_index("series")["kind"]
    year, period = divmod(rows["year"], per_year)
    rows = rows.assign(year=year, period=period + 1, per_year=per_year, kind=rows["series"].map(ways))
    table = pd.concat([table, rows.dropna(subset="kind")]).drop_duplicates(
        [*KEY, "period", "per_year"], keep="last"
    )
    assert study.data
    return load(study.data, table.reset_index(drop=True))


def _without_overtaken(plan: Plan) -> Plan:
    """Drops each scenario that new data have overtaken, such as one for 2025 once 2025 is history."""
    for name, assumptions in plan.study.scenarios.items():
        alone = plan.study.model_copy(update={"scenarios": {name: assumptions}, "scenario": None})
        try:
            Questions(plan, alone).scenarios  # noqa: B018
        except InputError as error:
            warnings.warn(f"This scenario is left out. {error}", stacklevel=2)
            rest = {other: each for other, each in plan.study.scenarios.items() if other != name}
            plan = Plan(plan.study.model_copy(update={"scenarios": rest}), plan.dataset)
    return plan


def _read(frame: pd.DataFrame) -> pd.DataFrame:
    """Returns the frame's values for whole years, with the units that it states."""
    if "value" not in frame:
        raise InputError("The frame needs the columns series, year and value, with a line for each value.")
    spec = checked(DataSpec, {})
    table = gather(spec, {}, [read_frame(frame, spec.options_of(FileSpec.model_validate("")))]).table
    return past_years(table).merge(table[["series", "unit"]].drop_duplicates("series"))


def _converted(rows: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
    """Converts the values to the stored units. A value without a unit is taken to be in those already."""
    wanted, factors = stored.drop_duplicates("series").set_index("series")["unit"], {}
    for name, unit in rows[["series", "unit"]].drop_duplicates().to_numpy():
        with about(name):
            factors[name, unit] = units.required_factor(unit, wanted[name]) if unit and wanted[name] else 1.0
    times = [factors[pair] for pair in zip(rows["series"], rows["unit"], strict=True)]
    return rows.assign(value=rows["value"] * times, unit=rows["series"].map(wanted))


def _matched(rows: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """Puts the values under the study's names, and drops derived series, which are worked out anew."""
    if len(entities := dataset.table["entity"].unique()) == 1:
        rows = rows.assign(entity=rows["entity"].replace(NO_ENTITY, entities[0]))
    rows = rows.assign(series=rows["series"].map({name: dataset.named(name) for name in set(rows["series"])}))
    if len(rows := rows[~rows["series"].isin(list(dataset.formulas))]) == 0:
        raise InputError("The frame has only derived series. Give the series that they are made from.")
    return rows
