"""Backtests of several models, as the tables, figure and sentences that say how far to trust the first."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from joulecast.core.charts import Lines
from joulecast.core.result import METRICS, Result, Table
from joulecast.core.words import count, listing, span
from joulecast.evaluation.backtest import Backtest
from joulecast.evaluation.comparison import Comparison, compare
from joulecast.evaluation.metrics import COVERAGE, SERIES, headline, scores

BASELINES = ("naive", "drift")
PERCENT = dict.fromkeys(("mape", *COVERAGE), "%")
MASE_NOTE = "MASE is the mean absolute error in units of the series' mean yearly change. Lower is better."


def accuracy(
    backtests: Mapping[str, Backtest], horizon: int, unit_of: Callable[[str], str], quote: str = "mape"
) -> Result:
    """`backtests` holds the chosen model first, and `naive` and `drift` somewhere. `horizon` is in years.

    The sentence gives the metric `quote`, or MASE where that is undefined.
    """
    chosen, own = next(iter(backtests.items()))
    effort = {"evaluations": sum(each.evaluations for each in backtests.values())}
    if own.frame.empty:
        return Result(
            cautions=(
                f"There are too few years for a backtest, so accuracy is unknown. {own.obstacle}".strip(),
            ),
            tables={"backtest": Table(own.frame, "No forecast could be backtested.")},
            metrics=dict.fromkeys((*METRICS, "skill"), np.nan) | effort,
        )
    frames = _on_the_same_cases({label: each.frame for label, each in backtests.items()})
    by_series = {label: scores(frame) for label, frame in frames.items()}
    summary = pd.DataFrame([{"model": label, **headline(each, unit_of)} for label, each in by_series.items()])
    by_step = pd.concat(_by_step(frame).assign(model=label) for label, frame in frames.items())
    rivals = {label: compare(own.frame, frame) for label, frame in frames.items() if label != chosen}
    first, curve = summary.iloc[0], by_step[by_step["model"] == chosen].set_index("step")
    skill = {name: rivals[name].skill if name in rivals else 0.0 for name in BASELINES}
    return Result(
        answer=(_trust(summary, own.frame, rivals, quote),),
        cautions=_cautions(own.frame, by_series[chosen], horizon),
        tables={
            "accuracy": Table(summary, _caption(own.frame), PERCENT, (MASE_NOTE,), headline=True),
            "comparisons": _comparisons(chosen, rivals),
            "errors_by_horizon": Table(
                by_step[["model", "step", "mape", "mase", *COVERAGE]].reset_index(drop=True),
                "Backtest error by years ahead",
                PERCENT,
            ),
            "errors_by_series": Table(by_series[chosen], f"Backtest error of {chosen} by series", PERCENT),
            "backtest": Table(own.frame, f"Forecasts by {chosen} from past origins, and what happened"),
        },
        charts=(
            Lines(
                name="backtest_error",
                title="Backtest error by years ahead",
                caption=f"{_caption(own.frame)}. {MASE_NOTE}",
                x_label="Years ahead",
                y_label="MASE",
                frame=by_step.pivot(index="step", columns="model", values="mase")[list(frames)],
            ),
        ),
        metrics={name: float(first[name]) for name in (*METRICS, *COVERAGE)}
        | {"skill": skill["naive"], "skill_drift": skill["drift"]}
        | effort,
        curves={f"{name}_by_horizon": curve[name].dropna().to_dict() for name in ("mape", "mase")},
    )


def _on_the_same_cases(frames: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """A baseline starts from shorter histories than the chosen model, which would be an unfair test."""
    origins = [*SERIES, "origin"]
    cases = next(iter(frames.values()))[origins].drop_duplicates()
    return {label: frame.merge(cases, on=origins) for label, frame in frames.items() if len(frame)}


def _by_step(frame: pd.DataFrame) -> pd.DataFrame:
    return scores(frame, [*SERIES, "step"]).groupby("step")[["mape", "mase", *COVERAGE]].mean().reset_index()


def _caption(frame: pd.DataFrame) -> str:
    years = span(frame["year"].min(), frame["year"].max())
    return f"Out-of-sample error on {years}, from {count(frame['origin'].nunique(), 'origin')}"


def _comparisons(chosen: str, rivals: Mapping[str, Comparison]) -> Table:
    lines = [
        {"against": label, "skill": 100 * each.skill, "p_value": each.p_value, "verdict": each.verdict}
        for label, each in rivals.items()
    ]
    note = (
        "Skill is how much lower the MASE is. The p-value is from a Diebold-Mariano test with the "
        "small-sample correction, in which all forecasts from one origin count as one observation."
    )
    return Table(pd.DataFrame(lines), f"{chosen} against the other models", {"skill": "%"}, (note,))


def _trust(summary: pd.DataFrame, frame: pd.DataFrame, rivals: Mapping[str, Comparison], quote: str) -> str:
    first, by_model = summary.iloc[0], summary.set_index("model")
    measure = "mase" if np.isnan(first[quote]) else quote
    form = {"mape": "{:.1f}%", "mase": "{:.2f}", "mae": "{:.3f}"}[measure]
    if np.isnan(first[measure]):
        return "The series did not vary before the backtest's origins, so its errors have no scale."
    baselines = [name for name in BASELINES if name in rivals]
    beside = listing(f"{form.format(by_model.loc[name, measure])} for {name}" for name in baselines)
    return (
        f"In backtests on {span(frame['year'].min(), frame['year'].max())}, the {measure.upper()} of "
        f"{first['model']} was {form.format(first[measure])}, beside {beside}, and its 80% range "
        f"held {first['in_80_band']:.0f}% of the time. {_standing(rivals[baselines[-1]], baselines[-1])}"
    )


def _standing(test: Comparison, rival: str) -> str:
    origins = count(test.origins, "origin")
    if np.isnan(test.p_value):
        return f"With {origins}, there are too few to tell it from {rival}."
    if test.verdict in ("better", "worse"):
        return f"Over {origins} it is clearly {test.verdict} than {rival}."
    return f"Over {origins} it cannot be told from {rival}."


def _cautions(frame: pd.DataFrame, by_series: pd.DataFrame, horizon: int) -> tuple[str, ...]:
    cautions = []
    if horizon > (tested := int(frame["step"].max())):
        cautions.append(f"The forecast runs {horizon} years ahead, but no backtest went beyond {tested}.")
    if 0 < (undefined := int(by_series["mape"].isna().sum())) < len(by_series):
        cautions.append(
            f"MAPE leaves out {count(undefined, 'series', 'series')} with zero or negative values."
        )
    return tuple(cautions)
