"""Where the index is heading, with the odds of each grade."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from joulecast.core.charts import Fan
from joulecast.core.fans import Fans
from joulecast.core.forecast import Forecast
from joulecast.core.panel import Key, key_columns
from joulecast.core.result import METRICS, OddsCell, OddsGrid, Result, Table
from joulecast.core.words import chance, count, listing
from joulecast.index.forecaster import APPROACHES, INDEX, INDEX_SERIES
from joulecast.index.scored import outside
from joulecast.report.sections.index.backtest import APPROACH_WORDS, against_outturn, outturn
from joulecast.report.sections.index.outlook_tables import (
    approaches_table,
    grades_table,
    group_grid,
    odds_table,
)
from joulecast.report.sections.index.scores import latest_score
from joulecast.report.sections.index.view import View, entity_lines
from joulecast.studies.outlook import Outlook
from joulecast.studies.plan import FEWEST_INDEX_YEARS, Plan
from joulecast.studies.run import Findings

APPROACH_LEGENDS = {"indicators": "From its indicators", "direct": "From its own history"}
FAR_APART = 0.1  # between the two approaches


@dataclass(frozen=True, eq=False)
class IndexOutlook:
    """The sentences, odds and fan of an index forecast, which need no backtest."""

    outlook: Outlook
    view: View
    scenario: str | None = None  # to quote, in place of the first

    @cached_property
    def graded(self) -> pd.DataFrame:
        """The index's lines under every scenario, with their grade and the odds of each."""
        table = self.outlook.table
        table, grading = table[table["series"] == INDEX], self.view.method.grading
        if table.empty:
            return table
        frame = table.assign(grade=grading.name(table["forecast"].to_numpy())).merge(self.outlook.grade_odds)
        beyond = outside(frame["forecast"].to_numpy())
        return frame.assign(outside_scale=beyond) if beyond.any() else frame

    @cached_property
    def ends(self) -> pd.DataFrame:
        """The last year under each scenario beside the latest score, the highest of those first."""
        if (graded := self.graded).empty:
            return graded
        latest = self.view.index.scores.drop_duplicates("entity", keep="last")[["entity", "index", "grade"]]
        latest = latest.set_axis(["entity", "latest", "latest_grade"], axis=1)
        ends = latest.merge(graded[graded["year"] == graded.groupby("entity")["year"].transform("max")])
        return ends.sort_values("latest", ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def approaches(self) -> pd.DataFrame:
        forecast = self.outlook.quoted
        approaches = forecast.take([key for key in forecast.keys if key.series in APPROACHES.values()])
        return self.outlook.asked.horizon.within(approaches.without_paths().to_frame())

    def sentences(self, entity: str) -> Iterator[str]:
        view = self.view
        yield latest_score(view, entity)
        if (lines := entity_lines(self.ends, entity)).empty:
            return
        first, *others = sorted(
            (line for _, line in lines.iterrows()), key=lambda n: n["scenario"] != self.scenario
        )
        odds = {name: first[f"grade {name}"] for name in view.method.grading.names}
        rival = max((name for name in odds if name != first["grade"]), key=odds.__getitem__)
        second = f", against {chance(odds[rival])} for grade {rival}" if odds[rival] >= 0.05 else ""
        yield (
            f"It would be {first['forecast']:.3f} in {first['year']} {view.names.under(first['scenario'])}, "
            f"with an 80% range of {first['lo80']:.3f} to {first['hi80']:.3f}: "
            f"{_likely_grade(first)}{second}."
        )
        if others:
            moved = (
                f"{n['forecast']:.3f} {view.names.under(n['scenario'])} ({_likely_grade(n)})" for n in others
            )
            yield f"It would be {listing(moved)}."
        yield from filter(None, [_disagreement(view, first, self.approaches)])

    def grid(self, entity: str) -> OddsGrid | None:
        view, grading = self.view, self.view.method.grading
        if (lines := entity_lines(self.ends, entity)).empty:
            return None
        whose = view.for_entity(entity) * view.has_several_entities
        return OddsGrid(
            f"The odds of each grade{whose} in {lines['year'].iloc[0]}",
            tuple(view.names.scenarios[name] for name in lines["scenario"]),
            tuple(
                (f"Grade {label}", tuple(OddsCell(chance(odds)) for odds in lines[f"grade {name}"]))
                for name, label in zip(grading.names, grading.labels, strict=True)
            ),
        )

    def fan(self, entity: str, fans: Fans) -> Fan:
        view, fan, lines = self.view, fans.fan(Key(entity, INDEX)), entity_lines(self.approaches, entity)
        if not fan.forecasts:
            fan = replace(fan, history=view.history(entity))
        others = {
            APPROACH_LEGENDS[name]: pd.concat([fan.history.tail(1), path.set_index("year")["forecast"]])
            for name, series in APPROACHES.items()
            if name not in (view.method.route, "combined") and len(path := lines[lines["series"] == series])
        }
        return replace(
            fan,
            name=f"index {entity}" if view.has_several_entities else "index",
            title=f"The index{view.for_entity(entity)}",
            caption=f"Its grades are {view.relative_to}. It is forecast {APPROACH_WORDS[view.method.route]}.",
            y_label="Index",
            lines=others if len(fan.forecasts) == 1 else {},
        )


def outlook_section(found: Findings, view: View, fans: Fans) -> Result:
    plan, outlook = found.plan, found.outlook
    assert plan.index_history
    if not plan.forecasts_index:
        years = int(plan.index_history.lengths.max(initial=0))
        return _no_forecast(view, f"It has {count(years, 'year')}, and {FEWEST_INDEX_YEARS} are needed.")
    forecast, index = outlook.quoted, IndexOutlook(outlook, view)
    if (every := index.graded).empty:
        return _no_forecast(view, _why_no_forecast(view, forecast))
    assert found.backtests.index
    label, ends, points = found.backtests.index.chosen, index.ends, index.approaches
    graded = every[every["scenario"] == next(iter(outlook.scenarios))]
    since = (
        outturn(graded, outlook.fitted.observe(plan.panel).select([INDEX]))
        if plan.study.forecast_from
        else pd.DataFrame()
    )
    off_scale = _off_the_scale(view, plan.sources, forecast, view.entities)
    sentences = {entity: list(index.sentences(entity)) for entity in view.shown}
    section = Result(
        answer=(*(each for entity in view.in_opening for each in sentences[entity]), *_of_group(view, ends)),
        odds=index.grid(view.shown[0]) if view.in_opening else group_grid(view, ends),
        details=tuple(
            " ".join(texts) for entity, texts in sentences.items() if entity not in view.in_opening
        ),
        cautions=tuple(_cautions(view, plan, forecast, graded)),
        tables={
            "grades": grades_table(view, ends),
            "grade_odds": odds_table(view, every),
            "index_approaches": approaches_table(points),
        },
        charts=tuple(index.fan(entity, fans) for entity in view.shown),
        method=(
            f"The index is forecast by {label}, {APPROACH_WORDS[view.method.route]}. {off_scale}".strip(),
        ),
    )
    return section.then(against_outturn(since)).then(_models(found, view))


def _no_forecast(view: View, why: str) -> Result:
    return Result(
        answer=tuple(latest_score(view, entity) for entity in view.shown),
        cautions=(f"The index is not forecast. {why}",),
        metrics=dict.fromkeys((*METRICS, "skill"), np.nan),
    )


def _why_no_forecast(view: View, forecast: Forecast) -> str:
    causes = sorted(forecast.skipped, key=lambda key: key.series in INDEX_SERIES)
    named = {key: key._replace(series=INDEX) if key.series in INDEX_SERIES else key for key in causes[:1]}
    reasons = (f"{view.names.title(name)}: {forecast.skipped[key]}" for key, name in named.items())
    return next(reasons, "An indicator has no forecast.")


def _of_group(view: View, ends: pd.DataFrame) -> Iterator[str]:
    if len(view.in_opening) == len(view.entities):
        return
    for scenario, lines in ends.groupby("scenario", sort=False):
        before, then = (view.method.grading.place(lines[name].to_numpy()) for name in ("latest", "forecast"))
        worse = np.sum(then > before)
        yield (
            f"By {lines['year'].max()}, {view.names.share(int(np.sum(then < before)), len(lines))} would "
            f"reach a better grade {view.names.under(scenario)}, "
            f"and {f'{worse:,}' if worse else 'none'} a worse one."
        )


def _likely_grade(line: pd.Series) -> str:
    return f"grade {line['grade']}, with odds of {chance(line['grade ' + line['grade']])}"


def _disagreement(view: View, end: pd.Series, points: pd.DataFrame) -> str:
    """Says so if the two approaches differ widely, since their mean can look calm all the same."""
    lines = points[(points["entity"] == end["entity"]) & (points["year"] == end["year"])]
    values = lines.set_index("series")["forecast"].reindex([APPROACHES[name] for name in APPROACH_LEGENDS])
    moves = (values - end["latest"]).to_numpy()
    opposed = moves.prod() < 0 and np.abs(moves).min() > FAR_APART / 10
    if view.method.route != "combined" or not (opposed or np.ptp(moves) > FAR_APART):
        return ""
    one, other = (f"a {'rise' if value > end['latest'] else 'fall'} to {value:.3f}" for value in values)
    return (
        f"The forecast {view.names.under(end['scenario'])} is the mean of {one}, from its indicators, "
        f"and {other}, from its own history."
    )


def _cautions(view: View, plan: Plan, forecast: Forecast, graded: pd.DataFrame) -> list[str]:
    cautions, forecast_for = [], set(graded["entity"])
    if left := [entity for entity in view.entities if entity not in forecast_for]:
        cautions.append(
            f"The index is not forecast for {listing(left, most=3)}. {_why_no_forecast(view, forecast)}"
        )
    halved = [
        entity
        for entity in view.entities
        if sum(Key(entity, APPROACHES[name]) in forecast.rows for name in ("indicators", "direct")) == 1
    ]
    if halved and view.method.route == "combined":
        who = f" for {listing(halved, most=3)}" if view.has_several_entities else ""
        cautions.append(
            f"Only one approach was possible{who}, so it stands alone. {_why_no_forecast(view, forecast)}"
        )
    if len(beyond := graded[outside(graded["forecast"].to_numpy())]):
        who = f" for {listing(beyond['entity'].unique(), most=3)}" if view.has_several_entities else ""
        far = _off_the_scale(view, plan.sources, forecast, set(beyond["entity"]))
        cautions.append(
            f"The index forecast leaves 0 to 1{who}, first in {beyond['year'].min()}. It is shown as it is, "
            f"with the nearest grade. {far}".strip()
        )
    return cautions


def _off_the_scale(view: View, sources: Sequence[str], forecast: Forecast, entities: Collection[str]) -> str:
    fitted_index, names = view.index.scored.fitted_index, []
    for name, source, scale in zip(fitted_index.indicators, sources, fitted_index.scales, strict=True):
        rows = [row for entity in entities if (row := forecast.rows.get(Key(entity, source))) is not None]
        if rows and outside(scale(forecast.point[rows])).any():
            names.append(view.label(name))
    return f"Forecasts of {listing(names, most=12)} lie beyond the reference scale." if names else ""


def _models(found: Findings, view: View) -> Result:
    """Tabulates what was fitted to the indicators and to the index's own history, in the entities shown."""
    names = {APPROACHES["direct"]: INDEX} | dict(
        zip(found.plan.sources, found.plan.study.indicators, strict=True)
    )
    summaries = {
        Key(key.entity, names[key.series]): summary
        for key, summary in found.outlook.fitted.summaries().items()
        if key.entity in view.shown and key.series in names
    }
    frame = key_columns(summaries, np.arange(len(summaries))).assign(
        model=[each.words for each in summaries.values()]
    )
    return Result(
        tables={"index_models": Table(frame, "The model fitted to each series")} if summaries else {},
        fitted={"index_models": {str(key): dict(each.parameters) for key, each in summaries.items()}},
    )
