"""What a paper needs of a sweep beyond its ranking: errors by series, tests over them, and the searches."""

from functools import reduce

import pandas as pd

from joulecast.app.comparisons.league import RIVALS, League
from joulecast.core.charts import Bars, Lines
from joulecast.core.periods import NOUNS
from joulecast.core.result import Emphasis, Result, Table
from joulecast.evaluation.comparison import CommonErrors
from joulecast.evaluation.metrics import SERIES, scores
from joulecast.report.sections.accuracy import MASE_NOTE, PERCENT
from joulecast.report.sections.emphasis import lowest_in_rows
from joulecast.report.sections.model_tests import detailed_comparisons, ranks_section
from joulecast.report.sections.tuning import convergence, search_chart

MOST_LINES = 8  # in a chart
MOST_SERIES_DRAWN = 15
CHOSEN_NOTE = "Errors are averaged over seeds. The leader was chosen on these same errors, which flatters it."


def evidence_section(league: League, top: int) -> Result:
    """Compares the best `top` setups. The baselines take part unless the runs were given their drivers."""
    places = [at for at in range(len(league.setups))[:top] if league.same_truth(at)]
    frames = {_column(league.name(at)): frame for at in places if (frame := league.backtest(at)) is not None}
    sections = [_searches(league, top)]
    if _column(league.name(0)) in frames:
        swept = {runs[0].params.get("forecaster") for runs in league.setups} | frames.keys()
        baselines = {} if league.saw_drivers else league.baselines(0)
        beside = {name: frame.assign(seed=0) for name, frame in baselines.items() if name not in swept}
        sections.insert(0, _compared(league, frames | beside, len(league.setups) - len(frames)))
    return reduce(Result.then, sections)


def _column(name: str) -> str:
    """Returns a setup's name as a column's, which must not clash with `entity` or `series`."""
    return f"{name} (setup)" if name in SERIES else name


def _compared(league: League, frames: dict[str, pd.DataFrame], left_out: int) -> Result:
    errors, (leader, *rivals) = CommonErrors.of(frames), frames
    if errors.errors.empty:
        return Result()
    cases = errors.errors.index
    frames = {name: frame[frame.set_index(cases.names).index.isin(cases)] for name, frame in frames.items()}
    noun, naive = NOUNS[league.per_year], league.baseline_names[0]
    tests = detailed_comparisons(errors, dict.fromkeys(rivals[:RIVALS], leader), CHOSEN_NOTE, step=noun)
    result = Result(tables=tests).then(_by_horizon(frames, noun))
    if len(errors.scale) > 1:
        result = _by_series(frames, left_out).then(result)
    if ranks := errors.ranks(list(frames)):
        skill = errors.skill(naive) if naive in frames else None
        result = ranks_section(ranks, skill).then(result)
    return result


def _by_series(frames: dict[str, pd.DataFrame], left_out: int) -> Result:
    lines = pd.concat(
        {name: scores(frame, [*SERIES, "seed"]) for name, frame in frames.items()}, names=["model"]
    )
    measure = "mape" if lines["mape"].notna().all() else "mase"
    by_seed = lines.groupby([*SERIES, "model"])[measure]
    means = by_seed.mean().unstack("model")[list(frames)].rename_axis(columns=None)
    spreads = by_seed.std().unstack("model").dropna(axis=1, how="all").round(12).add_suffix("_sd")
    wide = means.join(spreads).filter([column for name in frames for column in (name, f"{name}_sd")])
    what = f"{measure.upper()}{' (%)' * (measure == 'mape')}"
    notes = []
    if spreads.size:
        notes.append("Each figure is the mean over the seeds, and ± is their standard deviation.")
    if left_out:
        notes.append(f"{left_out:,} setups rank too low to be shown, or have no backtest to match.")
    table = Table(
        wide.reset_index(),
        f"Out-of-sample {what} of each model on each series",
        notes=tuple(notes),
        headings={name: name for name in frames} | dict.fromkeys(spreads, "±"),
        emphasis=Emphasis(lowest_in_rows(means.reset_index(drop=True))),
    )
    varying = [level for level in SERIES if means.index.unique(level).size > 1]
    drawn = means.set_axis(means.index.to_frame()[varying].agg(": ".join, axis=1))
    drawn = drawn.iloc[:MOST_SERIES_DRAWN, :MOST_LINES]
    is_cut = drawn.shape != means.shape
    part = f" It shows the first {len(drawn)} series and {drawn.shape[1]} models." if is_cut else ""
    chart = Bars(
        name="errors_by_model",
        title="Each model's error on each series",
        caption=f"Means over the seeds.{part}",
        y_label=what,
        frame=drawn,
    )
    return Result(tables={"errors_by_model": table}, charts=(chart,))


def _by_horizon(frames: dict[str, pd.DataFrame], noun: str) -> Result:
    steps = pd.concat(
        {name: scores(frame, [*SERIES, "step"]) for name, frame in frames.items()}, names=["model"]
    )
    means = steps.groupby(["model", "step"], sort=False)[["mape", "mase"]].mean().reset_index()
    chart = Lines(
        name="backtest_error",
        title=f"Backtest error by {noun}s ahead",
        caption=f"Means over the seeds. {MASE_NOTE}",
        x_label=f"{noun.capitalize()}s ahead",
        y_label="MASE of the median series",
        frame=steps.groupby(["step", "model"])["mase"].median().unstack()[list(frames)[:MOST_LINES]],
    )
    table = Table(means, f"Backtest error by {noun}s ahead, as means over series and seeds", PERCENT)
    return Result(tables={"errors_by_horizon": table}, charts=(chart,) * (len(chart.frame) > 1))


def _searches(league: League, top: int) -> Result:
    curves = {}
    for at, runs in enumerate(league.setups[:top]):
        if searches := [table for run in runs if (table := league.table(run, "search")) is not None]:
            by_seed = pd.concat(map(convergence, searches), axis=1).sort_index().ffill()
            curves[league.name(at)] = by_seed.median(axis=1)
    if (frame := pd.DataFrame(curves).rename_axis("evaluation")).empty:
        return Result()
    note = "The median over the seeds, for the final fit. The error is on folds of the training years."
    protocols = {runs[0].params.get("forecaster.protocol") == "printed" for runs in league.setups[:top]}
    note += " Under the printed protocol it is 1 less R², and otherwise in percent." * (len(protocols) > 1)
    chart = search_chart(frame.iloc[:, :MOST_LINES], "The tuners' searches", note)
    table = Table(frame.reset_index(), "The best validation error after each evaluation", notes=(note,))
    return Result(tables={"search": table}, charts=(chart,))
