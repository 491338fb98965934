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
from joulecast.report.sections.index.scores import now
from joulecast.report.sections.index.view import View, entity_lines
from joulecast.studies.outlook import Outlook
from joulecast.studies.plan import FEWEST_INDEX_YEARS, Plan
from joulecast.studies.run import Findings

APPROACH_LEGENDS = {"indicators": "From its indicators", "direct": "From its own history"}
FAR_APART = 0.1  # between the two approaches


@dataclass(frozen=True, eq=False)
class IndexOutlook:
    """What can be said of an index with no backtest."""

    outlook: Outlook
    view: View
    scenario: str | None = None  # to quote, in place of the first

    @cached_property
    def graded(self) -> pd.DataFrame:
        """The index's lines under every scenario, with each one's grade and the odds of all grades."""
        table = self.outlook.table
        table, grading = table[table["series"] == INDEX], self.view.method.grading
        if table.empty:
            return table
        frame = table.assign(grade=grading.name(table["forecast"].to_numpy())).merge(self.outlook.grade_odds)
        beyond = outside(frame["forecast"].to_numpy())
        return frame.assign(outside_scale=beyond) if beyond.any() else frame

    @cached_property
    def ends(self) -> pd.DataFrame:
        return _ends(self.view, self.graded) if len(self.graded) else self.graded

    @cached_property
    def approaches(self) -> pd.DataFrame:
        forecast = self.outlook.quoted
        own = forecast.take([key for key in forecast.keys if key.series in APPROACHES.values()])
        return self.outlook.asked.horizon.within(own.without_paths().to_frame())

    def sentences(self, entity: str) -> Iterator[str]:
        view = self.view
        yield now(view, entity)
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
        return OddsGrid(
            f"The odds of each grade{view.of(entity) * view.is_panel} in {lines['year'].iloc[0]}",
            tuple(view.names.scenarios[name] for name in lines["scenario"]),
            tuple(
                (f"Grade {label}", tuple(OddsCell(chance(odds)) for odds in lines[f"grade {name}"]))
                for name, label in zip(grading.names, grading.labels, strict=True)
            ),
        )

    def fan(self, entity: str, fans: Fans) -> Fan:
        view, fan, own = self.view, fans.fan(Key(entity, INDEX)), entity_lines(self.approaches, entity)
        if not fan.forecasts:
            fan = replace(fan, history=view.history(entity))
        others = {
            APPROACH_LEGENDS[name]: pd.concat([fan.history.tail(1), path.set_index("year")["forecast"]])
            for name, series in APPROACHES.items()
            if name not in (view.method.route, "combined") and len(path := own[own["series"] == series])
        }
        return replace(
            fan,
            name=f"index {entity}" if view.is_panel else "index",
            title=f"The index{view.of(entity)}",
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
        return _no_forecast(view, _why_not(view, forecast))
    assert found.backtests.index
    label, ends, points = found.backtests.index.chosen, index.ends, index.approaches
    graded = every[every["scenario"] == next(iter(outlook.scenarios))]
    since = (
        outturn(graded, outlook.fitted.observe(plan.panel).select([INDEX]))
        if plan.study.forecast_from
        else pd.DataFrame()
    )
    far = _off_the_scale(view, plan.sources, forecast, view.entities)
    told = {entity: list(index.sentences(entity)) for entity in view.shown}
    ahead = Result(
        answer=(*(each for entity in view.told for each in told[entity]), *_of_group(view, ends)),
        odds=index.grid(view.shown[0]) if view.told else _group_grid(view, ends),
        details=tuple(" ".join(own) for entity, own in told.items() if entity not in view.told),
        cautions=tuple(_cautions(view, plan, forecast, graded)),
        tables={
            "grades": _grades_table(view, ends),
            "grade_odds": _odds_table(view, every),
            "index_approaches": _side_by_side(points),
        },
        charts=tuple(index.fan(entity, fans) for entity in view.shown),
        method=(f"The index is forecast by {label}, {APPROACH_WORDS[view.method.route]}. {far}".strip(),),
    )
    return ahead.then(against_outturn(since)).then(_models(found, view))


def _group_grid(view: View, ends: pd.DataFrame) -> OddsGrid:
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


def _no_forecast(view: View, why: str) -> Result:
    return Result(
        answer=tuple(now(view, entity) for entity in view.shown),
        cautions=(f"The index is not forecast. {why}",),
        metrics=dict.fromkeys((*METRICS, "skill"), np.nan),
    )


def _why_not(view: View, forecast: Forecast) -> str:
    causes = sorted(forecast.skipped, key=lambda key: key.series in INDEX_SERIES)
    named = {key: key._replace(series=INDEX) if key.series in INDEX_SERIES else key for key in causes[:1]}
    reasons = (f"{view.names.title(name)}: {forecast.skipped[key]}" for key, name in named.items())
    return next(reasons, "An indicator has no forecast.")


def _odds_table(view: View, graded: pd.DataFrame) -> Table:
    note = "The odds are the share of sample paths in each grade, on the fixed scale and weights."
    frame = graded.drop(columns=["series", "origin", "lo95", "hi95", "unit", "basis"])
    alone = graded["scenario"].nunique() == 1
    return Table(
        frame,
        "The index forecast, and the odds of each grade",
        notes=(note,),
        odds=tuple(f"grade {name}" for name in view.method.grading.names),
        headline=alone and not view.is_panel,
        columns=tuple(frame.columns.drop("scenario")) if alone else (),
    )


def _ends(view: View, graded: pd.DataFrame) -> pd.DataFrame:
    """The last year under each scenario, beside the latest score; the highest of those first."""
    latest = view.index.scores.drop_duplicates("entity", keep="last")[["entity", "index", "grade"]]
    latest = latest.set_axis(["entity", "latest", "latest_grade"], axis=1)
    ends = latest.merge(graded[graded["year"] == graded.groupby("entity")["year"].transform("max")])
    return ends.sort_values("latest", ascending=False, kind="stable", ignore_index=True)


def _grades_table(view: View, ends: pd.DataFrame) -> Table:
    odds, several = (
        tuple(f"grade {name}" for name in view.method.grading.names),
        ends["scenario"].nunique() > 1,
    )
    columns = [
        "entity",
        "scenario",
        "latest",
        "latest_grade",
        "year",
        "forecast",
        "lo80",
        "hi80",
        "grade",
        *odds,
    ]
    return Table(
        ends[columns],
        f"The index in its last year, and the odds of each grade, {view.relative_to}",
        odds=odds,
        headline=several and not view.is_panel,
        by_entity=True,
        columns=tuple(name for name in columns if several or name != "scenario"),
    )


def _side_by_side(points: pd.DataFrame) -> Table:
    names = {series: name for name, series in APPROACHES.items()}
    lines = points[points["series"].isin(names)]
    frame = lines.pivot(index=["entity", "year"], columns="series", values="forecast").rename(columns=names)
    frame = frame.reindex(columns=list(APPROACHES)).rename_axis(columns=None).reset_index()
    notes = tuple(f"{name.capitalize()}: {words}." for name, words in APPROACH_WORDS.items())
    return Table(frame, "The index forecast under each approach", notes=notes)


def _of_group(view: View, ends: pd.DataFrame) -> Iterator[str]:
    if len(view.told) == len(view.entities):
        return
    for scenario, lines in ends.groupby("scenario", sort=False):
        now, then = (view.method.grading.place(lines[name].to_numpy()) for name in ("latest", "forecast"))
        worse = np.sum(then > now)
        yield (
            f"By {lines['year'].max()}, {view.names.share(int(np.sum(then < now)), len(lines))} would "
            f"reach a better grade {view.names.under(scenario)}, "
            f"and {f'{worse:,}' if worse else 'none'} a worse one."
        )


def _likely_grade(line: pd.Series) -> str:
    return f"grade {line['grade']}, with odds of {chance(line['grade ' + line['grade']])}"


def _disagreement(view: View, end: pd.Series, points: pd.DataFrame) -> str:
    """A mean can look calm while its two halves are not."""
    own = points[(points["entity"] == end["entity"]) & (points["year"] == end["year"])]
    values = own.set_index("series")["forecast"].reindex([APPROACHES[name] for name in APPROACH_LEGENDS])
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
        cautions.append(f"The index is not forecast for {listing(left, most=3)}. {_why_not(view, forecast)}")
    halved = [
        entity
        for entity in view.entities
        if sum(Key(entity, APPROACHES[name]) in forecast.rows for name in ("indicators", "direct")) == 1
    ]
    if halved and view.method.route == "combined":
        who = f" for {listing(halved, most=3)}" if view.is_panel else ""
        cautions.append(
            f"Only one approach was possible{who}, so it stands alone. {_why_not(view, forecast)}"
        )
    if len(beyond := graded[outside(graded["forecast"].to_numpy())]):
        who = f" for {listing(beyond['entity'].unique(), most=3)}" if view.is_panel else ""
        far = _off_the_scale(view, plan.sources, forecast, set(beyond["entity"]))
        cautions.append(
            f"The index forecast leaves 0 to 1{who}, first in {beyond['year'].min()}. It is shown as it is, "
            f"with the nearest grade. {far}".strip()
        )
    return cautions


def _off_the_scale(view: View, sources: Sequence[str], forecast: Forecast, entities: Collection[str]) -> str:
    fitted_index = view.index.scored.fitted_index
    names = [
        view.label(name)
        for name, source, scale in zip(fitted_index.indicators, sources, fitted_index.scales, strict=True)
        if (
            rows := [
                row for entity in entities if (row := forecast.rows.get(Key(entity, source))) is not None
            ]
        )
        and outside(scale(forecast.point[rows])).any()
    ]
    return f"Forecasts of {listing(names, most=12)} lie beyond the reference scale." if names else ""


def _models(found: Findings, view: View) -> Result:
    """What was fitted to the indicators and to the index's own history, in the entities shown."""
    names = {APPROACHES["direct"]: INDEX} | dict(
        zip(found.plan.sources, found.plan.study.indicators, strict=True)
    )
    told = {
        Key(key.entity, names[key.series]): summary
        for key, summary in found.outlook.fitted.summaries().items()
        if key.entity in view.shown and key.series in names
    }
    frame = key_columns(told, np.arange(len(told))).assign(model=[each.words for each in told.values()])
    return Result(
        tables={"index_models": Table(frame, "The model fitted to each series")} if told else {},
        fitted={"index_models": {str(key): dict(each.parameters) for key, each in told.items()}},
    )
