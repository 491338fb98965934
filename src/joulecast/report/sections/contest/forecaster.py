"""Whether tuning a forecaster was worth it."""

import pandas as pd

from joulecast.core.charts import Chart, Lines, Ranges
from joulecast.core.result import METRICS, Result, Table
from joulecast.core.words import listing, number, span
from joulecast.report.sections.contest.ablation import ablation_section
from joulecast.report.sections.contest.ranks import named, ranks_section, standing_marks, verdict
from joulecast.report.sections.fits import overlay, relative_errors
from joulecast.studies.contest.forecaster import TEST, VALIDATION, ForecasterContest
from joulecast.studies.contest.lineup import UNTUNED
from joulecast.studies.contest.runs import curves_frame

MEASURES = {"mape": "MAPE", "relative_mae": "MAE relative to naive"}
GAINS = {
    "better": "helps",
    "worse": "does harm",
    "tied": "makes no clear difference",
    "untested": "needs more runs to judge",
}
PRINTED = "1 less the mean R² of five shuffled folds, as in the paper"
FORWARD = "the mean absolute error of forward-chaining folds, in percent of the series' mean"


def forecaster_section(found: ForecasterContest) -> Result:
    scores = found.scores
    result = Result(
        title=f"Tuners on {found.forecaster}",
        answer=(
            _gain_sentence(found),
            verdict(scores, VALIDATION, "On validation error"),
            verdict(scores, TEST, "On test error"),
        ),
        cautions=(
            *_conditional_caution(found),
            "Runs differ only in the tuner's seed, so the tests say nothing about other years or data.",
        ),
        tables={
            "standings": _standings(found),
            "choices": Table(found.choices, "The settings that each run chose"),
            "test_errors": Table(
                found.errors, "The test errors of every run", {"mape": "%", "true_mape": "%"}
            ),
            "test_forecasts": Table(
                found.forecasts, "The test years, as each tuner's median run forecast them"
            ),
        },
        charts=(*_charts(found), *_overlays(found)),
        method=(f"Validation error is {PRINTED if found.printed else FORWARD}, inside the training years.",),
        metrics=found.means.loc[scores.lineup.challenger, list(METRICS)].to_dict(),
    )
    if found.spec.ablation:
        suite_names = {suite: f"{suite} error" for suite in (VALIDATION, TEST)}
        result = result.then(ablation_section(scores, suite_names))
    return result.then(ranks_section(scores, "error"))


def _test_words(found: ForecasterContest) -> str:
    given = ", given observed drivers" * found.conditional
    return f"{MEASURES[found.measure]} on {span(*found.test_years)}{given}"


def _error_text(found: ForecasterContest, error: float) -> str:
    return number(error, 3) + "%" * (found.measure == "mape")


def _gain_sentence(found: ForecasterContest) -> str:
    challenger = found.scores.lineup.challenger
    tuned, untuned = found.means.loc[[challenger, UNTUNED], found.measure]
    beside = {"untuned": untuned} | {f"for {name}": error for name, error in found.baselines.items()}
    return (
        f"Tuning {found.forecaster} with {challenger} {GAINS[found.tuning_gain]}: its mean test error "
        f"({_test_words(found)}) is {_error_text(found, tuned)}, beside "
        f"{listing(f'{_error_text(found, error)} {whose}' for whose, error in beside.items())}."
    )


def _conditional_caution(found: ForecasterContest) -> tuple[str, ...]:
    if not found.conditional:
        return ()
    tuned, untuned = found.means.loc[[found.scores.lineup.challenger, UNTUNED], f"true_{found.measure}"]
    return (
        "These test errors are conditional on the drivers' observed values, which naive and drift do not "
        f"get. With the drivers forecast too, they are {_error_text(found, tuned)} tuned and "
        f"{_error_text(found, untuned)} untuned.",
    )


def _standings(found: ForecasterContest) -> Table:
    scores = found.scores
    by_run = scores.runs.groupby(["suite", "tuner", "run"])["value"].mean()
    columns: dict[str, pd.Series] = {}
    for suite in (VALIDATION, TEST):
        values = by_run[suite].groupby("tuner")
        ranks = scores.rankings[suite].mean_ranks
        columns |= {suite: values.mean(), f"{suite}_sd": values.std(), f"{suite}_rank": ranks}
    columns["seconds"] = scores.seconds
    frame = pd.DataFrame(columns).sort_values(f"{VALIDATION}_rank").rename_axis("tuner").reset_index()
    in_percent = {VALIDATION: not found.printed, TEST: found.measure == "mape"}
    return Table(
        frame,
        "Mean error over the runs, its spread and its mean rank",
        {name: "%" for suite, yes in in_percent.items() if yes for name in (suite, f"{suite}_sd")},
        (f"Test error is {_test_words(found)}. The tuner called {UNTUNED} is {named(UNTUNED)}.",),
        headline=True,
        emphasis=standing_marks(scores, frame),
    )


def _charts(found: ForecasterContest) -> tuple[Chart, ...]:
    drawn = found.scores.lineup.drawn
    latest = [runs for (suite, _), runs in found.scores.searches.items() if suite == VALIDATION][-1]
    spread = found.errors.groupby("tuner")[found.measure].agg(low="min", middle="median", high="max")
    return (
        Ranges(
            name="test_error",
            title="Test error of each tuner's choices",
            caption="The best, median and worst run.",
            x_label=_test_words(found) + " (%)" * (found.measure == "mape"),
            frame=spread.loc[drawn].rename(index=named),
        ),
        Lines(
            name="convergence",
            title="Convergence of the validation error",
            caption="The median run's best so far, at the latest origin.",
            x_label="Evaluations",
            y_label="Validation error" + " (%)" * (not found.printed),
            frame=curves_frame(latest, drawn).iloc[1:],  # the first point would flatten the rest
        ),
    )


def _overlays(found: ForecasterContest) -> tuple[Chart, ...]:
    """Charts the test years of the first series, from its first origin."""
    lines = found.forecasts[found.forecasts["tuner"].isin(found.scores.lineup.drawn)]
    lines = lines.merge(lines[["entity", "series", "origin"]].head(1))
    series, origin = lines[["series", "origin"]].iloc[0]
    lines["model"] = lines["tuner"].map(named)
    lines["relative_error"] = 100 * (lines["forecast"] / lines["actual"].where(lines["actual"] > 0) - 1).abs()
    given = ", given observed drivers" * found.conditional
    caption = f"Each tuner's median run, out of sample from {origin}{given}."
    paths = {
        str(label): each.set_index("year")["forecast"] for label, each in lines.groupby("model", sort=False)
    }
    return (
        overlay(lines, paths, "test_forecasts", f"The test years: {series}", found.unit, caption),
        relative_errors(lines, "relative_errors", f"Relative error in each year: {series}", caption),
    )
