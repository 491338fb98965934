"""The tables of an index forecast: its grades, their odds, and its approaches side by side."""

import pandas as pd

from joulecast.core.result import OddsCell, OddsGrid, Table
from joulecast.index.forecaster import APPROACHES
from joulecast.report.sections.index.backtest import APPROACH_WORDS
from joulecast.report.sections.index.view import View


def group_grid(view: View, ends: pd.DataFrame) -> OddsGrid:
    """Counts the entities in each grade under each scenario."""
    grading, scenarios = view.method.grading, ends["scenario"].unique()
    sizes = ends.value_counts(["grade", "scenario"])
    return OddsGrid(
        f"The grades of {view.names.entities(ends['entity'].nunique())} in {ends['year'].max()}",
        tuple(view.names.scenarios[name] for name in scenarios),
        tuple(
            (f"Grade {label}", tuple(OddsCell(f"{sizes.get((name, each), 0):,}") for each in scenarios))
            for name, label in zip(grading.names, grading.labels, strict=True)
        ),
    )


def odds_table(view: View, graded: pd.DataFrame) -> Table:
    note = "The odds are the share of sample paths in each grade, on the fixed scale and weights."
    frame = graded.drop(columns=["series", "origin", "lo95", "hi95", "unit", "basis"])
    alone = graded["scenario"].nunique() == 1
    return Table(
        frame,
        "The index forecast, and the odds of each grade",
        notes=(note,),
        odds=view.odds_columns,
        headline=alone and not view.has_several_entities,
        columns=tuple(frame.columns.drop("scenario")) if alone else (),
    )


def grades_table(view: View, ends: pd.DataFrame) -> Table:
    odds, several = view.odds_columns, ends["scenario"].nunique() > 1
    latest, forecast = ["latest", "latest_grade"], ["year", "forecast", "lo80", "hi80", "grade"]
    columns = ["entity", "scenario", *latest, *forecast, *odds]
    return Table(
        ends[columns],
        f"The index in its last year, and the odds of each grade, {view.relative_to}",
        odds=odds,
        headline=several and not view.has_several_entities,
        by_entity=True,
        columns=tuple(name for name in columns if several or name != "scenario"),
    )


def approaches_table(points: pd.DataFrame) -> Table:
    names = {series: name for name, series in APPROACHES.items()}
    lines = points[points["series"].isin(names)]
    frame = lines.pivot(index=["entity", "year"], columns="series", values="forecast").rename(columns=names)
    frame = frame.reindex(columns=list(APPROACHES)).rename_axis(columns=None).reset_index()
    notes = tuple(f"{name.capitalize()}: {words}." for name, words in APPROACH_WORDS.items())
    return Table(frame, "The index forecast under each approach", notes=notes)
