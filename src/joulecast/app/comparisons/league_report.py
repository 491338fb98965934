"""A ranking of runs as sentences, tables and charts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from joulecast.app.comparisons.league import OF_INDEX, TRUE, League, mixes_skills
from joulecast.app.tracking.record import label
from joulecast.core import words
from joulecast.core.charts import Chart, Curves, Ranges
from joulecast.core.result import METRICS, Emphasis, Result, Table
from joulecast.evaluation.ranks import LEVEL
from joulecast.report.sections.emphasis import best_in_columns
from joulecast.report.sections.model_tests import comparisons_table

SHOWN = ("mape", f"mape{TRUE}", "mase", "skill", "evaluations")
TOP = 20
FEWEST_POINTS = 3  # of a sensitivity curve
MOST_CURVES = 7


def league_section(league: League, keys: Sequence[str], top: int, apart: str) -> Result:
    """`keys` name each line. `apart` opens the caption."""
    tables = {"ranking": _ranked(league, keys, top, apart), **_effects(league), **_tests(league)}
    return Result(
        answer=(f"{apart}The leader is {league.name(0)}. {win(league)}", *_standing(league)),
        cautions=tuple(cautions(league)),
        tables=tables,
        charts=(_spread(league, top), *_sensitivity(league)),
    )


def win(league: League) -> str:
    runs, seeds = sum(map(len, league.setups)), len(league.setups[0])
    score = words.amount(_scale(league) * league.scores[league.metric][0], _unit(league.metric), 3)
    mean = f", as a mean of {seeds} seeds" if seeds > 1 else ""
    return (
        f"It is first of {words.count(runs, 'run')} by {league.metric} ({score}{mean}), on {league.scored}."
    )


def cautions(league: League) -> Iterator[str]:
    firsts, scores = [runs[0] for runs in league.setups], league.scores
    indices_differ = any(key.partition(".")[0] in ("index", "indicators") for key in league.factors)
    of_index = league.metric.startswith(OF_INDEX)
    if len({run.tags.get("truth") for run in firsts}) > 1 or (indices_differ and of_index):
        yield (
            "These runs forecast differently built series, such as different indices, so their errors do "
            "not compare. Skill does: it is the share by which a run's error is below naive's."
        )
    elif indices_differ and f"{OF_INDEX}skill" in scores:
        yield (
            "These errors are the target's, which the index does not change. To rank the index "
            f"forecasts, use `joulecast compare --metric {OF_INDEX}skill`."
        )
    if mixes_skills(firsts):
        yield "Runs of joulecast 0.1 measured skill in another way. Rerun them to compare it."
    if any(run.params.get("score_with") == "observed_drivers" for run in firsts):
        yield (
            "With score_with=observed_drivers, the errors of a model that uses drivers are conditional "
            "on their observed values, and flatter it against a true forecast."
        )
    for metric in [key for key in (league.metric, *METRICS) if f"{key}{TRUE}" in scores][:1]:
        if (true := scores[f"{metric}{TRUE}"]).min() < true[0]:
            yield (
                f"On true forecasts, {league.name(true.idxmin())} has the lowest {metric}: "
                f"{words.number(true.min(), 3)}, against the leader's {words.number(true[0], 3)}."
            )


def marked(table: Table, leagues: Sequence[League]) -> Table:
    """A table of the leagues' lines in turn, in the units that a run's own report shows."""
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
        units={key: _unit(key) for key in numbers if _unit(key)},
        emphasis=Emphasis(best, clear, test),
    )


def _unit(metric: str) -> str:
    return "%" if any(part in metric for part in ("skill", "mape", "band")) else ""


def _scale(league: League) -> int:
    """Skill is stored as a share."""
    return 100 if "skill" in league.metric else 1


def _axis(league: League) -> str:
    return league.metric + " (%)" * bool(_unit(league.metric))


def _ranked(league: League, keys: Sequence[str], top: int, apart: str) -> Table:
    frame, metric = (
        league.frame(keys).assign(run=[runs[0].run_id[:8] for runs in league.setups]),
        league.metric,
    )
    pooled = ["seeds", metric, f"{metric}_sd"] if frame["seeds"].max() > 1 else [metric]
    others = [key for key in SHOWN if key != metric and key in frame and frame[key].fillna(0).any()]
    notes = list(cautions(league))
    if len(frame) > top:
        notes.append(f"{len(frame) - top:,} more are not shown: see the exported table, or use --top.")
    order = f"ranked by {metric}" if frame["rank"].notna().any() else f"with no {metric} to rank by"
    caption = f"{apart}{words.count(int(frame['seeds'].sum()), 'run')} {order}, on {league.scored}"
    shown = frame[["rank", *keys, *pooled, *others, "run"]].head(top)
    return marked(Table(shown, caption, notes=tuple(notes), featured=True), [league])


def _effects(league: League) -> dict[str, Table]:
    """With one factor the ranking says it all."""
    if len(league.factors) < 2 or league.scores[league.metric].isna().all():
        return {}
    frame, mean = league.effects().groupby("factor", sort=False).head(TOP), f"mean_{league.metric}"
    frame = frame.rename(columns={"mean": mean}).reset_index(drop=True)
    frame[[mean, "effect"]] *= _scale(league)
    note = "The effect is the mean change from the leader's value, over pairs that differ in nothing else."
    units = dict.fromkeys((mean, "effect") if "skill" in league.metric else (), "%")
    caption = f"Effect of each factor on {league.metric}"
    return {"effects": Table(frame, caption, units, (note,), featured=True)}


def _tests(league: League) -> dict[str, Table]:
    if not league.tests:
        return {}
    table = comparisons_table(
        {league.name(at): test for at, test in league.tests.items()},
        f"The leader, {league.name(0)}, against the next",
        "Errors are averaged over seeds. The leader was chosen on these same errors, which flatters it.",
    )
    return {"comparisons": replace(table, featured=True)}


def _standing(league: League) -> Iterator[str]:
    forms = {
        "better": "It is clearly better than {}.",
        "worse": "On the errors of all seeds together, it is worse than {}.",
        "tied": "It cannot be told from {}.",
        "untested": "There are too few origins to tell it from {}.",
    }
    for outcome, form in forms.items():
        if names := [league.name(at) for at, test in league.tests.items() if test.outcome == outcome]:
            yield form.format(words.listing(names, most=4))


def _spread(league: League, top: int) -> Ranges:
    seeds = {league.name(at): league.by_seed(at) for at in range(len(league.setups))[:top]}
    frame = pd.DataFrame({name: each.agg(["min", "mean", "max"]) for name, each in seeds.items()}).T
    several = any(len(each) > 1 for each in seeds.values())
    return Ranges(
        name="ranking",
        title="The setups, best first" + ", and their spread over seeds" * several,
        caption=f"Scored on {league.scored}." + " The mean, and the lowest and highest seed." * several,
        x_label=_axis(league),
        frame=_scale(league) * frame.set_axis(["low", "middle", "high"], axis=1),
    )


def _sensitivity(league: League) -> Iterator[Chart]:
    """A chart for each numeric factor, with a line for each of the best settings of the other factors."""
    scores = _scale(league) * league.scores[league.metric]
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
