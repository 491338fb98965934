import numpy as np
import pandas as pd
import pytest
from panels import economy, growing, long

import joulecast
from joulecast.index.registry import INDICES
from joulecast.report.figures.draw import draw


@pytest.fixture
def run(tmp_path):
    def run(history, **study):
        history.to_csv(tmp_path / "data.csv", index=False)
        return joulecast.run(tmp_path / "data.csv", **{"diagnostics": True, "horizon": 3} | study)

    return run


def ahead(report, model):
    return report["fitted"].query("model == @model and sample == 'out of sample'")


@pytest.mark.parametrize("score_with", ["forecast_drivers", "observed_drivers"])
def test_the_test_years_are_the_backtests_and_the_rest_is_labelled_in_sample(run, score_with):
    settings = {"target": "energy", "drivers": ["gdp"], "forecaster": "svr", "split": "holdout"}
    report = run(long(**economy()), score_with=score_with, compare_with=["arima"], **settings)
    np.testing.assert_allclose(ahead(report, "svr")["predicted"], report["backtest"]["forecast"])
    fitted = report["fitted"].query("model == 'svr' and sample == 'in sample'")
    assert fitted["year"].tolist() == list(range(1990, 2011))
    errors = report["fit_errors"].set_index("sample")
    assert errors.at["out of sample", "svr"] == pytest.approx(report.metrics["mape"])
    start = report["fitted"].query("model == 'arima'")["year"].min()
    shared = fitted[fitted["year"] >= start]
    assert (errors.at["in sample", "years"], start > 1990) == (f"{start}-2010", True)
    assert errors.at["in sample", "svr"] == pytest.approx(
        100 * (shared["error"] / shared["actual"]).abs().mean()
    )
    assert len(ahead(report, "arima")) == 9


def test_the_residuals_of_naive_are_the_changes_and_awkward_series_do_no_harm(run):
    values = growing(0, 30, 0.05)
    history = long(a=values, flat=np.ones(30), net=values - 150, late=np.r_[np.full(25, np.nan), 1:6])
    report = run(history, forecaster="naive", split={"name": "rolling", "origins": 4})
    fitted = report["fitted"].query("series == 'a' and sample == 'in sample'")
    np.testing.assert_allclose(-fitted["error"], np.diff(values[:27]))
    tests = report["diagnostics"].set_index("series")
    assert tests.at["a", "adf_level"] > 0.5 > 0.05 > tests.at["a", "kpss_level"]
    assert tests.loc["flat", "ljung_box":].isna().all()
    for chart in report.charts:
        if chart.name in ("fit_flat", "acf_a", "qq_a", "relative_errors_a"):
            assert draw(chart).png(30)


def test_nothing_is_fitted_unless_it_is_asked_for_or_possible(run):
    assert "fitted" not in run(long(a=growing()), forecaster="drift", diagnostics=False).tables
    assert any("diagnostics" in each for each in run(long(a=growing(0, 3)), forecaster="naive").cautions)


def test_the_index_papers_figures():
    report = joulecast.run("china_security", diagnostics=True, **{"index.draws": 0})
    names = {chart.name for chart in report.charts}
    assert {"fit_index", *(f"fit_y{number}" for number in range(1, 13))} <= names
    errors = report["fit_errors"].set_index(["series", "sample"])
    approaches = report["approaches"].set_index(["model", "approach"])["mae"]
    for model in ("hybrid", "arima"):
        for name in ("direct", "indicators"):
            assert errors.at[(f"index ({name})", "out of sample"), model] == pytest.approx(
                approaches[model, name]
            )


def test_a_users_weighting_rule(monkeypatch):
    history = long(a=[1.0, 2, 3, 4], b=[0.0, 0, 0, 8])
    for name, rule in {"by_mean": pd.DataFrame.mean, "short": lambda scores: {"a": 1}}.items():
        monkeypatch.setitem(INDICES, name, None)
        joulecast.register_weighting(name, rule)
    directions = {"a": "higher", "b": "higher"}
    weights = joulecast.build_index(history, directions, "by_mean").weights["weight"]
    assert weights.tolist() == pytest.approx([2 / 3, 1 / 3])  # the mean scores are 1/2 and 1/4
    with pytest.raises(joulecast.InputError, match="for each of its 2 indicators"):
        joulecast.build_index(history, directions, "short")
