from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from panels import growing, long
from scipy import stats

import joulecast
from joulecast.evaluation.backtest import Backtest
from joulecast.report.figures.critical_difference import joined
from joulecast.report.figures.draw import draw
from joulecast.report.latex import latex_table
from joulecast.report.sections.accuracy import accuracy_section
from joulecast.studies.accuracy import accuracy

NOISE = np.linspace(0.005, 0.06, 12)


@pytest.fixture(scope="module")
def frames():
    history = pd.concat(long(entity=f"e{at:02}", a=growing(at, noise=each)) for at, each in enumerate(NOISE))
    return {name: joulecast.backtest(history, 2, name) for name in ("theta", "naive", "drift")}


def found(**frames):
    return accuracy({label: Backtest(frame) for label, frame in frames.items()}, lambda name: "")


def test_a_model_gains_nothing_by_refusing_rough_series(frames):
    picky = frames["naive"][frames["naive"]["entity"] < "e04"]
    result = found(**frames, picky=picky, never=picky.iloc[:0])
    assert result.summary.loc["picky"].tolist() == result.summary.loc["naive"].tolist()
    missed = result.left_out.groupby("model")["forecasts"].sum().to_dict()
    assert missed == {"picky": 8 * 19, "never": 12 * 19}
    section = accuracy_section(result, 2)
    assert len(section.cautions) == 2
    assert section.tables["backtest"].frame["compared"].sum() == len(picky)
    assert len(section.tables["errors_by_series"].frame) == 12


def test_a_tiny_early_scale_does_not_decide_the_headline():
    history = joulecast.read(Path(__file__).with_name("mase_after_near_zero_start.csv"))
    frames = {name: joulecast.backtest(history, 2, name) for name in ("drift", "naive")}
    metrics = found(**frames).metrics
    own, naive = ((f["forecast"] - f["actual"]).abs().groupby(f["series"]).mean() for f in frames.values())
    assert metrics["mase"] > 1000
    assert metrics["skill"] == pytest.approx(1 - stats.gmean(own / naive))
    assert metrics["skill"] > 0.15


def test_rivals_are_corrected_for_their_number(frames):
    tests = found(**frames).comparisons.values()
    lowest = min(tests, key=lambda test: test.p_value)
    assert lowest.p_holm == pytest.approx(2 * lowest.p_value)


def test_a_comparison_across_series_has_ranks_a_diagram_and_a_confidence_set(frames):
    poor = frames["drift"].assign(forecast=1.5 * frames["drift"]["forecast"])
    result = found(**frames, poor=poor)
    errors = [
        (f["forecast"] - f["actual"]).abs().groupby(f["entity"]).mean() for f in (*frames.values(), poor)
    ]
    assert result.ranks["true forecast"].friedman.p == pytest.approx(stats.friedmanchisquare(*errors).pvalue)
    section = accuracy_section(result, 2)
    ranks = section.tables["model_ranks"].frame.set_index("model")
    assert (ranks.at["poor", "mean_rank"], ranks.at["poor", "in_confidence_set"]) == (4, False)
    assert ranks["in_confidence_set"].iloc[0]
    assert latex_table(section.tables["errors_by_model"], "x").count(r"\textbf") == 12
    assert "^*" in latex_table(section.tables["accuracy"], "x")
    assert draw(section.charts[-1]).png(50)
    assert "model_ranks" not in accuracy_section(found(**frames), 2).tables


def test_the_diagram_joins_the_longest_runs():
    assert joined(np.array([1.0, 1.5, 2.4, 2.6, 5.0]), 1.0) == [(0, 1), (1, 2), (2, 3)]
    assert joined(np.array([1.0, 2.0, 3.0]), np.inf) == [(0, 2)]


def test_every_models_forecasts_are_kept_and_tested_by_series_and_horizon(frames):
    tables = accuracy_section(found(**frames), 2).tables
    for name, lines in tables["backtest_models"].frame.groupby("model"):
        assert lines["forecast"].tolist() == frames[name]["forecast"].tolist()
    assert set(tables["backtest_models"].frame["model"]) == set(frames)
    for name, lines in (("comparisons_by_series", 12), ("comparisons_by_horizon", 2)):
        frame = tables[name].frame
        assert frame.groupby(["against", "loss"]).size().tolist() == [lines] * 4
        assert frame["p_holm"].min() == pytest.approx(2 * lines * frame["p_value"].min())


@pytest.mark.parametrize("score_with", ["observed_drivers", "forecast_drivers"])
def test_forecasts_that_saw_the_drivers_meet_only_each_other(score_with, tmp_path):
    gdp = {f"e{at}": growing(at, 20) for at in range(5)}
    history = pd.concat(long(entity=name, gdp=each, energy=each**0.7) for name, each in gdp.items())
    history.to_csv(tmp_path / "data.csv", index=False)
    models = {"forecaster": "svr", "compare_with": ["grey_drivers"], "score_with": score_with}
    split = {"name": "rolling", "origins": 2}
    report = joulecast.run(tmp_path / "data.csv", target="energy", horizon=1, split=split, **models)
    tests = report["comparisons"]
    assert tests["model"].str.contains("given").tolist() == tests["against"].str.contains("given").tolist()
    assert len(tests) == 4
    assert report["model_ranks"]["model"].str.contains("given").tolist() == [False] * 4
    assert report["model_ranks_given_drivers"]["model"].str.contains("given").tolist() == [True] * 2
    assert ("its true forecast from drift" in " ".join(report.details)) == (score_with == "observed_drivers")
