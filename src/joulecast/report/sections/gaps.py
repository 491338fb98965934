"""Which members make a region's gap."""

import pandas as pd

from joulecast.core.charts import Bars
from joulecast.core.result import Result, Table, findings
from joulecast.core.topics import Topic
from joulecast.core.words import difference_unit, listing
from joulecast.report.numbers import change
from joulecast.report.sections.focus import Focus, same_case
from joulecast.studies.member_gaps import OWN_CHANGE, SAME_CHANGE, SAME_LEVEL

MOST_NAMED = 3
MOST_TARGETS = 3
MOST_BARS = 30
SPLITS = {
    OWN_CHANGE: "Each member is held to the same change from its own base year.",
    SAME_CHANGE: "The goal is shared among the members in proportion to their latest values.",
    SAME_LEVEL: "Each member is held to the region's goal, and counts by its size.",
}


def gaps_section(focus: Focus) -> Result:
    if (frame := focus.gaps).empty:
        return Result()
    texts, charts = [], []
    cases = frame[frame["scenario"] == focus.quoted].groupby(["region", "target"], sort=False)
    for (region, target), lines in list(cases)[:MOST_TARGETS]:
        line = focus.cases(region, target).iloc[0]
        texts.append(f"{_balance(focus, line, lines)} {SPLITS[lines['split'].iloc[0]]}")
        charts.append(_chart(focus, line, lines))
    table = Table(
        frame.assign(unit=frame["unit"].map(difference_unit)),
        "Each member's part in its region's gap",
        notes=(
            "A gap is above 0 where the member falls short.",
            *map(SPLITS.__getitem__, frame["split"].unique()),
        ),
        by_entity=True,
        changes=("gap",),
        columns=tuple(frame.columns.drop("split")),
    )
    return Result(findings=findings(Topic.GAPS, texts), tables={"member_gaps": table}, charts=tuple(charts))


def gap_sentence(focus: Focus, line: pd.Series) -> str:
    """Says who makes the gap, if `line` is that of a region which falls short."""
    if line["entity"] not in focus.plan.study.regions:
        return ""
    lines = same_case(focus.gaps, line, "region")
    if not lines["gap"].sum() > 0:
        return ""
    worst, unit = lines[lines["gap"] > 0].head(MOST_NAMED), line["value_unit"]
    who = listing(map(focus.names.entity, worst["entity"]))
    return (
        f"The gap is {change(lines['gap'].sum(), unit)}, and {who} "
        f"{'falls short by' if len(worst) == 1 else 'fall short by most, together'} "
        f"{change(worst['gap'].sum(), unit)}."
    )


def _balance(focus: Focus, line: pd.Series, lines: pd.DataFrame) -> str:
    total, unit = lines["gap"].sum(), line["value_unit"]

    def named(some: pd.DataFrame) -> str:
        sizes = zip(some["entity"], some["gap"].abs(), strict=True)
        return listing(f"{focus.names.entity(entity)} ({change(gap, unit)})" for entity, gap in sizes)

    short, ahead = lines[lines["gap"] > 0].head(MOST_NAMED), lines[lines["gap"] < 0][::-1].head(MOST_NAMED)
    return (
        f"For {focus.target_name(line)}, the forecast {focus.names.under(line['scenario'])} is "
        f"{change(abs(total), unit)} {'short of' if total > 0 else 'better than'} the goal."
        + f" Furthest short: {named(short)}." * bool(len(short))
        + f" Furthest ahead: {named(ahead)}." * bool(len(ahead))
    )


def _chart(focus: Focus, line: pd.Series, lines: pd.DataFrame) -> Bars:
    largest = lines[lines["gap"].abs().rank(method="first", ascending=False) <= MOST_BARS]
    return Bars(
        name=f"member_gaps {line['entity']} {line['target']}",
        title=f"Who makes the gap: {focus.target_name(line)}",
        caption=f"Above 0, a member falls short in {line['year']:.0f} {focus.names.under(line['scenario'])}."
        + f" The {MOST_BARS} largest of {len(lines):,}." * (len(lines) > MOST_BARS),
        y_label=difference_unit(line["value_unit"]),
        frame=largest.set_index(largest["entity"].map(focus.names.heading))[["gap"]],
        topic=Topic.GAPS,
    )
