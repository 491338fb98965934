"""Which factors moved a series, and which would: sentences, a table and waterfalls."""

from collections.abc import Iterator

import pandas as pd

from joulecast.core.charts import Step, Waterfall
from joulecast.core.key import lines_of
from joulecast.core.panel import Key
from joulecast.core.result import Result, Table, findings
from joulecast.core.topics import Topic
from joulecast.core.words import difference_unit, listing
from joulecast.report import numbers
from joulecast.report.sections.focus import Focus
from joulecast.report.sections.naming import Names, capitalised
from joulecast.studies.decomposition import PAST, REMAINDER, ROUNDING

MOST_SCENARIOS = 3  # that get a sentence and a chart
METHOD = (
    "Changes are split among factors by the logarithmic mean Divisia index (LMDI), between the two years "
    "named and on the central forecast. The split is accounting, and says nothing about cause."
)


def factors_section(focus: Focus, frame: pd.DataFrame) -> Result:
    names, stated = focus.names, focus.plan.study.decompose
    if not stated:
        return Result()
    charts, sentences = list[Waterfall](), list[str]()
    for series, lines in frame.groupby("series", sort=False):
        key = Key(focus.first(lines["entity"]), series)
        periods = dict(list(lines_of(lines, key).groupby("scenario", sort=False))[: MOST_SCENARIOS + 1])
        sentences += [_sentence(names, key, scenario, period) for scenario, period in periods.items()]
        past = [periods.pop(PAST)] if PAST in periods else []
        charts += [_waterfall(names, key, [*past, period]) for period in periods.values()]
        charts += [_waterfall(names, key, past)] if not periods else []
    units = {name: difference_unit(focus.plan.series.unit(name)) for name in stated}
    table = Table(
        frame.drop(columns=["start", "end"]).assign(unit=frame["series"].map(units)),
        "Each factor's part in the change",
        by_entity=True,
        changes=("contribution",),
        labels={"scenario": names.scenarios | {PAST: "Observed"}},
    )
    return Result(
        findings=findings(Topic.OUTLOOK, sentences),
        cautions=tuple(_cautions(focus, frame)),
        tables={"decomposition": table},
        charts=tuple(charts),
        method=(METHOD,),
    )


def _sentence(names: Names, key: Key, scenario: str, lines: pd.DataFrame) -> str:
    first, unit = lines.iloc[0], names.plan.series.unit(key.series)
    change, past = first["end"] - first["start"], scenario == PAST
    verb = ("rose", "fell")[bool(change < 0)] if past else ("would rise", "would fall")[bool(change < 0)]
    moved = (
        f"{verb} by {numbers.change(abs(change), unit)}"
        if change
        else ("would not change", "did not change")[past]
    )
    ranked = lines[lines["factor"] != REMAINDER].set_index("factor")["contribution"].sort_values()
    causes = [
        f"{names.series(ranked.index[end])} {words[past]} most, {numbers.change(abs(ranked.iloc[end]), unit)}"
        for end, sign, words in ((-1, 1, ("adds", "added")), (0, -1, ("takes away", "took away")))
        if sign * ranked.iloc[end] > 0
    ]
    return capitalised(
        f"{names.key(key)} {moved} from {first['from']} to {first['to']}"
        f"{'' if past else ' ' + names.under(scenario)}{': ' * bool(causes)}{'; '.join(causes)}."
    )


def _waterfall(names: Names, key: Key, periods: list[pd.DataFrame]) -> Waterfall:
    steps = [Step(str(periods[0]["from"].iloc[0]), periods[0]["start"].iloc[0], is_level=True)]
    for lines in periods:
        steps += [
            Step(capitalised(names.series(each.factor)), each.contribution) for each in lines.itertuples()
        ]
        steps.append(Step(str(lines["to"].iloc[0]), lines["end"].iloc[0], is_level=True))
    scenario, origin = periods[-1].iloc[0][["scenario", "from"]]
    several = scenario != PAST and len(names.asked.scenarios) > 1
    future = "" if scenario == PAST else f" After {origin} it is the forecast {names.under(scenario)}."
    return Waterfall(
        name=f"decomposition {key}" + f" {scenario}" * several,
        title=f"What moves {names.title(key)}" + (f": {names.scenarios[scenario]}" if several else ""),
        caption=f"The factors' parts add up to the change.{future}",
        y_label=names.plan.series.unit(key.series),
        steps=tuple(steps),
    )


def _cautions(focus: Focus, frame: pd.DataFrame) -> Iterator[str]:
    names, ends = focus.names, focus.ends
    for series in focus.plan.study.decompose:
        lines, label = frame[frame["series"] == series], names.series(series)
        rest = lines[lines["factor"] == REMAINDER]
        if (rest["contribution"].abs() > 2 * ROUNDING * rest[["start", "end"]].abs().max(axis=1)).any():
            yield (
                f"The forecasts of the factors do not multiply to that of {label}, which leaves a remainder. "
                "It would vanish if one factor were a formula of the others."
            )
        periods = lines.groupby("entity")["scenario"].nunique()
        held = ends.loc[ends["series"] == series, "entity"].unique()
        if short := [each for each in held if periods.get(each, 0) <= len(focus.asked.scenarios)]:
            where = f" for {listing(map(names.entity, short), 3)}" * (len(focus.plan.history.entities) > 1)
            yield f"Not every change in {label} is split{where}: a factor is missing, or changes its sign."
