"""What has to be built: gigawatts and investment under each scenario, beside the record pace."""

from collections.abc import Iterator

import pandas as pd

from joulecast.core.charts import Curves
from joulecast.core.key import Key
from joulecast.core.result import Result, Table
from joulecast.core.technologies import Technology, technology
from joulecast.core.topics import Topic
from joulecast.core.words import listing, number
from joulecast.report.sections.focus import Focus
from joulecast.report.sections.naming import capitalised
from joulecast.studies.capacity import TYPICAL, capacity_of
from joulecast.studies.spec import TREND

TOO_FAST = 2.0  # times the record
MATERIAL = 0.05  # of all that a scenario builds
MOST_CHARTS = 2
UNITS = {"capacity": "GW", "investment": "billion US$"} | dict.fromkeys(
    ["built", "retired", "record"], "GW a year"
)
PLANT_ALONE = "Investment covers the plant alone, without grids or storage."


def capacity_section(focus: Focus) -> Result:
    """Tabulates every source's plant, and puts in words that of a mix or of observed capacities."""
    if (frame := capacity_of(focus.outlook)).empty:
        return Result()
    caption = "Capacity, what is built and retired each year, and the investment"
    tables = {"capacity": Table(frame, caption, UNITS, (PLANT_ALONE,), by_entity=True)}
    related = frame[frame["series"].isin(focus.plan.structure.related)]
    if related.empty:
        return Result(tables=tables, method=tuple(_figures_used(focus, frame)))
    leading = related[related["entity"] == focus.first(related["entity"])]
    main = leading.groupby("series")["built"].sum().nlargest(MOST_CHARTS)
    return Result(
        details=tuple(_building(focus, leading)),
        cautions=tuple(_too_fast(focus, leading)),
        tables=tables,
        charts=tuple(_chart(focus, leading[leading["series"] == name]) for name in main[main > 0].index),
        method=tuple(_figures_used(focus, frame)),
    )


def _material(lines: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yields the sources that one scenario builds much of."""
    for name, source in lines.groupby("series", sort=False):
        if source["built"].sum() > MATERIAL * lines["built"].sum():
            yield str(name), source


def _building(focus: Focus, frame: pd.DataFrame) -> Iterator[str]:
    names = focus.names
    for scenario, lines in frame.groupby("scenario", sort=False):
        paces = [
            f"{number(source['built'].mean(), 2)} GW a year for {names.series(name)} "
            f"(the record is {number(source['record'].iloc[0], 2)})"
            for name, source in _material(lines)
        ]
        if paces:
            yield capitalised(
                f"{names.under(str(scenario))}, what is built{names.where(lines['entity'].iloc[0])} up to "
                f"{lines['year'].max()} comes to {listing(paces)}, and costs about "
                f"{number(lines['investment'].sum(), 2)} billion US$."
            )
    yield PLANT_ALONE


def _too_fast(focus: Focus, frame: pd.DataFrame) -> Iterator[str]:
    names, needs = focus.names, dict[str, list[str]]()
    on_trend = frame[frame["scenario"] == TREND].groupby("series")["built"].max()
    for scenario, lines in frame.groupby("scenario", sort=False):
        for name, source in _material(lines):
            top = source.loc[source["built"].idxmax()]
            # A firm source's record may be older than the data, so it counts only if a scenario adds to it.
            added = focus.plan.series.kind(name).role == "growing" or top["built"] > 1.1 * on_trend.get(
                name, 0
            )
            if added and top["built"] > TOO_FAST * top["record"]:
                needs.setdefault(str(scenario), []).append(
                    f"{number(top['built'], 2)} GW for {names.series(name)} in {top['year']} "
                    f"(the record is {number(top['record'], 2)})"
                )
    for scenario, paces in needs.items():
        yield capitalised(
            f"{names.under(scenario)}, building must go at over twice its record pace: {listing(paces)}."
        )


def _chart(focus: Focus, lines: pd.DataFrame) -> Curves:
    names, first = focus.names, lines.iloc[0]
    key, years = Key(first["entity"], first["series"]), lines["year"].unique()
    return Curves(
        name=f"building {key}",
        title=f"{names.title(key)}: plant built each year",
        caption="On the central forecast, with the replacement of plant that wears out.",
        topic=Topic.NEEDS,
        group="building",
        choice=names.titles[key.series],
        x_label="Year",
        y_label="GW a year",
        lines={
            names.scenarios[str(s)]: scenario_lines.set_index("year")["built"]
            for s, scenario_lines in lines.groupby("scenario", sort=False)
        },
        guides={"The record so far": pd.Series(first["record"], years)},
    )


def _figures_used(focus: Focus, frame: pd.DataFrame) -> Iterator[str]:
    plan = focus.plan
    for name, known_from in frame.groupby("series", sort=False)["known_from"]:
        figures = technology(plan.series.kind(str(name)).source, plan.study.technologies)
        said = list(_figures(figures, (known_from == TYPICAL).any()))
        yield f"The plant for {focus.names.series(str(name))} has {listing(said)}."


def _figures(figures: Technology, needs_factor: bool) -> Iterator[str]:
    def whose(name: str) -> str:
        return "stated" if name in figures.stated else "typical"

    if needs_factor:
        factor = f"{whose('capacity_factor')} capacity factor of {figures.capacity_factor:.0%}"
        yield f"a {factor}, from which its gigawatts are worked out, as the data lack them"
    yield f"a {whose('life')} life of {figures.life:g} years"
    basis = f" ({figures.cost_basis})" * ("investment" not in figures.stated)
    trend = f", changing by {figures.cost_trend - 1:+.0%} up to 2050" * bool(abs(figures.cost_trend - 1) > 0)
    yield f"a {whose('investment')} cost of {figures.investment:,.0f} US$ a kW{basis}{trend}"
