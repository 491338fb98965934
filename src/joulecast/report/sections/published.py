"""Where each published outlook lies in our range."""

import pandas as pd

from joulecast.core.fans import BANDED
from joulecast.core.key import Key
from joulecast.core.result import Result, Table
from joulecast.core.words import chance
from joulecast.report.numbers import figure, figures
from joulecast.report.sections.focus import Focus
from joulecast.studies.published import placed

MOST_IN_OPENING = 2


def published_section(focus: Focus) -> Result:
    if not (stated := focus.plan.study.published):
        return Result()
    frame = placed(focus.outlook)
    last = frame.drop_duplicates(["label", "entity", "series"], keep="last")
    sentences = [
        _sentence(focus, lines[lines["entity"] == focus.first(lines["entity"])].iloc[0])
        for _, lines in last.groupby(["label", "series"], sort=False)
    ]
    table = Table(
        frame.rename(columns={"label": "outlook", "value": "published"}),
        "Published outlooks beside our forecast",
        odds=("paths_below",),
        by_entity=True,
        amounts=("published", *BANDED),
        headings={"paths_below": "odds of a lower outcome"},
    )
    return Result(
        answer=tuple(sentences[:MOST_IN_OPENING]),
        details=tuple(sentences[MOST_IN_OPENING:]),
        cautions=tuple(
            f"'{each.name}' has no year in common with our forecast, so the two are not compared."
            for each in stated
            if each.name not in set(frame["label"])
        ),
        tables={"published": table} if len(frame) else {},
    )


def _sentence(focus: Focus, line: pd.Series) -> str:
    names, value, unit = focus.names, line["value"], line["unit"]
    side = "above" if value > line["hi80"] else "below" if value < line["lo80"] else "inside"
    under = f" {names.under(line['scenario'])}" if any(focus.asked.scenarios.values()) else ""
    higher = line["paths_below"] > 0.5
    odds = chance(1 - line["paths_below"] if higher else line["paths_below"])
    return (
        f"'{line['label']}' puts {names.key(Key(line['entity'], line['series']))} at "
        f"{figure(value, unit)} in {line['year']}, {side} our 80% range{under} of "
        f"{figures([line['lo80'], line['hi80']], unit)}. "
        f"The odds of an outcome that {'high' if higher else 'low'} are {odds}."
    )
