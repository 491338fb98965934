"""The backtest in plain words, and the series whose own range held far less often than the rest."""

from collections.abc import Collection, Iterator

import numpy as np

from joulecast.core.key import Key
from joulecast.core.result import Result, findings
from joulecast.core.topics import Topic
from joulecast.core.words import listing
from joulecast.report.sections.accuracy import tested_span
from joulecast.report.sections.naming import Names
from joulecast.studies.accuracy import Accuracy

RIVALS = {
    "naive": "assuming no change",
    "drift": "drawing a straight line",
    "seasonal_naive": "repeating the last year",
}
SELDOM = 55  # percent of tests, at or under which an 80% range is too narrow to quote
WELL_BELOW = 15  # points under the headline
FEWEST_TESTS = 5
MOST_NAMED = 3


def trust_section(
    accuracy: Accuracy,
    names: Names,
    entities: Collection[str],
    series: Collection[str],
    of_index: bool = False,
    in_words: bool = True,
) -> Result:
    """Puts the backtest in plain words, naming `entities` and `series` first.

    An index has no errors in percent. Without `in_words`, only the cautions are given.
    """
    if not accuracy.tested:
        return Result()
    return Result(
        findings=findings(Topic.TRUST, _track_record(accuracy, of_index) if in_words else ()),
        cautions=tuple(_narrow_ranges(accuracy, names, entities, series)),
    )


def _track_record(accuracy: Accuracy, of_index: bool) -> Iterator[str]:
    """Says how far the method missed, beside the simple rule that did best."""
    score = accuracy.summary.loc[accuracy.chosen]
    skills = {
        name: s
        for name in accuracy.baselines
        if name != accuracy.chosen and np.isfinite(s := accuracy.skill(name))
    }
    rival = min(skills, key=skills.__getitem__, default=None)
    alone = len(accuracy.by_series[accuracy.chosen]) == 1
    unaided = accuracy.bases.get("true_forecast", accuracy.chosen)
    given, method = unaided != accuracy.chosen, "the index forecast" if of_index else "this method"
    opening = f"Tested on {tested_span(accuracy)}{' with the drivers known' * given}"
    held = f"80% range held {score['in_80_band']:.0f}% of the time"
    if not of_index and alone and np.isfinite(score["mape"]):
        beside = f", against {accuracy.summary.loc[rival, 'mape']:.1f}% for {RIVALS[rival]}" if rival else ""
        if given and unaided in accuracy.frames:
            beside += f"; with the drivers forecast too, by {accuracy.summary.loc[unaided, 'mape']:.1f}%"
        yield f"{opening}, {method} missed by {score['mape']:.1f}% on average{beside}. Its {held}."
    elif rival:
        skill = skills[rival]
        gap = (
            "as much as" if abs(skill) < 0.005 else f"{abs(skill):.0%} {'less' if skill > 0 else 'more'} than"
        )
        yield f"{opening}, {method} {'typically ' * (not alone)}erred {gap} {RIVALS[rival]}. Its {held}."
    else:
        yield f"{opening}, {method}'s {held}."


def _narrow_ranges(
    accuracy: Accuracy, names: Names, entities: Collection[str], series: Collection[str]
) -> Iterator[str]:
    same, headline = ["entity", "series"], accuracy.summary.loc[accuracy.chosen, "in_80_band"]
    lines = accuracy.by_series[accuracy.chosen].merge(
        accuracy.frames[accuracy.chosen].groupby(same, as_index=False).size()
    )
    if len(lines) == 1:
        if headline <= SELDOM and lines["size"].iloc[0] >= FEWEST_TESTS:
            yield f"The 80% range held only {headline:.0f}% of the time in tests, so it may be too narrow."
        return
    lines = lines[
        (lines["in_80_band"] <= min(SELDOM, headline - WELL_BELOW)) & (lines["size"] >= FEWEST_TESTS)
    ]
    if lines.empty:
        return
    led = 2 * lines["entity"].isin(entities) + lines["series"].isin(series)
    named = lines.assign(led=-led).sort_values(["led", "in_80_band"], kind="stable").head(MOST_NAMED)
    one = len(names.plan.history.entities) == 1
    text = listing(
        f"{line.in_80_band:.0f}% of the time for "
        + (names.series(line.series) if one else names.key(Key(line.entity, line.series)))
        for line in named.itertuples()
    )
    others = len(lines) - len(named)
    rest = f" The table of errors by series has {others:,} more that did as badly."
    yield f"In tests the 80% range held only {text}, against {headline:.0f}% overall.{rest * bool(others)}"
