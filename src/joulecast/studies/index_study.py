"""A study of an index: where it stands, where it is heading, why, and how sure that is."""

from collections.abc import Mapping
from dataclasses import replace

from joulecast.core.errors import InputError
from joulecast.core.panel import Key, Panel
from joulecast.core.result import Result
from joulecast.core.settings import Years
from joulecast.data.load import Dataset
from joulecast.index.build import build_index
from joulecast.index.forecaster import APPROACHES, INDEX
from joulecast.studies.index_doubts import doubts
from joulecast.studies.index_outlook import outlook
from joulecast.studies.index_reasons import reasons
from joulecast.studies.index_standing import leaders, standing
from joulecast.studies.index_view import View
from joulecast.studies.spec import Study


def run_index(study: Study, dataset: Dataset) -> Result:
    for name in study.indicators.keys() & {INDEX, *APPROACHES.values()}:
        raise InputError(
            f"indicators: '{name}' is the name of the result. Rename that series in data.series."
        )
    sources = {name: dataset.named(name, "indicator") for name in study.indicators}
    panel = _renamed(dataset.panel, sources) if sources else dataset.panel
    period = _reference_years(study)
    view = View(build_index(panel, study.indicators, study.index, period))
    ahead, here = outlook(study, view, panel, period), standing(view)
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


def _reference_years(study: Study) -> Years:
    """Years held back from the forecast stay out of its scale too."""
    period, origin = study.reference_years, study.forecast_from
    if origin is None:
        return period
    if period.first is not None and period.first > origin:
        raise InputError(f"reference_years begin after forecast_from ({origin}). Choose earlier ones.")
    return period.model_copy(update={"last": min(period.last or origin, origin)})
