"""A forecast table as sentences, a summary and fan charts."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from joulecast.core.charts import Fan
from joulecast.core.panel import Key, lines_of
from joulecast.core.result import Result, Table
from joulecast.core.words import amount, count, listing, number
from joulecast.data.places import is_total
from joulecast.studies.accuracy import BASELINES
from joulecast.studies.outlook.drivers import CONDITIONAL, TRUE_FORECAST, bases, legend_name
from joulecast.studies.outlook.plan import Plan
from joulecast.studies.outlook.targets import goals_on

MOST_FIGURES = 6
MOST_SENTENCES = 4


def story(plan: Plan, table: pd.DataFrame, rivals: Mapping[str, pd.DataFrame]) -> Result:
    due = max((each.last_year for each in plan.study.policy_targets), default=0)
    whole, table = plan.horizon.within(table, at_least=due), plan.horizon.within(table)
    ends = _ends(plan, table)
    featured = _featured(plan, ends)
    shown = pd.concat(lines_of(ends, key) for key in featured)
    several = len(plan.scenarios) > 1
    unnamed = [] if several else ["scenario"]
    tables = {
        "summary": Table(
            shown.drop(columns=unnamed).reset_index(drop=True),
            "The forecast in its last year",
            {"growth": "% a year"},
            headline=len(shown) > MOST_SENTENCES,
        ),
        "forecast": Table(table.drop(columns=unnamed), "Forecasts, with 80% and 95% bands"),
    }
    told = featured if len(shown) <= MOST_SENTENCES else featured[:1]
    answer = [sentence for key in told for sentence in _sentences(plan, key, lines_of(ends, key))]
    if (total := len(ends[["entity", "series"]].drop_duplicates())) > len(featured):
        tables["overview"] = _overview(ends, unnamed)
        answer.append(
            f"{count(total, 'series', 'series')} were forecast. The figures show {len(featured)}: the first "
            "series of the data, for their largest single entities. The tables hold them all."
        )
    subject = f" of {plan.history.label(featured[0].series)}" if plan.study.target or total == 1 else ""
    return Result(
        title=f"Forecast{subject} to {ends['year'].max()}",
        answer=tuple(answer),
        tables=tables,
        charts=tuple(_fan(plan, whole, key, rivals) for key in _charted(plan, featured, whole)),
    )


def _ends(plan: Plan, table: pd.DataFrame) -> pd.DataFrame:
    """The last year of each of the subject's forecasts, beside the value that it starts from."""
    own = table[table["series"].isin(plan.subject.series_names)]
    ends = own.drop_duplicates(["entity", "series", "scenario"], keep="last")
    rows = [plan.history.rows[Key(*key)] for key in zip(ends["entity"], ends["series"], strict=True)]
    start = pd.Series(plan.history.aligned[rows, -1], ends.index)
    ratio = (ends["forecast"] / start).where((start > 0) & (ends["forecast"] >= 0))
    ends = ends.assign(last_value=start, growth=100 * (ratio ** (1 / (ends["year"] - ends["origin"])) - 1))
    columns = ["origin", "last_value", "year", "forecast", "lo80", "hi80", "growth", "unit", "basis"]
    return ends[["entity", "series", "scenario", *columns]]


def _featured(plan: Plan, ends: pd.DataFrame) -> list[Key]:
    in_order = dict.fromkeys([*plan.dataset.table["series"].unique(), *plan.dataset.formulas])
    series = ends.drop_duplicates(["entity", "series"])
    single = series["entity"].map({entity: not is_total(entity) for entity in plan.subject.entities})
    series = series.assign(single=single).sort_values(["single", "origin", "last_value"], ascending=False)
    ranked = series.assign(
        size=series.groupby("series").cumcount(),
        place=series["series"].map({name: place for place, name in enumerate(in_order)}),
    ).sort_values(["size", "place"])
    return [Key(line.entity, line.series) for line in ranked.head(MOST_FIGURES).itertuples()]


def _sentences(plan: Plan, key: Key, lines: pd.DataFrame) -> Iterator[str]:
    """The first scenario in full, then the others in one sentence."""
    first, *others = lines.itertuples()
    under = f" under '{first.scenario}'" if others or first.basis != TRUE_FORECAST else ""
    condition = "" if first.basis == TRUE_FORECAST else f", {CONDITIONAL}"
    change = "" if np.isnan(first.growth) else f" ({first.growth:+z.1f}% a year from {first.origin})"
    yield (
        f"{_title(plan, key)} is forecast at {amount(first.forecast, first.unit)} in {first.year}{change}"
        f"{under}{condition}. The 80% range is {number(first.lo80)} to {number(first.hi80)}."
    )
    for basis, opening in (
        (TRUE_FORECAST, "With the drivers forecast"),
        (CONDITIONAL, CONDITIONAL.capitalize()),
    ):
        values = [
            f"{number(line.forecast)} ({number(line.lo80)} to {number(line.hi80)}) under '{line.scenario}'"
            for line in others
            if line.basis == basis
        ]
        if values:
            yield f"{opening}, it is {listing(values)}."


def _title(plan: Plan, key: Key) -> str:
    return str(Key(key.entity, plan.history.label(key.series)))


def _overview(ends: pd.DataFrame, unnamed: list[str]) -> Table:
    groups = ends.assign(rising=100 * (ends["forecast"] > ends["last_value"])).groupby(["series", "scenario"])
    frame = groups.agg(
        entities=("entity", "size"), median_growth=("growth", "median"), rising=("rising", "mean")
    )
    units = {"median_growth": "% a year", "rising": "% of entities"}
    return Table(frame.reset_index().drop(columns=unnamed), "All forecasts, by series", units)


def _charted(plan: Plan, featured: list[Key], table: pd.DataFrame) -> list[Key]:
    """The featured series, and the first entity's other series that carry a policy target."""
    targeted = [Key(featured[0].entity, each.series) for each in plan.study.policy_targets if not each.per]
    return [key for key in dict.fromkeys([*featured, *targeted]) if len(lines_of(table, key))]


def _fan(plan: Plan, table: pd.DataFrame, key: Key, rivals: Mapping[str, pd.DataFrame]) -> Fan:
    own, history = lines_of(table, key), plan.history.by_year(key)
    lines = {}
    if key.series == plan.study.target:
        named = {label: paths for label, paths in rivals.items() if label not in BASELINES}
        lines = {label: lines_of(paths, key).set_index("year")["forecast"] for label, paths in named.items()}
        lines |= {each.name: pd.Series(each.values) for each in plan.study.published}
    later = plan.dataset.panel.by_year(key).loc[history.index[-1] + 1 :]
    return Fan(
        name=f"forecast {key}",
        title=_title(plan, key),
        caption=bases(plan) if plan.drivers else "",
        y_label=plan.history.unit(key.series) or plan.history.label(key.series),
        history=history,
        forecasts={legend_name(plan, name): own[own["scenario"] == name] for name in plan.scenarios},
        outturn=later if plan.study.forecast_from and len(later) else None,
        lines={label: path for label, path in lines.items() if len(path)},
        goals=goals_on(plan, key, own),
    )
