"""Other people's forecasts, and where they lie among our sample paths."""

import numpy as np
import pandas as pd

from joulecast.core.errors import InputError
from joulecast.core.key import Key
from joulecast.studies.outlook import Outlook
from joulecast.studies.plan import Plan
from joulecast.studies.spec import Published


def entities_of(outlook: Published, plan: Plan) -> list[str]:
    """Lists the entities that a published forecast is for: one, or all if it is of the target and names
    none."""
    held = [key.entity for key in plan.series.keys if key.series == outlook.series]
    entities, key = [e for e in held if outlook.entity in (None, e)], f"published.{outlook.name}"
    if not entities:
        raise InputError(
            f"{outlook.entity or 'the study'} has no {outlook.series} to set it beside.", key=key
        )
    if len(entities) > 1 and outlook.series != plan.study.target:
        raise InputError(f"say whose {outlook.series} it is, as in 'entity: {entities[0]}'.", key=key)
    return entities


def published_points(plan: Plan) -> pd.DataFrame:
    points = [
        (entity, each.series, each.name, year, value)
        for each in plan.study.published
        for entity in entities_of(each, plan)
        for year, value in sorted(each.values.items())
    ]
    return pd.DataFrame(points, columns=["entity", "series", "label", "year", "value"]).astype({"year": int})


def placed(outlook: Outlook) -> pd.DataFrame:
    """Sets the published points beside the quoted forecast, with the share of its paths that are lower."""
    table, scenario = outlook.frame.dropna(subset="forecast"), next(iter(outlook.scenarios))
    ours = table[table["scenario"] == scenario].drop(columns=["origin", "basis"])
    frame = published_points(outlook.plan).merge(ours)
    quoted, lower = outlook.quoted, np.empty(len(frame))
    years, values = frame["year"].to_numpy(), frame["value"].to_numpy()[:, None]
    for key, lines in frame.groupby(["entity", "series"]).indices.items():
        row = quoted.rows[Key(*key)]
        paths = quoted.paths(np.array([row]))[0, years[lines] - quoted.origins[row] - 1]
        lower[lines] = (paths < values[lines]).mean(axis=1)
    return frame.assign(paths_below=lower)
