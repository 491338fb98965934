"""A study of an index: where it stands, where it is heading, why, and how sure that is."""

from collections.abc import Mapping
from dataclasses import replace

from joulecast.core.errors import InputError, about
from joulecast.core.panel import Key, Panel
from joulecast.core.result import Result
from joulecast.data.load import Dataset
from joulecast.index.build import index_of
from joulecast.index.forecaster import APPROACHES, INDEX
from joulecast.studies.index.doubts import doubts
from joulecast.studies.index.outlook import outlook
from joulecast.studies.index.reasons import reasons
from joulecast.studies.index.standing import leaders, standing
from joulecast.studies.index.view import View
from joulecast.studies.spec import Study


def run_index(study: Study, dataset: Dataset) -> Result:
    for name in study.indicators.keys() & {INDEX, *APPROACHES.values()}:
        raise InputError(
            f"indicators: '{name}' is the name of the result. Rename that series in data.series."
        )
    with about("indicators"):
        sources = {name: dataset.named(name, "indicator") for name in study.indicators}
    panel = _renamed(dataset.panel, sources) if sources else dataset.panel
    history = study.known(panel)
    view = View(index_of(history, study.indicators, study.index, study.reference_years))
    ahead, here = outlook(study, view, history, panel), standing(view)
    if study.target:
        ahead = _set_apart(ahead)
    # Its tables and cautions come before the forecast's; the fan comes before its charts.
    result = Result(answer=leaders(view), tables=here.tables, cautions=here.cautions, method=here.method)
    return result.then(ahead).then(here).then(reasons(view)).then(doubts(view, study.seed))


def _set_apart(result: Result) -> Result:
    """Under names of its own, since the forecast of the target takes the plain ones."""

    def marked(name: str) -> str:
        return name if name.startswith((INDEX, "grade")) else f"{INDEX}_{name}"

    return replace(
        result,
        tables={marked(name): table for name, table in result.tables.items()},
        charts=tuple(replace(chart, name=marked(chart.name)) for chart in result.charts),
        metrics={marked(name): value for name, value in result.metrics.items()},
        curves={marked(name): curve for name, curve in result.curves.items()},
    )


def _renamed(panel: Panel, sources: Mapping[str, str]) -> Panel:
    """The indicators under the study's names for them, which its other settings use too."""
    rows = {
        Key(entity, name): panel.rows[key]
        for entity in panel.entities
        for name, source in sources.items()
        if (key := Key(entity, source)) in panel.rows
    }
    picked = list(rows.values())
    measures = {name: panel.measures[source] for name, source in sources.items() if source in panel.measures}
    return Panel.of(rows, panel.first_year, panel.values[picked], panel.filled[picked], measures)
