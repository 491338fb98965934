"""A ranking of runs as sentences, tables and charts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from joulecast.app.comparisons.effects import effects
from joulecast.app.comparisons.evidence import CHOSEN_NOTE, evidence_section
from joulecast.app.comparisons.league import TRUE, League
from joulecast.app.comparisons.naming import label
from joulecast.app.comparisons.verdicts import cautions, not_tested, unit, verdict
from joulecast.app.tracking.notes import cautions_of
from joulecast.core import words
from joulecast.core.charts import Chart, Curves, Ranges
from joulecast.core.result import Emphasis, Result, Table
from joulecast.evaluation.ranks import LEVEL
from joulecast.report.sections.emphasis import best_in_columns
from joulecast.report.sections.model_tests import comparisons_table

SHOWN = ("mape", f"mape{TRUE}", "rmse", "r2", "mase", "skill", "evaluations")
TOP = 20
FEWEST_POINTS = 3  # of a sensitivity curve
MOST_CURVES = 7


def league_tables(league: League, keys: Sequence[str], top: int) -> dict[str, Table]:
    """Returns the terminal's tables, with lines named by `keys`. One factor needs no table of effects."""
    several = _effects(league).tables if len(league.factors) > 1 else {}
    return {"ranking": _ranked(league, keys, top), **several, **_tests(league)}


def league_section(league: League, keys: Sequence[str], top: int, in_full: bool) -> Result:
    ranked, leader = _ranked(league, keys, top), league.leader
    ranked = replace(ranked, columns=tuple(ranked.frame.columns.drop("run")))  # a paper has no use for ids
    result = Result(
        answer=(verdict(league),),
        cautions=(*cautions(league), *(f"Of {leader.name}: {each}" for each in cautions_of(leader))),
        tables={"ranking": ranked, **_tests(league)},
        charts=(_spread(league, top), *_sensitivity(league)),
    ).then(_effects(league))
    return result.then(evidence_section(league, top)) if in_full else replace(result, charts=())


def marked(table: Table, leagues: Sequence[League]) -> Table:
    """Marks the best and the clearly different scores in the leagues' lines, and shows skill in percent."""
    frame, best, clear, start = table.frame, [], [], 0
    numbers = frame.select_dtypes("float")
    for league in leagues:
        lines = frame.iloc[start : start + len(league.setups)]
        metrics = [key for key in numbers if key in (league.metric, *SHOWN) and key != "evaluations"]
        best += [(start + row, key) for row, key in best_in_columns(lines, metrics)]
        clear += [(start + at, "skill") for at, test in league.tests.items() if test.p_holm < LEVEL]
        start += len(lines)
    test = f"Differs from the leader at {LEVEL:.0%} (Diebold-Mariano test, Holm's correction)."
    return replace(
        table,
        frame=frame.assign(**{key: 100 * numbers[key] for key in numbers if "skill" in key}),
        units={key: unit(key) for key in numbers if unit(key)},
        emphasis=Emphasis(best, clear, test),
    )


def _axis(league: League) -> str:
    return league.metric + " (%)" * bool(unit(league.metric))


def _ranked(league: League, keys: Sequence[str], top: int) -> Table:
    metric = league.metric
    frame = league.frame(keys).assign(run=[runs[0].run_id[:8] for runs in league.setups])
    pooled = ["seeds", metric, f"{metric}_sd"] if frame["seeds"].max() > 1 else [metric]
    others = [key for key in SHOWN if key != metric and key in frame and frame[key].fillna(0).any()]
    notes = [*cautions(league), *not_tested(league)]
    if len(frame) > top:
        notes.append(f"{len(frame) - top:,} more are not shown: see the exported table, or use --top.")
    order = f"ranked by {metric}" if frame["rank"].notna().any() else f"with no {metric} to rank by"
    caption = f"{words.count(int(frame['seeds'].sum()), 'run')} {order}, on {league.scored_on}"
    shown = frame[["rank", *keys, *pooled, *others, "run"]].head(top)
    return marked(Table(shown, caption, notes=tuple(notes), featured=True), [league])


def _effects(league: League) -> Result:
    if not league.factors or league.scores[league.metric].isna().all():
        return Result()
    frame, mean = effects(league).groupby("factor", sort=False).head(TOP), f"mean_{league.metric}"
    frame = frame.rename(columns={"mean": mean}).reset_index(drop=True)
    scaled = [mean, "effect", "low", "high"]
    frame[scaled] *= league.scale
    has_intervals = frame["low"].notna().any()
    notes = (
        "The effect is the mean change from the leader's value, over pairs that differ in nothing else.",
        f"Low and high bound its {1 - LEVEL:.0%} interval, uncorrected. It allows for the seeds, and for the "
        "series or the origins, whichever leave more doubt; the last column says which of them it could."
        if has_intervals
        else "An interval takes several seeds, five series, or the origins of split=rolling.",
    )
    clear = [(int(row), "effect") for row in np.flatnonzero(frame["low"] * frame["high"] > 0)]
    caption = f"Effect of each factor on {league.metric}"
    table = Table(
        frame if has_intervals else frame.drop(columns=["low", "high", "interval_over"]),
        caption,
        dict.fromkeys(scaled if "skill" in league.metric else (), "%"),
        notes,
        emphasis=Emphasis(significant=clear, test="Its interval leaves out 0."),
        featured=True,
        missing="",
    )
    ends = {end: frame[end].fillna(frame["effect"]) for end in ("low", "high")}
    ranges = pd.DataFrame(ends | {"middle": frame["effect"]}).set_axis(frame["factor"] + "=" + frame["value"])
    chart = Ranges(
        name="effects",
        title=caption,
        caption=" ".join([notes[0], f"The bars are {1 - LEVEL:.0%} intervals."]),
        x_label=f"Change in {_axis(league)}",
        frame=ranges.dropna(),
    )
    return Result(tables={"effects": table}, charts=(chart,) if has_intervals else ())


def _tests(league: League) -> dict[str, Table]:
    if not league.tests:
        return {}
    tests, first = {league.name(at): test for at, test in league.tests.items()}, league.name(0)
    whose = first if league.joint_first[1:] else f"The leader, {first},"
    table = comparisons_table(tests, f"{whose} against the next", CHOSEN_NOTE)
    return {"comparisons": replace(table, featured=True)}


def _spread(league: League, top: int) -> Ranges:
    seeds = {league.name(at): league.by_seed(at) for at in range(len(league.setups))[:top]}
    frame = pd.DataFrame({name: each.agg(["min", "mean", "max"]) for name, each in seeds.items()}).T
    several = any(len(each) > 1 for each in seeds.values())
    return Ranges(
        name="ranking",
        title="The setups, best first" + ", and their spread over seeds" * several,
        caption=f"Scored on {league.scored_on}." + " The mean, and the lowest and highest seed." * several,
        x_label=_axis(league),
        frame=league.scale * frame.set_axis(["low", "middle", "high"], axis=1),
    )


def _sensitivity(league: League) -> Iterator[Chart]:
    """Yields a chart for each numeric factor, with a line for each of the best settings of the others."""
    scores = league.scale * league.scores[league.metric]
    for factor, written in league.levels(league.factors).items():
        values = pd.to_numeric(written, errors="coerce").replace([np.inf, -np.inf], np.nan)
        rest = [key for key in league.factors if key != factor]
        names = pd.Series([label(runs[0].params, rest) or league.metric for runs in league.setups])
        points = pd.DataFrame({"name": names, "x": values, "y": scores}).dropna()
        curves = {
            str(name): each.set_index("x")["y"].sort_index()
            for name, each in points.groupby("name", sort=False)
        }
        curves = dict([each for each in curves.items() if len(each[1]) >= FEWEST_POINTS][:MOST_CURVES])
        if curves:
            yield Curves(
                name=f"sensitivity_{factor}",
                title=f"Sensitivity to {factor}",
                caption="Means over the seeds, with all else held.",
                x_label=str(factor),
                y_label=_axis(league),
                lines=curves,
                log_x=bool(0 < 100 * values.min() <= values.max()),
            )
